"""Scenes in which a simulated reactor is hit, pushed, pulled or knocked down, or trips or collapses."""

from dataclasses import dataclass, replace

import numpy as np

from moreact_core.data.staging.attacks import Attack, attack, in_range
from moreact_core.data.staging.defence import perhaps_on_guard
from moreact_core.data.staging.floor import Unusable, direction, flat, solid, stance, track, turn
from moreact_core.data.staging.pose_layer import PoseLayer, sign
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.data.staging.struck import balance, caught, nurse
from moreact_core.features.channels import FPS
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse
from moreact_core.motion.motion import Motion
from moreact_core.physics.blows import Blow, blow_at
from moreact_core.physics.fall import fall, lies_well
from moreact_core.physics.impact import Impulse, recoil
from moreact_core.physics.targets import BELLY, HIT_TRAVEL, LEGS, SHOVE_TRAVEL, impulses, part_at, place_for, stoop

_PARTS = {sk.HEAD: "head", sk.CHEST: "chest", BELLY: "body"} | dict.fromkeys(LEGS, "leg")
_FORCES = {"light": 0.6, "": 1.0, "hard": 1.45}
_TURNED = 0.25  # the odds that a blow comes from behind or the side, or meets a walker
_BEHIND, _BESIDE = np.radians(130), np.radians(50)  # from facing the blow
_DEEPEST_STOOP = 0.13  # metres
_NEAR_MISS = 0.3  # metres over the floor within which a blow counts as landing
_FOLLOW_THROUGH = 25.0  # N·s more on the chest for each metre of a stagger, so that the feet chase the body


@dataclass(frozen=True)
class _Meeting:
    """A reactor who stands or walks where the blows land, as yet untouched."""

    attack: Attack
    base: Motion
    landings: list[tuple[Blow, int]]  # each blow in turn, and the joint that it lands on
    strength: str
    side: str = ""  # "behind" or "side", where the blow is not from the front

    @property
    def force(self) -> float:
        return _FORCES[self.strength]

    def scene(self, d: SceneBuilder, reactor: Motion, kind: str, outcome: str = "") -> Scene:
        """Labelled with one of the things that happened."""
        parts = {_PARTS[target] for _, target in self.landings}
        facts = {outcome: 3.0, self.side: 4.0, self.strength: 5.0, parts.pop() if len(parts) == 1 else "": 3.0}
        detail = d.pick({fact: odds for fact, odds in facts.items() if fact} or {"": 1})
        peaks = [blow.frame + 1 for blow, _ in self.landings]
        return self.attack.scene(reactor, f"{kind}+{detail}".rstrip("+"), peaks)


def _target(d: SceneBuilder, blow: Blow) -> int:
    """A blow at the collar may go to the chest, or to the head of someone who stoops."""
    target = part_at(float(blow.point[1]) + d.between(-0.06, 0.06))
    return target + d.side() if target in LEGS else target


def _unseen(d: SceneBuilder, blow: Attack, strength: str) -> _Meeting:
    """The actor does not strike, as when the blow is a shot, so it comes from the actor's direction."""
    base = d.watching(blow.actor, 0.95, 1.8).done()
    away = solid(direction(flat(base.root[blow.frame] - blow.actor.root[blow.frame])) * turn(d.spread(0.2)))
    target = d.pick({sk.HEAD: 3, sk.CHEST: 2, BELLY: 2, sk.HIPS[d.side()]: 0.6})
    unseen = Blow(blow.frame, sk.WRISTS[0], base.joints[blow.frame, target], away, d.between(3, 5))
    return _Meeting(blow, base, [(unseen, target)], strength)


def _turned(d: SceneBuilder, actor: Motion, blow: Blow, target: int) -> tuple[Motion, str]:
    """Someone who faces any way, or walks by, and is not watching."""
    angle = d.pick({np.pi: 5, np.pi / 2: 2, -np.pi / 2: 2, 0: 1}) + d.spread(0.35)
    heading = -direction(flat(blow.point - actor.root[blow.frame])) * turn(angle)
    off = abs(np.angle(turn(angle)))
    pace = d.between(0.6, 1.3) if off < _BEHIND and d.chance(0.3 if off > _BESIDE else 0.9) else 0.0
    path = flat(place_for(blow, target)) + heading * pace * (np.arange(len(actor)) - blow.frame) / FPS
    base = d.reactors.walker.follow(path, np.full(len(actor), heading), d.rng, blow.frame)
    return base, "behind" if off > _BEHIND else "side" if off > _BESIDE else ""


