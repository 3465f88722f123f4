"""Judges of what is done on the spot. Numbers are metres, seconds and radians."""

import numpy as np

from moreact_core.metrics.judges.scene import FORWARD, SIDEWAYS, UP, Observation, dip, swings
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import Array


def _from_head(s: Observation) -> Array:
    return np.linalg.norm(s.me.wrists - s.me.joints[:, [sk.HEAD]], axis=-1)


def _swings_while(curve: Array, mask: Array, size: float) -> int:
    return swings(curve[mask], size) if mask.any() else 0


def wave(s: Observation) -> bool:
    """One hand, raised to the shoulder or above, goes from side to side."""
    height = s.me.hands[..., UP]
    raised = (height > -0.15) & (height - height[:, ::-1] > 0.2)
    strokes = max(_swings_while(s.me.hands[:, side, SIDEWAYS], raised[:, side], 0.05) for side in range(2))
    return strokes >= 3 and s.me.stands and s.attends


def bow(s: Observation) -> bool:
    """The trunk tips forward over straight legs, and rises again."""
    return dip(-s.me.lean) > 0.4 and s.me.stands and np.ptp(s.me.pelvis) < 0.13 and s.attends


def salute(s: Observation) -> bool:
    """One hand rests at the brow, the other hangs."""
    brow = (_from_head(s) < 0.3) & (s.me.hands[..., UP] > 0) & (s.me.hands[:, ::-1, UP] < -0.25)
    return s.me.lasts((brow & (s.me.speed(s.me.hands) < 0.3)).any(1)) > 0.5 and s.me.stands


def shrug(s: Observation) -> bool:
    """Both shoulders lift, or both low hands turn out, and they drop again."""
    lifted = dip(-s.me.local(sk.SHOULDERS)[..., UP].min(1)) > 0.02
    spread = dip(-s.me.hands_apart) > 0.15 and dip(-s.me.hands[..., UP].min(1)) > 0.1
    return (lifted or spread) and s.me.hands[..., UP].max() < 0.05 and s.me.stands and s.me.gesturing < 0.6


def _head_only(s: Observation, axis: int, across: int, size: float) -> bool:
    strokes = swings(s.me.gaze[:, axis], size)
    return strokes >= 3 and strokes > swings(s.me.gaze[:, across], size) and s.me.stands and s.me.gesturing < 0.3


def nod(s: Observation) -> bool:
    return _head_only(s, UP, SIDEWAYS, 0.15)


def shake_head(s: Observation) -> bool:
    return _head_only(s, SIDEWAYS, UP, 0.25)


def point(s: Observation) -> bool:
    """One straight arm is held toward the actor, without touching."""
    out = s.out(sk.WRISTS)
    aimed = (out > 0.4) & (s.me.hands[..., UP] > -0.3) & (out - out[:, ::-1] > 0.2)
    return s.me.lasts((aimed & (s.apart(sk.WRISTS, sk.LIMB_JOINTS) > 0.25)).any(1)) > 0.5 and s.me.stands


def clap(s: Observation) -> bool:
    """The hands come together again and again, in front."""
    front = (s.me.hands[..., FORWARD].min(1) > 0.12) & (s.me.hands_apart < 0.5)
    return _swings_while(s.me.hands_apart, front, 0.08) >= 6 and s.me.hands_apart.min() < 0.17 and s.me.stands


def cheer(s: Observation) -> bool:
    """Both hands go above the head and keep moving."""
    high = s.me.hands[..., UP].min(1) > 0.15
    return s.me.lasts(high) > 0.5 and np.median(s.me.speed(s.me.hands)[high]) > 0.2 and s.me.stays_up


def cross_arms(s: Observation) -> bool:
    crossed = s.me.hands[:, sk.LEFT, SIDEWAYS] < s.me.hands[:, sk.RIGHT, SIDEWAYS]
    return s.me.lasts(crossed & (s.me.hands[..., UP].min(1) > -0.45) & (s.me.hands[..., UP].max(1) < -0.1)) > 1


def cry(s: Observation) -> bool:
    """The hands stay at the face, and the body heaves."""
    return s.me.lasts(_from_head(s).max(1) < 0.28) > 1 and swings(s.me.lean, 0.01) >= 2 and s.me.stands


def _converses(s: Observation) -> bool:
    return s.me.stays_up and s.attends and np.median(s.gap) < 2.5 and s.me.striding.mean() < 0.6


def talk(s: Observation) -> bool:
    """Keeps gesturing, at speaking distance."""
    return _converses(s) and np.median(s.me.speed(s.me.hands).max(1)) > 0.1 and np.ptp(s.me.head) < 0.2


def argue(s: Observation) -> bool:
    """Keeps gesturing, and sharply."""
    speed = s.me.speed(s.me.hands).max(1)
    return _converses(s) and speed.mean() > 0.3 and np.median(speed) > 0.12 and speed.max() > 1.2


def laugh(s: Observation) -> bool:
    """The trunk rocks or shakes."""
    return s.me.stands and swings(s.me.lean, 0.025) >= 4 and np.ptp(s.me.lean) > 0.15 and s.me.striding.mean() < 0.3


def watch(s: Observation) -> bool:
    """The one kind that standing still carries out, if it faces the actor."""
    still = s.me.gesturing < 0.2 and np.ptp(s.me.head) < 0.08 and s.me.hands[..., UP].max() < -0.15
    return still and s.me.stands and s.attends


def jump(s: Observation) -> bool:
    """Both feet leave the floor, and the hips rise."""
    airborne = (s.me.ankles[..., UP].min(1) > 0.18) & (s.me.pelvis > np.median(s.me.pelvis) + 0.08)
    return airborne.any() and s.me.pelvis[-1] > 0.6 and s.me.travel < 1.5 and s.me.pelvis.max() > 1


def catch(s: Observation) -> bool:
    """Both hands are together out in front, and are then drawn in."""
    ahead = s.me.hands[..., FORWARD].min(1)
    ready = (s.me.hands_apart < 0.35) & (ahead > 0.25) & (s.me.hands[..., UP].min(1) > -0.4)
    return ready.any() and ahead[ready].max() - ahead[ready.argmax() :].min() > 0.1 and s.gap.min() > 1.2


def throw(s: Observation) -> bool:
    """One hand whips from behind the body toward an actor who is out of reach."""
    out = s.out(sk.WRISTS)
    whipped = (s.me.change(out, 0.35) > 0.4) & (out > 0.3) & (s.me.hands[..., UP] > -0.35)
    return whipped.any() and s.gap.min() > 1.4 and s.me.stays_up and s.me.travel < 1.5


JUDGES = (
    wave, bow, salute, shrug, nod, shake_head, point, clap, cheer, cross_arms, cry, talk, argue, laugh, watch, jump,
    catch, throw,
)  # fmt: skip
