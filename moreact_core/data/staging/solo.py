"""Any captioned one-person take as a reactor, by one recipe that knows nothing of the action."""

from dataclasses import dataclass, replace

import numpy as np

from moreact_core.data import solo_captions
from moreact_core.data.library import Episode, Library
from moreact_core.data.prepared import Span
from moreact_core.data.staging.floor import Unusable, carry, direction, flat, stance, track, turn
from moreact_core.data.staging.pose_layer import PoseLayer
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.data.staging.splice import chain, held, retimed
from moreact_core.data.staging.variations import (
    at_rest,
    bent,
    repeated,
    resizable,
    resized,
    varied_manner,
    with_manner,
)
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.manner import Manner
from moreact_core.motion.motion import Motion

Staged = tuple[Motion, Motion, tuple[Span, ...]]  # the actor, the reactor and its spans

_UPRIGHT, _CLEAR, _TRAVELS, _IN_PLACE, _SUNK = 0.75, 0.8, 1.1, 0.3, 0.12  # metres
_UNDER_WAY = 0.45  # metres that a joint has moved when an action is plain to see
_RUN_UP = 22  # frames that are kept before that
_CUES = ("boxing", "punches", "kicks", "throw", "wave", "handshake")
_TRIES = 14


@dataclass(frozen=True)
class Part:
    """An episode as it is to be performed."""

    motion: Motion
    label: str
    manner: Manner
    peak: int | None  # none where it is under way from the start

    def span(self, start: int, end: int) -> Span:
        peaks = () if self.peak is None or start + self.peak >= end else (start + self.peak,)
        return with_manner(Span(start, end, self.label, peaks), self.manner)


def _onset(motion: Motion) -> int:
    moved = rot.length(motion.joints - motion.joints[0]).max(1)
    return int(np.argmax(moved >= min(_UNDER_WAY, 0.7 * moved.max())))


def _travel(motion: Motion) -> complex:
    """From start to end, or 0 for a path that is short or not straight."""
    places = track(motion)[0]
    line = complex(places[-1] - places[0])
    return line if abs(line) > max(_TRAVELS, 0.85 * np.abs(np.diff(places)).sum()) else 0j


def _part(d: SceneBuilder, library: Library, episode: Episode, related: bool) -> tuple[Part, str]:
    """And where it travels, against the actor, if that is `related` in its label."""
    motion, mirror, manner = library.motion(episode.take, slice(episode.start, episode.end)), False, Manner()
    relation = ""
    if library.split(episode.take) == "train":
        mirror, manner = d.chance(0.5), varied_manner(d)
        motion = motion.mirrored() if mirror else motion
        motion = retimed(motion[max(_onset(motion) - _RUN_UP, 0) :], manner.tempo * d.between(0.96, 1.04))
        if len(motion) < FPS // 2 or motion.joints[..., 1].min() < -_SUNK:
            raise Unusable
        if not resizable(motion):
            manner = replace(manner, size=1.0)
        if manner.size != 1:
            motion = resized(motion, manner.size, d.still(4, d.reactors)[:1])
        if related and d.chance(0.65) and _travel(motion) and solo_captions.gaits(episode):
            relation = d.pick({"away": 5, "towards": 2.5, "around": 2})
    motion = plant(motion, contacts(motion)) if motion.root[:, 1].min() > _UPRIGHT - 0.2 else motion
    peak = _onset(motion) if at_rest(motion[:5]) else None
    return Part(motion, solo_captions.label(episode, mirror, relation), manner, peak), relation


