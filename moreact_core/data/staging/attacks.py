"""Actors who strike or shove, and reactors who do."""

from dataclasses import dataclass

import numpy as np

from moreact_core.data.staging.clip_pool import ClipPool
from moreact_core.data.staging.events import FEET, FISTS, Event
from moreact_core.data.staging.fighter import FOE, WIND_UP, Move, aimed, bout, entered, moves
from moreact_core.data.staging.floor import Unusable, carry, direction, flat, solid, stance, track, turn
from moreact_core.data.staging.pose_layer import PoseLayer
from moreact_core.data.staging.poses import recoil, shove, stagger
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.data.staging.splice import chain, held, retimed
from moreact_core.features.channels import FPS
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse, smooth
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

SIDES = ("left", "right")
_BLOWS = {"boxing": 4.0, "punches": 2.5, "kicks": 0.9, "fists": 3.5, "feet": 1.2, "shove": 0.3, "none": 2.2}
_KICK_RECOVERY = 8  # frames
_FLURRY = 0.55  # seconds between the blows of a combination
_HEAD_HIGH = 1.25  # metres above which a blow is aimed at the head
_NEAREST = 0.78  # metres from a striker's pelvis to the target
_LOWEST_STANCE = 0.8  # of a striker's pelvis; a network turns a karate stance into kneeling


@dataclass(frozen=True)
class Attack:
    actor: Motion
    events: list[Event]  # the main one first; none when the actor does not attack
    frame: int  # when the reaction is due

    def scene(self, reactor: Motion, label: str, peaks: list[int]) -> Scene:
        return Scene(self.actor, reactor, label, tuple(sorted(peaks)), cued=bool(self.events))


def _combination(
    d: SceneBuilder, clips: ClipPool, pools: list[str], frame: int, pause: float
) -> list[tuple[Move, int]]:
    """A blow from each pool, the first on `frame` and the rest about `pause` seconds apart."""
    leading, timed = d.side(0.35), []
    for pool in pools:
        timed.append((aimed(d.pick(moves(clips, pool, leading))), frame))
        frame += d.frames(0.7 * pause, 1.3 * pause) + _KICK_RECOVERY * (pool in FEET)
    return timed


def _on_guard(d: SceneBuilder, sort: str, frame: int, tail: int) -> Attack:
    count = d.pick({2: 2, 3: 1} if d.selective else {1: 6, 2: 3, 3: 1})
    pools = [d.pick(FISTS if sort == "fists" or (number and d.chance(0.5)) else FEET) for number in range(count)]
    timed = _combination(d, d.actors, pools, frame, d.between(1.0 if d.selective else 0.7, 1.8))
    actor = d.carried(bout(d, d.actors, timed, timed[-1][1] + tail), d.between(0, 0.7))
    events = [Event(key, move.event.joint) for move, key in timed]
    return Attack(d.actor(actor, *(event.frame for event in events)), events, frame)


def attack(d: SceneBuilder, tail: int, **odds: float) -> Attack:
    """`odds` changes how often each sort of blow comes up."""
    sort = d.pick(_BLOWS | odds | ({"none": 0, "shove": 0} if d.selective else {}))
    if sort == "none":
        frame = d.soon()
        return Attack(d.bystander(frame + tail + d.frames(0, 2), peaceful=True), [], frame)
    frame = d.lead()
    if sort in ("fists", "feet"):
        return _on_guard(d, sort, frame, tail)
    if sort != "shove":
        return Attack(*d.around(sort, frame, tail), frame)
    layer = PoseLayer(d.arriving(frame + tail, frame - 4, walks=0.2))
    shove(d, layer, frame)
    return Attack(layer.done(), [Event(frame, sk.WRISTS[d.side()])], frame)


