"""Putting motions end to end, for the layers that build one take out of several draws."""

from dataclasses import replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_LYING = 0.45  # metres: a pelvis below this is on the floor, for a body of size 1


def concatenate(first: Motion, *rest: Motion) -> Motion:
    parts = (first, *rest)
    return replace(
        first,
        rotations=np.concatenate([part.rotations for part in parts]),
        root=np.concatenate([part.root for part in parts]),
    )


def window(motion: Motion, start: int, end: int) -> Motion:
    """Those frames, holding the first and last pose beyond the ends."""
    return motion[np.clip(np.arange(start, end), 0, len(motion) - 1)]


def coast(motion: Motion, start: int, end: int, seconds: float) -> Motion:
    """Those frames. Beyond either end the movement carries on at its speed, and dies away in about `seconds`."""
    frames, held, reach = np.arange(start, end), window(motion, start, end), seconds * motion.fps
    edge = np.clip(frames, 0, len(motion) - 1)
    outside = np.flatnonzero(frames != edge)
    if len(outside) and len(motion) > 1:
        mirror = motion.at(edge[outside] - reach * np.tanh((frames - edge)[outside] / reach))
        held.rotations[outside] = rot.slerp(mirror.rotations, held.rotations[outside], np.full((len(outside), 1), 2.0))
        held.root[outside] = 2 * held.root[outside] - mirror.root
    return held


def place(motion: Motion, position: Array, yaw: float, frame: int = 0) -> Motion:
    """Moved over the floor, so that on `frame` its pelvis is above the (x, z) `position` and it faces `yaw`."""
    turned = motion.moved(yaw - float(facing(motion[[frame]].joints[0])))
    x, z = position - turned.root[frame, ::2]
    return turned.moved(shift=(x, 0, z))


def on_floor(motion: Motion, frame: int, below: float = _LYING) -> bool:
    return bool(motion.root[frame, 1] < below * motion.size)
