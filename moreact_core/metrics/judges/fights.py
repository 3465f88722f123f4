"""Judges of attacks, defences and getting down and up. Numbers are metres, seconds and radians."""

import numpy as np

from moreact_core.metrics.judges.scene import FLOORED, SEATED, SIDEWAYS, STANDING, TORSO, UP, Observation, dip, rise
from moreact_core.motion import skeleton as sk


def duck(s: Observation) -> bool:
    """The head drops fast, on bending knees, and comes back up."""
    fast = s.me.change(s.me.head, 0.3).min() < -0.2
    return fast and dip(s.me.head) > 0.25 and dip(s.me.pelvis) > 0.1 and s.me.pelvis.min() > FLOORED and s.within(1.8)


def dodge(s: Observation) -> bool:
    """The head darts aside or back, and the reactor stays in the fight."""
    darts = max(np.abs(s.head_jerk.imag).max(), -s.head_jerk.real.min()) > 0.22
    tilts = s.me.turns[:, sk.CHEST, UP, UP].min() < np.cos(0.25) or s.me.travel > 0.3
    return darts and tilts and s.stays_in and dip(s.me.head) < 0.35 and s.within(1.8)


def block(s: Observation) -> bool:
    """A bent arm comes quickly between the actor and the body, which holds its ground."""
    between = (s.out(sk.WRISTS) > 0.15) & (s.me.hands[..., UP] > -0.3) & (s.me.reach < 0.47)
    between &= (np.abs(s.me.hands[..., SIDEWAYS]) < 0.2) & ((s.me.hands[..., UP] > -0.1) | s.cued)
    quick = np.linalg.norm(s.me.change(s.me.hands, 0.35), axis=-1) > 0.12
    met = not s.cued or s.apart(sk.WRISTS + sk.ELBOWS, sk.WRISTS + sk.ANKLES).min() < 0.45
    return (between & quick).any() and met and s.stays_in and np.ptp(s.me.head) < 0.2


def hit(s: Observation) -> bool:
    """A blow arrives, the head or trunk is jolted, and the reactor stays up."""
    landed = not s.cued or s.apart(TORSO, sk.WRISTS + sk.ANKLES).min() < 0.45
    jolted = s.me.change(s.me.speed(s.me.joints[:, sk.HEAD]), 0.1).max() > 0.7
    return landed and jolted and (s.head_jerk.real.min() < -0.1 or rise(-s.advance) > 0.08) and s.me.stays_up


def stagger(s: Observation) -> bool:
    """Driven off suddenly by half a metre or more, or pitched over while stepping, without falling."""
    driven = s.me.change(s.advance, 0.4).min() < -0.3 and rise(-s.advance) > 0.5 and s.attends and s.me.travel < 2.5
    tipping = s.me.change(np.arccos(s.me.turns[:, sk.CHEST, UP, UP].clip(-1, 1)), 0.3) > 0.25
    pitched = (tipping & (np.abs(s.me.change(s.me.place, 0.3)) > 0.2)).any()
    return (driven or pitched) and s.me.stays_up and s.within(1.5)


def flinch(s: Observation) -> bool:
    """A small, sharp start, with the hands coming up."""
    hands = s.me.change(s.me.hands[..., UP], 0.3).min(1).max() > 0.1
    return hands and s.head_jerk.real.min() < -0.07 and s.stays_in and np.ptp(s.me.head) < 0.3


def cower(s: Observation) -> bool:
    """Hunched low, with the hands by the head."""
    covered = np.linalg.norm(s.me.wrists - s.me.joints[:, [sk.HEAD]], axis=-1).min(1) < 0.35
    return s.me.lasts(covered & (s.me.head < 1.3) & (s.me.pelvis > 0.25)) > 1


def spar(s: Observation) -> bool:
    """Guard up and on the move, facing the actor at fighting range."""
    guard = (s.me.hands[..., UP].max(1) > -0.25) & (s.gap < 2) & (s.facing > 0.3)
    return guard.mean() > 0.6 and s.me.gesturing > 0.3 and s.me.speed(s.me.ankles).mean() > 0.1 and s.me.stays_up


def punch(s: Observation) -> bool:
    """One fist shoots out at the actor, above the waist."""
    out = s.out(sk.WRISTS)
    thrown = (s.me.change(out, 0.25) > 0.2) & (out > 0.38) & (s.me.wrists[..., UP] > 1) & (out - out[:, ::-1] > 0.15)
    near = s.apart(sk.WRISTS, TORSO) < 0.7
    return (thrown & near).any() and s.me.speed(s.me.wrists).max() > 2.5 and s.me.stays_up


def kick(s: Observation) -> bool:
    """A foot is lifted above the knee, toward the actor and near them."""
    kicked = (s.me.ankles[..., UP] > 0.45) & (s.out(sk.ANKLES) > 0.35) & (s.apart(sk.ANKLES, TORSO + sk.KNEES) < 0.9)
    return kicked.any() and s.me.stays_up


