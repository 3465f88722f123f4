"""Against forgetting while the default model is fine-tuned. No motion ships, so the base model makes its own."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from moreact_core.data.encode_text import TEXT_FILE
from moreact_core.data.prepared import Prepared
from moreact_core.features import channels as ft
from moreact_core.generate.conditioning import Action, Clock, Encoded, conditioning_for
from moreact_core.generate.controls import Controls
from moreact_core.generate.folder import PROMPT_INDEX, read_config
from moreact_core.generate.networks import Networks
from moreact_core.generate.stages import Run, sample_trajectory
from moreact_core.generate.windows import prompts, trajectory_inputs
from moreact_core.models.default import Network, Prompts
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.rigs import examples
from moreact_core.text.prompt_index import centres, read_index

Kind = list[tuple[str, Array]]  # wordings, which an index of version 1 lacks, and their sentence vectors

_FRAMES = 96
_RETAUGHT = 0.6  # the cosine to the index at which a new caption names a learned kind, which is then free to change
_WORDINGS = 8  # for each window, that only the text layers see
_WORDS = 24  # tokens of a rehearsed prompt
_MOST_KINDS = 150  # that are rehearsed in each round of takes


def kept_prompts(base: Path, data: Prepared) -> list[Kind]:
    """The prompts of each kind that the base model learned and `data` does not teach anew."""
    vectors, rows = read_index(base / PROMPT_INDEX)
    taught = {text for texts in data.captions["train"].values() for text in texts}
    new, (middles, names) = np.load(data.folder / TEXT_FILE)[[t in taught for t in data.texts]], centres(vectors, rows)
    retaught = (new @ middles.T).argmax(1)[(new @ vectors.T).max(1) > _RETAUGHT]
    kinds: dict[str, Kind] = {name: [] for number, name in enumerate(names) if number not in retaught}
    for row, vector in zip(rows, vectors, strict=True):
        kinds.get(row.example, []).append((row.text or row.example, vector))
    return list(kinds.values())


def _actor(data: Prepared, rng: np.random.Generator) -> Motion:
    """Someone from the new pairs, or the example boxer, since those pairs may have no blow to answer."""
    person = data.pair(rng.choice(data.split("train")))[rng.integers(2)] if rng.random() < 0.7 else examples.punches()
    person = person.resampled(ft.FPS).scaled(1 / person.size)
    first = rng.integers(-ft.FPS, max(len(person) - _FRAMES, 0) + ft.FPS)
    return person[np.clip(first + np.arange(_FRAMES), 0, len(person) - 1)]


def _take(model: Networks, stage: str, actor: Motion, text: str, vector: Array, seed: int) -> list[Array]:
    """The channels of one sample, its context, and the fields of `Prompts`."""
    seen, due, whole = ft.Actor.of(actor.joints), np.ones(_FRAMES), slice(None)
    encoded = Encoded(Action(text), model.encoder.words(text)[:_WORDS], vector)
    known = conditioning_for(actor, Controls(), [encoded], Clock.of(actor, Controls()), 1)
    if stage == "trajectory":
        context = trajectory_inputs(seen, known, due, whole, known.trajectory_groups)[0]
    else:
        trajectory, peak = sample_trajectory(model.trajectory, seen, known, due, Run(seed))
        context = ft.body_inputs(trajectory, seen, peak, np.zeros((_FRAMES, ft.BODY)), known.body_groups)
    told, spare = prompts(known, whole), _WORDS - len(encoded.words)
    made = getattr(model, stage).sample(context, told, lambda x: x, np.random.default_rng(seed))
    told |= {
        "words": np.pad(told["words"], [(0, spare), (0, 0)]),
        "owners": np.pad(told["owners"], [(0, 0), (0, spare)]),
    }
    return [made, context, *(told[name] for name in Prompts._fields)]


class Rehearsal:
    """Takes of the base model's kinds, on which the network is held to what it computed before."""

    def __init__(self, base: Path, network: Network, data: Prepared, kinds: list[Kind], takes: int) -> None:
        self.before, device = deepcopy(network).eval().requires_grad_(False), next(network.parameters()).device
        model, rng = Networks(base, read_config(base)), np.random.default_rng(0)
        order = np.resize(rng.permutation(len(kinds)), takes * min(len(kinds), _MOST_KINDS))
        made = [
            _take(model, network.stage, _actor(data, rng), *kinds[kind][rng.integers(len(kinds[kind]))], seed)
            for seed, kind in enumerate(order)
        ]
        channels, contexts, *told, self.wordings = (
            torch.tensor(np.stack(values), dtype=torch.float32, device=device)
            for values in (*zip(*made, strict=True), [vector for kind in kinds for _, vector in kind])
        )
        self.channels, self.contexts = channels[..., : network.channels], contexts[..., : network.context_channels]
        self.prompts = Prompts(*told)

    def drift(self, network: Network, size: int, noised: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]) -> Tensor:
        """How far `network` has moved, on `size` of the takes. A tenth have no prompt, as guidance needs."""
        device = self.channels.device
        rows, dice = torch.randint(len(self.channels), (size,), device=device), torch.rand(2, size, device=device)
        noisy, step = noised(self.channels[rows], dice[0])
        told = Prompts(*(part[rows] for part in self.prompts))
        told = told._replace(spans=told.spans * (dice[1, :, None, None] > 0.1))
        wordings = self.wordings[torch.randint(len(self.wordings), (_WORDINGS * size,), device=device)]
        motions, meanings = zip(
            *(
                (
                    each.denoiser(noisy, step, *each.conditions(self.contexts[rows], *told)),
                    each.conditions.meanings(wordings).float(),
                )
                for each in (network, self.before)
            ),
            strict=True,
        )
        return F.mse_loss(*motions) + F.mse_loss(*meanings)
