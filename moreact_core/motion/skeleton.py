"""SMPL's 22 joints, on a rest pose of our own: metres, Y up, facing +Z, the left hand at +X."""

from typing import Any

import numpy as np

Array = Any  # a NumPy array, or a torch tensor where a function is written on the array API

JOINT_NAMES = (
    "pelvis", "left_hip", "right_hip", "spine1", "left_knee", "right_knee", "spine2", "left_ankle", "right_ankle",
    "spine3", "left_foot", "right_foot", "neck", "left_collar", "right_collar", "head", "left_shoulder",
    "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
)  # fmt: skip
PARENTS = (-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19)
JOINTS = len(JOINT_NAMES)

PELVIS, NECK, HEAD, CHEST = 0, 12, 15, 9
SPINE = [3, 6, 9]
# Pairs are indexed by side.
LEFT, RIGHT = 0, 1
HIPS, KNEES, ANKLES, TOES = [1, 2], [4, 5], [7, 8], [10, 11]
COLLARS, SHOULDERS, ELBOWS, WRISTS = [13, 14], [16, 17], [18, 19], [20, 21]
LIMB_JOINTS = HIPS + KNEES + ANKLES + SHOULDERS + ELBOWS + WRISTS
MIRRORED = [0, 2, 1, 3, 5, 4, 6, 8, 7, 9, 11, 10, 12, 14, 13, 15, 17, 16, 19, 18, 21, 20]

# A T-pose of an adult 1.72 m tall, from round anthropometric figures. Right-side joints mirror the left.
_CENTRE_AND_LEFT = {
    "pelvis": (0.0, 0.96, 0.0),
    "left_hip": (0.08, 0.89, 0.0),
    "left_knee": (0.09, 0.50, 0.0),
    "left_ankle": (0.09, 0.08, -0.03),
    "left_foot": (0.10, 0.02, 0.10),
    "spine1": (0.0, 1.07, -0.02),
    "spine2": (0.0, 1.19, -0.01),
    "spine3": (0.0, 1.26, 0.0),
    "neck": (0.0, 1.46, -0.02),
    "head": (0.0, 1.55, 0.01),
    "left_collar": (0.06, 1.38, -0.01),
    "left_shoulder": (0.165, 1.40, -0.02),
    "left_elbow": (0.435, 1.40, -0.03),
    "left_wrist": (0.685, 1.40, -0.02),
}
REST_JOINTS = np.array(
    [
        np.multiply(_CENTRE_AND_LEFT[name.replace("right", "left")], (-1 if "right" in name else 1, 1, 1))
        for name in JOINT_NAMES
    ],
    dtype=np.float32,
)
REST_OFFSETS = REST_JOINTS - REST_JOINTS[[0, *PARENTS[1:]]]  # (22, 3) from each joint's parent; the pelvis's is zero
REST_HEIGHT = 1.72
ANKLE_HEIGHT, TOE_HEIGHT = float(REST_JOINTS[ANKLES[LEFT], 1]), float(REST_JOINTS[TOES[LEFT], 1])


def rest_joints(offsets: Array) -> Array:
    """The (22, 3) T-pose that `offsets` describe, with the pelvis at the origin."""
    joints = np.zeros_like(offsets)
    for joint in range(1, JOINTS):
        joints[joint] = joints[PARENTS[joint]] + offsets[joint]
    return joints


def _ankle_to_shoulder(offsets: Array) -> float:
    joints = rest_joints(offsets)
    leg = np.linalg.norm(offsets[KNEES + ANKLES], axis=-1).sum() / 2
    return float(leg + np.linalg.norm(joints[SHOULDERS].mean(0) - joints[HIPS].mean(0)))


_REST_SPAN = _ankle_to_shoulder(REST_OFFSETS)


def body_size(offsets: Array) -> float:
    """How tall a body is against the rest pose, by legs and torso, which every rig places alike."""
    return _ankle_to_shoulder(offsets) / _REST_SPAN
