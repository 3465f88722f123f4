"""Whether a reaction waits for its cue."""

import numpy as np

from moreact_core.metrics.physical import contacts
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion

DELAY, ON_TIME = 1.5, 0.2  # seconds
TOUCHES = ("handshake", "high_five", "low_five", "fist_bump", "hug", "help_up", "helped_up", "pull", "resist")
_DUCKED = 0.15  # metres by which the head must drop


def delayed(motion: Motion) -> Motion:
    """Holding its first pose for DELAY."""
    return motion[np.maximum(np.arange(-round(DELAY * motion.fps), len(motion)), 0)]


def first_touch(actor: Motion, reactor: Motion) -> int | None:
    touching = contacts(actor, reactor).any(1)
    return int(touching.argmax()) if touching.any() else None


def deepest_duck(reactor: Motion) -> int | None:
    head = reactor.joints[:, sk.HEAD, 1]
    return int(head.argmin()) if np.ptp(head) > _DUCKED * reactor.size else None


def moments(kind: str, actor: Motion, real: Motion, peaks: tuple[int, ...]) -> list[int]:
    """The frames on which a reaction to the delayed actor is due. Empty where the pair has no such moment."""
    touch = first_touch(actor, real) if kind in TOUCHES else None
    due = peaks if kind == "duck" else [touch] if touch else []
    return [frame + round(DELAY * actor.fps) for frame in due]


def timing_error(kind: str, actor: Motion, reactor: Motion, due: list[int]) -> float:
    """Seconds from the duck or the first touch to the nearest frame `due`; infinite if it never happens."""
    frame = deepest_duck(reactor) if kind == "duck" else first_touch(actor, reactor)
    return np.inf if frame is None else min(abs(frame - moment) for moment in due) / actor.fps