def _lengthened(d: SceneBuilder, motion: Motion, frames: int, stop: bool = False) -> Motion:
    """One who is still moving goes on, unless told to `stop`, and one who has finished stands or stays down."""
    missing, upright = frames - len(motion), motion.root[-1, 1] > _UPRIGHT
    if missing < 8:
        return motion
    if not (stop or at_rest(motion[-5:])) and len(longer := repeated(motion, frames)) > len(motion):
        return longer
    if not upright:
        return held(motion, 0, missing) if at_rest(motion[-5:]) else motion
    place, heading = stance(motion, -1)
    pace = (place - stance(motion, -4)[0]) / 3
    places = place + pace * np.cumsum(1 - ease(np.arange(missing) / 10))
    return chain(motion, d.reactors.walker.follow(places, np.full(missing, heading), d.rng), width=(3, 9))


def _lead_in(d: SceneBuilder, motion: Motion, frames: int, facing: complex | None) -> Motion:
    """Standing, perhaps `facing` another way, and then turning and setting off into `motion`."""
    if motion.root[0, 1] < _UPRIGHT:
        return held(motion, frames)
    places, heading, time = track(motion[:8])[0], stance(motion, 0)[1], np.arange(frames) - frames
    path = places[0] - (places[3] - places[0]) / 3 * np.cumsum(ease((time + 12) / 12)[::-1])[::-1]
    angle = np.angle((facing or heading) / heading)
    headings = heading * turn(angle * (1 - ease(1 + time / min(frames, 8 + 4 * abs(angle)))))
    return chain(d.reactors.walker.follow(path, headings, d.rng), motion, width=(min(9, frames - 2), 4), anchor=1)


def _clear(actor: Motion, reactor: Motion) -> bool:
    mine, theirs = (
        flat(person.joints[::2, [sk.PELVIS, sk.HEAD, *sk.ANKLES, *sk.WRISTS]]) for person in (reactor, actor)
    )
    return bool(
        np.abs(mine[:, :, None] - theirs[:, None, :2]).min() > 0.45 and np.abs(mine - theirs)[:, 0].min() > _CLEAR
    )


def _placed(d: SceneBuilder, reactor: Motion, actor: Motion, relation: str, anywhere: bool) -> Motion:
    (places, _), others = track(reactor), track(actor)[0]
    for attempt in range(_TRIES):
        place, facing = d.viewpoint(actor, 1.2, 2.3 + 0.1 * attempt)
        source = stance(reactor, 0)
        if relation == "away":
            source, facing = (source[0], -direction(places[-1] - places[0])), facing * turn(d.spread(0.15))
        elif relation == "towards":
            source = (places[-1], direction(places[-1] - places[0]))
            place = others[-1] - facing * d.between(0.95, 1.4)
        elif anywhere:
            facing *= turn(d.between(-np.pi, np.pi))
        elif attempt > 1:
            facing *= turn(d.spread(0.15 * attempt))
        if _clear(actor, moved := carry(reactor, source, (place, facing))):
            return moved
    raise Unusable


def _circling(d: SceneBuilder, motion: Motion) -> tuple[Motion, complex]:
    """And the circle's centre."""
    radius = d.between(1.3, 2.0) * d.pick([-1, 1])
    motion = bent(motion, 1 / radius)
    places = track(motion)[0]
    return motion, complex((places + radius * 1j * direction(np.gradient(places))).mean())


def _on_the_way(d: SceneBuilder, part: Part) -> Staged:
    """The arms and head of a clip that stays in one place, over a walk along a given path."""
    frames = len(part.motion)
    actor = d.bystander(frames, calm=True)
    layer = PoseLayer(d.strolling(d.viewpoint(actor, 1.8, 3.5)[0], frames))
    layer.overlay(part.motion, 0, pulse(frames, 0, frames, 1, 1))
    if not _clear(actor, reactor := layer.done()):
        raise Unusable
    return actor, reactor, (part.span(0, frames),)


