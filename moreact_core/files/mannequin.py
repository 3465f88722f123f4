"""The body that previews show: parts, each the hull of up to four spheres."""

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import JOINT_NAMES, Array

Sphere = tuple[str, tuple[float, float, float], float]  # a joint, a place in its frame and a radius, at size 1
_AT = (0.0, 0.0, 0.0)
_LEFT: tuple[tuple[Sphere, ...], ...] = (
    (("left_hip", (0.005, -0.02, 0.0), 0.078), ("left_knee", _AT, 0.055)),
    (("left_knee", _AT, 0.053), ("left_knee", (0.0, -0.12, -0.015), 0.056), ("left_ankle", _AT, 0.036)),
    (
        ("left_ankle", _AT, 0.037),
        ("left_ankle", (0.0, -0.045, -0.025), 0.035),
        ("left_ankle", (0.01, -0.052, 0.15), 0.028),
    ),
    (("left_shoulder", _AT, 0.054), ("left_elbow", _AT, 0.04)),
    (("left_elbow", _AT, 0.04), ("left_wrist", _AT, 0.028)),
    (
        ("left_wrist", (0.015, 0.0, 0.0), 0.027),
        ("left_wrist", (0.125, -0.01, 0.0), 0.024),
        ("left_wrist", (0.075, -0.008, 0.03), 0.022),
        ("left_wrist", (0.08, 0.0, -0.02), 0.022),
    ),
)


def _mirrored(spheres: tuple[Sphere, ...]) -> tuple[Sphere, ...]:
    return tuple((joint.replace("left", "right"), (-x, y, z), radius) for joint, (x, y, z), radius in spheres)


_HALVES: tuple[tuple[Sphere, ...], ...] = (
    (("pelvis", (0.06, -0.04, -0.005), 0.098), ("spine1", (0.04, 0.0, 0.02), 0.085)),
    (("spine1", (0.04, 0.0, 0.02), 0.085), ("spine3", (0.05, 0.0, 0.012), 0.098)),
    (("spine3", (0.05, 0.02, 0.012), 0.1), ("left_shoulder", _AT, 0.053)),
    (("neck", (0.0, -0.04, 0.0), 0.048), ("head", _AT, 0.04)),
    (("head", (0.0, 0.08, 0.005), 0.088), ("head", (0.0, 0.01, 0.04), 0.055)),
    (("head", (0.035, 0.07, 0.08), 0.021),),  # the visor, which shows where the head looks
)
_PARTS = [*_LEFT, *map(_mirrored, _LEFT), *(half + _mirrored(half) for half in _HALVES)]
VISOR = len(_PARTS) - 1
_SPHERES = [[part[index % len(part)] for index in range(4)] for part in _PARTS]
_JOINTS = np.array([[JOINT_NAMES.index(joint) for joint, _, _ in part] for part in _SPHERES])
_PLACES = np.array([[place for _, place, _ in part] for part in _SPHERES], dtype=np.float32)
_RADII = np.array([[radius for _, _, radius in part] for part in _SPHERES], dtype=np.float32)


def spheres(motion: Motion) -> tuple[Array, Array]:
    """Centres (T, parts, 4, 3) and radii (parts, 4)."""
    places = rot.rotate(motion.world_rotations[:, _JOINTS], _PLACES * motion.size)
    return motion.joints[:, _JOINTS] + places, _RADII * motion.size
