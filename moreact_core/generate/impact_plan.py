"""Which blows land, and where the reactor must be for them: settled before the networks draw, and told to them.

Lengths are metres for a reactor of size 1, and frames are the actor's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.blow_words import BlowWords, read_blow
from moreact_core.generate.conditioning import Action, Clock, Conditioning
from moreact_core.generate.controls import Controls, Hit
from moreact_core.generate.validation import route_places
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import smooth
from moreact_core.motion.kinematics import yaw_of
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.motion.track import SMOOTHING
from moreact_core.physics.blows import BODY, Blow, blow_at, find_blows, first_touch
from moreact_core.physics.targets import BRAKING, HIT_TRAVEL, SHOVE_TRAVEL, part_at, place_for

_ON_CUE = 0.5  # seconds between a blow and a frame of `react_at` that means it
_PLAIN_BLOW = 2.0  # m/s: a slower one lands only where the prompt names a blow
_WALK_IN = 1.0  # a start further than this from where the blow lands is walked from
_IN_REACH = 0.5  # from a set place to a blow that finds it
_STRAY = 0.22  # from a blow that was not planned for to a part that it finds
_EQUALLY_NEAR = 0.12  # of blows that fit so nearly as well as the best, the first lands
_ON_MARK = 0.35  # seconds before a blow for which the reactor is where it lands
_BOUND = 1.0  # seconds for which a pin or a kept frame decides where the reactor is
_RECOVERY = 1.3  # seconds after a blow in which the reaction has no other peak


@dataclass(frozen=True)
class Stretch:
    """Frames start…end (exclusive) under one prompt."""

    start: int
    end: int
    words: BlowWords


@dataclass(frozen=True, eq=False)
class Impact:
    blow: Blow
    target: int
    force: float  # times the blow's own
    stretch: Stretch
    place: Array  # (2,) where the reactor's pelvis is
    facing: float | None
    since: int  # the frame from which it is there
    bound: bool  # whether the user chose that place


def blow_of(actor: Motion, hit: Hit) -> Blow:
    return blow_at(actor, hit.frame, sk.JOINT_NAMES.index(hit.limb), hit.offset)


def stretches_of(actions: Sequence[Action], controls: Controls, frames: int) -> list[Stretch]:
    """In order, and cut to the range that is being made."""
    prompt = np.zeros(frames, int)
    for number, ranged in enumerate(controls.prompts, 1):
        prompt[max(ranged.start, 0) : ranged.end] = number
    if redo := controls.redo:
        prompt[: redo.start] = prompt[redo.end :] = -1
    edges = [0, *(np.flatnonzero(np.diff(prompt)) + 1).tolist(), frames]
    spans = pairwise(edges)
    return [Stretch(start, end, read_blow(actions[prompt[start]].text)) for start, end in spans if prompt[start] >= 0]


def _set_places(controls: Controls, frames: int, fps: float) -> Array:
    """(T, 2) where the user has put the reactor, other than by a start; NaN elsewhere."""
    places, bound = np.full((frames, 2), np.nan), round(_BOUND * fps)
    if (redo := controls.redo) and redo.start:
        places[redo.start : redo.start + bound] = redo.take.root[redo.start - 1, ::2]
    for pin in sorted(controls.pins, key=lambda pin: pin.frame):
        places[pin.frame : pin.frame + bound] = pin.pose.root[0, ::2]
    if controls.route:
        route, (first, last) = route_places(controls.route, frames)
        places[first : last + 1] = route[first : last + 1]
    return places


def _choose(actor: Motion, blows: list[Blow], stretch: Stretch, cues: Sequence[int], places: Array) -> list[Blow]:
    """The blows that a stretch's words mean: one for each cue, or else the one that fits best."""
    words, cues = stretch.words, [cue for cue in cues if stretch.start <= cue < stretch.end]
    blows = [b for b in blows if stretch.start <= b.frame < stretch.end and (words.lands or b.speed > _PLAIN_BLOW)]
    if cues:
        nearest = {min(blows, key=lambda blow: abs(blow.frame - cue)): cue for cue in cues if blows}
        return [blow for blow, cue in nearest.items() if abs(blow.frame - cue) < _ON_CUE * actor.fps]
    if not any(rot.length(blow.point[::2] - places[blow.frame]) < _IN_REACH for blow in blows):
        # A slow push or a bump is no blow until there is someone for it to meet.
        for reach in (BODY, _IN_REACH):
            if touch := first_touch(actor, places, stretch.start, stretch.end, reach=reach):
                return [touch]

    def misfit(blow: Blow) -> float:
        short = np.nan_to_num(rot.length(blow.point[::2] - places[blow.frame]) - _IN_REACH).clip(0)
        return short + (abs(blow.point[1] - sk.REST_JOINTS[words.target, 1]) if words.target else 0)

    blows = [blow for blow in blows if blow.limb in (words.limbs or ())] or blows
    best = min(map(misfit, blows), default=0)
    return [blow for blow in blows if misfit(blow) < best + _EQUALLY_NEAR][:1]


