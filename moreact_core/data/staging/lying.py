"""Sitting, standing up and being helped up, and the list of all scenes that end or begin off the feet."""

import numpy as np

from moreact_core.data.staging import impacts, rising
from moreact_core.data.staging.floor import Unusable, carry, flat, solid, stance, turn
from moreact_core.data.staging.pose_layer import PoseLayer, sign
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.data.staging.splice import chain, held, retimed
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse, smooth
from moreact_core.motion.motion import Motion
from moreact_core.motion.proportions import on_body
from moreact_core.motion.skeleton import Array


def seat(d: SceneBuilder, p: PoseLayer, seated: Array, floor: bool) -> None:
    """Sit back over the planted feet by the share `seated`, hands on the knees."""
    height = 0.15 if floor else d.between(0.52, 0.62)
    back = d.between(0.5, 0.62) if floor else d.between(0.36, 0.46)
    p.shift((0, height - float(np.median(p.joint(sk.PELVIS)[:, 1])) / p.size, 0), seated)
    p.shift((0, 0, -back), seated ** (2.2 if floor else 1))
    p.bend((0.75, 0, 0), np.sin(np.pi * seated).clip(0) ** 1.2, head=(-0.3, 0, 0), hips=0.6)
    p.bend((-0.45 if floor else -0.2, 0, 0), seated**3, hips=1)
    p.bend((d.between(0.5, 0.75) if floor else d.between(0.2, 0.5), 0, 0), seated**3, head=(-0.15, 0, 0), hips=0)
    legs = p.done().joints
    for side in range(2):
        share = d.between(0.6, 0.85)
        knee = legs[:, sk.KNEES[side]] * share + legs[:, sk.HIPS[side]] * (1 - share)
        p.hand(side, knee + p.outward((sign(side) * 0.03, 0.09, 0)), ease(seated * 1.3), (0.7, -0.5, -0.6), roll=1.2)


def _captured_seat(d: SceneBuilder, leaving: bool) -> tuple[Motion, int]:
    """Sitting down on a stool or rising from it, and the frame on which the seat is reached or left."""
    clip, events = d.pick(d.reactors.events["sit"])
    event = d.pick(events)
    if leaving:
        first = max(event.end - d.frames(0.5, 1.5), event.frame)
        part, key = clip[first : event.end + 24], event.end - first + 6
    else:
        part, key = clip[max(event.frame - 24, 0) : event.end], 24
    places = flat(part.root)
    if part.root[-1 if leaving else 0, 1] < 0.85 or np.abs(places - places[0]).max() > 0.75:
        raise Unusable
    return part, key


def sit(d: SceneBuilder) -> Scene:
    floor, frame = d.chance(0.4), d.soon() + 20
    actor = d.bystander(frame + d.frames(1.5, 5))
    p = d.watching(actor, 1.4, 2.6)
    if d.chance(0.35):
        part, key = (retimed(d.reactors.clip("sit_floor", d.rng), 1.3), 26) if floor else _captured_seat(d, False)
        reactor = held(chain(p.done()[: max(frame - key, 4)], part, width=(4, 6)), 0, len(actor))[: len(actor)]
    else:
        p = d.attentive(d.placed(d.still(len(actor), d.reactors), actor, 1.4, 2.6), actor)
        seat(d, p, pulse(len(actor), frame, len(actor), d.between(26, 32) if floor else d.between(20, 28), 1), floor)
        reactor = p.done()
    return Scene(actor, reactor, "sit+floor" if floor else "sit+chair", (frame - 6,), cued=False)


def stand_up(d: SceneBuilder) -> Scene:
    frame = d.soon()
    actor = d.bystander(frame + d.frames(2, 4))
    if not d.after and d.chance(0.4):
        part, frame = _captured_seat(d, True)
        reactor = d.then_watching(d.placed(part, actor, 1.4, 2.6), actor)
    else:
        base = d.placed(d.still(len(actor), d.reactors), actor, 1.4, 2.6)
        p = d.attentive(base, actor)
        seat(d, p, pulse(len(actor), 0, frame - 8, 1, d.between(20, 28)), d.after == "sit+floor")
        reactor = p.done()
    return Scene(actor, reactor, "stand_up", (frame,), cued=False)


