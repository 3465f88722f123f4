"""The default model: trajectory, body, clean-up, with no PyTorch."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.features import channels as ft
from moreact_core.generate.clean_up import clean, decode, make_room, tumbles
from moreact_core.generate.conditioning import Clock, conditioning_for
from moreact_core.generate.constraints import apply_constraints
from moreact_core.generate.controls import Controls
from moreact_core.generate.folder import CONFIG, PROMPT_INDEX, Sampling
from moreact_core.generate.model import Progress
from moreact_core.generate.runtime import StageRunner
from moreact_core.generate.stages import sample_body, sample_trajectory
from moreact_core.generate.timing import schedule_peaks
from moreact_core.generate.validation import checked
from moreact_core.generate.windows import windows
from moreact_core.motion.motion import Motion
from moreact_core.text.encoder import TextEncoder
from moreact_core.text.prompt_index import PromptIndex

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
        self.prompt_index = PromptIndex(folder / PROMPT_INDEX, self.encoder)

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
        notes = [note for note in dict.fromkeys(map(self.prompt_index.note, prompts, texts)) if note]

        size, clock = actor.size * controls.size, Clock.of(actor, controls)
        partner, *others = (clock.convert(person, size) for person in (actor, *controls.avoid))
        seen, known = ft.Actor.of(partner.joints), conditioning_for(actor, controls, texts, clock, size)
        ticks, total = count(1), sum(len(windows(clock.frames, stage)) for stage in ft.CHANNELS) + 1

        def tick() -> None:
            if progress:
                progress(next(ticks) / total)

        clearance = controls.clearance / size
        known, due = schedule_peaks(self.trajectory, seen, known)
        for attempt in range(_ATTEMPTS):
            draw, report = int(seed) + (attempt << 64), (lambda: None) if attempt else tick
            trajectory, peak = sample_trajectory(self.trajectory, seen, known, due, draw, report)
            if clean_up:
                trajectory = make_room(trajectory, partner, others, clearance, known)
            channels = sample_body(self.body, seen, trajectory, peak, known, draw, report)
            if not tumbles(channels, trajectory):
                break
        else:
            notes.append("The partner flips over on the floor; try another seed, or redo the getting up.")
        people = [partner, *others]
        motion = (
            clean(channels, trajectory, people, seen, clearance, known) if clean_up else decode(channels, trajectory)
        )
        motion = motion.scaled(size).at(clock.ours(np.arange(len(actor))))
        motion = apply_constraints(
            replace(motion, fps=actor.fps, space=actor.space, notes=tuple(notes)), actor, controls
        )
        tick()
        return motion