def _meet(d: SceneBuilder, blow: Attack, several: bool = False, target: int | None = None) -> _Meeting:
    actor, side, strength = blow.actor, "", d.pick({"light": 1, "": 4, "hard": 1.2})
    if not blow.events:
        return _unseen(d, blow, strength)
    events = sorted((e for e in blow.events if e.frame > 5 or e is blow.events[0]), key=lambda event: event.frame)
    # A start that was set at random is told to the network anyway, so it may as well be within reach.
    turned = not d.after and d.chance(0.75 if d.start else _TURNED)
    if not turned:
        layer, events = in_range(d, blow if several else replace(blow, events=events[:1]), 0.17)
    blows = [blow_at(actor, event.frame, event.joint) for event in events[: None if several and not turned else 1]]
    landings = [(each, target or _target(d, each)) for each in blows]
    first, part = landings[0]
    if turned:
        base, side = _turned(d, actor, first, part)
    else:
        if len(blows) > 1:
            perhaps_on_guard(d, layer, [each.frame for each in blows])
        base = layer.done()
    if part == sk.HEAD:
        drop = np.clip(base.joints[first.frame, sk.NECK, 1] + 0.02 - first.point[1], 0, _DEEPEST_STOOP)
        base = stoop(base, drop * pulse(len(base), 10 * bool(d.after), blows[-1].frame + 8, 10, 16))
    miss = (place_for(first, part) - base.joints[first.frame, part]) * (1, 0, 1)
    if turned or not d.start:
        base = base.moved(shift=miss)
    elif np.abs(miss).max() > _NEAR_MISS:
        raise Unusable
    landed = [(b, t) for b, t in landings if abs(flat(place_for(b, t) - base.joints[b.frame, t])) < 1.5 * _NEAR_MISS]
    return _Meeting(blow, base, landed, strength, side)


def _way(motion: Motion, frame: int, travel: complex) -> str:
    """Which way `travel` is for someone on this frame."""
    angle = abs(np.angle(-travel / stance(motion, frame)[1]))
    return "forward" if angle > _BEHIND else "sideways" if angle > _BESIDE else "back"


def _driven(d: SceneBuilder, meeting: _Meeting, distance: float, hurt: bool) -> Motion:
    """On its feet. Each blow rocks it, and the last drives it `distance` metres, times its force."""
    (last, _), actor = meeting.landings[-1], meeting.attack.actor
    distance *= last.force * meeting.force * d.between(0.9, 1.1)
    p = PoseLayer(caught(d, meeting.base, actor, last.frame, complex(flat(last.heading)) * distance))
    pushes = []
    for blow, target in meeting.landings:
        pushes += impulses(blow, target, meeting.base, meeting.force)
        if hurt:
            nurse(d, p, blow.frame, target, blow.force * meeting.force)
    if not hurt:
        balance(d, p, last.frame, round(10 + 9 * distance))
        pushes.append(Impulse(last.frame, sk.CHEST, last.heading * _FOLLOW_THROUGH * distance, seconds=0.2))
    return recoil(p.done(), pushes)


def hit(d: SceneBuilder) -> Scene:
    meeting = _meet(d, attack(d, d.frames(1.8, 3.2), shove=0, none=1.5), several=True)
    return meeting.scene(d, _driven(d, meeting, HIT_TRAVEL, hurt=True), "hit")


def _walking(d: SceneBuilder, frames: int) -> tuple[Motion, Motion, int]:
    """An actor who minds their own business, a reactor who walks past, and the frame on which a foot catches."""
    frame = d.soon() + 14
    actor = d.bystander(frame + frames, calm=True, peaceful=True)
    place, heading = d.viewpoint(actor, 2.4, 3.6)
    heading *= turn(sign(d.side()) * d.between(0.5, 1.1))
    goals = place + heading * d.between(1.0, 1.5) * np.arange(len(actor)) / FPS
    return actor, d.keeping_to(actor, goals, np.full(len(actor), heading), start=(place, heading)), frame


def _tripping(walk: Motion, frame: int, lurch: float) -> list[Impulse]:
    """The swinging foot is stopped, and the chest goes on by `lurch` N·s."""
    ahead = solid(stance(walk, frame)[1])
    swinging = sk.ANKLES[int(((walk.joints[frame] - walk.joints[frame - 1])[sk.ANKLES] @ ahead).argmax())]
    return [Impulse(frame, swinging, -12 * ahead), Impulse(frame, sk.CHEST, lurch * ahead, seconds=0.15)]


def _trips(d: SceneBuilder) -> Scene:
    actor, walk, frame = _walking(d, d.frames(2, 3))
    p = PoseLayer(caught(d, walk, actor, frame, stance(walk, frame)[1] * d.between(0.1, 0.3)))
    balance(d, p, frame, d.frames(0.7, 1.0))
    reactor = recoil(p.done(), _tripping(walk, frame, d.between(60, 80)))
    return Scene(actor, reactor, "stagger+trip", (frame + 1,), cued=False)


