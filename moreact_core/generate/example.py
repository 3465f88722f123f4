"""Performing the user's own clip against the actor: timed, placed and aimed, with a drawn way in and out."""

from dataclasses import dataclass, replace

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.generate.aiming import aim, keep_clear, within_reach
from moreact_core.generate.constraints import apply_constraints, meet_pins, replant
from moreact_core.generate.controls import IDLE, Controls, Example, Pin, Redo
from moreact_core.generate.cycles import travel_of
from moreact_core.generate.impact_plan import blow_of
from moreact_core.generate.joins import coast, on_floor, place, window
from moreact_core.generate.key_pose import departure, key_frame, onset
from moreact_core.generate.loops import close_loop
from moreact_core.generate.performer import Performer
from moreact_core.generate.validation import on_skeleton, route_places
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.blend import blend_in
from moreact_core.motion.curves import pulse
from moreact_core.motion.feet import contacts
from moreact_core.motion.motion import Beat, Motion
from moreact_core.physics.blows import Blow, find_blows

_STILL = 0.03  # metres of departure, below which an actor gives no cue
_WAIT = 0.4  # seconds before a clip that has no cue
_COAST = 0.08  # seconds in which a clip that is cut in mid-movement comes to rest
_SHORTEST_DRAW = 0.4  # seconds; a shorter way in or out holds the clip's own pose
_SEATED = 0.65  # metres: a pelvis below this does not stand up by itself, for a body of size 1
_STAND_OFF = 0.2  # metres from the end of a blow to where the head waits for it
_EASE, _ARMS_EASE = 0.3, 0.9  # seconds over which the clip's own poses take over
_ARMS = np.isin(range(sk.JOINTS), sk.COLLARS + sk.SHOULDERS + sk.ELBOWS + sk.WRISTS)


@dataclass(frozen=True)
class _Timing:
    first: int  # the take's frame on which the clip would begin
    cue: int
    blow: Blow | None
    struck: bool  # the clip sets off on the cue; otherwise its key pose is there


def _timing(clip: Motion, actor: Motion, guide: Motion, text: str, controls: Controls, span: range) -> _Timing:
    blows = [blow for blow in find_blows(actor) if blow.frame in span]
    impacts = [frame for frame in guide.impacts if frame in span]
    struck = not controls.react_at and bool(controls.hits or impacts)
    if controls.react_at:
        cue = controls.react_at[0]
    elif struck:
        cue = controls.hits[0].frame if controls.hits else impacts[0]
    elif blows:
        answered = span.start + (key_frame(guide[span.start : span.stop]) if text else 0)
        cue = min((blow.frame for blow in blows), key=lambda frame: abs(frame - answered))
    else:  # no instant matters, so the whole clip is kept
        seen = actor[span.start : span.stop]
        moves = departure(seen).max() > _STILL * actor.size
        first = key_frame(seen) - key_frame(clip) if moves else round(_WAIT * actor.fps)
        cue = span.start + int(np.clip(first, 0, len(span) - len(clip))) + key_frame(clip)
    near = [blow for blow in blows if abs(blow.frame - cue) <= _EASE * actor.fps]
    blow = blow_of(actor, controls.hits[0]) if controls.hits else next(iter(near), None)
    return _Timing(cue - (onset(clip) if struck else key_frame(clip)), cue, blow, struck)


def _placed(clip: Motion, actor: Motion, guide: Motion, timing: _Timing, controls: Controls) -> Motion:
    first, target, start = max(timing.first, 0), actor.root[timing.cue, ::2], controls.start
    if controls.redo and controls.redo.start:
        return aim(clip, controls.redo.take.root[controls.redo.start, ::2], target)
    if controls.route or any(prompt.start < first for prompt in controls.prompts):  # it has gone somewhere by then
        return aim(clip, guide.root[first, ::2], target)
    if start:
        position = np.array([start.x, start.z])
        return aim(clip, position, target) if start.facing is None else place(clip, position, start.facing)

    position = guide.root[timing.cue, ::2]
    if blow := timing.blow:
        position = blow.point[::2] + blow.heading[::2] * _STAND_OFF * clip.size
    bearing = rot.unit(position - target)
    reaching = None if timing.struck else within_reach(clip, actor, timing.cue, bearing)
    people = [window(person, timing.first, timing.first + len(clip)) for person in (actor, *controls.avoid)]
    return keep_clear(reaching or aim(clip, position, target), people, bearing, controls.clearance)


