"""Hands that meet, hugs, and pulling."""

from dataclasses import dataclass, replace

import numpy as np

from moreact_core.data.staging.events import Event
from moreact_core.data.staging.floor import direction, flat, solid, stance, track, turn
from moreact_core.data.staging.gestures import GESTURES
from moreact_core.data.staging.lying import seat
from moreact_core.data.staging.pose_layer import UP, PoseLayer, sign
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.features.channels import FPS
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse, smooth
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_FAR = 0.7  # metres walked, above which a reactor has "walked up"


@dataclass(frozen=True)
class Greeting:
    label: str
    height: tuple[float, float]
    ahead: tuple[float, float]
    seconds: tuple[float, float]  # that the hands stay together
    gap: float  # between the wrists
    roll: float = 0.0
    shake: float = 0.0
    slap: bool = False
    right: float = 0.75  # the odds of the right hand


HANDSHAKE = Greeting("handshake", (0.98, 1.24), (0.3, 0.52), (0.7, 3.0), 0.12, shake=0.045, right=0.93)
HIGH_FIVE = Greeting("high_five", (1.5, 1.82), (0.22, 0.42), (0.05, 0.2), 0.06, roll=1.2, slap=True)
LOW_FIVE = Greeting("low_five", (0.9, 1.08), (0.3, 0.45), (0.05, 0.2), 0.1, roll=1.3, slap=True)
FIST_BUMP = Greeting("fist_bump", (1.12, 1.36), (0.35, 0.52), (0.1, 0.35), 0.17, roll=1.3)


def _offer(d: SceneBuilder, p: PoseLayer, how: Greeting, event: Event, early: int = 0) -> None:
    """Hold a hand out with nobody's to meet."""
    x, time = sign(event.side), np.arange(p.frames)
    out = pulse(p.frames, event.frame - early, event.end, d.between(7, 14), d.between(9, 15))
    p.bend((d.between(0, 0.25 if how.height[0] < 1.4 else 0.05), -x * d.between(0, 0.3), 0), out)
    reach = (x * d.between(-0.02, 0.25 if how.slap else 0.14), d.between(*how.height), d.between(*how.ahead))
    pump = np.sin((time - event.frame) * d.between(0.55, 0.95)) * pulse(p.frames, event.frame + 4, event.end - 2, 4, 3)
    target = solid(p.places) + p.outward(reach) + (pump * how.shake * d.between(0, 1.3))[:, None] * UP
    if how.slap:
        target += p.outward((0, 0, -d.between(0, 0.15))) * (1 - pulse(p.frames, event.frame, p.frames, 4, 1))[:, None]
    p.hand(event.side, target, out, (0.5, -1, 0), how.roll)


def _passing(d: SceneBuilder, frames: int) -> Array:
    return (np.arange(frames) * d.between(0.7, 1.4) / FPS).astype(complex)


def _greeter(d: SceneBuilder, how: Greeting) -> tuple[Motion, Event]:
    frame, tail, side = d.lead(), d.frames(0.7, 2.2), d.side(how.right)
    if d.actors.events.get(how.label) and d.chance(0.2 if len(d.actors.events[how.label]) > 2 else 0.4):
        actor, events = d.around(how.label, frame, tail, sk.WRISTS[side])
        return actor, events[0]
    event = Event(frame, sk.WRISTS[side], frame + d.frames(*how.seconds))
    frames = event.end + tail
    if how.slap and not d.start and d.chance(0.3):
        base = d.actor(d.actors.walker.follow(_passing(d, frames), np.ones(frames, complex), d.rng))
    else:
        base = d.bystander(frames, calm=True) if d.chance(0.1) else d.arriving(frames, frame, walks=0.4)
    p = PoseLayer(base)
    _offer(d, p, how, event, d.frames(0, 0.25) if how is not HANDSHAKE else 0)
    return p.done(), event