def push(s: Observation) -> bool:
    """A hand is thrust onto the actor's trunk, with the body's weight behind it."""
    out = s.out(sk.WRISTS)
    thrust = (s.me.change(out, 0.3) > 0.12) & (out > 0.3) & (s.apart(sk.WRISTS, TORSO[:-1] + sk.SHOULDERS) < 0.3)
    return (thrust.any(1) & (s.me.change(s.me.lean, 0.4) > 0.1)).any() and s.gap.min() > 0.45 and s.me.stays_up


def knock_over(s: Observation) -> bool:
    return push(s) and s.other.pelvis[-1] < FLOORED


def stand_firm(s: Observation) -> bool:
    """Neither the head nor the hands answer."""
    calm = np.abs(s.head_jerk).max() < 0.15 or s.me.striding.any()
    return calm and np.ptp(s.me.head) < 0.12 and s.me.hands[..., UP].max() < -0.15 and s.stays_in


def fall(s: Observation) -> bool:
    """From standing, to lying on the floor at the end."""
    return s.me.pelvis.max() > STANDING and s.me.pelvis[-1] < FLOORED and s.me.head[-1] < 0.6


def lie(s: Observation) -> bool:
    return s.me.pelvis.max() < FLOORED and np.median(s.me.head) < 0.5


def get_up(s: Observation) -> bool:
    return s.me.pelvis.min() < FLOORED and s.me.pelvis[-1] > STANDING and s.me.head[-1] > 1.25


def surrender(s: Observation) -> bool:
    """Both hands held still, apart and above the shoulders."""
    up = (s.me.hands[..., UP].min(1) > -0.03) & (s.me.hands_apart > 0.4) & (s.me.speed(s.me.hands).max(1) < 0.4)
    return s.me.lasts(up) > 0.8 and s.me.head.min() > 1.2


def step_back(s: Observation) -> bool:
    """Gains distance while still facing the actor."""
    return s.advance[-1] < -0.4 and s.facing[-1] > 0.3 and s.me.striding.any() and s.me.stays_up


def run_away(s: Observation) -> bool:
    return s.advance[-1] < -2 and np.abs(s.me.velocity).max() > 2 and s.facing[-1] < -0.3 and s.me.stays_up


def _sitting(s: Observation) -> np.ndarray:
    """The hips are low, the trunk is upright, and the feet are out in front and not underneath."""
    knees = s.me.joints[:, sk.KNEES, UP].min(1)
    feet = np.linalg.norm((s.me.ankles.mean(1) - s.me.joints[:, sk.PELVIS])[:, ::2], axis=-1)
    return (
        (s.me.pelvis < SEATED)
        & (s.me.head - s.me.pelvis > 0.4)
        & (feet > 0.22)
        & ((knees > 0.25) | (s.me.pelvis < 0.3))
    )


def sit(s: Observation) -> bool:
    return rise(-s.me.pelvis) > 0.2 and s.me.lasts(_sitting(s)) > 0.5 and s.me.pelvis[-1] < SEATED


def seated(s: Observation) -> bool:
    return s.me.pelvis.max() < STANDING and s.me.head.min() > 0.8


def stand_up(s: Observation) -> bool:
    return bool(_sitting(s).any()) and s.me.pelvis[0] < SEATED and s.me.pelvis[-1] > STANDING


def crouch(s: Observation) -> bool:
    low = (s.me.pelvis < 0.62) & (s.me.head > 0.6) & ~_sitting(s) & (s.me.joints[:, sk.KNEES, UP].min(1) > 0.2)
    return s.me.lasts(low) > 1


def kneel(s: Observation) -> bool:
    return s.me.lasts((s.me.joints[:, sk.KNEES, UP].min(1) < 0.2) & (s.me.pelvis > FLOORED) & (s.me.head > 0.8)) > 0.7


def scramble(s: Observation) -> bool:
    """Rushes in and drops toward a seat, close to the actor."""
    return s.me.travel > 0.4 and rise(-s.me.pelvis) > 0.15 and s.gap.min() < 0.7 and s.me.gesturing > 0.3


def stare_down(s: Observation) -> bool:
    """Leans in with the face close to the actor's."""
    return s.me.lasts((s.apart([sk.HEAD], [sk.HEAD])[:, 0] < 0.75) & (s.me.lean > 0.4) & (s.facing > 0.5)) > 1


def threaten(s: Observation) -> bool:
    """Holds both hands high over the actor."""
    return s.me.lasts((s.me.wrists[..., UP].min(1) > s.other.head) & (s.gap < 1.3) & (s.facing > 0.3)) > 0.5


JUDGES = (
    duck, dodge, block, hit, stagger, flinch, cower, spar, punch, kick, push, fall, lie, get_up, surrender, step_back,
    run_away, sit, seated, stand_up, crouch, kneel, scramble, stare_down, threaten, knock_over, stand_firm,
)  # fmt: skip
