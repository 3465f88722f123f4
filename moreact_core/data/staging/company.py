"""Passing time together: watching, talking, jumping, throwing and catching."""

from dataclasses import replace

import numpy as np

from moreact_core.data.staging.floor import Unusable, direction, flat, solid, stance, track, turn
from moreact_core.data.staging.pose_layer import PoseLayer, jolt, sign
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.data.staging.splice import chain
from moreact_core.features.channels import FPS
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse, smooth
from moreact_core.motion.motion import Motion

_LEAPS = {"left": 1j, "right": -1j, "forward": 1, "back": -1}
_AIRBORNE = 0.06  # metres under the lowest joint of the feet
_SPEAKING = 1.25  # metres between two people who talk


def watch(d: SceneBuilder) -> Scene:
    actor = d.bystander(d.frames(3, 11))
    return Scene(actor, d.watching(actor, 1.3, 3).done(), "watch", cued=False)


def _in_earshot(d: SceneBuilder, actor: Motion) -> PoseLayer:
    """At speaking distance, and back to it from wherever else, or a long talk drifts off a little in each window."""
    start, places = d.viewpoint(actor, 1.05, 1.45), smooth(track(actor)[0], 8.0)
    goals = places + direction(start[0] - places) * _SPEAKING
    reactor = d.keeping_to(actor, goals, direction(places - goals), start=start, speed=1.0, slack=0.35)
    if abs(abs(flat(reactor.root[-1]) - places[-1]) - _SPEAKING) > 0.5:
        raise Unusable
    return d.attentive(reactor, actor)


def _express(d: SceneBuilder, kind: str, partner: str) -> tuple[Motion, PoseLayer, bool]:
    frames, cued = d.frames(3, 9), d.chance(0.45)
    actor = d.actor(d.excerpt(partner, frames)) if cued else d.bystander(frames, calm=d.chance(0.5))
    p = _in_earshot(d, actor) if kind in ("talk", "argue") and not d.routed else d.watching(actor, 0.95, 1.7)
    p.overlay(
        d.lively(kind, frames, 3, d.reactors), 0, pulse(frames, d.frames(-1, 0.8) if not d.start else 8, frames, 9, 1)
    )
    return actor, p, cued


def talk(d: SceneBuilder) -> Scene:
    actor, p, cued = _express(d, "talk", "talk")
    p.look(actor.joints[:, sk.HEAD], np.full(p.frames, 0.7))
    return Scene(actor, p.done(), "talk", (), cued)


def argue(d: SceneBuilder) -> Scene:
    actor, p, cued = _express(d, "argue", "argue")
    p.bend((0.1, 0, 0), np.ones(p.frames))
    p.look(actor.joints[:, sk.HEAD], np.full(p.frames, 0.7))
    return Scene(actor, p.done(), "argue", (), cued)


def _heave(d: SceneBuilder, p: PoseLayer, hertz: float, size: float) -> None:
    time = np.arange(p.frames) / FPS
    heaves = np.sin(2 * np.pi * hertz * time) * (0.6 + 0.4 * np.sin(time * d.between(1.5, 3) + d.between(0, 6)))
    p.bend((size, 0, 0), heaves, hips=0)
    p.hunch(size * 1.5, heaves)


def laugh(d: SceneBuilder) -> Scene:
    actor, p, cued = _express(d, "laugh", d.pick(["talk", "laugh"]))
    rock = np.sin(np.arange(p.frames) / FPS * d.between(1.6, 2.6) + d.between(0, 6))
    p.bend((d.between(0.1, 0.28), 0, 0), rock + 0.2, head=(0.2, 0, 0))
    if d.chance(0.5):
        p.hands(sk.SPINE[0], (0.1, 0, 0.16), pulse(p.frames, d.frames(0, 1), p.frames, 9, 1), elbow=(1, -0.5, 0))
    _heave(d, p, d.between(3, 4), 0.035)
    return Scene(actor, p.done(), "laugh", (), cued)


def cry(d: SceneBuilder) -> Scene:
    actor, p, cued = _express(d, "cry", "talk")
    sad = pulse(p.frames, d.frames(0.3, 1.2), p.frames, 13, 1)
    p.bend((d.between(0.15, 0.3), 0, 0), sad, head=(0.35, 0, 0))
    p.hands(sk.HEAD, (0.06, -0.08, 0.16), sad, elbow=(0.3, -1, 0.3), roll=-0.9)
    _heave(d, p, d.between(2, 3), 0.025)
    return Scene(actor, p.done(), "cry", (), cued)


def _inserted(d: SceneBuilder, actor: Motion, base: Motion, part: Motion, key: int, frame: int) -> Motion:
    """`base` until `part` takes over, with its frame `key` falling on `frame`, then standing again."""
    skip = max(key - frame + 4, 0)
    return d.then_watching(chain(base[: frame - key + skip], part[skip:], width=(6, 4)), actor)


