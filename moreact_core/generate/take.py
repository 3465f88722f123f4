"""One take: the networks' draw, cleaned up, at the actor's rate, simulated, and with its constraints met."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.clean_up import FLIP, clean, decode, floor_turn, make_room
from moreact_core.generate.conditioning import Action, Clock, conditioning_for
from moreact_core.generate.constraints import apply_constraints
from moreact_core.generate.controls import Controls, Redo
from moreact_core.generate.impact_plan import Impact, plan_impacts, steer, stretches_of, with_strays
from moreact_core.generate.impacts import Response, miss_note
from moreact_core.generate.model import Progress
from moreact_core.generate.networks import Networks
from moreact_core.generate.windows import windows
from moreact_core.motion.blend import blend_in
from moreact_core.motion.motion import Motion
from moreact_core.physics.body import Unstable
from moreact_core.physics.contact import separate

_REDRAWS = 4
_FLIPS = "The partner flips over on the floor; try another seed, or redo the getting up."
_UNSTABLE = "The simulation of {} became unstable, so this take is without it; try another seed."


@dataclass(frozen=True)
class Options:
    seed: int = 0
    clean_up: bool = True
    progress: Progress | None = None
    preview: bool = False  # a quick look: one draw, unchecked and not simulated


@dataclass(frozen=True)
class _Job:
    networks: Networks
    actor: Motion
    actions: Sequence[Action]
    options: Options
    size: float  # the reactor's

    def draw(
        self, controls: Controls, impacts: Sequence[Impact] = (), tick: Callable[[], None] = lambda: None
    ) -> Motion:
        """At the actor's rate, and of size 1."""
        actor, size, options = self.actor, self.size, self.options
        clock, clearance = Clock.of(actor, controls), controls.clearance / size
        partner, *others = people = [clock.convert(person, size) for person in (actor, *controls.avoid)]
        known = conditioning_for(actor, controls, self.networks.encode(self.actions), clock, size)
        steer(known, impacts, clock)

        def adjust(trajectory: ft.Trajectory) -> ft.Trajectory:
            return make_room(trajectory, partner, others, clearance, known) if options.clean_up else trajectory

        draw = self.networks.draw(partner, known, options.seed, adjust, tick, options.preview)
        if options.clean_up:
            motion = clean(draw.channels, draw.trajectory, people, ft.Actor.of(partner.joints), clearance, known)
        else:
            motion = decode(draw.channels, draw.trajectory)
        motion = motion.at(clock.ours(np.arange(len(actor))))
        return replace(motion, fps=actor.fps, space=actor.space, notes=draw.notes, thickness=controls.thickness)

    def redraw(self, motion: Motion, controls: Controls, start: int, end: int) -> Motion:
        """With that range drawn again, until the body gets up without flipping over."""
        redo, tried = Redo(motion.scaled(self.size), start, end), []
        for attempt in range(_REDRAWS):
            job = replace(self, options=replace(self.options, seed=self.options.seed + attempt))
            drawn = job.draw(replace(controls, redo=redo))
            joined = apply_constraints(drawn, self.actor, Controls(redo=replace(redo, take=motion)))
            if (turn := floor_turn(joined[start:end])) < FLIP:
                return replace(joined, notes=motion.notes)
            tried.append((turn, joined))
        return replace(min(tried, key=lambda each: each[0])[1], notes=(*motion.notes, _FLIPS))


def make_take(
    networks: Networks,
    actor: Motion,
    actions: Sequence[Action],
    controls: Controls,
    options: Options,
    overlay: Callable[[Motion], Motion] = lambda motion: motion,
) -> Motion:
    """`actions` are the main one and one for each of `controls.prompts`. `overlay` comes before the physics."""
    size, redo = actor.size * controls.size, controls.redo
    ticks, total = count(1), sum(len(windows(Clock.of(actor, controls).frames, stage)) for stage in ft.CHANNELS) + 1

    def tick() -> None:
        if options.progress:
            options.progress(next(ticks) / total)

    job, people = _Job(networks, actor, actions, options, size), [p.scaled(1 / size) for p in (actor, *controls.avoid)]
    stretches = stretches_of(actions, controls, len(actor))
    impacts = plan_impacts(people[0], stretches, controls, size)
    motion, notes = overlay(job.draw(controls, impacts, tick)), []
    if options.clean_up and not options.preview:
        try:
            response = Response(motion, controls, np.random.default_rng([options.seed, 2]))
            response.run(stretches, with_strays(impacts, people[0], motion, controls))
            motion, impacts = response.motion, response.landed
            for start, end in response.gaps:
                motion = job.redraw(motion, controls, start, end)
        except Unstable:
            notes.append(_UNSTABLE.format("the blows and falls"))
        try:
            made = slice(redo.start, redo.end) if redo else slice(0, None)
            motion = blend_in(motion, separate(motion[made], [person[made] for person in people]), made.start)
        except Unstable:
            notes.append(_UNSTABLE.format("contact between the bodies"))
        notes += [note for impact in impacts if (note := miss_note(motion, impact, size, controls.first_frame))]
    kept = [frame for frame in redo.take.impacts if not redo.start <= frame < redo.end] if redo else []
    frames = sorted(kept + [impact.blow.frame for impact in impacts])
    motion = replace(motion.scaled(size), notes=(*motion.notes, *notes), impacts=tuple(frames))
    motion = apply_constraints(motion, actor, controls)
    tick()
    return motion
