"""Actors who strike or shove, and reactors who do."""

from dataclasses import dataclass

import numpy as np

from moreact_core.data.staging.events import Event
from moreact_core.data.staging.floor import Unusable, carry, direction, flat, solid, stance, track, turn
from moreact_core.data.staging.pose_layer import PoseLayer
from moreact_core.data.staging.poses import guard, recoil, shove, stagger, throw_punch
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.data.staging.splice import chain, retimed
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse, smooth
from moreact_core.motion.motion import Motion

SIDES = ("left", "right")
_BLOWS = {"boxing": 4.0, "punches": 2.5, "kicks": 1.2, "authored": 2.5, "shove": 0.3, "none": 2.2}
_LOWEST_STANCE = 0.8  # of a striker's pelvis; a network turns a karate stance into kneeling


@dataclass(frozen=True)
class Attack:
    actor: Motion
    events: list[Event]  # the main one first; none when the actor does not attack
    frame: int  # when the reaction is due

    def scene(self, reactor: Motion, label: str, peaks: list[int]) -> Scene:
        return Scene(self.actor, reactor, label, tuple(sorted(peaks)), cued=bool(self.events))


def attack(d: SceneBuilder, tail: int, **odds: float) -> Attack:
    """`odds` changes how often each sort of blow comes up."""
    sort = d.pick(_BLOWS | odds)
    if sort == "none":
        frame = d.soon()
        return Attack(d.bystander(frame + tail + d.frames(0, 2), peaceful=True), [], frame)
    frame = d.lead()
    if sort not in ("authored", "shove"):
        return Attack(*d.around(sort, frame, tail), frame)
    layer, side = PoseLayer(d.arriving(frame + tail, frame - 4, walks=0.2)), d.side(0.65)
    if sort == "shove":
        shove(d, layer, frame)
        return Attack(layer.done(), [Event(frame, sk.WRISTS[side])], frame)
    if d.chance(0.6):
        guard(d, layer, pulse(layer.frames, frame - d.frames(0.4, 6), frame + d.frames(0.6, 6), 8, 10))
    events = [Event(frame, sk.WRISTS[side])]
    if d.chance(0.25):
        events.append(Event(frame + d.frames(0.9, 2.0), sk.WRISTS[d.side()]))
    events = [event for event in events if event.frame < layer.frames - 4]
    for event in events:
        throw_punch(d, layer, event.side, event.frame, lunge=event is events[0] and d.chance(0.5))
    return Attack(layer.done(), events, frame)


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


def _strike(d: SceneBuilder, pool: str, kind: str) -> Scene:
    """A captured blow, placed to land on the actor."""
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
    aimed_at = actor.joints[frame, sk.PELVIS if kind == "kick" else sk.HEAD]
    side_on = direction(start[0] - flat(aimed_at)) if (start := d.given_start(actor)) else None
    away = side_on or (blow.events[0].aim(actor) if len(blow.events) > 1 else track(actor)[1][frame])
    away *= turn(d.spread(0.15))
    short = max(d.between(0.17, 0.27), 0.78 - abs(hit.tip(part) - flat(part.root[hit.frame])))
    part = carry(part, (hit.tip(part), hit.aim(part)), (flat(aimed_at) + away * short, -away))
    base = d.on_mark(actor, stance(part, 0), frame - hit.frame - 1, walks=0.2)[: frame - hit.frame]
    reactor = d.then_watching(chain(base, part, width=(7, 3), anchor=0 if d.start else 1), actor)
    layer = d.attentive(reactor, actor)
    if d.chance(0.6):
        guard(
            d,
            layer,
            pulse(len(actor), frame - d.frames(0.5, 4), frame + d.frames(0.6, 3), 8, 10)
            * (1 - pulse(len(actor), frame - 4, frame + 4, 4, 5)),
        )
    if kind == "punch":
        fist = aimed_at + solid(away * 0.19, d.between(-0.2, 0.03))
        layer.hand(hit.side, fist, pulse(len(actor), frame, frame, 3.5, 4.5), elbow=(1, -0.8, 0), roll=0.8)
    return blow.scene(layer.done(), f"{kind}+{SIDES[hit.side]}", [frame])


def punch(d: SceneBuilder) -> Scene:
    return _strike(d, d.pick(["boxing", "boxing", "punches"]), "punch")


def kick(d: SceneBuilder) -> Scene:
    return _strike(d, "kicks", "kick")


def push(d: SceneBuilder) -> Scene:
    cued = d.chance(0.45)
    frame = (d.lead() if cued else d.soon()) + 6
    frames = frame + d.frames(1.5, 3)
    actor = d.standing(frames) if cued else d.bystander(frames, calm=d.chance(0.7))
    place, heading = stance(actor, frame)
    away = heading * turn(d.spread(0.2))
    if cued:
        victim = PoseLayer(actor)
        stagger(d, victim, frame, -away)
        actor = victim.done()
    layer = d.attentive(d.on_mark(actor, (place + away * d.between(0.82, 0.92), -away), frame - 5, 0.35), actor)
    shove(d, layer, frame, actor.joints[frame, sk.SHOULDERS].mean(0) + solid(away * 0.13, -0.08))
    return Scene(actor, layer.done(), "push", (frame,), cued)