def _yanked(d: SceneBuilder) -> Scene:
    """The actor takes a shoulder, and hauls it past themselves."""
    frame, side = d.lead() + 8, d.side(0.65)
    puller = PoseLayer(d.standing(frame + d.frames(2, 3)))
    place, heading = puller.places[frame], puller.headings[frame]
    mark = place + heading * turn(sign(side) * 0.35) * d.between(0.56, 0.64)
    facing = -heading * turn(d.spread(0.15) + np.pi * (not d.start and d.chance(0.3)))
    base = d.on_mark(puller.done(), (mark, facing), frame - 8, walks=0)
    way, distance = -heading * turn(-sign(side) * 0.35), d.between(0.5, 0.85)
    puller.stumble(-heading * turn(sign(side) * 0.4) * 0.9 * distance, frame - 1, 5, 1 - side)
    puller.bend((-0.2, sign(side) * 0.5, 0), pulse(puller.frames, frame + 3, frame + 8, 5, 12))
    grip = sk.SHOULDERS[int(np.abs(flat(base.joints[frame, sk.SHOULDERS]) - place).argmin())]
    p = PoseLayer(caught(d, base, puller.done(), frame, way * distance))
    balance(d, p, frame, 16)
    reactor = recoil(p.done(), [Impulse(frame, sk.PARENTS[grip], solid(way * 60 * distance), seconds=0.25)])
    holding = pulse(puller.frames, frame - 3, frame + 7, d.between(7, 10), 8)
    puller.hand(side, reactor.joints[:, grip] + solid(-heading * 0.09, 0.03), holding, roll=1.0)
    return Scene(puller.done(), reactor, "stagger+pulled", (frame + 1,))


def stagger(d: SceneBuilder) -> Scene:
    if other := d.pick({None: 8, _trips: 1, _yanked: 1.2}):
        return other(d)
    shoved = d.chance(0.6)
    blow = attack(d, d.frames(2.2, 3.4), shove=1e6 * shoved)
    meeting = _meet(d, blow, target=sk.CHEST if shoved else None)
    first = meeting.landings[0][0]
    reactor = _driven(d, meeting, SHOVE_TRAVEL, hurt=False)
    return meeting.scene(d, reactor, "stagger", _way(meeting.base, first.frame, complex(flat(first.heading))))


def fallen(d: SceneBuilder, motion: Motion, frame: int, pushes: list[Impulse], limp: bool = False) -> Motion:
    motion = fall(motion, frame, pushes, d.rng, limp)
    if not lies_well(motion):
        raise Unusable
    return motion


def _landing(motion: Motion) -> str:
    belly_up = motion[-1:].world_rotations[0, sk.SPINE[1], 1, 2]
    return "back" if belly_up > 0.55 else "forward" if belly_up < -0.55 else "sideways"


def _buckling(d: SceneBuilder, motion: Motion, frame: int, spread: float) -> Motion:
    """The knees give way, and the body keels over within `spread` radians of forwards."""
    way = solid(stance(motion, frame)[1] * turn(d.between(-spread, spread)))
    return fallen(d, motion, frame, [Impulse(frame, sk.CHEST, way * d.between(20, 35), seconds=0.4)], limp=True)


def _collapses(d: SceneBuilder) -> Scene:
    frame = d.soon() + 6
    actor = d.bystander(frame + d.frames(3, 5), peaceful=True)
    p = d.watching(actor, 1.9, 2.8)
    p.bend((0.1, 0, d.spread(0.1)), ease((np.arange(p.frames) - frame + 10) / 10), head=(0.4, 0, d.spread(0.2)))
    reactor = _buckling(d, p.done(), frame, np.pi)
    return Scene(actor, reactor, "fall+collapse", (frame + 4,), cued=False)


def _trips_over(d: SceneBuilder) -> Scene:
    actor, walk, frame = _walking(d, d.frames(3, 4.5))
    reactor = fallen(d, walk, frame, _tripping(walk, frame, d.between(35, 55)))
    return Scene(actor, reactor, "fall+" + d.pick({"trip": 3, _landing(reactor): 1}), (frame + 1,), cued=False)


def knocked_down(d: SceneBuilder) -> Scene:
    if other := d.pick({None: 8, _collapses: 1.1, _trips_over: 0.6}):
        return other(d)
    meeting = _meet(d, attack(d, d.frames(3.2, 4.8), shove=2.5, none=1.2))
    (blow, target), way = meeting.landings[0], d.pick({"at once": 6, "reeling": 3, "crumpling": 0.7})
    meeting = replace(meeting, strength="hard" if meeting.strength == "hard" and way == "at once" else "")
    if way == "at once":
        pushes = impulses(blow, target, meeting.base, meeting.force, topples=True)
        reactor = fallen(d, meeting.base, blow.frame, pushes, limp=target == sk.HEAD and d.chance(0.2))
    elif way == "reeling":
        frame, reeling = blow.frame + d.frames(0.25, 0.4), _driven(d, meeting, SHOVE_TRAVEL, hurt=False)
        reactor = fallen(d, reeling, frame, [Impulse(frame, sk.CHEST, blow.heading * 30, seconds=0.2)])
    else:
        reactor = _buckling(d, _driven(d, meeting, SHOVE_TRAVEL, hurt=True), blow.frame + d.frames(0.9, 1.1), 1.2)
        return meeting.attack.scene(reactor, "fall+crumple", [blow.frame + 1])
    return meeting.scene(d, reactor, "fall", _landing(reactor))


def is_placed(actor: Motion, reactor: Motion) -> bool:
    """Whether a reactor begins walking or turned from the actor, which is for the user to choose, not the network."""
    (places, headings), other = track(reactor[:6]), flat(actor.root[0])
    return bool(abs(np.angle((other - places[0]) / headings[0])) > _BESIDE or abs(places[-1] - places[0]) > 0.12)
