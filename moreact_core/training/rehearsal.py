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
from moreact_core.generate.conditioning import Clock, conditioning_for
from moreact_core.generate.controls import Controls
from moreact_core.generate.folder import PROMPT_INDEX, read_config
from moreact_core.generate.networks import Networks
from moreact_core.generate.stages import sample_trajectory
from moreact_core.generate.windows import prompts, trajectory_inputs
from moreact_core.models.default import Network
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.rigs import examples
from moreact_core.text.prompt_index import centres, read_index

_FRAMES = 96
_RETAUGHT = 0.6  # the cosine to the index at which a new caption names a learned kind, which is then free to change
_WORDINGS = 8  # for each window, that only the text layers see


def kept_prompts(base: Path, data: Prepared) -> list[Array]:
    """The (N, 384) prompts of each kind that the base model learned and `data` does not teach anew."""
    vectors, kinds = read_index(base / PROMPT_INDEX)
    taught = {text for texts in data.captions["train"].values() for text in texts}
    new, (middles, names) = np.load(data.folder / TEXT_FILE)[[t in taught for t in data.texts]], centres(vectors, kinds)
    retaught = (new @ middles.T).argmax(1)[(new @ vectors.T).max(1) > _RETAUGHT]
    return [vectors[np.array(kinds) == name] for number, name in enumerate(names) if number not in retaught]


def _actor(data: Prepared, rng: np.random.Generator) -> Motion:
    """Someone from the new pairs, or the example boxer, since those pairs may have no blow to answer."""
    person = data.pair(rng.choice(data.split("train")))[rng.integers(2)] if rng.random() < 0.7 else examples.punches()
    person = person.resampled(ft.FPS).scaled(1 / person.size)
    first = rng.integers(-ft.FPS, max(len(person) - _FRAMES, 0) + ft.FPS)
    return person[np.clip(first + np.arange(_FRAMES), 0, len(person) - 1)]


def _take(model: Networks, stage: str, actor: Motion, text: Array, seed: int) -> tuple[Array, Array, Array]:
    """The context, the prompt and the channels of one sample."""
    seen, due, whole = ft.Actor.of(actor.joints), np.ones(_FRAMES), slice(None)
    known = conditioning_for(actor, Controls(), text[None], Clock.of(actor, Controls()), 1)
    if stage == "trajectory":
        context = trajectory_inputs(seen, known, due, whole, known.trajectory_groups)[0]
    else:
        trajectory, peak = sample_trajectory(model.trajectory, seen, known, due, seed, lambda: None)
        context = np.pad(ft.body_context(trajectory, seen, peak), [(0, 0), (0, ft.CONTEXT[stage] - ft.BODY_CONTEXT)])
    made = getattr(model, stage).sample(context, *prompts(known, whole), lambda x: x, np.random.default_rng(seed))
    return context, known.texts, made


class Rehearsal:
    """Takes of the base model's kinds, on which the network is held to what it computed before."""

    def __init__(
        self, base: Path, stage: str, network: Network, data: Prepared, kinds: list[Array], takes: int
    ) -> None:
        self.before, device = deepcopy(network).eval().requires_grad_(False), next(network.parameters()).device
        model, rng = Networks(base, read_config(base)), np.random.default_rng(0)
        made = [_take(model, stage, _actor(data, rng), rng.choice(kind), n) for n, kind in enumerate(kinds * takes)]
        self.contexts, self.texts, self.channels, self.wordings = (
            torch.tensor(values, dtype=torch.float32, device=device)
            for values in (*map(np.stack, zip(*made, strict=True)), np.concatenate(kinds))
        )

    def drift(self, network: Network, size: int, noised: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]) -> Tensor:
        """How far `network` has moved, on `size` of the takes. A tenth have no prompt, as guidance needs."""
        device = self.texts.device
        rows, dice = torch.randint(len(self.texts), (size,), device=device), torch.rand(2, size, device=device)
        noisy, step = noised(self.channels[rows], dice[0])
        spans = (dice[1] > 0.1).float()[:, None, None].expand(-1, _FRAMES, 1)
        wordings = self.wordings[torch.randint(len(self.wordings), (_WORDINGS * size,), device=device)]
        motions, meanings = zip(
            *(
                (
                    each.denoiser(noisy, step, *each.conditions(self.contexts[rows], self.texts[rows], spans)),
                    each.conditions.meanings(wordings).float(),
                )
                for each in (network, self.before)
            ),
            strict=True,
        )
        return F.mse_loss(*motions) + F.mse_loss(*meanings)