def _greet(d: SceneBuilder, how: Greeting) -> Scene:
    if cued := d.chance(0.85):
        actor, event = _greeter(d, how)
    else:
        frame = d.soon() + d.frames(0.2, 1.2)
        event = Event(frame, sk.WRISTS[d.side(how.right)], frame + d.frames(0.8, 1.6))
        actor = d.bystander(event.end + d.frames(0.8, 3), calm=d.chance(0.6))
    frames, frame, x = len(actor), event.frame, sign(event.side)
    places, headings = track(actor)
    middle = (frame + event.end) // 2
    hand = (
        flat(actor.joints[frame : event.end + 1, event.joint]).mean() if cued else places[frame] + headings[frame] * 0.4
    )
    away = direction(headings[middle] + direction(hand - places[middle])) if how is HANDSHAKE else headings[middle]
    away *= turn(d.spread(0.12))
    walking = abs(places[min(event.end + 10, frames - 1)] - places[middle]) > 0.35
    spot = hand + away * (d.between(*how.ahead) + how.gap + 1j * x * (0.38 if walking else d.between(0.03, 0.16)))
    if walking and not d.start and d.chance(0.8):
        line = _passing(d, frames)
        base = d.reactors.walker.follow(spot - away * (line - line[middle]), np.full(frames, -away), d.rng, middle)
    else:
        base = d.on_mark(actor, (spot, -away), frame + (2 if cued else -4), walks=0.55)
    p = d.attentive(base, actor)
    if cued:
        out = pulse(frames, frame, event.end, d.between(8, 12), d.between(9, 14))
        target = actor.joints[np.clip(np.arange(frames), frame, event.end), event.joint]
        target = target + solid(away * (how.gap + (0.03j * x if how is HANDSHAKE else 0)), 0.04 * (how is LOW_FIVE))
        # Until the touch and after it the hand travels with its own body.
        target += solid(p.places - p.places[np.clip(np.arange(frames), frame, event.end)]) * 0.7
        if how.slap:
            target += p.outward((0, 0.05, -0.22)) * (1 - pulse(frames, frame, frames, 3.5, 1))[:, None]
            out = pulse(frames, frame - 2, event.end + 1, d.between(7, 10), d.between(9, 13))
        p.bend((d.between(0.03, 0.2) * (how is not HIGH_FIVE), -x * d.between(0.1, 0.3), 0), out, head=(0, x * 0.15, 0))
        p.hand(event.side, smooth(target, 0.5), out, (0.5, -1, 0), how.roll, 0.3 * (how is HIGH_FIVE))
    else:
        _offer(d, p, how, event)
    walked = abs(p.places[frame] - p.places[0]) > _FAR and how in (HANDSHAKE, HIGH_FIVE)
    return Scene(actor, p.done(), how.label + ("+approach" if walked else ""), (frame,), cued)


def handshake(d: SceneBuilder) -> Scene:
    return _greet(d, HANDSHAKE)


def high_five(d: SceneBuilder) -> Scene:
    return _greet(d, HIGH_FIVE)


def low_five(d: SceneBuilder) -> Scene:
    return _greet(d, LOW_FIVE)


def fist_bump(d: SceneBuilder) -> Scene:
    return _greet(d, FIST_BUMP)


def _embrace(d: SceneBuilder, p: PoseLayer, back: Array, start: int, end: int, early: int, over: int) -> None:
    """Open the arms, then close them round the point `back`; the arm `over` goes above the other's."""
    opened, closed = pulse(p.frames, start - early, end + 5, 9, 12), pulse(p.frames, start + 3, end, 9, 9)
    wide = (d.between(0.25, 0.42), d.between(-0.25, 0), d.between(0.25, 0.38))
    for side in range(2):
        x = sign(side)
        apart = p.near(sk.SHOULDERS[side], (x * wide[0], *wide[1:]), sk.CHEST)
        around = back + p.outward((x * 0.13, 0.1 if side == over else -0.12, 0))
        bulge = p.outward((x * 0.12, 0, 0.08)) * np.sin(np.pi * closed)[:, None]
        p.hand(
            side,
            apart + (around - apart) * closed[:, None] + bulge,
            opened,
            (1, 0.1 if side == over else -0.4, -0.1),
            cock=-0.8,
        )