def in_range(d: SceneBuilder, blow: Attack, gap: float, apart: int = 15) -> tuple[PoseLayer, list[Event]]:
    """A reactor `gap` metres beyond where the blows land, and those that come its way, over `apart` frames apart."""
    actor = blow.actor
    if not blow.events:
        return d.watching(actor, 0.95, 1.6), [Event(blow.frame, sk.WRISTS[d.side()])]
    main, (places, _) = blow.events[0], track(actor)

    def spot(event: Event) -> complex:
        aim = event.aim(actor)
        return places[event.frame] + aim * max(abs(event.tip(actor) - places[event.frame]) + gap, 0.72)

    if np.abs(places[main.frame :] - places[main.frame]).max() < 0.45 and all(
        abs(spot(event) - spot(main)) < 0.45 for event in blow.events
    ):
        base = d.on_mark(actor, (spot(main), -main.aim(actor) * turn(d.spread(0.15))), main.frame, walks=0.1)
    else:
        ordered = sorted(blow.events, key=lambda event: event.frame)
        time, frames = np.arange(len(actor)), [event.frame for event in ordered]
        offsets = np.array([spot(event) - places[event.frame] for event in ordered])
        angles, radii = np.interp(time, frames, np.unwrap(np.angle(offsets))), np.interp(time, frames, np.abs(offsets))
        goals = smooth(places + radii * turn(smooth(angles, 6.0)), 4.0)
        base = d.keeping_to(actor, goals, direction(places - goals), mark=main.frame, slack=0.25, travel=9)
    here = flat(base.root)
    coming = [
        event
        for event in blow.events
        if abs(here[event.frame] - event.tip(actor)) < gap + 0.35
        and (direction(here[event.frame] - places[event.frame]) / event.aim(actor)).real > 0.8
    ]
    if main not in coming:
        raise Unusable
    # Which blows are answered follows from the actor alone. Left to chance, a network answers each of them by half.
    answered: list[Event] = []
    for event in sorted(coming, key=lambda event: event.frame):
        if (event.frame > 5 or event is main) and all(event.frame - other.frame > apart for other in answered):
            answered.append(event)
    if d.selective:
        if len(answered) < 2:
            raise Unusable
        answered = [d.pick(answered)]
    return d.attentive(base, actor), answered


def _target(d: SceneBuilder, tail: int) -> Attack:
    """Someone to hit: who has just attacked, who reels at the right moment, or who is busy."""
    sort = d.pick({"attacks": 5, "reels": 2, "busy": 3})
    if sort == "attacks":
        blow = attack(d, tail + 20, none=0)
        first = min(event.frame for event in blow.events if event.frame > 5 or event is blow.events[0])
        return Attack(blow.actor, blow.events, first + d.frames(0.75, 1.0))
    frame = d.soon() + 8 if sort == "busy" else d.lead() + 8
    if sort == "busy":
        return Attack(d.bystander(frame + tail, calm=d.chance(0.7), peaceful=True), [], frame)
    layer = PoseLayer(d.standing(frame + tail))
    recoil(d, layer, frame, high=d.chance(0.6), side=d.side())
    return Attack(layer.done(), [Event(frame, sk.WRISTS[0])], frame)


def _line_of_attack(d: SceneBuilder, blow: Attack, joint: int) -> tuple[Array, complex]:
    """The point of the actor to strike at, and the direction from there in which the striker stands."""
    aimed_at = blow.actor.joints[blow.frame, joint]
    if start := d.given_start(blow.actor):
        return aimed_at, complex(direction(start[0] - flat(aimed_at)))
    away = blow.events[0].aim(blow.actor) if len(blow.events) > 1 else track(blow.actor)[1][blow.frame]
    return aimed_at, away * turn(d.spread(0.15))


def _trained_strike(d: SceneBuilder, pools: list[str], label: str) -> Scene:
    """Blows from a fighter's guard, placed to land on the actor."""
    blow = _target(d, d.frames(1.2, 3) + WIND_UP * (len(pools) - 1))
    actor, timed = blow.actor, _combination(d, d.reactors, pools, blow.frame, _FLURRY)
    move, fight = timed[0][0], bout(d, d.reactors, timed, len(actor))
    tip = fight.joints[blow.frame, move.event.joint]
    aimed_at, away = _line_of_attack(d, blow, sk.HEAD if tip[1] > _HEAD_HIGH else sk.SPINE[0])
    short = max(d.between(0.17, 0.24), _NEAREST - abs(flat(tip - fight.root[blow.frame])))
    fight = carry(fight, (complex(flat(tip)), FOE), (flat(aimed_at) + away * short, -away))
    reactor = d.attentive(entered(d, actor, fight, blow.frame, walks=0.2), actor).done()
    return blow.scene(reactor, label.format(side=SIDES[move.event.side]), [key for _, key in timed])


