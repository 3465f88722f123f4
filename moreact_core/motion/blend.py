"""Mixing two motions of one body."""

from dataclasses import replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.ik import reach
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import ANKLES, WRISTS, Array

_LOWEST = dict.fromkeys(WRISTS, 0.03) | dict.fromkeys(ANKLES, 0.045)  # metres above the floor, at size 1


def blend_in(motion: Motion, part: Motion, first: int, weight: Array = 1.0) -> Motion:
    """`motion`, going over to `part` from frame `first` by the share `weight`, one for each frame of `part`."""
    count = min(len(part), len(motion) - first)
    share, span = np.broadcast_to(weight, len(part))[:count, None].astype(np.float32), slice(first, first + count)
    rotations, root = motion.rotations.copy(), motion.root.copy()
    rotations[span] = rot.slerp(rotations[span], part.rotations[:count], share)
    root[span] += (part.root[:count] - root[span]) * share
    return replace(motion, rotations=rotations, root=root)


def above_floor(motion: Motion) -> Motion:
    """With wrists and ankles lifted out of the floor, where mixing poses has swung them through it."""
    lowest = {end: (-np.inf, height * motion.size, -np.inf) for end, height in _LOWEST.items()}
    return reach(motion, {end: np.maximum(motion.joints[:, end], floor) for end, floor in lowest.items()})
