"""Judges of where the hands, feet and head go. Numbers are metres, seconds and radians."""

from collections.abc import Callable

import numpy as np

from moreact_core.metrics.judges.scene import (
    FORWARD,
    SIDEWAYS,
    UP,
    Body,
    Judge,
    Observation,
    dip,
    rise,
    strokes,
    swings,
)
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import Array

Region = Callable[[Body], Array]  # (T, 2): whether each hand is in it
_ANY = (-np.inf, np.inf)


def _box(joint: int, out: tuple[float, float], up: tuple[float, float], ahead: tuple[float, float]) -> Region:
    """By a joint's own axes, with `out` away from the body's middle."""

    def inside(body: Body) -> Array:
        offsets = body.about(joint, sk.WRISTS) * np.array([[1, 1, 1], [-1, 1, 1]])
        low, high = np.transpose([out, up, ahead])
        return ((low < offsets) & (offsets < high)).all(-1)

    return inside


def _straight(way: tuple[float, float, float]) -> Region:
    """An arm stretched within 35° of (out, up, ahead), by the way the body faced at the start."""

    def inside(body: Body) -> Array:
        arms = body.as_begun(body.wrists - body.joints[:, sk.SHOULDERS]) * np.array([[1, 1, 1], [-1, 1, 1]])
        return (body.reach > 0.42) & (arms @ way > np.cos(np.radians(35)) * body.reach * np.linalg.norm(way))

    return inside


_MOUTH = _box(sk.HEAD, (-0.08, 0.12), (-0.2, 0.0), (0.05, 0.24))
_EYES = _box(sk.HEAD, (-0.08, 0.13), (-0.07, 0.14), (0.07, 0.24))
_BROW = _box(sk.HEAD, (-0.08, 0.24), (0.03, 0.2), (0.05, 0.24))
_EAR = _box(sk.HEAD, (0.07, 0.22), (-0.14, 0.06), (-0.08, 0.13))
_SCALP = _box(sk.HEAD, (0.03, 0.24), (0.03, 0.28), (-0.16, 0.08))
_NAPE = _box(sk.HEAD, (0.0, 0.2), (-0.15, 0.05), (-0.18, 0.0))
_HIP = _box(sk.PELVIS, (0.1, 0.3), (0.0, 0.22), (-0.12, 0.14))
_SMALL_OF_BACK = _box(sk.PELVIS, (-0.1, 0.17), (-0.15, 0.25), (-0.32, -0.08))
_BELLY = _box(sk.SPINE[0], (-0.1, 0.17), (-0.12, 0.12), (0.05, 0.24))
_BREAST = _box(sk.CHEST, (-0.12, 0.1), (-0.06, 0.16), (0.05, 0.22))
_HUGGING = _box(sk.CHEST, (-0.25, -0.02), (-0.16, 0.14), (0.05, 0.26))
_CLASPED = _box(sk.CHEST, (-0.04, 0.1), (-0.18, 0.22), (0.12, 0.36))
_IN_FRONT = _box(sk.CHEST, (-0.1, 0.38), (-0.18, 0.28), (0.18, 0.7))
_BY_THE_HEAD = _box(sk.NECK, (0.1, 0.5), (0.0, 0.35), (-0.12, 0.38))
_OVERHEAD = _box(sk.NECK, _ANY, (0.28, np.inf), _ANY)
_ASIDE = _straight((1, -0.1, 0.2))


def _hands(region: Region, count: int, seconds: float = 0.5, moves: int = 0, size: float = 0.04) -> Judge:
    """Just so many hands are in a region for a time, and make so many `moves` of `size` there."""

    def judge(s: Observation) -> bool:
        inside = region(s.me)
        held = inside.sum(1) == count if count else inside.any(1)
        moved = max(strokes(s.me.hands[held & inside[:, side], side], size) for side in range(2))
        return s.me.lasts(held) > seconds and moved >= moves and s.me.stays_up

    return judge


def _either(*judges: Judge) -> Judge:
    return lambda s: any(judge(s) for judge in judges)


def _all(*judges: Judge) -> Judge:
    return lambda s: all(judge(s) for judge in judges)


def _lifts(s: Observation) -> Array:
    """(T,) the left ankle's height over the right's."""
    return s.me.ankles[:, sk.LEFT, UP] - s.me.ankles[:, sk.RIGHT, UP]


def _raise_leg(s: Observation) -> bool:
    return s.me.lasts(np.abs(_lifts(s)) > 0.2) > 0.6 and s.me.stands


def _stamp(s: Observation) -> bool:
    return s.me.change(np.abs(_lifts(s)), 0.2).min() < -0.12 and s.me.travel < 0.4 and s.me.stands


def _tap_foot(s: Observation) -> bool:
    return strokes(s.me.joints[:, sk.TOES, UP], 0.025) >= 6 and s.me.travel < 0.3


def _lean(s: Observation) -> bool:
    trunk = s.me.joints[:, sk.NECK] - s.me.joints[:, sk.PELVIS]
    return s.me.lasts(np.linalg.norm(trunk - trunk[0], axis=1) > 0.11) > 0.5 and s.me.stands


def _looks_off(angle: float) -> Judge:
    return lambda s: s.me.lasts(s.me.face @ s.me.face[0] < np.cos(angle)) > 0.4 and s.me.stands


def _tilt_head(s: Observation) -> bool:
    return s.me.lasts(np.abs(s.me.turns[:, sk.HEAD, UP, SIDEWAYS]) > 0.25) > 0.5 and s.me.stands


def _stoops(angle: float) -> Judge:
    return lambda s: rise(s.me.lean) > angle


