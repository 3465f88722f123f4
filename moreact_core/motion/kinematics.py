"""Forward kinematics and facing, on the array API."""

from array_api_compat import array_namespace

from moreact_core.motion.rotations import compose, rotate
from moreact_core.motion.skeleton import HIPS, JOINTS, LEFT, PARENTS, RIGHT, SHOULDERS, Array


def forward(rotations: Array, root: Array, offsets: Array) -> tuple[Array, Array]:
    """World positions (..., 22, 3) and world rotations (..., 22, 3, 3).

    `rotations` (..., 22, 3, 3) are relative to the parent, `root` is (..., 3) and `offsets` (..., 22, 3) broadcasts.
    """
    xp = array_namespace(rotations)
    local = xp.unstack(rotations, axis=-3)  # slicing joint by joint would cost a full-size gradient for each
    positions, frames = [root], [local[0]]
    for joint in range(1, JOINTS):
        parent = PARENTS[joint]
        positions.append(positions[parent] + rotate(frames[parent], offsets[..., joint, :]))
        frames.append(compose(frames[parent], local[joint]))
    return xp.stack(positions, axis=-2), xp.stack(frames, axis=-3)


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
