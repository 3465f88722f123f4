"""The poses that a falling body strives for: braced on the way down, and slack once it lies.

Each comes in four, for a body that falls on its back, its front, its left and its right.
"""

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import Array
from moreact_core.physics.anatomy import MIRROR

DOWNWARDS = np.array([[0, 0, -1], [0, 0, 1], [1, 0, 0], [-1, 0, 0]], dtype=float)  # in the trunk's frame, for each


class _Pose:
    """Built up in anatomical angles, in radians."""

    def __init__(self) -> None:
        self.turns = np.zeros((3, sk.JOINTS, 3))  # three rotation vectors for each joint, applied in turn

    def trunk(self, curl: float, nod: float, lean: float = 0.0, look: float = 0.0) -> None:
        """`lean` is to the right and `look` to the left."""
        self.turns[0, sk.SPINE] = np.array([curl, 0, lean]) / 3
        self.turns[0, [sk.NECK, sk.HEAD]] = np.array([nod, look, lean]) / 2

    def leg(self, side: int, hip: float, knee: float, spread: float = 0.1, turn_out: float = 0.1) -> None:
        mirror = MIRROR if side else 1
        self.turns[:, sk.HIPS[side]] = np.array([[-hip, 0, 0], [0, 0, spread], [0, turn_out, 0]]) * mirror
        self.turns[0, sk.KNEES[side], 0], self.turns[0, sk.ANKLES[side], 0] = knee, 0.5 - 0.45 * knee

    def arm(self, side: int, raised: float, forward: float, elbow: float, turn_in: float = 0.0) -> None:
        """`raised` is from level with the shoulder."""
        mirror = MIRROR if side else 1
        self.turns[:, sk.SHOULDERS[side]] = np.array([[0, 0, raised], [0, -forward, 0], [turn_in, 0, 0]]) * mirror
        self.turns[0, sk.ELBOWS[side]] = np.array([0, -elbow, 0]) * mirror


def _rotations(poses: list[_Pose]) -> Array:
    turns = rot.from_rotvec(np.stack([pose.turns for pose in poses]))
    return turns[:, 0] @ turns[:, 1] @ turns[:, 2]


def braced(rng: np.random.Generator) -> Array:
    """(4, 22, 3, 3): sitting down with the chin in, or reaching for the floor with the head held off it."""
    back, front, *sides = poses = [_Pose() for _ in DOWNWARDS]
    between, leading = rng.uniform, rng.integers(2)
    back.trunk(between(0.3, 0.7), 0.55)
    front.trunk(between(-0.1, 0.2), -0.5)
    for side in range(2):
        bend = between(1.2, 1.7) if side == leading else between(0.5, 1.3)
        back.leg(side, between(0.8, 1.2), bend, between(0.05, 0.25))
        back.arm(side, between(-1.0, -0.4), between(-0.6, 0.4), between(0.3, 0.9), 0.4)
        front.leg(side, between(0.2, 0.55), bend * 0.7)
        front.arm(side, between(-0.9, -0.5), between(0.9, 1.3), between(0.6, 1.0), 0.2)
    for under, pose in enumerate(sides):
        pose.trunk(between(0.2, 0.4), 0.2, lean=0.4 * (1 - 2 * under))
        pose.leg(under, between(0.6, 1.0), between(1.2, 1.7), 0.0)
        pose.leg(1 - under, between(0.3, 0.8), between(0.6, 1.2))
        pose.arm(under, between(-0.6, -0.2), between(0.5, 0.9), between(0.4, 0.8))
        pose.arm(1 - under, -1.1, between(0.8, 1.3), between(0.7, 1.2), 0.6)
    return _rotations(poses)


def sprawled(rng: np.random.Generator) -> Array:
    """(4, 22, 3, 3), different at each draw."""
    back, front, *sides = poses = [_Pose() for _ in DOWNWARDS]
    between, drawn_up = rng.uniform, rng.integers(3)  # which leg, if either
    back.trunk(0, 0, between(-0.45, 0.45), between(-0.9, 0.9))
    front.trunk(0, -0.2, between(-0.2, 0.2), 1.3 * rng.choice([-1, 1]))
    for side in range(2):
        bend = between(0.6, 1.15) if side == drawn_up else between(0, 0.2)
        back.leg(side, 0.8 * bend, 1.7 * bend, between(0.0, 0.45), between(0.1, 0.7))
        front.leg(side, 0.6 * bend, 1.1 * bend * (side == drawn_up), 0.05 + 0.6 * bend, 0.2 + 0.6 * bend)
        for pose, odds in ((back, 0.45), (front, 0.65)):
            if rng.random() < odds:  # up by the head
                pose.arm(side, between(-0.3, 1.0), 0, between(0.4, 1.6), -1.4)
            else:
                pose.arm(side, between(-1.4, -0.6 if pose is back else -1.0), 0, between(0.1, 0.7), 1.2)
    for under, pose in enumerate(sides):
        pose.trunk(between(0.1, 0.5), 0.2)
        pose.leg(under, between(0.3, 0.9), between(0.5, 1.3), 0.0)
        pose.leg(1 - under, between(0.5, 1.2), between(0.7, 1.5), -0.2)
        pose.arm(under, between(-1.0, 0.0), 1.4, between(0.2, 1.3))
        pose.arm(1 - under, -1.4, between(0.6, 1.2), between(0.5, 1.2), 0.9)
    return _rotations(poses)
