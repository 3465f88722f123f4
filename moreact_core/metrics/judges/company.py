"""Judges of coming, going and moving together. Numbers are metres, seconds and radians."""

import numpy as np

from moreact_core.metrics.judges.scene import Observation, swings
from moreact_core.metrics.judges.touch import keeps_up
from moreact_core.motion import skeleton as sk


def approach(s: Observation) -> bool:
    return s.advance[-1] > 0.7 and 0.3 < s.gap[-1] < 1.6 and s.facing[-1] > 0.3 and s.me.striding.any()


def walk_away(s: Observation) -> bool:
    walks = s.me.striding.mean() > 0.2 and np.abs(s.me.velocity).max() < 2.2
    return walks and s.advance[-1] < -1.2 and s.facing[-1] < -0.3 and s.me.stays_up


def follow(s: Observation) -> bool:
    """Stays behind the actor, heading for them, and walks when they do."""
    going = np.where(np.abs(s.other.velocity) > 0.3, np.exp(1j * np.angle(s.other.velocity)), s.other.heading)
    behind = ((s.toward / going).real > 0.3) & (s.gap < 3) & (s.facing > 0.3)
    return behind.mean() > 0.6 and keeps_up(s) and s.me.stays_up


def walk_beside(s: Observation) -> bool:
    """Stays at the actor's side, headed the same way, and walks when they do."""
    aside = (np.abs(s.seat.imag) > np.abs(s.seat.real)) & (s.gap > 0.35) & (s.gap < 2)
    return (aside & ((s.me.heading / s.other.heading).real > 0.5)).mean() > 0.6 and keeps_up(s)


def circle(s: Observation) -> bool:
    """Walks at least a third of the way round the actor."""
    swept = np.cumsum((s.me.change(s.me.place, 0) / s.toward).imag / np.maximum(s.gap, 0.3))
    return np.ptp(swept) > 2 * np.pi / 3 and s.gap.max() < 3.5 and s.me.stays_up


def turn_away(s: Observation) -> bool:
    return s.facing.max() > 0.3 and s.facing[-1] < -0.4 and s.me.stands


def dance(s: Observation) -> bool:
    """The whole body keeps moving, to and fro, without leaving."""
    lively = np.median(s.me.speed(s.me.joints[:, sk.LIMB_JOINTS]).mean(1)) > 0.2
    return lively and s.gap.max() < 4 and s.me.gesturing > 0.15 and s.me.head.min() > 0.5 and _stays(s)


def _stays(s: Observation) -> bool:
    """Moves to and fro, and does not simply walk somewhere."""
    return abs(s.me.place[-1] - s.me.place[0]) < max(0.6 * np.abs(np.diff(s.me.place)).sum(), 1.0)


def salsa(s: Observation) -> bool:
    """A dance with steps throughout, near the actor."""
    return dance(s) and s.me.striding.mean() > 0.5 and np.median(s.gap) < 2.5


def mirror(s: Observation) -> bool:
    """Hands and feet move about the body as the actor's do, on the same or the opposite side."""
    mine, theirs = (body.local(sk.WRISTS + sk.ANKLES) for body in (s.me, s.other))
    mine, theirs = mine - mine.mean(0), theirs - theirs.mean(0)
    copies = (theirs, theirs[:, [1, 0, 3, 2]] * (-1, 1, 1))
    moves = theirs.std(0).max() > 0.02
    return moves and min(np.square(mine - copy).sum() for copy in copies) < 0.5 * np.square(theirs).sum()


def take_turns(s: Observation) -> bool:
    """Repeats a large movement of the hands."""
    return swings(s.me.wrists[..., 1].mean(1), 0.4) >= 4 and s.me.travel < 1 and not mirror(s)


def seek(s: Observation) -> bool:
    return (s.me.hands[..., 2].min(1) > 0.25).mean() > 0.5 and s.me.striding.mean() > 0.2


def evade(s: Observation) -> bool:
    return s.gap.min() > 0.4 and s.gap.max() < 3 and s.me.striding.mean() > 0.3 and s.attends and _stays(s)


def keep_away(s: Observation) -> bool:
    return np.median(s.gap) < 1.5 and s.me.striding.mean() > 0.3 and (s.me.hands[..., 1].max(1) > 0).mean() > 0.25


JUDGES = (
    approach,
    walk_away,
    follow,
    walk_beside,
    circle,
    turn_away,
    dance,
    salsa,
    mirror,
    take_turns,
    seek,
    evade,
    keep_away,
)