def _helping(d: SceneBuilder, helps: bool) -> Scene:
    """One takes the other's hand and pulls them to their feet. With `helps` the reactor is the one who stands."""
    grip, floor, side = d.lead() + 6, d.chance(0.6), d.side(0.75)
    leave, rise = grip + d.frames(0.25, 0.6), d.between(22, 32)
    frames = int(leave + rise) + d.frames(0.8, 2)
    riser = PoseLayer(d.standing(frames) if helps else d.still(frames, d.reactors))
    place, heading = riser.places[grip], riser.headings[grip]
    seated = pulse(frames, 0, leave, 1, rise)
    seat(d, riser, seated, floor)
    away = heading * turn(d.spread(0.2))
    mark = (place + away * d.between(0.58, 0.68), -away)
    base = (d if helps else d.swapped()).on_mark(riser.done(), mark, grip - 3, walks=0.5)
    if not helps:
        base = on_body(base, d.body)
        base = carry(base, stance(base, grip), (mark[0], stance(base, grip)[1]))
    helper = d.attentive(base, riser.done())
    holding = pulse(frames, grip, leave + rise, d.between(10, 15), 10)
    helper.stumble(away * d.between(0.3, 0.45), leave, 8, d.side())
    helper.bend((0.75 if floor else 0.35, 0, 0), holding * seated, hips=0.55)
    helper.shift((0, -0.14 if floor else -0.04, -0.05), holding * seated)
    helper.bend((-0.15, 0, 0), np.sin(np.pi * seated).clip(0))
    riser.bend((0.2, 0, 0), holding * seated)
    hands = (riser.joint(sk.SHOULDERS[side]) + helper.joint(sk.SHOULDERS[side])) / 2
    hands[:, 1] -= 0.08 + 0.2 * (1 - seated)
    helper.hand(side, hands + solid(away * 0.05), holding)
    riser.hand(side, hands - solid(away * 0.05), pulse(frames, grip, leave + rise, d.between(8, 16), 10))
    if helps:
        return Scene(riser.done(), helper.done(), "help_up", (grip,))
    return Scene(helper.done(), riser.done(), "helped_up", (grip,))


def _lending_a_hand(d: SceneBuilder) -> Scene:
    """To a captured actor who rises unaided, or to one who is not down at all."""
    grip, side = d.lead() + 6, d.side(0.7)
    if cued := d.chance(0.75):
        pool = d.pick(["rise_back", "rise_front", "sit"])
        rise = _captured_seat(d.swapped(), True)[0] if pool == "sit" else d.actors.clip(pool, d.rng)
        rise = retimed(rise, d.between(0.9, 1.4))
        head_lifted = int(np.argmax(rise.joints[:, sk.HEAD, 1] > 0.55))
        rise, grip = held(rise, grip), grip + head_lifted
        actor, end = d.actor(chain(rise, d.still(d.frames(0.6, 2)))), len(rise) - 6
    else:
        grip = d.soon() + 10
        actor, end = d.bystander(grip + d.frames(2.5, 4), calm=True), grip + 28
    place, heading = stance(actor, end)
    away = heading * turn(sign(side) * d.between(0.2, 1.0))
    spot = (place + flat(actor.joints[grip, sk.CHEST])) / 2 + away * d.between(0.72, 0.85)
    p = d.attentive(d.on_mark(actor, (spot, -away), grip - 3, walks=0.5), actor)
    arm = smooth(actor.joints[:, [sk.ELBOWS[side], sk.WRISTS[side]]].mean(1), 2.0)
    holding = pulse(len(actor), grip, end, 13, 10)
    low = holding * ease((1.1 - smooth(arm[:, 1], 4.0)) / 0.7)
    p.bend((0.95, 0, 0), low, hips=0.55)
    p.shift((0, -0.24, -0.08), low)
    p.hand(side, arm + solid(away * 0.06), holding)
    return Scene(actor, p.done(), "help_up", (grip,), cued)


def help_up(d: SceneBuilder) -> Scene:
    return _lending_a_hand(d) if d.chance(0.35) else _helping(d, helps=True)


def helped_up(d: SceneBuilder) -> Scene:
    return _helping(d, helps=False)


KINDS = {
    "hit": (impacts.hit, 4),
    "stagger": (impacts.stagger, 2.8),
    "fall": (impacts.knocked_down, 5.5),
    "lie": (rising.lie, 0.6),
    "get_up": (rising.get_up, 1),
    "sit": (sit, 1.2),
    "stand_up": (stand_up, 0.5),
    "help_up": (help_up, 1.4),
    "helped_up": (helped_up, 0.8),
}
