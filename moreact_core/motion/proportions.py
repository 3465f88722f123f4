"""Putting a motion on a body of other proportions."""

from dataclasses import replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import ANKLES, KNEES, Array, rest_joints


def _leg(offsets: Array) -> float:
    return float(rot.length(offsets[KNEES + ANKLES]).sum())


def on_body(motion: Motion, offsets: Array) -> Motion:
    """The same rotations on other bones, with strides to match and the feet still on the floor."""
    if np.array_equal(offsets, motion.offsets):
        return motion
    other = replace(motion, offsets=offsets)
    stride = _leg(offsets) / _leg(motion.offsets)
    drop = [float(rest_joints(body)[ANKLES[0], 1]) for body in (motion.offsets, offsets)]
    rise = drop[0] * stride - drop[1]
    return replace(other, root=motion.root * stride + np.array([0, rise, 0]))
