"""Judges of single deeds, which a prompt's test combines. Numbers are metres, seconds and radians.

Unlike a kind's judge, each asks for its deed alone, so that it also holds beside or after another.
"""

from collections.abc import Callable

import numpy as np

from moreact_core.metrics.judges.scene import (
    FLOORED,
    FORWARD,
    SEATED,
    SIDEWAYS,
    STANDING,
    UP,
    Judge,
    Observation,
    dip,
    on_floor,
    rise,
    strokes,
    swings,
)
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import Array

_RUNNING = 1.9  # m/s


def _path(s: Observation) -> float:
    return float(np.abs(s.me.velocity).sum() / s.me.fps)


def _own_way(s: Observation) -> Array:
    """(T,) the travel so far by the body's own heading at each moment: forward, and to the left."""
    return np.cumsum(s.me.change(s.me.place, 0) / s.me.heading)


def _airborne(s: Observation) -> Array:
    return (s.me.joints[:, sk.TOES, UP].min(1) > 0.06) & (s.me.ankles[..., UP].min(1) > 0.14)


def _lift(s: Observation, joints: list[int]) -> Array:
    """(T,) the left joint's height over the right's."""
    return s.me.joints[:, joints[sk.LEFT], UP] - s.me.joints[:, joints[sk.RIGHT], UP]


def _level(s: Observation) -> Array:
    """(T, 2, 3) the wrists from the neck: left, up and forward by the heading."""
    offsets = s.me.wrists - s.me.joints[:, [sk.NECK]]
    across = (offsets[..., FORWARD] + 1j * offsets[..., SIDEWAYS]) / s.me.heading[:, None]
    return np.stack([across.imag, offsets[..., UP], across.real], axis=-1)


def _trunk(s: Observation) -> Array:
    """(T, 3) from pelvis to neck, by the first heading."""
    return s.me.as_begun(s.me.joints[:, sk.NECK] - s.me.joints[:, sk.PELVIS])


