"""One take: the networks' draw, cleaned up, at the actor's rate and with its constraints met."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.clean_up import clean, decode, make_room
from moreact_core.generate.conditioning import Action, Clock, conditioning_for
from moreact_core.generate.constraints import apply_constraints
from moreact_core.generate.controls import Controls
from moreact_core.generate.model import Progress
from moreact_core.generate.networks import Networks
from moreact_core.generate.windows import windows
from moreact_core.motion.motion import Motion


@dataclass(frozen=True)
class Options:
    seed: int = 0
    clean_up: bool = True
    progress: Progress | None = None
    preview: bool = False  # a quick look: one draw, unchecked


def make_take(
    networks: Networks, actor: Motion, actions: Sequence[Action], controls: Controls, options: Options
) -> Motion:
    """`actions` are the main one and then one for each of `controls.prompts`."""
    size, clock = actor.size * controls.size, Clock.of(actor, controls)
    partner, *others = people = [clock.convert(person, size) for person in (actor, *controls.avoid)]
    known = conditioning_for(actor, controls, networks.encode(actions), clock, size)
    ticks, total = count(1), sum(len(windows(clock.frames, stage)) for stage in ft.CHANNELS) + 1
    clearance = controls.clearance / size

    def tick() -> None:
        if options.progress:
            options.progress(next(ticks) / total)

    def adjust(trajectory: ft.Trajectory) -> ft.Trajectory:
        return make_room(trajectory, partner, others, clearance, known) if options.clean_up else trajectory

    draw = networks.draw(actions, partner, known, options.seed, adjust, tick, options.preview)
    if options.clean_up:
        motion = clean(draw.channels, draw.trajectory, people, ft.Actor.of(partner.joints), clearance, known)
    else:
        motion = decode(draw.channels, draw.trajectory)
    motion = motion.scaled(size).at(clock.ours(np.arange(len(actor))))
    motion = apply_constraints(replace(motion, fps=actor.fps, space=actor.space, notes=draw.notes), actor, controls)
    tick()
    return motion