def _check_free(controls: Controls, frames: range, length: int) -> None:
    taken = [(f"The pose pinned on frame {pin.frame + controls.first_frame}", pin.frame) for pin in controls.pins]
    if controls.route:
        first, last = route_places(controls.route, length)[1]
        taken.append(("The path", int(np.clip(frames.start + 1, first, last))))
    for name, frame in taken:
        if frame in frames:
            raise MoReactError(
                f"{name} and the example both direct the reactor between frames {frames.start + controls.first_frame} "
                f"and {frames.stop - 1 + controls.first_frame}; move or remove one."
            )


def _loosened(drawn: Motion, take: Motion, frames: range, looseness: float) -> Motion:
    mixed, fixed = blend_in(take, drawn, 0, looseness), np.ones(len(take))
    fixed[frames.start : frames.stop] = 0
    return replant(mixed, contacts(take) & contacts(drawn), fixed)


def _eased(take: Motion, own: Motion, frames: range, looseness: float) -> Motion:
    """With the clip's `own` poses on `frames`. The arms, which have no steps to keep, leave them slowly."""
    body, arms = (
        blend_in(take, own, 0, pulse(len(take), frames.start, frames.stop - 1, fade, fade) * (1 - looseness))
        for fade in (_EASE * take.fps, _ARMS_EASE * take.fps)
    )
    return replace(body, rotations=np.where(_ARMS[:, None, None], arms.rotations, body.rotations))


def perform_example(perform: Performer, actor: Motion, text: str, controls: Controls, example: Example) -> Motion:
    """`example` is at the actor's rate and the reactor's size. The take has its proportions, which its poses need."""
    length, text, redo = len(actor), text.strip(), controls.redo
    span = range(redo.start, redo.end) if redo else range(length)
    plain = replace(controls, example=None, loop=False)
    guide = perform.during(0, 0.4)(actor, text or IDLE, plain)
    timing = _timing(example.motion, actor, guide, text, controls, span)
    frames = range(max(timing.first, span.start), min(timing.first + len(example.motion), span.stop))
    _check_free(controls, frames, length)
    cut = len(example.motion) - len(frames)
    placed = _placed(example.motion, actor, guide, timing, controls)
    own = coast(placed, -timing.first, length - timing.first, _COAST)
    if timing.struck and timing.first > 0:  # nothing stirs before the blow
        own = blend_in(own, window(placed, -timing.first, 0), 0)

    take, notes = on_skeleton(own, guide.offsets), list[str]()
    if redo:
        take = blend_in(redo.take, take[span.start : span.stop], span.start)
    between = replace(plain, react_at=(), hits=(), tempo=1.0, strength=1.0)
    ways = ((span.start, frames.start, frames.start), (frames.stop, span.stop, frames.stop - 1))
    for number, (start, end, edge) in enumerate(ways):
        asked = controls.pins or controls.prompts or controls.route or redo
        if end - start >= _SHORTEST_DRAW * actor.fps and (asked or not on_floor(take, edge, _SEATED)):
            drawing = perform.during(0.4 + 0.25 * number, 0.65 + 0.25 * number)
            pins = tuple(pin for pin in controls.pins if start <= pin.frame < end)
            take = drawing(actor, IDLE, replace(between, pins=pins, redo=Redo(take, start, end)))
            notes += take.notes
    if example.looseness:
        again = replace(plain, pins=(), redo=Redo(take, frames.start, frames.stop))
        drawn = perform.during(0.9, 0.95)(
            actor, text or IDLE, again if timing.struck else replace(again, react_at=(timing.cue,))
        )
        take = _loosened(drawn, take, frames, example.looseness)
    if controls.loop and not redo:
        way_back = min(frames.stop, length - 1 - round(_SHORTEST_DRAW * actor.fps))
        take = close_loop(perform.during(0.95, 0.99), actor, IDLE, between, take, max(way_back, 1))
        frames, notes = range(frames.start, way_back), [*notes, *take.notes]

    take = _eased(on_skeleton(take, own.offsets), own, frames, example.looseness)
    old = redo and replace(redo, take=on_skeleton(redo.take, own.offsets))
    exact = Controls(redo=old, holds=controls.holds, first_frame=controls.first_frame)
    take = apply_constraints(replace(take, notes=()), actor, exact)
    if controls.loop:
        take = meet_pins(take, [Pin(0, take[:1]), Pin(length - 1, travel_of(actor).onward(take[:1]))])
    if cut > _EASE * actor.fps:
        notes.append(f"To meet its cue, {cut} frames of the example are left out; give the take more frames for them.")
    if perform.options.progress:
        perform.options.progress(1)
    return replace(
        take,
        fps=actor.fps,
        space=actor.space,
        notes=tuple(dict.fromkeys([*notes, *take.notes])),
        beats=(Beat(frames.start, frames.stop, text),) if text else (),
        impacts=(timing.cue,) if timing.struck else (),
    )
