"""A trained `paper`, `mdm` or `intergen` folder, behind the interface that the command line and the add-on use."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
import torch

from moreact_core.errors import MoReactError
from moreact_core.features.humanml3d import Origin
from moreact_core.generate.controls import Controls
from moreact_core.generate.model import Progress
from moreact_core.models.devices import pick_device, seeded
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import REST_OFFSETS
from moreact_core.paper.datasets.text_tables import TextTable, unit_variance
from moreact_core.paper.folder import GENERATORS, ModelConfig
from moreact_core.paper.networks import clip_text
from moreact_core.paper.networks.pairs import REACTOR, Pairs, Text
from moreact_core.text.encoder import TextEncoder, normalise

_OVERLAP = 1 / 4  # of a window, shared with the one before it when a take is longer than the model's windows


class ResearchModel:
    def __init__(self, folder: Path, device: str = "auto") -> None:
        self.card, self.device = ModelConfig.read(folder, GENERATORS), pick_device(device)
        self.method = self.card.method(folder, self.device)
        self.examples = self.card.examples

    @cached_property
    def _minilm(self) -> TextEncoder:
        return TextEncoder()

    @cached_property
    def _clip(self) -> clip_text.ClipText:
        return clip_text.ClipText(self.device)

    def _text(self, prompt: str) -> Text:
        words, kind = normalise(prompt), self.card.settings.text
        if kind == "clip":
            ids, tokens = self._clip([prompt])
            return Text(tokens, clip_text.token_mask(ids), tokens[0, ids.argmax(-1)])
        if kind == "minilm":
            vector = unit_variance(torch.from_numpy(self._minilm.vector(prompt)))
        else:
            vector = torch.tensor(
                [normalise(label).replace(" ", "") == words.replace(" ", "") for label in self.card.labels]
            )
            if not vector.any():
                raise MoReactError(f"This model reads action labels; use one of {', '.join(self.card.labels)}.")
        return TextTable(vector[None].to(self.device))[torch.zeros(1, dtype=torch.long, device=self.device)]

    def react(
        self,
        actor: Motion,
        text: str,
        seed: int = 0,
        controls: Controls | None = None,
        clean_up: bool = True,
        progress: Progress | None = None,
        preview: bool = False,
    ) -> Motion:
        """The paper has no clean-up, so `clean_up` changes nothing. Of the controls, only `size` applies."""
        if preview:
            raise MoReactError("This model is too slow for a live preview; generate a take, or use the default model.")
        controls = controls or Controls()
        given = [field.name for field in fields(controls) if getattr(controls, field.name) not in (field.default, [])]
        if asked := [name for name in given if name not in ("size", "first_frame", "avoid")]:
            raise MoReactError(
                f"This model has no control for {', '.join(asked)}; leave it out, or use the default model."
            )
        encoded, frames = self._text(text), self.card.settings.frames
        length = max(int(np.ceil((len(actor) - 1) * self.card.fps / actor.fps - 1e-3)) + 1, 2)
        seen = actor.scaled(1 / actor.size).resampled(self.card.fps, length)
        overlap = round(frames * _OVERLAP)
        starts = range(0, max(length - overlap, 1), frames - overlap)
        ticks, total = count(1), len(starts) * len(self.method.networks) * self.card.settings.sampling_steps

        def tick() -> None:
            if progress:
                progress(min(next(ticks) / total, 1))

        rotations, root, before = seen.rotations.copy(), seen.root.copy(), None
        for start in starts:
            seeded(self.device, seed, start)
            window = slice(start, start + frames)
            made = self._window(seen[window], encoded, before, tick)
            rotations[window], root[window], before = made.rotations, made.root, made[-overlap:]
        root[:, 1] *= controls.size
        reactor = Motion(rotations, root, self.card.fps, REST_OFFSETS * controls.size, actor.space)
        notes = ("This model does not keep clear of other reactors; the default model does.",) if controls.avoid else ()
        if progress:
            progress(1)
        return replace(reactor.scaled(actor.size).resampled(actor.fps, len(actor)), notes=notes)

    def _window(self, actor: Motion, text: Text, before: Motion | None, tick: Callable[[], None]) -> Motion:
        """The reactor starts as `before` and is let go of over its length."""
        origin = Origin.of(actor)
        actor, kept = origin.normalise(actor), None
        reactor = actor
        if before is not None:
            frames = np.arange(len(actor))
            reactor = origin.normalise(before).at(frames)
            fade = (1 + np.cos(np.pi * np.minimum(frames / len(before), 1))) / 2
            kept = torch.tensor(fade[None], dtype=torch.float32, device=self.device)
        pairs = self.method.sample(Pairs.of(actor, reactor, self.device), text, kept, tick)
        if not pairs.joints.isfinite().all():
            raise MoReactError("The model's output is not finite; its training diverged, so train it again.")
        return origin.restore(pairs.motion(0, REACTOR, replace(actor, offsets=REST_OFFSETS)))


def load_research_model(folder: Path) -> ResearchModel:
    return ResearchModel(folder)
