"""InterGen's 262 features, which InterCLIP also reads, and InterHuman's order of 6D rotations. On the array API."""

from array_api_compat import array_namespace

from moreact_core.features.humanml3d import flat, foot_contacts, moves
from moreact_core.motion.skeleton import HIPS, JOINTS, LEFT, RIGHT, Array

WIDTH = 262
GROUPS = POSITIONS, VELOCITIES, ROTATIONS, CONTACTS = slice(0, 66), slice(66, 132), slice(132, 258), slice(258, 262)


def interleaved(rotations: Array) -> Array:
    """(..., 6) from column after column to InterHuman's R00, R01, R10, R11, R20, R21."""
    return flat(rotations.reshape(*rotations.shape[:-1], 2, 3).swapaxes(-1, -2))


def by_column(rotations: Array) -> Array:
    """The inverse of `interleaved`."""
    return flat(rotations.reshape(*rotations.shape[:-1], 3, 2).swapaxes(-1, -2))


def hip_facing(joints: Array) -> Array:
    """The yaw (...) of joints (..., 22, 3), from the hips alone."""
    across = joints[..., HIPS[LEFT], :] - joints[..., HIPS[RIGHT], :]
    return array_namespace(joints).atan2(-across[..., 2], across[..., 0])


def encode(joints: Array, rotations: Array, mask: Array | None = None) -> Array:
    """(..., T, 262) from joints (..., T, 22, 3) and rotations (..., T, 21, 6)."""
    steps = moves(joints, mask)
    parts = [flat(joints), flat(steps), flat(interleaved(rotations)), foot_contacts(joints, steps)]
    return array_namespace(joints).concat(parts, axis=-1)


def joints_of(features: Array) -> Array:
    return features[..., POSITIONS].reshape(*features.shape[:-1], JOINTS, 3)


def rotations_of(features: Array) -> Array:
    return by_column(features[..., ROTATIONS].reshape(*features.shape[:-1], JOINTS - 1, 6))