def _strike(d: SceneBuilder, pool: str, kind: str) -> Scene:
    """One blow out of a long capture, from standing, placed to land on the actor."""
    blow, (clip, events) = _target(d, d.frames(1.2, 3)), d.pick(d.reactors.events[pool])
    actor, frame, event, speed = blow.actor, blow.frame, d.pick(events), d.between(0.95, 1.2)
    before, after = (13, 17) if kind == "kick" else (8, 9)
    if event.frame < before or sum(-before < other.frame - event.frame < after for other in events) > 1:
        raise Unusable
    part = retimed(clip[event.frame - before : event.frame + after], speed)
    if part.root[:, 1].min() < _LOWEST_STANCE:
        raise Unusable
    hit = Event(round(before / speed), event.joint)
    if frame - hit.frame < 4:
        raise Unusable
    aimed_at, away = _line_of_attack(d, blow, sk.PELVIS if kind == "kick" else sk.HEAD)
    short = max(d.between(0.17, 0.27), _NEAREST - abs(hit.tip(part) - flat(part.root[hit.frame])))
    part = carry(part, (hit.tip(part), hit.aim(part)), (flat(aimed_at) + away * short, -away))
    base = d.on_mark(actor, stance(part, 0), frame - hit.frame - 1, walks=0.2)[: frame - hit.frame]
    reactor = d.then_watching(chain(base, part, width=(7, 3), anchor=0 if d.start else 1), actor)
    layer = d.attentive(reactor, actor)
    if kind == "punch":
        fist = aimed_at + solid(away * 0.19, d.between(-0.2, 0.03))
        layer.hand(hit.side, fist, pulse(len(actor), frame, frame, 3.5, 4.5), elbow=(1, -0.8, 0), roll=0.8)
    return blow.scene(layer.done(), f"{kind}+{SIDES[hit.side]}", [frame])


def punch(d: SceneBuilder) -> Scene:
    sort = d.pick({"boxer": 2, "straight": 2.5, "named": 4, "combination": 1.2})
    if sort == "boxer":
        return _strike(d, d.pick(["boxing", "boxing", "punches"]), "punch")
    if sort == "straight":
        return _trained_strike(d, [d.pick(["jab", "cross", "cross"])], "punch+{side}")
    if sort == "named":
        return _trained_strike(d, [pool := d.pick(FISTS)], f"punch+{pool}")
    return _trained_strike(d, ["jab", "cross", d.pick(["hook", "jab"])][: d.pick([2, 3])], "punch+combination")


def kick(d: SceneBuilder) -> Scene:
    if d.chance(0.15):
        return _strike(d, "kicks", "kick")
    if d.chance(0.4):
        return _trained_strike(d, [d.pick(["front", "roundhouse", "side"])], "kick+{side}")
    return _trained_strike(d, [pool := d.pick(list(FEET))], f"kick+{pool}")


def _pushing(d: SceneBuilder, actor: Motion, frame: int, away: complex) -> Motion:
    place = stance(actor, frame)[0]
    layer = d.attentive(d.on_mark(actor, (place + away * d.between(0.82, 0.92), -away), frame - 5, 0.35), actor)
    shove(d, layer, frame, actor.joints[frame, sk.SHOULDERS].mean(0) + solid(away * 0.13, -0.08))
    return layer.done()


def push(d: SceneBuilder) -> Scene:
    cued = d.chance(0.45)
    frame = (d.lead() if cued else d.soon()) + 6
    frames = frame + d.frames(1.5, 3)
    actor = d.standing(frames) if cued else d.bystander(frames, calm=d.chance(0.7))
    away = stance(actor, frame)[1] * turn(d.spread(0.2))
    if cued:
        victim = PoseLayer(actor)
        stagger(d, victim, frame, -away)
        actor = victim.done()
    return Scene(actor, _pushing(d, actor, frame, away), "push", (frame,), cued)


def knock_over(d: SceneBuilder) -> Scene:
    """A shove, timed to an actor who falls. The fall is a training clip, since no held-out subject has one."""
    frame = d.lead() + 6
    victim = PoseLayer(d.still(frame + FPS))
    away = complex(victim.headings[frame])
    stagger(d, victim, frame, -away, d.between(0.4, 0.8))
    fall = chain(victim.done()[: frame + 8], d.reactors.clip("fall_back", d.rng), width=(2, 7))
    actor = d.actor(held(fall, 0, d.frames(0.5, 2)))
    return Scene(actor, _pushing(d, actor, frame, away), "knock_over", (frame,))
