"""Judges of kinds in which the two people touch. Numbers are metres, seconds and radians."""

import numpy as np

from moreact_core.metrics.judges.scene import SEATED, STANDING, TORSO, UP, Observation, rise
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import Array

TOUCH = 0.3  # between two wrists whose hands meet
_ARM = sk.WRISTS + sk.ELBOWS


def _hands_meet(s: Observation, low: float, high: float) -> float:
    """For how long one hand is held out between two heights, on the actor's hand if they offer it."""
    height = s.me.wrists[..., UP]
    alone = np.linalg.norm(s.me.hands - s.me.hands[:, ::-1] * (-1, 1, 1), axis=-1) > 0.15
    met = s.apart(sk.WRISTS, sk.WRISTS) < TOUCH if s.cued else (s.out(sk.WRISTS) > 0.2) & (s.gap < 1.5)[:, None]
    offered = met & alone & (low < height) & (height < high) & (s.me.hands[..., 2] > 0.1)
    return s.me.lasts(offered.any(1)) if s.me.stays_up and s.gap.min() > 0.3 else 0.0


def handshake(s: Observation) -> bool:
    return _hands_meet(s, 0.85, 1.35) > 0.5 and s.facing.max() > 0.8


def high_five(s: Observation) -> bool:
    return _hands_meet(s, 1.4, 2.3) > 0


def low_five(s: Observation) -> bool:
    return _hands_meet(s, 0.7, 1.2) > 0 and s.facing.max() > 0.8 and _hands_meet(s, 0.7, 2.3) < 2


def fist_bump(s: Observation) -> bool:
    return _hands_meet(s, 1.05, 1.45) > 0.1 and _hands_meet(s, 0.7, 2.3) < 2 and not high_five(s)


def hug(s: Observation) -> bool:
    """Chest to chest, with both hands round the actor."""
    chests = s.apart([sk.CHEST], [sk.CHEST])[:, 0]
    around = (s.out(sk.WRISTS).min(1) > 0.5 * chests) & (s.apart(sk.WRISTS, TORSO + sk.SHOULDERS).max(1) < 0.35)
    return s.me.lasts((chests < 0.5) & around & (s.facing > 0.5)) > 0.5


def shoulder(s: Observation) -> bool:
    return s.me.lasts((s.apart(sk.WRISTS, sk.SHOULDERS).min(1) < 0.22) & (s.gap > 0.42)) > 0.7


def comforted(s: Observation) -> bool:
    return s.me.lasts(s.apart(sk.SHOULDERS, sk.WRISTS).min(1) < TOUCH) > 0.7


def _gripping(s: Observation) -> Array:
    return s.apart(_ARM, _ARM).min(1) < TOUCH


def help_up(s: Observation) -> bool:
    """Has hold of the actor while they rise, or lends a hand to one who does not."""
    if not s.cued:
        return s.me.lasts((s.out(sk.WRISTS).max(1) > 0.2) & (s.gap < 1.5)) > 0.5 and s.me.stays_up
    rising = s.other.change(s.other.pelvis, 0.3) > 0.03
    lifts = np.ptp(s.me.wrists, axis=0).max() > 0.15
    return lifts and s.me.lasts(_gripping(s) & rising & (s.other.pelvis < 0.85)) > 0.2 and s.me.pelvis[-1] > STANDING


def helped_up(s: Observation) -> bool:
    rising = s.me.change(s.me.pelvis, 0.3) > 0.03
    return s.me.pelvis[0] < SEATED and s.me.pelvis[-1] > STANDING and s.me.lasts(_gripping(s) & rising) > 0.2


def _towed(s: Observation) -> float:
    """The reactor's travel toward the actor while they hold on at arm's length."""
    return float(s.me.change(s.advance, 0)[_gripping(s) & (s.gap > 0.7)].sum())


def pull(s: Observation) -> bool:
    return s.me.lasts(_gripping(s)) > 0.8 and _towed(s) < -0.15


def resist(s: Observation) -> bool:
    return s.me.lasts(_gripping(s)) > 0.8 and _towed(s) > 0.15


def _walking_joined(s: Observation, joined: Array) -> bool:
    return (joined & ((s.me.heading / s.other.heading).real > 0.5)).mean() > 0.5 and keeps_up(s)


def keeps_up(s: Observation) -> bool:
    return s.me.striding.mean() >= 0.5 * s.other.striding.mean()


def hold_hands(s: Observation) -> bool:
    return _walking_joined(s, s.apart(sk.WRISTS, sk.WRISTS).min(1) < 0.25)


def link_arms(s: Observation) -> bool:
    return _walking_joined(s, s.apart(_ARM, sk.ELBOWS).min(1) < 0.22)


def guide(s: Observation) -> bool:
    return (s.apart(sk.WRISTS, _ARM + sk.SHOULDERS).min(1) < 0.35).mean() > 0.5 and s.me.travel > 1


def guided(s: Observation) -> bool:
    return (s.apart(_ARM + sk.SHOULDERS, sk.WRISTS).min(1) < 0.35).mean() > 0.5 and s.me.travel > 1


def ring(s: Observation) -> bool:
    return np.ptp(np.unwrap(np.angle(s.toward))) > 1.5 * np.pi and _gripping(s).mean() > 0.3


def massage(s: Observation) -> bool:
    return s.me.lasts((s.apart(sk.WRISTS, sk.SHOULDERS).max(1) < 0.4) & (s.seat.real < 0)) > 1


def massaged(s: Observation) -> bool:
    return s.me.lasts((s.apart(sk.SHOULDERS, sk.WRISTS).max(1) < 0.4) & (s.facing < 0)) > 1


def shelter(s: Observation) -> bool:
    """Stands before the actor, back to them, with an arm reaching behind."""
    return s.me.lasts((s.facing < -0.2) & (s.seat.real > 0) & (s.gap < 1.2) & (s.out(sk.WRISTS).max(1) > 0.2)) > 1


def sheltered(s: Observation) -> bool:
    """Keeps low and close behind the actor."""
    return s.me.lasts((s.seat.real < -0.2) & (s.gap < 1.2) & (s.facing > 0.3) & (s.me.head < 1.47)) > 1


def give(s: Observation) -> bool:
    """A hand goes out to the actor's. Taking looks the same."""
    return s.apart(sk.WRISTS, sk.WRISTS).min() < 0.45 and rise(s.out(sk.WRISTS).max(1)) > 0.1 and s.me.stands


def take(s: Observation) -> bool:
    return give(s)


def arm_wrestle(s: Observation) -> bool:
    return s.me.lasts((s.apart(sk.WRISTS, sk.WRISTS).min(1) < 0.4) & (s.me.lean > 0.4) & (s.facing > 0.3)) > 2


JUDGES = (
    handshake, high_five, low_five, fist_bump, hug, shoulder, comforted, help_up, helped_up, pull, resist, hold_hands,
    link_arms, guide, guided, ring, massage, massaged, shelter, sheltered, give, take, arm_wrestle,
)  # fmt: skip