def hug(d: SceneBuilder) -> Scene:
    cued = d.chance(0.7)
    # The actor's arms open first, then the reactor's, and never before the reactor has arrived.
    invited = d.frames(0.7, 1.1)
    start = d.lead() + invited + 4 if cued else d.soon() + 16
    end, over = start + d.frames(1.2, 3.5), d.side()
    frames = end + d.frames(0.2, 2)
    other = PoseLayer(d.arriving(frames, start - invited) if cued else d.bystander(frames, calm=True))
    place, away = other.places[start], other.headings[start] * turn(d.spread(0.08))
    close, tilt = pulse(frames, start, end, 10, 10), d.pick([-1, -1, 1])
    if cued:
        other.bend((d.between(0, 0.12), 0, -tilt * 0.1), close, head=(0, 0, -tilt * 0.2))
        front = other.joint(sk.CHEST) + other.outward((0, 0, d.between(0.33, 0.42)))
        opens_only = d.chance(0.2)
        _embrace(
            d,
            other,
            front,
            frames + 20 if opens_only else start,
            end,
            frames + 20 - start + invited if opens_only else invited,
            over,
        )
    actor = other.done()
    p = PoseLayer(d.on_mark(actor, (place + away * (0.62 - 0.11j * tilt), -away), start - 12, walks=0.65))
    p.look(actor.joints[:, sk.HEAD], 0.8 * (1 - close))
    p.stumble(-away * 0.26, start - 11, 6, d.side())
    p.stumble(away * 0.35, end + 1, 7, d.side())
    p.bend((d.between(0.08, 0.18), 0, -tilt * 0.1), close, head=(0.1, -tilt * 0.35, -tilt * 0.15))
    _embrace(d, p, other.joint(sk.CHEST) + solid(-away * 0.12), start, end, d.frames(0.15, 0.25), over)
    walked = abs(p.places[start] - p.places[0]) > _FAR + 0.3
    return Scene(actor, p.done(), "hug+approach" if walked else "hug", (start + 2,), cued, closest=0.17)


def refuse(d: SceneBuilder) -> Scene:
    """A hand or an embrace is offered, and left hanging."""
    how = d.pick({HANDSHAKE: 5, HIGH_FIVE: 2, FIST_BUMP: 1, None: 2})
    if how:
        actor, event = _greeter(d, replace(how, seconds=(1.2, 3.0), shake=0, slap=False))
        frame = event.frame
    else:
        frame = d.lead()
        other = PoseLayer(d.arriving(frame + d.frames(3, 4.5), frame))
        _embrace(
            d, other, other.joint(sk.CHEST), other.frames + 20, other.frames - 25, other.frames + 20 - frame, sk.LEFT
        )
        actor = other.done()
    place, heading = stance(actor, frame)
    p = d.attentive(d.on_mark(actor, (place + heading * d.between(1.0, 1.3), -heading), frame, walks=0), actor)
    manner = d.pick({"shake_head": 3, "cross_arms": 2, "ignore": 3})
    frame = min(frame + d.frames(0.4, 0.6), p.frames - 2)
    if manner == "ignore":
        p.bend((-0.04, 0, 0), pulse(p.frames, frame, p.frames, 12, 1), head=(-0.1, d.pick([-0.5, 0.5]), 0))
    else:
        p.bend((-0.1, 0, 0), pulse(p.frames, frame, frame + 30, 10, 14))
        GESTURES[manner][0](d, p, frame, actor.joints[:, sk.CHEST])
    return Scene(actor, p.done(), f"refuse+{manner}", (frame,))


