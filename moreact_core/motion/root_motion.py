"""The part of a body's movement that a game's character controller carries."""

import math

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import smooth
from moreact_core.motion.kinematics import yaw_of
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.motion.track import floor_track

_SWAY, _TWIST = 0.2, math.radians(45)  # metres and radians off an even course, which are the body's own
_STEADY = 0.2  # seconds over which the rest is smoothed


def _steady(values: Array, slack: float, fps: float) -> Array:
    even = np.linspace(values[0], values[-1], len(values))
    return even if rot.length(values - even).max() < slack else smooth(values, _STEADY * fps)


def root_track(motion: Motion) -> tuple[Array, Array]:
    """The (T, 2) place and (T,) yaw. At both ends they follow from the pose alone, so clips that share a pose join."""
    position, heading = floor_track(motion.joints, motion.fps)
    yaw = np.unwrap(yaw_of(heading))[:, None]
    return _steady(position, _SWAY * motion.size, motion.fps), _steady(yaw, _TWIST, motion.fps)[:, 0]
