"""Forward kinematics and facing, on the array API."""

from array_api_compat import array_namespace

from moreact_core.motion.rotations import compose, rotate
from moreact_core.motion.skeleton import HIPS, JOINTS, LEFT, PARENTS, RIGHT, SHOULDERS, Array


def forward(rotations: Array, root: Array, offsets: Array) -> tuple[Array, Array]:
    """World positions (..., 22, 3) and world rotations (..., 22, 3, 3).

    `rotations` (..., 22, 3, 3) are relative to the parent, `root` is (..., 3) and `offsets` (..., 22, 3) broadcasts.
    """
    xp = array_namespace(rotations)
    positions, frames = [root], [rotations[..., 0, :, :]]
    for joint in range(1, JOINTS):
        parent = PARENTS[joint]
        positions.append(positions[parent] + rotate(frames[parent], offsets[..., joint, :]))
        frames.append(compose(frames[parent], rotations[..., joint, :, :]))
    return xp.stack(positions, axis=-2), xp.stack(frames, axis=-3)


def facing(joints: Array) -> Array:
    """The yaw (...) of joints (..., 22, 3), from the lines across the hips and the shoulders."""
    across = sum(joints[..., pair[LEFT], :] - joints[..., pair[RIGHT], :] for pair in (HIPS, SHOULDERS))
    return array_namespace(joints).atan2(-across[..., 2], across[..., 0])  # type: ignore[index]