def _on_knees(body: Body) -> Array:
    return np.linalg.norm(body.wrists - body.joints[:, sk.KNEES], axis=-1) < 0.25


def _head_down(s: Observation) -> bool:
    return s.me.lasts(s.me.face[:, UP] < s.me.face[0, UP] - 0.25) > 0.5


def _jerks(count: int) -> Judge:
    return lambda s: swings(s.me.face[:, UP], 0.15) >= count


def _sends(s: Observation) -> bool:
    """From the mouth, a hand goes out."""
    been = np.maximum.accumulate(_MOUTH(s.me), axis=0)
    return bool((been & (s.me.hands[..., FORWARD] > 0.38) & (s.me.hands[..., UP] > -0.2)).any())


def _step(s: Observation) -> bool:
    return 0.35 < abs(s.me.place[-1] - s.me.place[0]) < 1.6 and s.me.stays_up


def _turn(s: Observation) -> bool:
    yaw = np.unwrap(np.angle(s.me.heading))
    return abs(yaw[-1] - yaw[0]) > 1.0 and s.me.stands


def _refuse(s: Observation) -> bool:
    """Within reach of the offer, and neither hand goes to it."""
    reaching = (s.out(sk.WRISTS) > 0.3) & (s.apart(sk.WRISTS, sk.WRISTS) < 0.25)
    return not reaching.any() and s.gap.min() > 0.55 and s.me.stays_up and dip(s.me.head) < 0.2


POSES: dict[str, Judge] = {
    "point_aside": _either(_hands(_ASIDE, 1), _hands(_straight((-1, 0, 0.3)), 1)),
    "point_up": _hands(_straight((0.1, 1, 0.4)), 1),
    "point_down": _all(_hands(_straight((0, -1, 1)), 1), _head_down),
    "point_back": _hands(_straight((0.4, 0, -1)), 1),
    "raise_hand": _hands(_OVERHEAD, 1),
    "raise_arms": _hands(_OVERHEAD, 2),
    "arm_out": _hands(_ASIDE, 1),
    "spread_arms": _hands(_box(sk.NECK, (0.5, 1), (-0.35, 0.2), _ANY), 2),
    "bar_way": _all(_hands(_box(sk.NECK, (0.45, 1), (-0.4, 0.2), _ANY), 2), lambda s: s.attends),
    "reach_out": _hands(_box(sk.CHEST, _ANY, (-0.2, 0.3), (0.38, 1)), 1),
    "raise_leg": _raise_leg,
    "stamp": _stamp,
    "tap_foot": _tap_foot,
    "lean": _lean,
    "look": _looks_off(0.55),
    "look_back": _looks_off(1.6),
    "tilt_head": _tilt_head,
    "hands_on_hips": _hands(_HIP, 2, 1.0),
    "hands_behind_back": _hands(_SMALL_OF_BACK, 2, 1.0),
    "hands_on_head": _hands(_SCALP, 2),
    "hands_on_knees": _all(_hands(_on_knees, 2), _stoops(0.5)),
    "facepalm": _all(_hands(_EYES, 1), _head_down),
    "scratch_head": _hands(_SCALP, 1, moves=3, size=0.02),
    "rub_neck": _hands(_NAPE, 1),
    "think": _hands(_MOUTH, 1, 1.5),
    "beckon": _hands(_IN_FRONT, 1, moves=3, size=0.1),
    "dismiss": _hands(_IN_FRONT, 1, 0.3, moves=2, size=0.08),
    "stop_sign": _hands(_box(sk.NECK, _ANY, (-0.15, 0.2), (0.33, 1)), 1),
    "calm_down": _hands(_IN_FRONT, 2, moves=3),
    "check_watch": _all(_hands(_box(sk.CHEST, (-0.12, 0.12), (-0.12, 0.15), (0.18, 0.42)), 1), _head_down),
    "phone": _hands(_EAR, 1, 1.0),
    "cover_ears": _hands(_EAR, 2),
    "cover_eyes": _hands(_EYES, 2),
    "gasp": _hands(_MOUTH, 0),
    "shush": _hands(_MOUTH, 1),
    "shade_eyes": _hands(_BROW, 1, 1.0),
    "wipe_brow": _hands(_BROW, 1, 0.2, moves=1, size=0.1),
    "shiver": _hands(_HUGGING, 2, 1.0, moves=4, size=0.02),
    "beg": _hands(_CLASPED, 2, 1.0),
    "pray": _all(_hands(_CLASPED, 2, 1.0), _head_down),
    "rub_hands": _hands(_CLASPED, 2, moves=4, size=0.03),
    "hand_on_heart": _hands(_BREAST, 1),
    "clutch_stomach": _all(_hands(_BELLY, 0), _stoops(0.25)),
    "thumbs_up": _hands(_IN_FRONT, 0),
    "blow_kiss": _sends,
    "wag_finger": _hands(_IN_FRONT, 1, moves=4),
    "shake_fist": _hands(_BY_THE_HEAD, 1, moves=4),
    "flex": _hands(_BY_THE_HEAD, 2),
    "yawn": _hands(_MOUTH, 1),
    "cough": _all(_hands(_MOUTH, 0), _jerks(3)),
    "sneeze": _all(_hands(_MOUTH, 0, 0.3), _jerks(2)),
    "slump": _all(_head_down, _stoops(0.12)),
    "rock_paper_scissors": _hands(_IN_FRONT, 0, moves=4, size=0.08),
    "step": _step,
    "turn": _turn,
    "refuse": _refuse,
}