def plan_impacts(actor: Motion, stretches: Sequence[Stretch], controls: Controls, size: float) -> list[Impact]:
    """`actor` has been scaled by 1 / `size`, and `controls` have not."""
    if not (controls.hits or any(stretch.words.lands or stretch.words.yields for stretch in stretches)):
        return []
    places, start = _set_places(controls, len(actor), actor.fps) / size, controls.start
    blows = find_blows(actor)
    impacts: list[Impact] = []
    for stretch in stretches:
        opening = start if not stretch.start else None
        where = np.where(np.isnan(places), (opening.x / size, opening.z / size), places) if opening else places
        landings = [
            (
                blow_of(actor, replace(hit, offset=tuple(np.divide(hit.offset, size)))),
                sk.JOINT_NAMES.index(hit.target),
                hit.force,
            )
            for hit in sorted(controls.hits, key=lambda hit: hit.frame)
            if stretch.start <= hit.frame < stretch.end
        ]
        if not controls.hits and (stretch.words.lands or stretch.words.yields):
            for blow in _choose(actor, blows, stretch, controls.react_at, where):
                early = max(blow.frame - round(_ON_MARK * actor.fps), 0)
                blow = first_touch(actor, where, early, blow.frame, [blow.limb]) or blow
                landings.append((blow, stretch.words.target or part_at(float(blow.point[1])), stretch.words.force))
        for blow, target, force in landings:
            first = not impacts and not stretch.start
            facing = opening.facing if opening and first else None
            if facing is None and stretch.words.turned is not None:
                facing = float(yaw_of((actor.root[blow.frame] - blow.point)[::2])) + stretch.words.turned
            place, since = place_for(blow, target)[::2], blow.frame - round(_ON_MARK * actor.fps)
            bound = not np.isnan(places[blow.frame, 0])
            if first and not bound and (rot.length(where[0] - place) < _WALK_IN if opening else facing is not None):
                place, since, bound = where[0] if opening else place, 0, bool(opening)
            impacts.append(Impact(blow, target, force, stretch, place, facing, since, bound))
    return impacts


def with_strays(impacts: Sequence[Impact], actor: Motion, reactor: Motion, controls: Controls) -> list[Impact]:
    """In order, with the other blows that find the drawn reactor while it is said to take blows on its feet."""
    stretches = {impact.stretch: impact for impact in impacts if not impact.stretch.words.falls}
    if controls.hits or not stretches:
        return list(impacts)
    found = list(impacts)
    for blow in find_blows(actor):
        stretch = next((stretch for stretch in stretches if stretch.start <= blow.frame < stretch.end), None)
        if stretch and all(abs(blow.frame - other.blow.frame) > _ON_MARK * actor.fps for other in impacts):
            target, joints = part_at(float(blow.point[1])), reactor.joints[blow.frame]
            if rot.length(joints[target] - place_for(blow, target)) < _STRAY:
                found.append(replace(stretches[stretch], blow=blow, target=target, facing=None, bound=True))
    return sorted(found, key=lambda impact: impact.blow.frame)


def steer(known: Conditioning, impacts: Sequence[Impact], clock: Clock) -> None:
    """Tell the networks each impact's moment, its place, and how far it drives the reactor. The user's word stands."""
    groups, time = known.trajectory_groups, np.arange(clock.frames)
    unset, frames = ~groups, [clock.ours(impact.blow.frame) for impact in impacts]
    curve = ft.peak_curve(clock.frames, np.array(frames) + 1)
    for impact, frame, following in zip(impacts, frames, [*frames[1:], np.inf], strict=False):
        words, blow = impact.stretch.words, impact.blow
        timed = (time >= clock.ours(impact.stretch.start)) & (time < frame + _RECOVERY * ft.FPS)
        timed &= unset[:, ft.KNOWN_PEAK] & (time < clock.ours(impact.stretch.end))
        known.timing[timed, :1], groups[timed, ft.KNOWN_PEAK] = curve[timed], True

        distance = (SHOVE_TRAVEL if words.driven or words.falls else HIT_TRAVEL) * impact.force * blow.force
        distance *= following > frame + _RECOVERY * ft.FPS
        stop = (2 * distance / BRAKING) ** 0.5 * ft.FPS + 1
        path = (
            impact.place + blow.heading[::2] * distance * (1 - (1 - ((time - frame) / stop).clip(0, 1)) ** 2)[:, None]
        )
        path = ft.Trajectory.through(smooth(path, SMOOTHING * ft.FPS), path, path[:, :1])
        held = (time >= clock.ours(impact.since)) & (time <= frame + (1 if words.falls and not words.reels else stop))
        if impact.facing is not None:
            turned = held & unset[:, ft.KNOWN_HEADING]
            known.trajectory.heading[turned] = np.sin(impact.facing), np.cos(impact.facing)
            groups[turned, ft.KNOWN_HEADING] = True
        held &= unset[:, ft.KNOWN_POSITION]
        known.trajectory.position[held], known.trajectory.velocity[held] = path.position[held], path.velocity[held]
        groups[held, ft.KNOWN_POSITION : ft.KNOWN_VELOCITY + 1] = True
