"""The default model: trajectory, body, clean-up, with no PyTorch."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.generate import features as ft
from moreact_core.generate.clean_up import cleaned, decode, make_room, tumbles
from moreact_core.generate.controls import Controls
from moreact_core.generate.enforce import enforced
from moreact_core.generate.folder import CONFIG, PROMPT_INDEX, Sampling
from moreact_core.generate.known import Clock, known_values
from moreact_core.generate.model import Progress
from moreact_core.generate.moments import scheduled
from moreact_core.generate.prompts import Repertoire
from moreact_core.generate.runtime import StageRunner
from moreact_core.generate.stages import sample_body, sample_trajectory
from moreact_core.generate.targets import checked
from moreact_core.generate.text import TextEncoder
from moreact_core.generate.windows import windows
from moreact_core.motion.motion import Motion

_ATTEMPTS = 8


class DefaultModel:
    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        try:
            how = Sampling(**config["sampling"])
            self.examples = tuple(config.get("examples", ()))
        except (KeyError, TypeError, ValueError) as error:
            raise MoReactError(f"{folder / CONFIG} is damaged ({error}); copy the model folder again.") from error
        self.trajectory, self.body = StageRunner(folder, "trajectory", how), StageRunner(folder, "body", how)
        self.encoder = TextEncoder()
        self.repertoire = Repertoire(folder / PROMPT_INDEX, self.encoder)

    def react(
        self,
        actor: Motion,
        text: str,
        seed: int = 0,
        controls: Controls | None = None,
        clean_up: bool = True,
        progress: Progress | None = None,
    ) -> Motion:
        controls = checked(controls or Controls(), actor, seed)
        prompts = [text, *(prompt.text for prompt in controls.prompts)]
        texts = self.encoder.encode(prompts)
        notes = [note for note in dict.fromkeys(map(self.repertoire.note, prompts, texts)) if note]

        size, clock = actor.size * controls.size, Clock.of(actor, controls)
        partner, *others = (clock.convert(person, size) for person in (actor, *controls.avoid))
        seen, known = ft.Actor.of(partner.joints), known_values(actor, controls, texts, clock, size)
        ticks, total = count(1), sum(len(windows(clock.frames, stage)) for stage in ft.CHANNELS) + 1

        def tick() -> None:
            if progress:
                progress(next(ticks) / total)

        clearance = controls.clearance / size
        known, due = scheduled(self.trajectory, seen, known)
        for attempt in range(_ATTEMPTS):
            draw, report = int(seed) + (attempt << 64), (lambda: None) if attempt else tick
            track, peak = sample_trajectory(self.trajectory, seen, known, due, draw, report)
            if clean_up:
                track = make_room(track, partner, others, clearance, known)
            channels = sample_body(self.body, seen, track, peak, known, draw, report)
            if not tumbles(channels, track):
                break
        else:
            notes.append("The partner flips over on the floor; try another seed, or redo the getting up.")
        people = [partner, *others]
        motion = cleaned(channels, track, people, seen, clearance, known) if clean_up else decode(channels, track)
        motion = motion.scaled(size).at(clock.ours(np.arange(len(actor))))
        motion = enforced(replace(motion, fps=actor.fps, space=actor.space, notes=tuple(notes)), actor, controls)
        tick()
        return motion