def solo_scene(d: SceneBuilder, library: Library, episode: Episode) -> tuple[Staged, str]:
    """A pair, and what the network is to be given of it."""
    part, relation = _part(d, library, episode, related=True)
    motion, training = part.motion, library.split(episode.take) == "train"
    if not training:
        actor = d.bystander(len(motion), calm=True, peaceful=True)
        return (actor, _placed(d, motion, actor, "", False), (part.span(0, len(motion)),)), ""
    stays = np.abs(flat(motion.root - motion.root[0])).max() < _IN_PLACE and motion.joints[:, sk.HEAD, 1].min() > 1.35
    if stays and motion.joints[:, sk.ANKLES, 1].max() < 0.2 and d.chance(0.15):
        return _on_the_way(d, part), "route"
    motion = _lengthened(d, motion, d.frames(6, 8) if relation == "around" else d.frames(3, 9), relation == "towards")
    if relation == "around":
        motion, centre = _circling(d, motion)
    cued, anywhere = not relation and d.chance(0.2), not relation and d.chance(0.2)
    wait, facing = (d.frames(0.4, 0.9) if d.chance(0.5 if part.peak is None else 0.15) else 0), None
    if relation == "away" and d.chance(0.7):
        wait, facing = d.frames(0.9, 1.4), complex(-direction(_travel(part.motion)))
    if cued:
        wait = d.frames(1.0, 3.5)
    if wait:
        motion = _lead_in(d, motion, wait, facing)
        part = replace(part, peak=wait + (2 if part.peak is None else part.peak))
    if cued:
        actor = d.around(d.pick(_CUES), (part.peak or 0) - d.frames(0.4, 0.6), len(motion))[0][: len(motion)]
    else:
        actor = d.bystander(len(motion), calm=bool(relation) or d.chance(0.5), peaceful=d.chance(0.7))
    actor = held(actor, 0, len(motion) - len(actor))
    if relation == "around":
        place, heading = stance(actor, 0)
        start = complex(direction(flat(motion.root[0]) - centre))
        reactor = carry(motion, (centre, start), (place, heading * turn(d.spread(0.4))))
        if not _clear(actor, reactor):
            raise Unusable
    else:
        reactor = _placed(d, motion, actor, relation, anywhere)
    return (actor, reactor, (part.span(0, len(motion)),)), "start" * anywhere


def followed_by(d: SceneBuilder, staged: Staged, library: Library, episode: Episode) -> Staged:
    """With `episode` as a further beat, from where the reactor is."""
    (actor, reactor, spans), (part, relation) = staged, _part(d, library, episode, related=True)
    last = spans[-1]
    end = min(len(reactor), max((*last.peaks, last.start + 10)) + d.frames(1.2, 3.5))
    motion = part.motion[: d.frames(3, 6)]
    if abs(reactor.root[end - 1, 1] - motion.root[0, 1]) > 0.2 or motion.root[0, 1] < _UPRIGHT or relation == "around":
        raise Unusable
    (place, heading), turning = stance(reactor, end - 1), 0
    if relation:
        line = direction(place - stance(actor, end - 1)[0]) * (1 if relation == "away" else -1)
        motion = carry(motion, (stance(motion, 0)[0], direction(_travel(part.motion))), (place, line))
        turning = round(4 * abs(np.angle(stance(motion, 0)[1] / heading)))
    lead = 8 + turning if turning > 1 or part.peak is None else 0
    if lead:
        motion = _lead_in(d, motion, lead, heading if relation else None)
    reactor = chain(reactor[:end], motion, width=(7, 6))
    if len(actor) < len(reactor):
        more = len(reactor) - len(actor) + 8
        actor = held(actor, 0, more) if at_rest(actor[-5:]) else chain(actor, d.standing(more), width=(4, 8))
    actor = actor[: len(reactor)]
    if not _clear(actor[end + 10 :], reactor[end + 10 :]):
        raise Unusable
    ended = replace(last, end=end - 4, peaks=tuple(peak for peak in last.peaks if peak < end - 4))
    return (
        actor,
        reactor,
        (*spans[:-1], ended, replace(part, peak=4 + lead + (part.peak or 2)).span(end - 4, len(actor))),
    )
