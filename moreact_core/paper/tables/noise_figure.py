"""Figure C.1: how FID grows when a real reactor's trajectory, its local motion or both are noised."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from matplotlib.figure import Figure

from moreact_core.features import humanml3d as features
from moreact_core.files.atomic import atomic
from moreact_core.generate.diffusion import NOISE, SIGNAL
from moreact_core.models.devices import seeded
from moreact_core.paper.evaluators.distribution import summary
from moreact_core.paper.evaluators.evaluators import Evaluator
from moreact_core.paper.evaluators.protocol import reference
from moreact_core.paper.networks.pairs import REACTOR, Pairs, Scaler

STEPS = (0, 50, 100, 200, 300, 400, 500, 600, 700, 800, 900, 999)
# The masks of equations 9 and 10.
MODES = {
    "global trajectory": features.TRAJECTORY,
    "local motion": slice(features.TRAJECTORY.stop, None),
    "both": slice(None),
}


def noised(pairs: Pairs, scaler: Scaler, step: int, channels: slice) -> Pairs:
    values = scaler(pairs.features(REACTOR))
    values[..., channels] = (float(SIGNAL[step]) * values + float(NOISE[step]) * torch.randn_like(values))[
        ..., channels
    ]
    return pairs.with_reactor_features(scaler.restore(values))


@torch.no_grad()
def noise_curves(evaluator: Evaluator, steps: Sequence[int] = STEPS) -> dict[str, Any]:
    found: dict[str, list[list[float]]] = {mode: [[] for _ in steps] for mode in MODES}
    scaler = Scaler(features.GROUPS).to(evaluator.device)
    for repeat in range(evaluator.protocol.repeats):
        real = reference(evaluator, repeat)
        batches = [cut.pairs for cut in evaluator.cuts()]
        scaler.fit(torch.cat([pairs.features(REACTOR)[pairs.mask] for pairs in batches]))
        for mode, channels in MODES.items():
            for values, step in zip(found[mode], steps, strict=True):
                seeded(evaluator.device, evaluator.protocol.seed, "noise", repeat)
                embeddings = evaluator.embed([noised(pairs, scaler, step, channels) for pairs in batches])
                values.append(evaluator.fid(embeddings, real))
    return {"steps": list(steps), "fid": {mode: list(map(summary, curve)) for mode, curve in found.items()}}


def draw(curves: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for (mode, points), marker in zip(curves["fid"].items(), "os^", strict=True):
        means, intervals = ([point[key] for point in points] for key in ("mean", "interval"))
        axes.errorbar(curves["steps"], means, intervals, label=f"Noise on {mode}", marker=marker, markersize=4)
    axes.set(xlabel="Diffusion step", ylabel="FID", ylim=(0, None))
    axes.legend()
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=120)
