"""Where on a body a blow lands, and the push that it gives. Lengths are for a body of size 1."""

from dataclasses import replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.physics.blows import Blow
from moreact_core.physics.impact import Impulse, on_feet_of

BELLY = sk.SPINE[0]
HEAD = (sk.NECK, sk.HEAD)
LEGS = (*sk.HIPS, *sk.KNEES, *sk.ANKLES, *sk.TOES)
_LOWEST = {sk.HEAD: 1.33, sk.CHEST: 1.15, BELLY: 0.8, sk.HIPS[0]: 0.6}  # metres: of a blow to each, on someone standing
_DEPTH = {sk.HEAD: 0.09, sk.NECK: 0.09} | dict.fromkeys([sk.PELVIS, *sk.SPINE], 0.12)  # metres from joint to skin
_LIMB_DEPTH = 0.07
_FACE = (0.0, 0.04, 0.08)  # metres from the head's centre of mass, so that a blow tips the head and turns the face
# N·s of a usual blow: on the part itself, and on the chest, as the neck or the belly passes it on.
_ON_HEAD, _ON_CHEST, _ON_BELLY, _ON_LIMB = (17.0, 14.0), (0.0, 50.0), (60.0, -8.0), (25.0, 12.0)
_TOPPLING = 55.0  # N·s more on the waist, of a blow that knocks down
HIT_TRAVEL, SHOVE_TRAVEL = 0.36, 0.9  # metres that a usual blow and a usual shove drive someone
BRAKING = 1.7  # m/s² with which steps take up a push
_BOW = 2.2  # radians that the back bends for each metre of stooping


def part_at(height: float) -> int:
    """The joint that a blow at this height finds on someone standing."""
    return next((joint for joint, lowest in _LOWEST.items() if height > lowest), sk.KNEES[0])


def place_for(blow: Blow, target: int) -> Array:
    """(3,) where the `target` joint is when the blow meets its skin."""
    return blow.point + blow.heading * _DEPTH.get(target, _LIMB_DEPTH)


def stoop(motion: Motion, drop: Array) -> Motion:
    """With the head about `drop` (T,) metres lower, by bending the knees and the back as a fighter does."""
    rotations, bend = motion.rotations.copy(), rot.from_rotvec(drop[:, None, None] * np.array([_BOW / 2, 0, 0]))
    rotations[:, sk.SPINE] = bend @ rotations[:, sk.SPINE]
    rotations[:, list(HEAD)] = rot.inverse(bend) @ rotations[:, list(HEAD)]
    bowed = replace(motion, rotations=rotations)
    left = drop - (motion.joints[:, sk.HEAD, 1] - bowed.joints[:, sk.HEAD, 1])
    return on_feet_of(replace(bowed, root=motion.root - left[:, None] * (0, 1, 0)), motion)


def impulses(blow: Blow, target: int, struck: Motion, force: float = 1.0, topples: bool = False) -> list[Impulse]:
    """`force` is times the blow's own."""
    force *= blow.force
    lever, segment = np.zeros(3), sk.PARENTS[target] if target in sk.TOES else target
    if target in HEAD:
        shares, segment = _ON_HEAD, sk.HEAD
        lever = struck[blow.frame : blow.frame + 1].world_rotations[0, sk.HEAD] @ _FACE
    elif target in (sk.PELVIS, BELLY):
        shares = _ON_BELLY
    else:
        shares = _ON_CHEST if target in (*sk.SPINE, *sk.COLLARS, *sk.SHOULDERS) else _ON_LIMB
    # However hard the blow, the part itself takes only so much: the rest moves the whole body.
    local = min(force, 1.5)
    rest = shares[1] * force + shares[0] * (force - local)
    return [
        Impulse(blow.frame, segment, blow.direction * shares[0] * local, lever),
        Impulse(blow.frame, sk.CHEST, blow.heading * rest, seconds=0.15),
        Impulse(blow.frame, BELLY, blow.heading * topples * _TOPPLING * force**0.5, seconds=0.15),
    ]
