"""Where a body is on the floor and which way it faces, without the sway of each step."""

from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import smooth
from moreact_core.motion.kinematics import forward_direction
from moreact_core.motion.skeleton import PELVIS, Array

SMOOTHING = 0.12  # seconds


def floor_track(joints: Array, fps: float, bounds: tuple[Array, Array] | None = None) -> tuple[Array, Array]:
    """The place and the unit heading, each (T, 2) as x and z, of joints (T, 22, 3). On the array API."""
    sigma = SMOOTHING * fps
    return smooth(joints[:, PELVIS, ::2], sigma, bounds), rot.unit(smooth(forward_direction(joints), sigma, bounds))