def shoulder(d: SceneBuilder) -> Scene:
    frame, both = d.soon() + d.frames(0.2, 1.2), d.chance(0.3)
    frames = frame + d.frames(2, 5)
    other = PoseLayer(d.bystander(frames, calm=True) if d.chance(0.6) else d.standing(frames))
    if d.chance(0.3):
        other.bend((0.2, 0, 0), np.ones(frames), head=(0.45, 0, 0))
    if seated := d.chance(0.15):
        seat(d, other, np.ones(frames), floor=False)
    actor, side = other.done(), d.side()
    angle = d.pick([0, 0, np.pi]) if both else sign(side) * d.between(0.5, 2.2)
    angle = (np.pi if both else sign(side) * 1.8) if seated else angle
    away = other.headings[frame] * turn(angle + d.spread(0.1))
    centre = flat(actor.joints[frame, sk.SHOULDERS].mean(0) if both else actor.joints[frame, sk.SHOULDERS[side]])
    p = d.attentive(d.on_mark(actor, (centre + away * d.between(0.48, 0.58), -away), frame - 3, walks=0.6), actor)
    on = pulse(frames, frame, frames - d.frames(-1, 1), d.between(11, 16), 12)
    p.bend((0.3 if seated else 0.08, 0, 0), on)
    pat = np.maximum(np.sin(np.arange(frames) * 0.7), 0) * 0.03 * d.chance(0.35)
    for hand in range(2) if both else [side if abs(angle) > 1.4 else 1 - side]:
        theirs = (hand if angle else 1 - hand) if both else side
        p.hand(hand, actor.joints[:, sk.SHOULDERS[theirs]] + solid(away * 0.07, 0.06 + pat), on, roll=1.3)
    return Scene(actor, p.done(), "shoulder+both" if both else "shoulder", (frame,))


def _tug(d: SceneBuilder, pulls: bool) -> Scene:
    """One drags the other along by the hand, in heaves. With `pulls` the reactor is the one who does."""
    grip, side, gap = d.lead() + 4, d.side(0.65), d.between(1.1, 1.25)
    heaves = grip + 6 + np.cumsum([0, *(d.frames(1.0, 1.4) for _ in range(d.pick([0, 1, 1, 2])))])
    end = int(heaves[-1]) + d.frames(1.0, 1.5)
    frames = end + d.frames(0, 1.5)
    actor = d.standing(frames)
    place, away = stance(actor, grip)
    other = PoseLayer(actor)
    p = d.attentive(d.on_mark(actor, (place + away * (gap - 0.15), -away), grip, walks=0.4 * pulls), actor)
    puller, pulled, way = (p, other, away) if pulls else (other, p, -away)
    for heave in heaves:
        distance = d.between(0.25, 0.6)
        puller.stumble(way * distance, heave, 7, d.side())
        pulled.stumble(way * distance, heave + 2.5, 6, d.side())
    holding, strain = pulse(frames, grip, end, 10, 11), pulse(frames, grip + 9, end - 3, 9, 11)
    for person in (puller, pulled):
        person.shift((0, -d.between(0.05, 0.15), -d.between(0.06, 0.14)), strain)
        person.bend(
            (d.between(-0.25, 0.15), -sign(side) * d.between(0.2, 0.5), 0), strain, head=(0.1, sign(side) * 0.3, 0)
        )
    hands = (puller.joint(sk.SHOULDERS[side]) + pulled.joint(sk.SHOULDERS[side])) / 2 - UP * d.between(0.12, 0.25)
    pulled.hand(side, hands - solid(way * 0.04), holding)
    for hand in range(2) if d.chance(0.35) else [side]:
        puller.hand(hand, hands + solid(way * 0.05) + puller.outward((sign(hand) * 0.03, 0, 0)), holding)
    return Scene(other.done(), p.done(), "pull" if pulls else "resist", (grip,))


def pull(d: SceneBuilder) -> Scene:
    return _tug(d, pulls=True)


def resist(d: SceneBuilder) -> Scene:
    return _tug(d, pulls=False)