def jump(d: SceneBuilder) -> Scene:
    if cued := d.chance(0.35):
        frame = d.lead() + 12
        actor = d.around("jump", frame, d.frames(1.5, 3))[0]
        frame += 2
    else:
        frame = d.soon() + 10
        actor = d.bystander(frame + d.frames(1.4, 4))
    clip, events = d.pick(d.reactors.events["jump"])
    top = d.pick(events).frame
    part = clip[max(top - 18, 0) : top + 19]
    if abs(flat(part.root[-1] - part.root[0])) > 0.6:
        raise Unusable
    way = "" if cued else d.pick({"": 5} | dict.fromkeys(_LEAPS, 1))
    if way:
        aloft = np.cumsum(part.joints[:, sk.ANKLES + sk.TOES, 1].min(1) > _AIRBORNE)
        leap = _LEAPS[way] * stance(part, 0)[1] * d.between(0.45, 0.7) - flat(part.root[-1] - part.root[0])
        part = replace(part, root=part.root + solid(leap * smooth(aloft / max(aloft[-1], 1), 0.8)))
    base = d.watching(actor, 1.6, 2.6).done()
    reactor = _inserted(d, actor, base, part, min(top, 18), frame)
    return Scene(actor, reactor, f"jump+{way}".rstrip("+"), (frame,), cued)


def _throw(d: SceneBuilder, p: PoseLayer, frame: int) -> int:
    side, overarm = d.side(0.8), d.chance(0.6)
    x, swing = sign(side), pulse(p.frames, frame + 1, p.frames, d.between(4.5, 7), 1)
    busy = pulse(p.frames, frame - 6, frame + 3, d.between(8, 13), 13)
    p.stumble(p.headings[frame] * d.between(0.12, 0.35), frame - 8, 7, 1 - side)
    p.bend((-0.1 * overarm, x * 0.6, 0), busy * (1 - swing), head=(0, -x * 0.5, 0))
    p.bend((0.3, -x * 0.4, 0), busy * swing, head=(-0.2, x * 0.3, 0))
    back, front = ((0.2, 0.22, -0.12), (-0.02, 0.08, 0.5)) if overarm else ((0.08, -0.45, -0.2), (0, -0.1, 0.5))
    path = np.array(back) + (np.subtract(front, back)) * swing[:, None]
    path[:, 1] += np.sin(np.pi * swing) * (0.18 if overarm else -0.17)
    target = p.joint(sk.SHOULDERS[side]) + p.outward(path * (x, 1, 1))
    p.hand(side, target, busy, (1, -0.5, 0.1) if overarm else (0.4, -0.5, -0.7), roll=0.9 if overarm else -1.2)
    return sk.WRISTS[side]


def _catch(d: SceneBuilder, p: PoseLayer, frame: int) -> None:
    ready, give = (
        pulse(p.frames, frame - 3, frame + d.frames(0.5, 1.0), 8, 13),
        pulse(p.frames, frame + 5, p.frames, 5, 1),
    )
    out = np.array([d.spread(0.1), d.between(-0.1, 0.28), d.between(0.38, 0.46)])
    path = out + (np.array([0, -0.06, 0.24]) - out) * give[:, None]
    p.shift((0, -0.05, -0.04), jolt(p.frames, frame - 1, 4))
    p.bend((0.12, 0, 0), jolt(p.frames, frame - 1, 5), head=(0.2, 0, 0))
    apart = 0.075 + 0.05 * (1 - pulse(p.frames, frame, p.frames, 2.5, 1))
    for side in range(2):
        target = p.near(sk.CHEST, path) + p.outward((sign(side), 0, 0)) * apart[:, None]
        p.hand(side, target, ready, (0.7, -1, 0), roll=0.3, cock=0.4)


def _flight(distance: float) -> int:
    return round((0.35 + 0.08 * distance) * FPS)


def catch(d: SceneBuilder) -> Scene:
    sort, frame, tail = d.pick({"captured": 3, "authored": 4, "none": 1.5}), d.lead() + 4, d.frames(2, 3.5)
    if sort == "none":
        frame = d.soon()
        actor = d.bystander(frame + tail)
        p = d.watching(actor, 2, 3)
    else:
        if sort == "captured":
            actor, (event, *_) = d.around("throw", frame, tail)
            wrist = event.joint
            aim = direction(flat(actor.joints[frame, wrist] - actor.joints[frame - 2, wrist]))
        else:
            thrower = PoseLayer(d.arriving(frame + tail, frame - 8, walks=0.15))
            wrist = _throw(d, thrower, frame)
            actor, aim = thrower.done(), thrower.headings[frame]
        place = stance(actor, frame)[0]
        overarm = (actor.joints[frame - 6 : frame, wrist, 1] > actor.joints[frame - 6 : frame, sk.NECK, 1]).any()
        distance = d.between(3.0, 3.8) if overarm else d.between(1.9, 2.6)
        mark = d.given_start(actor) or (place + aim * turn(d.spread(0.1)) * distance, -aim)
        p = d.attentive(d.on_mark(actor, (mark[0], direction(place - mark[0])), frame, walks=0.1), actor)
        frame += _flight(abs(mark[0] - place))
    _catch(d, p, frame)
    return Scene(actor, p.done(), "catch", (frame,), sort != "none")


def throw(d: SceneBuilder) -> Scene:
    cued = d.chance(0.45)
    frame = (d.lead() if cued else d.soon()) + 8
    frames = frame + d.frames(1.8, 3.5)
    actor = d.standing(frames) if cued else d.bystander(frames)
    p = d.watching(actor, 2.3, 4.5)
    if cued:
        catcher = PoseLayer(actor)
        _catch(d, catcher, frame + _flight(abs(p.places[frame] - catcher.places[frame])))
        actor = catcher.done()
    _throw(d, p, frame)
    return Scene(actor, p.done(), "throw", (frame,), cued)
