"""What a body is made of: the mass, flesh, range and muscle of each segment, for an adult of 70 kg and size 1.

A segment is named by the joint that moves it. Figures are for the left side and are mirrored for the right.
"""

from dataclasses import dataclass

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import Array

MIRROR = np.array([1, -1, -1])  # turns a left joint's angles about X, Y and Z into the right's


@dataclass(frozen=True)
class Segment:
    mass: float  # kg
    stiffness: float  # N·m/rad of the joint's muscles at full tone
    axes: str = ""  # the joint's hinges, with the twist last; none for a ball joint
    low: tuple[float, float, float] = (0, 0, 0)  # degrees about X, Y and Z
    high: tuple[float, float, float] = (0, 0, 0)


_BACK = ((-18, -20, -16), (32, 20, 16))
_NECK = ((-32, -42, -22), (30, 42, 22))
_LEFT = {
    "pelvis": Segment(10.0, 0),
    "spine1": Segment(6.5, 700, "xzy", *_BACK),
    "spine2": Segment(5.5, 700, "xzy", *_BACK),
    "spine3": Segment(9.0, 700, "xzy", *_BACK),
    "neck": Segment(1.0, 60, "xzy", *_NECK),
    "head": Segment(4.4, 60, "xzy", *_NECK),
    "left_hip": Segment(8.0, 500, "xzy", (-125, -35, -22), (20, 50, 50)),
    "left_knee": Segment(3.2, 400, "xzy", (0, -10, -3), (140, 10, 3)),
    "left_ankle": Segment(1.0, 100, "xzy", (-28, -20, -20), (55, 20, 20)),
    "left_collar": Segment(1.0, 400, "zyx", (-5, -20, -10), (5, 15, 25)),
    "left_shoulder": Segment(2.0, 120),
    "left_elbow": Segment(1.2, 80, "yzx", (-50, -145, -4), (50, 0, 4)),
    "left_wrist": Segment(0.4, 12, "zyx", (-60, -25, -65), (60, 25, 70)),
}
MOVING = [joint for joint in range(sk.JOINTS) if joint not in sk.TOES]
SEGMENTS = {joint: _LEFT[sk.JOINT_NAMES[joint].replace("right", "left")] for joint in MOVING}
MASS = sum(segment.mass for segment in SEGMENTS.values())
SHOULDER_CENTRE, SHOULDER_RANGE = (0.0, -0.55, -0.45), 125  # a rotation vector, and degrees from it

# Metres of flesh round the bone that ends at each joint.
_RADII = {"pelvis": 0.13, "hip": 0.085, "knee": 0.068, "ankle": 0.048, "foot": 0.035, "neck": 0.13, "head": 0.05}
_RADII |= {"spine1": 0.13, "spine2": 0.13, "spine3": 0.13, "collar": 0.05, "shoulder": 0.05, "elbow": 0.045}
THICKNESS = np.array([(_RADII | {"wrist": 0.035})[name.rpartition("_")[2]] for name in sk.JOINT_NAMES])
_HALF_WIDTH = 0.045  # metres by which a trunk is wider than it is deep, on each side
_SKULL, _HAND = 0.09, 0.028  # radii


@dataclass(frozen=True, eq=False)
class Capsules:
    """A body's flesh."""

    joints: list[int]  # the joint that carries each
    ends: Array  # (n, 2, 3) in that joint's frame
    radii: Array  # (n,)


def side_of(joint: int) -> Array:
    """What to multiply a left joint's angles by."""
    return MIRROR if sk.JOINT_NAMES[joint].startswith("right") else np.ones(3)


def flesh(offsets: Array, thickness: Array | None = None) -> Capsules:
    """`thickness` is as in `Motion`."""
    size = sk.body_size(offsets)
    radius = (THICKNESS if thickness is None else np.where(np.isnan(thickness), THICKNESS, thickness)) * size
    radius[[*sk.SPINE, sk.NECK]] = np.maximum(radius[[*sk.SPINE, sk.NECK]] - _HALF_WIDTH * size / 2, _HAND * size)
    across, up = np.array([_HALF_WIDTH * size, 0, 0]), np.array([0, size, 0])
    chest = offsets[sk.NECK] - rot.unit(offsets[sk.NECK]) * radius[sk.NECK] * 1.1
    rows = [
        (sk.PELVIS, across - 0.04 * up, -across - 0.04 * up, radius[sk.SPINE[0]]),
        (sk.SPINE[0], across / 2, -across / 2, radius[sk.SPINE[1]]),
        (sk.SPINE[1], across, -across, radius[sk.CHEST]),
        (sk.CHEST, chest + across, chest - across, radius[sk.NECK]),
        (sk.NECK, 0 * up, offsets[sk.HEAD], radius[sk.HEAD]),
        (sk.HEAD, size * np.array([0, 0.04, 0.015]), size * np.array([0, 0.08, 0.005]), _SKULL * size),
    ]
    for side in range(2):
        for end in (sk.KNEES, sk.ANKLES, sk.SHOULDERS, sk.ELBOWS, sk.WRISTS):
            rows.append((sk.PARENTS[end[side]], 0 * up, offsets[end[side]], radius[end[side]]))
        along, foot = rot.unit(offsets[sk.WRISTS[side]]) * size, radius[sk.TOES[side]]
        sole = foot * np.array([0, 1, 0]) - sk.ANKLE_HEIGHT * up
        rows.append((sk.WRISTS[side], 0.02 * along, 0.08 * along, _HAND * size))
        rows.append((sk.ANKLES[side], sole - (0, 0, 0.025 * size), sole + offsets[sk.TOES[side]] * (1, 0, 1.1), foot))
    joints, starts, ends, radii = zip(*rows, strict=True)
    return Capsules(list(joints), np.stack([starts, ends], axis=1).astype(float), np.array(radii, dtype=float))
