"""Where a body is on the floor and which way it faces, without the sway of each step."""

from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import smooth
from moreact_core.motion.kinematics import forward_direction
from moreact_core.motion.skeleton import HIPS, LEFT, PELVIS, RIGHT, SPINE, Array

SMOOTHING = 0.12  # seconds


def pelvis_axes(joints: Array) -> tuple[Array, Array]:
    """The unit directions (T, 3) of the pelvis's left and front."""
    left = rot.unit(joints[:, HIPS[LEFT]] - joints[:, HIPS[RIGHT]])
    up = joints[:, SPINE[1]] - (joints[:, HIPS[LEFT]] + joints[:, HIPS[RIGHT]]) / 2
    return left, rot.unit(rot.cross(left, up))


def floor_track(joints: Array, fps: float, bounds: tuple[Array, Array] | None = None) -> tuple[Array, Array]:
    """The place and the unit heading, each (T, 2) as x and z, of joints (T, 22, 3). On the array API."""
    sigma = SMOOTHING * fps
    # A body on its side faces where its belly does, so that rolling over turns it smoothly.
    left, belly = pelvis_axes(joints)
    facing = forward_direction(joints) + belly[:, ::2] * left[:, 1:2] ** 4
    return smooth(joints[:, PELVIS, ::2], sigma, bounds), rot.unit(smooth(facing, sigma, bounds))
