"""The `paper` preset at full size: plain against tuned sampling, and training. The weights are random."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from benchmarks.bench import BASELINE, PROMPT, Bench, Row
from benchmarks.report import markdown
from moreact_core.data.prepared import Entry, Prepared, Span, pack, write_pairs
from moreact_core.features.humanml3d import POSITIONS
from moreact_core.models.devices import pick_device, seeded
from moreact_core.paper.datasets.text_tables import write_clip_features
from moreact_core.paper.networks import clip_text
from moreact_core.paper.networks.method import Method
from moreact_core.paper.networks.pairs import Pairs, Text
from moreact_core.paper.networks.sampler import PlainSampler, Sampler
from moreact_core.paper.recipes.paper import PaperStage
from moreact_core.rigs.examples import handshake
from moreact_core.training.config import Config, Fit, load_config
from moreact_core.training.update import SETTLING_STEPS, Update

_POSE_SPREAD = 0.12  # metres; the example's own poses vary far less than a dataset's
_TOKENS = 40  # a long caption's
_BATCH, _TRAINING_STEPS = 16, 10
_CUDA_ROWS = ("`paper` on CUDA, one clip", f"`paper` on CUDA, {_BATCH} clips", "`paper` training on CUDA")


def _random_clip(texts: list[str]) -> tuple[Tensor, Tensor]:
    """Stands in for CLIP, whose one pass is left out of every row."""
    ids = torch.zeros(len(texts), clip_text.CONTEXT, dtype=torch.long)
    ids[:, _TOKENS - 1] = clip_text.VOCABULARY - 1
    return ids, torch.randn(*ids.shape, clip_text.WIDTH)


def _data(bench: Bench, folder: Path) -> Prepared:
    actor = bench.actor(12)
    # Reactors all round the actor give the features a real dataset's spread, which rounding errors are multiplied by.
    partner = handshake().resampled(actor.fps, len(actor)).moved(torch.pi, (0, 0, 1.5))
    reactors = [partner.moved(turn * torch.pi / 4) for turn in range(8)]
    folder.mkdir()
    pairs = [
        (Entry(str(n), "train", (Span(0, len(actor), "a"),)), pack(actor, other)) for n, other in enumerate(reactors)
    ]
    write_pairs(folder, pairs, {"train": {"a": [PROMPT]}}, actor.fps)
    write_clip_features(folder, [PROMPT], _random_clip)  # type: ignore[arg-type]
    return Prepared(folder)


def _stage(config: Config, name: str, data: Prepared, device: torch.device) -> PaperStage:
    torch.manual_seed(0)
    with device:
        stage = PaperStage(config.recipe, name, data, device)
    stage.network.scaler.deviation[POSITIONS] = _POSE_SPREAD
    for layer in stage.modules():
        if isinstance(layer, torch.nn.Linear) and not layer.weight.any():
            layer.reset_parameters()
    return stage


def _timed(work: Callable[[], Tensor], warm_ups: int) -> tuple[float, Tensor]:
    for _ in range(warm_ups):
        work().cpu()
    began = time.perf_counter()
    result = work().cpu()
    return time.perf_counter() - began, result


def _sample(sampler: Method, pairs: Pairs, text: Text) -> Tensor:
    seeded(pairs.mask.device, 0)
    return sampler.sample(pairs, text).joints


def _sampling(bench: Bench, config: Config, data: Prepared, device: torch.device) -> None:
    stages = {name: _stage(config, name, data, device).eval() for name in config.stages}
    networks = {name: stage.network for name, stage in stages.items()}
    plain, tuned = PlainSampler(config.recipe, networks), Sampler(config.recipe, networks)
    one = Pairs.of(bench.actor(), bench.actor(), device)
    on_cpu = device.type == "cpu"
    cases = [(1, BASELINE, "`paper` on CPU, 7 s", 2)]
    if not on_cpu:
        cases = [(1, "paper-cuda", _CUDA_ROWS[0], 5), (_BATCH, "paper-cuda-batch", _CUDA_ROWS[1], 5)]
    for clips, key, work, target in cases:
        pairs = Pairs(*(part.repeat_interleave(clips, 0) for part in one))
        text = stages["body"].table[torch.zeros(clips, dtype=torch.long, device=device)]
        seconds, expected = _timed(partial(_sample, plain, pairs, text), 0 if on_cpu else 1)
        bench.add(Row(key, f"{work}, plain", seconds))
        seconds, joints = _timed(partial(_sample, tuned, pairs, text), 0 if on_cpu else 2)
        centimetres = 100 * float((joints - expected).norm(dim=-1).max())
        note = f"joints within {centimetres:.2f} cm" + (", which **misses** the 1 cm limit" if centimetres > 1 else "")
        bench.add(Row(f"{key}-tuned", f"{work}, tuned", seconds, key, faster=target, note=note))


def _training_step(config: Config, fit: Fit, data: Prepared, device: torch.device, fresh: bool = True) -> float:
    """Seconds. Without `fresh`, one batch is used again, so that no time goes to data."""
    stage = _stage(config, "body", data, device)
    update = Update(stage, fit, device)
    held = stage.batch("train", fit.batch, seeded(device, 0))

    def steps(count: int) -> Tensor:
        for step in range(count):
            losses = update([stage.batch("train", fit.batch, seeded(device, step)) if fresh else held], step, 0.5)
        return losses["loss"]

    steps(SETTLING_STEPS + 2).cpu()
    seconds, loss = _timed(partial(steps, _TRAINING_STEPS), 0)
    assert loss.isfinite()
    return seconds / _TRAINING_STEPS


def _training(bench: Bench, config: Config, data: Prepared, device: torch.device) -> None:
    fit = config.stages["body"]
    seconds = _training_step(config, replace(fit, precision="float32", cuda_graph=False), data, device)
    bench.add(Row("paper-train", f"{_CUDA_ROWS[2]}, plain", seconds, note=f"{fit.batch / seconds:.0f} samples/s"))
    torch.cuda.reset_peak_memory_stats()
    seconds, alone = (_training_step(config, fit, data, device, fresh) for fresh in (True, False))
    note = f"{fit.batch / seconds:.0f} samples/s; making batches is {max(1 - alone / seconds, 0):.0%} of it"
    note += f"; {torch.cuda.max_memory_allocated() / 1e9:.0f} GB on the GPU"
    bench.add(Row("paper-train-tuned", f"{_CUDA_ROWS[2]}, tuned", seconds, "paper-train", faster=3, note=note))


def measure_cuda(bench: Bench) -> None:
    if not torch.cuda.is_available():
        for work in _CUDA_ROWS:
            bench.add(Row(work, work, None, note="no CUDA GPU"))
        return
    given = bench, load_config("paper"), _data(bench, bench.scratch / "paper-cuda"), pick_device("cuda")
    try:
        _training(*given)
    finally:
        _sampling(*given)


def measure(bench: Bench) -> None:
    _sampling(bench, load_config("paper"), _data(bench, bench.scratch / "paper"), pick_device("cpu"))
    measure_cuda(bench)


if __name__ == "__main__":  # the CUDA rows alone
    with tempfile.TemporaryDirectory() as scratch:
        alone = Bench(Path(scratch), quick=False)
        try:
            measure_cuda(alone)
        finally:
            print(markdown(alone.rows))
