"""Answers to a blow: a fighter's captured moves, or authored ones from standing, which also fit any flurry."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import grey_closing

from moreact_core.data.staging.attacks import SIDES, Attack, attack, in_range
from moreact_core.data.staging.events import Event
from moreact_core.data.staging.fighter import WIND_UP, Move, bout, entered, facing, moves
from moreact_core.data.staging.floor import direction, flat, solid, track, turn
from moreact_core.data.staging.pose_layer import PoseLayer, jolt, sign
from moreact_core.data.staging.poses import cover_head, guard
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse, smooth
from moreact_core.motion.ik import with_wrists
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_FLURRY = 9  # frames: a duck stays down if it would be up for less
_APART = 16  # frames that a captured move needs after the last
_STEADY = 0.35  # metres: a defender who must move further to stay in range is not a captured one
_ASIDE = 0.75  # metres that captured moves may carry a defender off the line
_GUARD_ROOM = 0.1  # metres more of distance, for a leading hand that is held well out
_CAPTURED = 0.75  # the odds of a captured move, where one will do
_NUDGE = 0.18  # metres by which a captured block may be moved to meet the blow


def _beats(p: PoseLayer, frames: list[int], hold: float, rise: float, fall: float) -> Array:
    return np.max([pulse(p.frames, frame - 0.5, frame + hold, rise, fall) for frame in frames], axis=0)


def perhaps_on_guard(d: SceneBuilder, p: PoseLayer, frames: list[int]) -> None:
    if d.chance(0.55):
        guard(d, p, pulse(p.frames, min(frames) - d.frames(0.3, 5), max(frames) + d.frames(0.8, 5), 9, 12))


def _fighter(
    d: SceneBuilder,
    blow: Attack,
    p: PoseLayer,
    events: list[Event],
    pool: str,
    leading: int,
    miss: Callable[[Move, Event], float],
) -> tuple[PoseLayer, list[Move]] | None:
    """For each blow, the captured move that misses least. None where blows come too fast or from too many sides."""
    frames, others = [event.frame for event in events], track(blow.actor)[0]
    places = np.concatenate([p.places[frames], [p.places[-1]]])
    crowded = frames[0] < WIND_UP or np.diff(frames, prepend=-_APART).min() < _APART
    if crowded or np.abs(places - places[0]).max() > _STEADY or not d.chance(_CAPTURED if blow.events else 0.3):
        return None
    # Stepping towards the leading side keeps the chest to the opponent.
    options, aside, chosen = moves(d.reactors, pool, leading), 0.0, []
    for event in events:
        near = [
            move
            for move in options
            if abs(aside + move.travel) < _ASIDE and move.travel * sign(leading) + abs(aside) > -_STEADY
        ]
        if not near:
            return None
        chosen.append(min(near, key=lambda move: miss(move, event)))
        aside += chosen[-1].travel
    fight = bout(d, d.reactors, list(zip(chosen, frames, strict=True)), p.frames, speed=1.15)
    line = direction(others[frames[0]] - places[0])
    fight = facing(fight, places[0] - line * _GUARD_ROOM * (pool != "blocks"), line)
    return d.attentive(entered(d, blow.actor, fight, frames[0]), blow.actor), chosen


def _duck(d: SceneBuilder, p: PoseLayer, low: Array, depth: float) -> None:
    p.shift((d.spread(0.04), -depth, -0.35 * depth), low)
    p.bend((d.between(0.6, 0.8), d.spread(0.2), d.spread(0.15)), low, head=(-0.2, 0, 0), hips=0.5)


def duck(d: SceneBuilder) -> Scene:
    blow = attack(d, d.frames(1.0, 3), kicks=0.5, shove=0)
    p, events = in_range(d, blow, d.between(0.33, 0.52), apart=4)
    frames = [event.frame for event in events]
    if captured := _fighter(d, blow, p, events, "ducks", events[0].side, lambda move, event: 0):
        p, low = captured[0], _beats(p, frames, 1, 6, 7)
        p.shift((0, -0.07, -0.05), low)  # the captured duck only just clears a fist
        p.bend((0.15, 0, 0), low)
        return blow.scene(p.done(), "duck", frames)
    perhaps_on_guard(d, p, frames)
    low = _beats(p, frames, d.between(0.5, 2), d.between(5.5, 8), d.between(8, 12))
    low = np.maximum(low, smooth(grey_closing(low, _FLURRY), 1.0))
    fist = (
        min(blow.actor.joints[event.frame, event.joint, 1] for event in events) if blow.events else d.between(1.3, 1.5)
    )
    _duck(d, p, low, float(np.clip(1.53 - fist + d.spread(0.02), 0.15, 0.25)))
    (cover_head if d.chance(0.45) else guard)(d, p, _beats(p, frames, 4, 7, 12))
    return blow.scene(p.done(), "duck", frames)


def dodge(d: SceneBuilder) -> Scene:
    """Mostly away from the fist that comes, and back from anything else."""
    blow = attack(d, d.frames(1.0, 3))
    p, events = in_range(d, blow, d.between(0.18, 0.35))
    frames = [event.frame for event in events]
    ways = [SIDES[event.side] if blow.events and event.joint in sk.WRISTS else "back" for event in events]
    if d.chance(0.3):
        ways = [d.pick([*SIDES, "back"])] * len(events)
    label = f"dodge+{ways[0]}" if len(set(ways)) == 1 else "dodge"

    def miss(move: Move, event: Event) -> float:
        wrong_way = move.offset(sk.HEAD)[0] * sign(SIDES.index(ways[events.index(event)])) < 0
        return wrong_way + d.between(0, 0.5)

    if "back" not in ways and (captured := _fighter(d, blow, p, events, "dodges", SIDES.index(ways[0]), miss)):
        p = captured[0]
        for frame, way in zip(frames, ways, strict=True):  # the captured slip is too slight to read from afar
            p.shift((sign(SIDES.index(way)) * 0.1, -0.03, 0), _beats(p, [frame], 2, 5, 9))
        return blow.scene(p.done(), label, frames)
    perhaps_on_guard(d, p, frames)
    timing = d.between(0.5, 3), d.between(5, 7), d.between(8, 12)
    for frame, way in zip(frames, ways, strict=True):
        away, x = _beats(p, [frame], *timing), {"left": 1, "right": -1, "back": 0}[way]
        if len(frames) == 1 and d.chance(0.8):
            travel = p.headings[frame] * (x * 1j * turn(x * 0.25) if x else -1) * d.between(0.35, 0.55)
            p.stumble(travel, frame - 7, 5, sk.RIGHT if x < 0 else sk.LEFT, stride=0.6)
        if x:
            p.bend((0.15, -x * 0.3, -x * d.between(0.5, 0.7)), away, head=(0, 0, x * 0.3))
            p.shift((x * 0.16, -d.between(0.06, 0.12), 0), away)
        else:
            p.bend((-d.between(0.45, 0.6), d.spread(0.3), 0), away, head=(0.3, 0, 0))
            p.shift((0, -0.06, -0.16), away)
    guard(d, p, _beats(p, frames, *timing) * d.between(0.5, 1))
    return blow.scene(p.done(), label, frames)


def _parry(d: SceneBuilder, blow: Attack, p: PoseLayer, events: list[Event]) -> Motion | None:
    """The captured block whose wrist comes nearest to each blow, drawn in to meet it."""

    def meeting(event: Event) -> Array:
        return blow.actor.joints[event.frame, event.joint] + solid(event.aim(blow.actor) * 0.1, 0.05)

    def miss(move: Move, event: Event) -> float:
        wrist = p.outward(move.offset(move.event.joint))[event.frame] + solid(p.places[event.frame])
        return float(rot.length(wrist - meeting(event))) + d.between(0, 0.15)

    if not blow.events or not (captured := _fighter(d, blow, p, events, "blocks", d.side(0.35), miss)):
        return None
    reactor = captured[0].done()
    wrists = reactor.joints[:, sk.WRISTS].copy()
    for event, move in zip(events, captured[1], strict=True):
        short = np.clip(meeting(event) - wrists[event.frame, move.event.side], -_NUDGE, _NUDGE)
        wrists[:, move.event.side] += _beats(p, [event.frame], 3, 6, 8)[:, None] * short
    return with_wrists(reactor, wrists)


def block(d: SceneBuilder) -> Scene:
    blow = attack(d, d.frames(1.0, 3))
    p, events = in_range(d, blow, d.between(0.38, 0.48))
    frames, both = [event.frame for event in events], d.chance(0.45)
    if reactor := _parry(d, blow, p, events):
        return blow.scene(reactor, "block", frames)
    perhaps_on_guard(d, p, frames)
    for event in events:
        up = _beats(p, [event.frame], d.between(2, 5), d.between(5, 7), d.between(8, 12))
        p.shift((0, -0.05, -0.02), up)
        p.bend((-0.16, 0, 0), jolt(p.frames, event.frame - 0.5, 2.5), head=(0.3, 0, 0))
        ahead = p.joint(sk.NECK) + p.outward((0, 0.06, 0.3))
        meet = ahead
        if blow.events:
            tip = blow.actor.joints[event.frame, event.joint] + p.outward((0, 0.05, -0.1))
            meet = ahead + np.clip(tip - ahead, (-0.15, -0.45, -0.15), (0.15, 0.15, 0.15))
        for side in range(2):
            if both or side != event.side:
                across = p.outward((sign(side) * (0.06 if both else -0.04), 0, 0))
                p.hand(side, meet + across, up, (0.3, -1, 0.5) if both else (1, -0.5, 0.4), roll=0 if both else 0.9)
            else:
                p.hand(side, p.near(sk.NECK, (sign(side) * 0.1, -0.08, 0.2), sk.CHEST), up)
    return blow.scene(p.done(), "block", frames)


def flinch(d: SceneBuilder) -> Scene:
    blow = attack(d, d.frames(1.2, 3), none=5)
    p, events = in_range(d, blow, d.between(0.5, 1.0))
    frames = [event.frame + 1 for event in events]
    start = _beats(p, frames, d.between(1, 4), 3.5, d.between(10, 16))
    if d.chance(0.5):
        p.stumble(-p.headings[frames[0]] * d.between(0.15, 0.3), max(frames) - 3, 4.5, d.side())
    way = d.pick([-1, 1])
    p.bend((-d.between(0.15, 0.3), way * 0.3, 0), start, head=(0.3, way * 0.45, 0))
    p.shift((0, -0.06, -0.06), start)
    p.hunch(0.25, start)
    p.hands(sk.NECK, (0.14, d.between(-0.15, 0.03), 0.22), start, roll=1.1, cock=0.4)
    return blow.scene(p.done(), "flinch", frames)


def cower(d: SceneBuilder) -> Scene:
    blow = attack(d, d.frames(2, 5), none=8)
    p, events = in_range(d, blow, d.between(0.55, 0.9))
    frame, way, depth = min(event.frame for event in events) + 2, d.pick([-1, 1]), d.between(0.22, 0.48)
    low = pulse(p.frames, frame, p.frames, d.between(8, 13), 1)
    if d.chance(0.5):
        p.stumble(-p.headings[frame] * d.between(0.2, 0.4), frame - 9, 6, d.side())
    low *= 1 + 0.05 * smooth(d.rng.normal(0, 3, p.frames), 3.0)
    p.shift((0, -depth, -0.3 * depth), low)
    p.bend((d.between(0.8, 1.15), way * d.between(0.1, 0.6), 0), low, head=(0.5, way * 0.3, 0), hips=0.4)
    cover_head(d, p, pulse(p.frames, frame - 1, p.frames, 7, 1))
    return blow.scene(p.done(), "cower", [frame])


def stand_firm(d: SceneBuilder) -> Scene:
    """Blows come, and are not answered."""
    blow = attack(d, d.frames(1.0, 3), none=0.8, shove=0)
    p, _ = in_range(d, blow, d.between(0.3, 0.6))
    p.bend((-0.05, 0, 0), np.ones(p.frames))
    return blow.scene(p.done(), "stand_firm", [])


def spar(d: SceneBuilder) -> Scene:
    """Captured boxing that keeps its distance and slips the blows that come."""
    frames = d.frames(4, 10)
    if cued := d.chance(0.8):
        actor, events = d.around(d.pick({"boxing": 4, "punches": 1, "kicks": 0.5}), frames // 2, frames // 2)
    else:
        actor, events = d.bystander(frames), []
    places, headings = track(actor)
    aims = smooth(headings, 12.0)
    for event in events:
        aims = aims + 2 * event.aim(actor) * np.exp(-0.5 * ((np.arange(len(actor)) - event.frame) / 18) ** 2)
    goals = smooth(places + direction(aims) * d.between(1.1, 1.3), 4.0)
    base = d.keeping_to(actor, goals, direction(places - goals), d.reactors.boxer, slack=0.12, travel=9)
    p, last = d.attentive(base, actor), -99
    for event in sorted(events, key=lambda event: event.frame):
        if event.frame - last > 12 and abs(event.tip(actor) - p.places[event.frame]) < 0.8:
            last, slip = event.frame, _beats(p, [event.frame], 1, 5, 8)
            if d.chance(0.35):
                _duck(d, p, slip * 0.6, 0.25)
            else:
                p.bend((-d.between(0.1, 0.35), 0, d.spread(0.3)), slip)
            guard(d, p, slip)
    reactor = p.done()
    reach = np.abs(flat(reactor.joints[:, sk.WRISTS] - actor.joints[:, [sk.HEAD]])).min()
    return Scene(actor, reactor.moved(0, solid(direction(aims.mean()) * max(0.15 - reach, 0))), "spar", (), cued)
