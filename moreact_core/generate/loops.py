"""Loops. A short draw gives the opening frames; then the take is drawn between those and their next coming."""

from dataclasses import replace

import numpy as np

from moreact_core.generate.controls import Controls, Prompt, Redo, Route
from moreact_core.generate.cycles import CLOSED, Travel, travel_of
from moreact_core.generate.joins import coast, concatenate, on_floor, window
from moreact_core.generate.performer import Performer
from moreact_core.generate.validation import route_places
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Beat, Motion

_SEAM = 0.2  # seconds of the opening that the networks are given at both ends
_OPENING = 3.0  # seconds of the first draw
_COAST = 0.3  # seconds over which the opening is traced back, for the end to be faded into
_OPENING_SHARE = 0.25  # of the progress bar
_RUSHED = 0.3  # metres from that trace, beyond which the body is seen to snap back
_RISE, _GET_UP = 2.8, "gets up from the floor"  # seconds, and the prompt, for a loop that would end lying


def _repeat(motion: Motion, travel: Travel, frames: int) -> Motion:
    """Cut to `frames`, or carried on to them. What is no cycle carries on from its last frame."""
    if frames > len(motion) and travel.gap(motion) > 10 * CLOSED * motion.size:
        return coast(motion, 0, frames, _COAST)
    parts = [motion]
    while len(parts) * (len(motion) - 1) + 1 < frames:
        parts.append(travel.onward(parts[-1][1 - len(motion) :]))
    return concatenate(*parts)[:frames]


def _over(controls: Controls, travel: Travel, length: int, frames: int) -> Controls:
    """Controls for a take of `length` frames, for the same take cut or carried on to `frames`."""
    route = controls.route
    if route:
        places, (first, last) = route_places(route, length)
        covered = np.arange(max(first, 0), min(last + 1, length, frames))
        route = Route(places[covered], covered) if len(covered) else None

    def reach(end: int) -> int:
        return frames if end >= length else min(end, frames)

    return replace(
        controls,
        loop=False,
        route=route,
        pins=tuple(pin for pin in controls.pins if pin.frame < frames),
        prompts=tuple(replace(item, end=reach(item.end)) for item in controls.prompts if item.start < frames),
        holds=tuple(replace(item, end=reach(item.end)) for item in controls.holds if item.start < frames),
        react_at=tuple(frame for frame in controls.react_at if frame < frames),
        hits=tuple(hit for hit in controls.hits if hit.frame < frames),
        avoid=tuple(_repeat(other, travel, frames) for other in controls.avoid),
    )


def _opening(perform: Performer, actor: Motion, text: str, controls: Controls, travel: Travel) -> Motion:
    frames, last = round(_OPENING * actor.fps), len(actor) - 1
    if all(pin.frame for pin in controls.pins):  # a pose on the last frame is one on the first
        moved = (replace(pin, frame=0, pose=travel.back(pin.pose)) for pin in controls.pins if pin.frame == last)
        controls = replace(controls, pins=(*moved, *controls.pins))
    opening = perform(_repeat(actor, travel, frames), text, _over(controls, travel, len(actor), frames))
    return window(opening, 0, len(actor))


def close_loop(perform: Performer, actor: Motion, text: str, controls: Controls, take: Motion, start: int) -> Motion:
    """`take` up to frame `start`, and from there a new draw that leads back into its first frame."""
    travel, length = travel_of(actor), len(actor)
    frames = length + round(_SEAM * actor.fps)
    lead = min(length - 1 - start, round(_COAST * actor.fps))
    ending = travel.onward(coast(take, -lead, frames - length + 1, _COAST))
    redo = Redo(concatenate(take[: length - 1 - lead], ending), start, length - 1)
    longer = _over(controls, travel, length, frames)
    longer = replace(longer, redo=redo, pins=tuple(pin for pin in longer.pins if start <= pin.frame < redo.end))
    actor = _repeat(actor, travel, frames)
    made, rise = perform(actor, text, longer), length - round(_RISE * actor.fps)
    if rise > start and not controls.prompts and not on_floor(take, 0) and on_floor(made, (rise + length) // 2):
        made = perform(actor, text, replace(longer, prompts=(Prompt(rise, frames, _GET_UP),)))
    loop, notes = made[:length], made.notes
    if rot.length(made[[length - 1 - lead]].joints - ending[:1].joints).mean() > _RUSHED * made.size:
        notes += ("The partner hurries back to its first pose; give the loop more frames, or a smaller action.",)
    return replace(
        loop,
        notes=notes,
        beats=tuple(Beat(beat.start, min(beat.end, length), beat.text) for beat in made.beats if beat.start < length),
        impacts=tuple(sorted({*(f for f in take.impacts if f < start), *(f for f in made.impacts if f < length)})),
    )


def make_loop(perform: Performer, actor: Motion, text: str, controls: Controls) -> Motion:
    travel, length = travel_of(actor), len(actor)
    redo = controls.redo
    if redo and redo.end < length:  # the take is known to loop, and its seam is kept
        return perform(actor, text, replace(controls, loop=False, redo=replace(redo, start=max(redo.start, 1))))
    if redo and redo.start:
        return close_loop(perform, actor, text, controls, redo.take, min(redo.start, length - 2))
    controls = replace(controls, redo=None)
    opening = _opening(perform.during(0, _OPENING_SHARE), actor, text, controls, travel)
    start = min(round(_SEAM * actor.fps), length // 4)
    return close_loop(perform.during(_OPENING_SHARE, 1), actor, text, controls, opening, max(start, 1))
