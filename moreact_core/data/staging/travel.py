"""Coming, going and walking together."""

from dataclasses import replace
from typing import Any

import numpy as np

from moreact_core.data.staging.attacks import SIDES, attack, in_range
from moreact_core.data.staging.floor import Unusable, direction, flat, solid, steer, track, turn
from moreact_core.data.staging.pose_layer import PoseLayer, sign
from moreact_core.data.staging.roles import exchanged
from moreact_core.data.staging.scene_builder import ORIGIN, Scene, SceneBuilder
from moreact_core.data.staging.splice import held
from moreact_core.data.staging.styles import in_place
from moreact_core.features.channels import FPS
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse, smooth
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.motion import Motion
from moreact_core.motion.proportions import on_body
from moreact_core.motion.skeleton import Array

_FAR = 60.0  # metres that nobody covers in a scene
_TURNING = 3.0 / FPS  # radians a frame


def _walker(d: SceneBuilder, runs: float = 0.12) -> Motion:
    """An actor on the move: a captured walk, or one that sets off, turns and stops, sometimes at a run."""
    frames = d.frames(2, 9)
    if d.chance(0.5) and not d.start and runs < 1:
        return d.actor(held(d.excerpt("roam", frames), d.frames(0.5, 2.5) * d.chance(0.15)))
    frames = max(frames, 80)
    speed = d.between(2.2, 3.2) if d.chance(runs) else d.between(0.7, 1.5)
    reach = speed if runs == 1 else 1  # someone who flees does not stop on the way
    legs = np.cumsum([reach * d.between(1.5, 6) * turn(angle) for angle in np.cumsum(d.rng.normal(0, 0.6, 3))])
    goals = legs[np.arange(frames + 30) * 3 // (frames + 30)]
    places, headings = steer(smooth(goals, 4.0), direction(goals), ORIGIN, speed, depart=d.frames(0.3, 2.5))
    first = 0 if d.start else d.pick([0, 30])
    return d.actor(d.actors.walker.follow(places[first : first + frames], headings[first : first + frames], d.rng))


def _course(actor: Motion) -> tuple[Array, Array]:
    """Where the actor is, and the way they go, or face when still."""
    places, headings = track(actor)
    return smooth(places, 4.0), direction(smooth(np.gradient(places) * FPS + 0.25 * headings, 6.0))


def _alongside(d: SceneBuilder, actor: Motion, goals: Array, looks: Array, joins: float) -> Motion:
    start = None
    if d.chance(joins):
        place = goals[0] + d.between(0.6, 2) * direction(goals[0] - flat(actor.root[0])) * turn(d.spread(0.7))
        start = (place, looks[0] * turn(d.spread(0.8)))
    # On the outside of a sharp turn the reactor falls behind for a moment, and does not break into a run.
    top = np.abs(np.diff(_course(actor)[0])).max() * FPS * 1.15 + 0.2
    return d.keeping_to(actor, goals, looks, start=start, speed=float(np.clip(top, 1.6, 3.6)), slack=0.15)


def _treadmill(d: SceneBuilder, scene: Scene) -> Scene:
    """Now and then, the same walk as two loops in place."""
    headings = track(scene.actor)[1]
    if d.start or (headings / headings[0]).real.min() < 0.9 or not d.chance(0.2):
        return scene
    return Scene(in_place(scene.actor), in_place(scene.reactor, like=scene.actor), scene.label)


def _behind(d: SceneBuilder, actor: Motion, gap: float) -> Motion:
    places, ways = _course(actor)
    walked = np.concatenate([[0], np.cumsum(np.abs(np.diff(places)) + 1e-6)])
    behind = walked - gap
    goals = np.interp(behind, walked, places) + ways[0] * np.minimum(behind, 0)
    return d.attentive(_alongside(d, actor, goals, direction(places - goals), joins=0.25), actor).done()


def follow(d: SceneBuilder) -> Scene:
    actor = _walker(d) if d.chance(0.9) else d.bystander(d.frames(4, 7))
    return _treadmill(d, Scene(actor, _behind(d, actor, d.between(1.1, 1.7)), "follow"))


def chase(d: SceneBuilder) -> Scene:
    actor = _walker(d, runs=1)
    return Scene(actor, _behind(d, actor, d.between(1.4, 2.4)), "chase")


def chased(d: SceneBuilder) -> Scene:
    return exchanged(d, chase, "chased")


def _beside(d: SceneBuilder, gap: float, joins: float) -> tuple[Motion, PoseLayer, int]:
    actor = _walker(d) if d.chance(0.92) else d.bystander(d.frames(4, 7), calm=True)
    places, ways = _course(actor)
    side = d.side(0.68) if d.start is None else (sk.LEFT if d.start[0].imag > 0 else sk.RIGHT)
    aside = 1j * sign(side) * gap + d.spread(0.04)
    straight = abs(places[-1] - places[0]) > 1 and (ways / ways[0]).real.min() > 0.9
    if straight and not d.start and d.chance(0.6):
        copy = on_body(actor, sk.REST_OFFSETS)
        copy = replace(copy, root=copy.root + solid(flat(actor.root - copy.root) + aside * direction(ways.mean())))
        return actor, PoseLayer(plant(copy, contacts(actor))), side  # in step
    goals = places + ways * aside
    return actor, PoseLayer(_alongside(d, actor, goals, ways, joins)), side


def walk_beside(d: SceneBuilder) -> Scene:
    actor, p, side = _beside(d, d.between(0.65, 0.9), joins=0.2)
    p.look(actor.joints[:, sk.HEAD], 0.7 * pulse(p.frames, (glance := d.frames(0, 9)), glance + 15, 8, 8))
    return _treadmill(d, Scene(actor, p.done(), f"walk_beside+{SIDES[side]}"))


def _joined(d: SceneBuilder, label: str, gap: float, drop: float) -> Scene:
    """Side by side, with the near hands together `drop` metres below the shoulders."""
    actor, p, side = _beside(d, gap, joins=0)
    other = PoseLayer(actor)
    shoulders = other.joint(sk.SHOULDERS[side]), p.joint(sk.SHOULDERS[1 - side])
    if np.abs(flat(shoulders[0] - shoulders[1]))[p.frames // 3 :].max() > gap:
        raise Unusable
    near = smooth(ease((gap + 0.1 - np.abs(flat(shoulders[0] - shoulders[1]))) / 0.15), 3.0)
    if label == "link_arms":
        other.hand(side, other.near(sk.CHEST, (sign(side) * 0.14, -0.14, 0.2)), near, (1, -0.8, 0))
        hands = other.joint(sk.ELBOWS[side]) + other.outward((0, 0.03, 0.1))
    elif d.chance(0.6):
        hands = (shoulders[0] + shoulders[1]) / 2 + solid(0j, -drop)
        hands += (
            other.outward((0, 0, 0.35))
            * (flat(actor.joints[:, sk.WRISTS[side]] - actor.root) / other.headings).real[:, None]
        )
        other.hand(side, hands, near, (0.3, -0.3, -1))
    else:
        hands = actor.joints[:, sk.WRISTS[side]]
    p.hand(1 - side, hands + other.outward((sign(side) * 0.05, 0, 0)), near, (0.5, -0.5, -1))
    return Scene(other.done(), p.done(), label)


def hold_hands(d: SceneBuilder) -> Scene:
    return _joined(d, "hold_hands", d.between(0.58, 0.7), 0.46)


def link_arms(d: SceneBuilder) -> Scene:
    return _joined(d, "link_arms", d.between(0.48, 0.55), 0.25)


def approach(d: SceneBuilder) -> Scene:
    runs, depart = d.chance(0.3), d.frames(0, 0.7)
    distance, speed = (d.between(4, 7), d.between(2.4, 3.3)) if runs else (d.between(2.3, 4.8), d.between(0.9, 1.5))
    actor = d.bystander(depart + int(distance / speed * FPS) + d.frames(1, 3))
    start, places = d.viewpoint(actor, distance, distance), smooth(track(actor)[0], 8.0)
    goals = places + direction(start[0] - places) * d.between(0.85, 1.15)
    reactor = d.keeping_to(actor, goals, direction(places - goals), start=start, speed=speed, depart=depart, slack=0.45)
    gaps = np.abs(flat(reactor.root - actor.root))
    if gaps[0] - gaps[-1] < 0.7 or gaps[-1] > 1.5:
        raise Unusable
    return Scene(
        actor, d.attentive(reactor, actor).done(), "approach+run" if runs else "approach", (depart + 12,), False
    )


def _leaving(d: SceneBuilder, label: str, speed: float, distance: float, tail: int, threat: float) -> Scene:
    blow = attack(d, tail, none=11 * (1 - threat) / threat)
    actor, backs = blow.actor, label == "step_back"
    depart = max(blow.frame - (8 if blow.events else 11), 0)
    if blow.events:
        p, events = in_range(d, blow, d.between(0.4, 0.9))
        depart = max(min(event.frame for event in events) - 8, 0)
        start = (complex(p.places[depart]), complex(p.headings[depart]))
    else:
        start = d.viewpoint(actor, 0.9, 1.7)
    places = track(actor)[0]
    away = direction(start[0] - places[depart]) * turn(d.spread(0.2 if backs else 0.45))
    goals = np.full(len(actor), start[0] + away * distance)
    how: dict[str, Any] = {"start": start, "speed": speed, "depart": depart, "travel": 99 if backs else 0.9}
    reactor = d.keeping_to(actor, goals, direction(places - goals) if backs else np.full(len(actor), away), **how)
    gaps = np.abs(flat(reactor.root - actor.root))
    if gaps[-1] - gaps[depart] < (0.5 if backs else 1.2):
        raise Unusable
    return blow.scene(d.attentive(reactor, actor).done() if backs else reactor, label, [depart + 10])


def step_back(d: SceneBuilder) -> Scene:
    return _leaving(d, "step_back", d.between(0.7, 1.3), d.between(0.8, 1.8), d.frames(2, 3.5), threat=0.45)


def walk_away(d: SceneBuilder) -> Scene:
    if d.chance(0.3):
        return _going_off(d, "walk_away", d.between(0.95, 1.45))
    return _leaving(d, "walk_away", d.between(0.95, 1.45), _FAR, d.frames(3, 8), threat=0.1)


def run_away(d: SceneBuilder) -> Scene:
    if d.chance(0.25):
        return _going_off(d, "run_away", d.between(2.7, 3.7))
    return _leaving(d, "run_away", d.between(2.7, 3.7), _FAR, d.frames(2.5, 7), threat=0.4)


def turn_away(d: SceneBuilder) -> Scene:
    frame = d.soon()
    actor = d.bystander(frame + d.frames(2.2, 5))
    start = d.viewpoint(actor, 1.0, 1.9)
    back = direction(start[0] - track(actor)[0][frame]) * turn(d.pick([-1, 1]) * d.between(0.15, 0.4))
    looks = np.where(np.arange(len(actor)) < frame - 8, start[1], back)
    return Scene(
        actor, d.keeping_to(actor, np.full(len(actor), start[0]), looks, start=start), "turn_away", (frame,), False
    )


def _on_the_spot(d: SceneBuilder, label: str, way: complex, angle: float) -> Scene:
    """A move by `way` and a turn by `angle`, both by the reactor's own heading."""
    frame = d.soon()
    actor = d.bystander(frame + d.frames(2.5, 4), calm=d.chance(0.7))
    place, heading = start = d.viewpoint(actor, 1.3 + max(way.real, 0), 2.4 + max(way.real, 0))
    looks = heading * turn(angle * np.clip((np.arange(len(actor)) - frame + 10) * _TURNING / (abs(angle) + 1e-6), 0, 1))
    goals = np.full(len(actor), place + heading * way)
    reactor = d.keeping_to(actor, goals, looks, start=start, speed=0.9, depart=frame - 10, travel=99)
    if abs(flat(reactor.root[-1]) - goals[0]) > 0.3:
        raise Unusable
    return Scene(actor, reactor if angle else d.attentive(reactor, actor).done(), label, (frame,), False)


def step(d: SceneBuilder) -> Scene:
    name, way = d.pick([("left", 1j), ("right", -1j), ("left", 1j), ("right", -1j), ("forward", 1 + 0j)])
    return _on_the_spot(d, f"step+{name}", way * d.between(0.55, 1.0), 0)


def turn_on_the_spot(d: SceneBuilder) -> Scene:
    side = d.side()
    name, quarters = d.pick([(SIDES[side], 1), (SIDES[side], 1), (SIDES[side], 1), ("full", 4)])
    return _on_the_spot(d, f"turn+{name}", 0j, sign(side) * quarters * np.pi / 2 + d.spread(0.1))


def _going_off(d: SceneBuilder, kind: str, speed: float) -> Scene:
    """To the reactor's own left or right."""
    frame, side = d.soon(), d.side()
    actor = d.bystander(frame + d.frames(2.5, 5), calm=True)
    start = d.viewpoint(actor, 1.3, 2.4)
    way = np.full(len(actor), start[1] * turn(sign(side) * d.between(1.4, 1.75)))
    looks = np.where(np.arange(len(actor)) < frame - 10, start[1], way)
    reactor = d.keeping_to(actor, start[0] + _FAR * way, looks, start=start, speed=speed, depart=frame - 10)
    return Scene(actor, reactor, f"{kind}+{SIDES[side]}", (frame,), False)


def circle(d: SceneBuilder) -> Scene:
    actor = d.bystander(d.frames(5, 10), calm=d.chance(0.7))
    places, start = smooth(track(actor)[0], 12.0), d.viewpoint(actor, 1.3, 1.8)
    radius, way = float(np.clip(abs(start[0] - places[0]), 1.2, 2)), d.pick([-1, 1])
    spokes = direction(start[0] - places[0]) * turn(way * np.arange(len(actor)) * d.between(0.8, 1.2) / radius / FPS)
    reactor = d.keeping_to(actor, places + radius * spokes, spokes * 1j * way, slack=0.1)
    return Scene(actor, d.attentive(reactor, actor).done(), f"circle+{SIDES[way > 0]}", (), False)
