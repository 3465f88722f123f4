"""The moments of a clip that an animator would time it by."""

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_REACHED, _BEGUN = 0.95, 0.08  # shares of the furthest departure


def departure(motion: Motion) -> Array:
    """(T,): the metres by which the joints are from their first pose on average, leaving travel out."""
    poses = motion.joints - motion.root[:, None] * (1, 0, 1)
    return rot.length(poses - poses[0]).mean(1)


def key_frame(motion: Motion) -> int:
    """Where it first comes to its furthest from its first pose."""
    away = departure(motion)
    frame = int(np.argmax(away >= _REACHED * away.max()))
    return frame + int(np.argmax(np.diff(away[frame:], append=0) <= 0))


def onset(motion: Motion) -> int:
    """The last frame before it sets off for its key pose."""
    away = departure(motion)[: key_frame(motion) + 1]
    return int(np.flatnonzero(away <= _BEGUN * away[-1] + away[0])[-1])