def _repeats(s: Observation, curve: Array, size: float, count: int) -> bool:
    """So many strokes of a size within a second and a half."""
    width = round(1.5 * s.me.fps)
    return any(swings(curve[start : start + width], size) >= count for start in range(0, len(curve), width // 6))


def walk(s: Observation) -> bool:
    return _path(s) > 1 and s.me.striding.mean() > 0.15 and s.me.stays_up


def run(s: Observation) -> bool:
    return s.me.lasts(np.abs(s.me.velocity) > _RUNNING) > 0.3 and s.me.stays_up


def limp(s: Observation) -> bool:
    """The trunk rolls, and one foot steps shorter or lower than the other."""
    moving = np.abs(s.me.velocity) > 0.15
    if not walk(s) or s.me.travel < 0.9 or s.me.head.min() < 1.1 or np.median(np.abs(s.me.velocity[moving])) > 1.05:
        return False
    behind, ahead = np.percentile(
        (on_floor(s.me.ankles[:, 0] - s.me.ankles[:, 1]) / s.me.heading).real[moving], [3, 97]
    )
    lifts = np.percentile(s.me.ankles[moving, :, UP], 95, axis=0) - sk.ANKLE_HEIGHT
    uneven = abs(ahead + behind) > 0.1 * (ahead - behind) and lifts.max() > 1.2 * lifts.min()
    return uneven and np.ptp(s.me.turns[moving, sk.CHEST, UP, SIDEWAYS]) > 0.25


def skip(s: Observation) -> bool:
    """Bounds along, high off the floor, slower than a run."""
    return (
        swings(s.me.pelvis, 0.1) >= 4
        and _airborne(s).any()
        and _path(s) > 1.5
        and np.median(np.abs(s.me.velocity)) < 2.2
    )


def hop(s: Observation) -> bool:
    """Bounces with one foot kept up."""
    lift = _lift(s, sk.ANKLES)
    return any(
        swings(s.me.pelvis[up], 0.05) >= 4 and s.me.lasts(up) > 0.9 for up in (lift > 0.04, lift < -0.04) if up.any()
    )


def march(s: Observation) -> bool:
    return swings(_lift(s, sk.KNEES), 0.3) >= 3 and s.me.head.min() > 1.3 and not run(s)


def crawl(s: Observation) -> bool:
    down = (s.me.wrists[..., UP].min(1) < 0.25) & (s.me.head < 0.95)
    return np.abs(s.me.change(s.me.place, 0))[down].sum() > 0.7 and s.me.lasts(down) > 1.5


def sneak(s: Observation) -> bool:
    """Walks slowly, and keeps low."""
    low = (s.me.head < 1.42) & (s.me.head > 0.8) & (np.abs(s.me.velocity) < 1.3)
    return abs(s.me.change(s.me.place, 0)[low].sum()) > 1 and low.mean() > 0.4


def zombie(s: Observation) -> bool:
    """Walks with both arms out in front."""
    return s.me.lasts((_level(s)[..., FORWARD].min(1) > 0.28) & (np.abs(s.me.velocity) > 0.15)) > 1.2 and walk(s)


def carry(s: Observation) -> bool:
    """Walks with both hands held level, before the body."""
    hands = _level(s)
    holding = (
        (hands[..., FORWARD].min(1) > 0.1) & (np.ptp(hands[..., UP], axis=1) < 0.12) & (hands[..., UP].max(1) < -0.1)
    )
    return s.me.lasts(holding & (np.abs(s.me.velocity) > 0.25)) > 1.2


def tightrope(s: Observation) -> bool:
    """Walks with the arms out."""
    return s.me.lasts((s.me.hands_apart > 0.9) & (np.abs(s.me.velocity) > 0.1)) > 1.2 and s.me.travel > 0.8


def pace(s: Observation) -> bool:
    """Walks off, turns round and comes back."""
    return (
        walk(s) and dip(-np.abs(s.me.place - s.me.place[0])) > 0.7 and np.ptp(np.unwrap(np.angle(s.me.heading))) > 2.3
    )


def jog_in_place(s: Observation) -> bool:
    return swings(_lift(s, sk.ANKLES), 0.15) >= 7 and s.me.travel < 1


def squats(s: Observation) -> bool:
    return (
        swings(s.me.pelvis, 0.22) >= 2 and s.me.pelvis.min() < SEATED and s.me.travel < 0.7 and s.me.head.min() > 0.75
    )


def lunge(s: Observation) -> bool:
    apart = np.linalg.norm(s.me.ankles[:, 0] - s.me.ankles[:, 1], axis=-1)
    return s.me.lasts((apart > 0.65) & (s.me.pelvis < 0.76) & (s.me.ankles[..., UP].max(1) < 0.25)) > 0.25


def jumping_jacks(s: Observation) -> bool:
    apart = np.linalg.norm(s.me.ankles[:, 0] - s.me.ankles[:, 1], axis=-1)
    return swings(s.me.hands[..., UP].min(1), 0.45) >= 3 and swings(apart, 0.15) >= 3


def cartwheel(s: Observation) -> bool:
    return bool(((s.me.head < s.me.pelvis - 0.25) & (s.me.ankles[..., UP].min(1) > 0.9)).any())


def touch_toes(s: Observation) -> bool:
    return bool(((s.me.wrists[..., UP].min(1) < 0.4) & (s.me.pelvis > STANDING) & (s.me.head < 1.0)).any())


def pick_up(s: Observation) -> bool:
    return dip(s.me.head) > 0.4 and s.me.wrists[..., UP].min() < 0.5 and s.me.pelvis.min() > 0.25


def twist(s: Observation) -> bool:
    chest = s.me.turns[:, sk.CHEST, :, SIDEWAYS]
    return swings(np.unwrap(np.arctan2(chest[:, 0], chest[:, 2])), 0.8) >= 3 and s.me.travel < 0.6


def arm_circles(s: Observation) -> bool:
    """A straight arm goes up and down, and back and forth."""
    hands = [s.me.hands[s.me.reach[:, side] > 0.38, side] for side in range(2)]
    return any(len(hand) and min(swings(hand[:, axis], 0.25) for axis in (UP, FORWARD)) >= 4 for hand in hands)


def flap(s: Observation) -> bool:
    """Both elbows beat together, out at the sides."""
    elbows = s.me.local(sk.ELBOWS)
    return _repeats(s, elbows[..., UP].min(1), 0.07, 4) and np.ptp(elbows[..., SIDEWAYS], axis=1).max() > 0.7


def swim(s: Observation) -> bool:
    """Each hand reaches far ahead and pulls back, again and again."""
    ahead = _level(s)[..., FORWARD]
    return min(swings(curve, 0.35) for curve in ahead.T) >= 3 and ahead.max(0).min() > 0.35 and not run(s)


def sweep(s: Observation) -> bool:
    """Both hands are on one handle, low in front, and work to and fro."""
    hands = _level(s)
    holding = (hands[..., FORWARD].mean(1) > 0.05) & (hands[..., UP].max(1) < -0.05) & (s.me.hands_apart < 0.6)
    holding &= (hands[..., UP].max(1) > -0.45) & (s.me.face[:, UP] < -0.1)
    return holding.mean() > 0.5 and max(strokes(hands[holding, side], 0.12) for side in range(2)) >= 4


def wipe(s: Observation) -> bool:
    """A raised hand rubs something in front."""
    hands = _level(s)
    out = (hands[..., FORWARD] > 0.22) & (hands[..., UP] > -0.25)
    return any(s.me.lasts(on) > 1.2 and strokes(hands[on, side], 0.1) >= 4 for side, on in enumerate(out.T))


def dribble(s: Observation) -> bool:
    """A low hand in front keeps beating downwards, more than the other does."""
    hands = _level(s)
    low = (hands[..., UP] < -0.1) & (hands[..., FORWARD] > 0.05)
    heights = [s.me.hands[on, side, UP] for side, on in enumerate(low.T)]
    beats = [swings(height, 0.08) if len(height) else 0 for height in heights]
    return max(beats) > max(5, 1.5 * min(beats)) and _repeats(s, heights[int(np.argmax(beats))], 0.08, 5)


def swing(s: Observation) -> bool:
    """Two hands on one club or bat sweep fast across the body."""
    together = s.me.hands_apart < 0.3
    across = s.me.as_begun(s.me.wrists.mean(1) - s.me.joints[:, sk.PELVIS])[together]
    return (
        together.any()
        and np.ptp(across[:, ::2], axis=0).max() > 0.55
        and s.me.speed(s.me.wrists).min(1)[together].max() > 2
    )


def drink(s: Observation) -> bool:
    """One hand rises to the mouth, and stays a moment."""
    offsets = s.me.about(sk.HEAD, sk.WRISTS)
    near = (np.linalg.norm(offsets - (0, -0.03, 0.15), axis=-1) < 0.22) & (offsets[..., FORWARD] > 0.03)
    return s.me.lasts(near.sum(1) == 1) > 0.4 and not near.any(1).all() and s.me.head.min() > 1


def jump(s: Observation) -> bool:
    return bool((_airborne(s) & (s.me.pelvis > 1.02) & (np.abs(_lift(s, sk.ANKLES)) < 0.2)).any())


def duck(s: Observation) -> bool:
    return s.me.change(s.me.head, 0.4).min() < -0.17


def crouch(s: Observation) -> bool:
    return s.me.lasts((s.me.pelvis < 0.65) & (s.me.head > 0.6)) > 0.3


def sit(s: Observation) -> bool:
    feet = np.linalg.norm((s.me.ankles.mean(1) - s.me.joints[:, sk.PELVIS])[:, ::2], axis=-1)
    return s.me.lasts((s.me.pelvis < SEATED) & (s.me.head - s.me.pelvis > 0.4) & (feet > 0.2)) > 0.4


def kneel(s: Observation) -> bool:
    return s.me.lasts((s.me.joints[:, sk.KNEES, UP].min(1) < 0.2) & (s.me.head > 0.8) & (s.me.pelvis > 0.25)) > 0.4


def fall(s: Observation) -> bool:
    return rise(-s.me.pelvis) > 0.45 and bool(((s.me.pelvis < FLOORED) & (s.me.head < 0.6)).any())


def stand_up(s: Observation) -> bool:
    return rise(s.me.pelvis) > 0.25 and s.me.pelvis[-1] > STANDING


def bow(s: Observation) -> bool:
    """The trunk tips forward over straight, still legs, and the hands do not go down for anything."""
    bowed = (s.me.change(s.me.lean, 1.0) > 0.4) & (s.me.pelvis > 0.84) & ~s.me.striding & (s.me.face[:, UP] < -0.4)
    return bool((bowed & (s.me.wrists[..., UP].min(1) > 0.5)).any())


def nod(s: Observation) -> bool:
    return _repeats(s, s.me.gaze[:, UP], 0.17, 4)


def shake_head(s: Observation) -> bool:
    return _repeats(s, s.me.gaze[:, SIDEWAYS], 0.33, 4)


def clap(s: Observation) -> bool:
    front = (s.me.hands[..., FORWARD].min(1) > 0.1) & (s.me.hands_apart < 0.55)
    return front.any() and swings(s.me.hands_apart[front], 0.06) >= 4 and s.me.hands_apart[front].min() < 0.2


def cross_arms(s: Observation) -> bool:
    crossed = s.me.hands[:, sk.LEFT, SIDEWAYS] < s.me.hands[:, sk.RIGHT, SIDEWAYS] + 0.03
    return s.me.lasts(crossed & (s.me.hands[..., UP].min(1) > -0.45) & (s.me.hands[..., UP].max(1) < -0.05)) > 0.5


def hands_up(s: Observation) -> bool:
    return s.me.lasts(s.me.hands[..., UP].min(1) > 0.05) > 0.4


def hands_on_hips(s: Observation) -> bool:
    hands = s.me.about(sk.PELVIS, sk.WRISTS)
    propped = (
        (np.linalg.norm(np.abs(hands) - (0.2, 0.1, 0), axis=-1) < 0.13) & (hands[..., UP] > 0) & (s.me.reach < 0.43)
    )
    return s.me.lasts(propped.all(1)) > 0.6


def take_hand(s: Observation) -> bool:
    """A hand goes out to the actor's."""
    return s.me.lasts(((s.out(sk.WRISTS) > 0.22) & (s.apart(sk.WRISTS, sk.WRISTS) < 0.3)).any(1)) > 0.15


def guard(s: Observation) -> bool:
    """A hand comes up between the two."""
    return bool(((s.out(sk.WRISTS) > 0.15) & (s.me.hands[..., UP] > -0.15)).any())


def hug(s: Observation) -> bool:
    return s.me.lasts((s.gap < 0.55) & (s.out(sk.WRISTS).min(1) > 0.15)) > 0.3


def stay(s: Observation) -> bool:
    return s.me.travel < 0.6 and s.me.stays_up


def away(s: Observation) -> bool:
    return rise(-s.advance) > 0.8


def towards(s: Observation) -> bool:
    return rise(s.advance) > 0.4


def around(s: Observation) -> bool:
    swept = np.cumsum((s.me.change(s.me.place, 0) / s.toward).imag / np.maximum(s.gap, 0.3))
    return np.ptp(swept) > 2 * np.pi / 3


def backward(s: Observation) -> bool:
    return rise(-_own_way(s).real) > 0.4


def forward(s: Observation) -> bool:
    return s.me.as_begun(s.me.joints[:, sk.PELVIS] - s.me.joints[0, sk.PELVIS])[
        :, FORWARD
    ].max() > 0.35 and not backward(s)


def sideways(s: Observation) -> bool:
    return np.ptp(_own_way(s).imag) > max(1.0, np.ptp(_own_way(s).real))


def about_turn(s: Observation) -> bool:
    return np.ptp(np.unwrap(np.angle(s.me.heading))) > 2.3


def _tips(s: Observation, way: int) -> bool:
    return (way * (s.me.lean - s.me.lean[0])).max() > 0.22 and s.me.stands


def _gazes(s: Observation, way: int) -> bool:
    return s.me.lasts(way * s.me.face[:, UP] > max(0.3, way * s.me.face[0, UP] + 0.3)) > 0.3 and s.me.stands


def _points(s: Observation, way: int) -> bool:
    slope = way * (s.me.wrists - s.me.joints[:, sk.SHOULDERS])[..., UP] / s.me.reach
    return (
        s.me.lasts(((s.me.reach > 0.42) & (slope > 0.4) & ((way > 0) | (_level(s)[..., FORWARD] > 0.22))).sum(1) == 1)
        > 0.4
    )


DEEDS: dict[str, Judge] = {
    judge.__name__: judge
    for judge in (
        walk, run, limp, skip, hop, march, crawl, sneak, zombie, carry, tightrope, pace, jog_in_place, squats, lunge,
        jumping_jacks, cartwheel, touch_toes, pick_up, twist, arm_circles, flap, swim, sweep, wipe, dribble, swing,
        drink, jump, duck, crouch, sit, kneel, fall, stand_up, bow, nod, shake_head, clap, cross_arms, hands_up,
        hands_on_hips, take_hand, guard, hug, stay, away, towards, around, backward, forward, sideways, about_turn,
    )
}  # fmt: skip
DEEDS |= {
    "lean_forward": lambda s: _tips(s, 1),
    "lean_back": lambda s: _tips(s, -1),
    "look_up": lambda s: _gazes(s, 1),
    "look_down": lambda s: _gazes(s, -1),
    "point_up": lambda s: _points(s, 1),
    "point_down": lambda s: _points(s, -1),
}


def _wave(s: Observation) -> bool:
    """The hand is up, above the other, and goes to and fro."""
    hand, other = s.me.hands[:, sk.LEFT], s.me.hands[:, sk.RIGHT]
    raised = (hand[:, UP] > -0.15) & (hand[:, UP] > other[:, UP] + 0.15)
    return s.me.lasts(raised) > 0.5 and _repeats(s, hand[raised, SIDEWAYS], 0.05, 3)


def _arms(s: Observation) -> Array:
    """(T, 2, 3) from shoulder to wrist, by the first heading."""
    return s.me.as_begun(s.me.wrists - s.me.joints[:, sk.SHOULDERS])


def _point(s: Observation) -> bool:
    arm = _arms(s)[:, sk.LEFT]
    return s.me.lasts((s.me.reach[:, sk.LEFT] > 0.42) & (arm[:, UP] > -0.25) & (s.me.speed(arm) < 0.8)) > 0.35


def _punch(s: Observation) -> bool:
    out = np.linalg.norm((s.me.wrists - s.me.joints[:, [sk.NECK]])[:, sk.LEFT, ::2], axis=-1)
    return bool(
        ((s.me.change(out, 0.2) > 0.18) & (out > 0.45) & (np.abs(_level(s)[:, sk.LEFT, UP] + 0.1) < 0.25)).any()
    )


def _kick(s: Observation) -> bool:
    out = np.linalg.norm((s.me.ankles[:, sk.LEFT] - s.me.joints[:, sk.PELVIS])[:, ::2], axis=-1)
    return bool(((_lift(s, sk.ANKLES) > 0.3) & (out > 0.45)).any())


def _go(s: Observation) -> bool:
    moved = s.me.as_begun(s.me.joints[:, sk.PELVIS] - s.me.joints[0, sk.PELVIS])
    left, _, ahead = moved[np.abs(moved[:, SIDEWAYS]).argmax()]
    return left > max(0.35, 0.6 * abs(ahead))


def _turn(s: Observation) -> bool:
    yaw = np.unwrap(np.angle(s.me.heading))
    return yaw.max() - yaw[0] > 0.9


def _look(s: Observation) -> bool:
    face = s.me.as_begun(s.me.face)
    return s.me.lasts(np.arctan2(face[:, SIDEWAYS], face[:, FORWARD]) > 0.6) > 0.3


# Each judges the left limb or the way to the left. The right is judged in a mirror.
SIDED: dict[str, Judge] = {
    "wave": _wave,
    "point": _point,
    "punch": _punch,
    "kick": _kick,
    "go": _go,
    "turn": _turn,
    "look": _look,
    "hand_up": lambda s: s.me.lasts(s.me.hands[:, sk.LEFT, UP] > 0.12) > 0.3,
    "hand_to_head": lambda s: (
        s.me.lasts(np.linalg.norm(s.me.about(sk.HEAD, sk.WRISTS)[:, sk.LEFT], axis=-1) < 0.26) > 0.4
    ),
    "foot_up": lambda s: _lift(s, sk.ANKLES).max() > 0.17,
    "lean": lambda s: (_trunk(s)[:, SIDEWAYS] - _trunk(s)[0, SIDEWAYS]).max() > 0.12 and s.me.stands,
    "point_to": lambda s: s.me.lasts(((_arms(s)[..., SIDEWAYS] > 0.3) & (_arms(s)[..., UP] > -0.25)).any(1)) > 0.35,
}

# What a stronger wording should make more of.
MEASURES: dict[str, Callable[[Observation], float]] = {
    "travel_speed": lambda s: np.percentile(np.abs(s.me.velocity), 90),
    "descent_speed": lambda s: -s.me.change(s.me.head, 0.25).min(),
    "turn_speed": lambda s: np.abs(s.me.change(np.unwrap(np.angle(s.me.heading)), 0.25)).max(),
    "hand_speed": lambda s: np.sort(s.me.speed(s.me.hands).max(1))[-max(round(s.me.fps / 4), 1) :].mean(),
    "head_speed": lambda s: np.percentile(s.me.speed(s.me.gaze), 97),
    "hand_range": lambda s: np.linalg.norm(np.ptp(s.me.hands, axis=0), axis=-1).max(),
    "depth": lambda s: s.me.head[0] - s.me.head.min(),
    "jump_height": lambda s: s.me.pelvis.max() - np.median(s.me.pelvis),
    "foot_height": lambda s: s.me.ankles[..., UP].max(),
    "stride": lambda s: np.percentile(np.linalg.norm(s.me.ankles[:, 0] - s.me.ankles[:, 1], axis=-1), 95),
    "distance": lambda s: s.me.travel,
}
