"""Forward kinematics and facing, on the array API."""

import math

from array_api_compat import array_namespace

from moreact_core.motion.skeleton import HIPS, JOINTS, LEFT, PARENTS, RIGHT, SHOULDERS, Array


def forward(rotations: Array, root: Array, offsets: Array) -> tuple[Array, Array]:
    """World positions (..., 22, 3) and world rotations (..., 22, 3, 3).

    `rotations` (..., 22, 3, 3) are relative to the parent, `root` is (..., 3) and `offsets` (..., 22, 3) broadcasts.
    """
    xp = array_namespace(rotations)
    lead = tuple(rotations.shape[:-3])

    def joint_by_joint(values: Array, *shape: int) -> tuple[Array, ...]:
        """With the frames last, so that each operation below runs along them, and not over many tiny matrices."""
        columns = xp.broadcast_to(values, lead + shape).reshape(-1, math.prod(shape)).T
        return xp.unstack(columns.reshape(-1).reshape(*shape, -1))

    local, bones = joint_by_joint(rotations, JOINTS, 3, 3), joint_by_joint(offsets, JOINTS, 3)
    positions, frames = list(joint_by_joint(root[..., None, :], 1, 3)), [local[0]]
    for joint in range(1, JOINTS):
        parent = PARENTS[joint]
        positions.append(positions[parent] + (frames[parent] * bones[joint]).sum(1))
        frames.append((frames[parent][:, :, None] * local[joint]).sum(1))
    places, turns = (
        xp.stack(each).reshape(JOINTS * math.prod(each[0].shape[:-1]), -1).T.reshape(-1) for each in (positions, frames)
    )
    return places.reshape(*lead, JOINTS, 3), turns.reshape(*lead, JOINTS, 3, 3)


def forward_direction(joints: Array) -> Array:
    """(..., 2) as x and z, from the lines across the hips and shoulders. It is short for a body on its side."""
    across = joints[..., HIPS[LEFT], :] - joints[..., HIPS[RIGHT], :]
    across = across + joints[..., SHOULDERS[LEFT], :] - joints[..., SHOULDERS[RIGHT], :]
    return array_namespace(joints).stack([-across[..., 2], across[..., 0]], axis=-1)


def yaw_of(direction: Array) -> Array:
    """The yaw (...) of a direction (..., 2) given as x and z."""
    return array_namespace(direction).atan2(direction[..., 0], direction[..., 1])


def facing(joints: Array) -> Array:
    """The yaw (...) of joints (..., 22, 3)."""
    return yaw_of(forward_direction(joints))
