"""Judges of one person's touch on the other, each of which also judges being touched so. Metres and seconds."""

import numpy as np

from moreact_core.metrics.judges.scene import SEATED, TORSO, UP, Judge, Observation
from moreact_core.motion import skeleton as sk

_ARMS = sk.ELBOWS + sk.WRISTS


def _touches(
    mine: list[int], theirs: list[int], metres: float, seconds: float = 0.5, seat: tuple[float, float] = (-1, 1)
) -> Judge:
    """For a time, from where the cosine of the angle round the other, from their front, is within `seat`."""

    def judge(s: Observation) -> bool:
        round_them = np.cos(np.angle(s.seat))
        placed = (seat[0] <= round_them) & (round_them <= seat[1])
        return s.me.lasts((s.apart(mine, theirs).min(1) < metres) & placed) > seconds

    return judge


def _at_head(low: float, high: float) -> Judge:
    """A wrist stays by the other's head, between two heights over its joint."""

    def judge(s: Observation) -> bool:
        height = s.me.wrists[..., UP] - s.other.head[:, None]
        return s.me.lasts(((s.apart(sk.WRISTS, [sk.HEAD]) < 0.3) & (low < height) & (height < high)).any(1)) > 0.5

    return judge


def _slap(s: Observation) -> bool:
    return bool(((s.apart(sk.WRISTS, [sk.HEAD]) < 0.3) & (s.me.speed(s.me.wrists) > 1.5)).any())


def _abreast(touch: Judge) -> Judge:
    return lambda s: touch(s) and (s.me.heading / s.other.heading).real.max() > 0.7


def _sit_on_lap(s: Observation) -> bool:
    return (
        s.me.lasts((s.gap < 0.45) & (s.other.pelvis < SEATED) & (s.other.pelvis < s.me.pelvis) & (s.me.pelvis < 0.85))
        > 1
    )


def _ride(s: Observation) -> bool:
    return s.me.lasts((s.gap < 0.5) & (s.me.ankles[..., UP].min(1) > 0.25)) > 1


def _chase(s: Observation) -> bool:
    running = (np.abs(s.me.velocity) > 1.8) & ((s.me.velocity / s.toward).real > 1.2)
    return s.me.lasts(running) > 1


def _passive(*judges: Judge) -> Judge:
    return lambda s: any(judge(s.exchanged()) for judge in judges)


_BEHIND = (-1, 0.1)
_ACTIVE: dict[str, Judge] = {
    "pat_back": _touches(sk.WRISTS, sk.SPINE, 0.32, seat=_BEHIND),
    "touch_head": _at_head(0.05, 0.35),
    "touch_cheek": _at_head(-0.15, 0.08),
    "cover_mouth": _at_head(-0.15, 0.08),
    "tap_shoulder": _touches(sk.WRISTS, sk.SHOULDERS, 0.25, 0.3, _BEHIND),
    "poke": _touches(sk.WRISTS, [sk.CHEST], 0.33, 0.1, (0.5, 1)),
    "slap": _slap,
    "grab": _touches(sk.WRISTS, [*_ARMS, sk.NECK, sk.CHEST], 0.25, 1.0),
    "whisper": _touches([sk.HEAD], [sk.HEAD], 0.38, 1.0),
    "kiss": _touches([sk.HEAD], [sk.HEAD], 0.3, 0.2),
    "support": _touches(sk.WRISTS, _ARMS + TORSO, 0.22, 1.5),
    "arm_around": _abreast(_touches(sk.WRISTS, sk.SHOULDERS, 0.22, 1.0)),
    "pose": _abreast(_touches(sk.WRISTS, TORSO, 0.3, 1.0)),
    "nudge": _abreast(_touches(sk.SHOULDERS, sk.SHOULDERS, 0.2, 0)),
    "massage_leg": _touches(sk.WRISTS, sk.KNEES, 0.25, 1.5),
    "step_on_foot": _touches(sk.TOES, sk.TOES, 0.13, 0.3),
    "sit_on_lap": _sit_on_lap,
    "ride": _ride,
    "chase": _chase,
}
_PASSIVE = {
    "patted": ("pat_back", "touch_head", "touch_cheek"),
    "silenced": ("cover_mouth",),
    "tapped": ("tap_shoulder",),
    "poked": ("poke",),
    "slapped": ("slap",),
    "grabbed": ("grab",),
    "whispered_to": ("whisper",),
    "kissed": ("kiss",),
    "supported": ("support",),
    "held_close": ("arm_around",),
    "nudged": ("nudge",),
    "leg_massaged": ("massage_leg",),
    "stepped_on": ("step_on_foot",),
    "sat_on": ("sit_on_lap",),
    "carry": ("ride",),
    "chased": ("chase",),
}
CONTACTS = _ACTIVE | {kind: _passive(*(_ACTIVE[name] for name in names)) for kind, names in _PASSIVE.items()}
