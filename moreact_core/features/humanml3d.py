"""The paper's 263 features, and the actor-centred frame that they are taken in.

The layout is HumanML3D's, except that the first four are absolute and the rotations are SMPL's own:

    0        yaw, unwrapped along the clip
    1:4      the pelvis
    4:67     joints 1–21 from the floor under the pelvis, with the yaw taken out
    67:193   their rotations, as the first column and then the second
    193:259  each joint's move to the next frame, with the yaw taken out
    259:263  foot contacts

Functions of arrays are on the array API and take any leading axes before time.
"""

from dataclasses import dataclass, replace

import numpy as np
from array_api_compat import array_namespace

from moreact_core.motion import rotations as rot
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import ANKLES, JOINTS, LEFT, PELVIS, RIGHT, TOES, Array

WIDTH = 263
YAW, ROOT, TRAJECTORY = 0, slice(1, 4), slice(0, 4)
POSITIONS, ROTATIONS, VELOCITIES, CONTACTS = slice(4, 67), slice(67, 193), slice(193, 259), slice(259, 263)
GROUPS = (*(slice(channel, channel + 1) for channel in range(4)), POSITIONS, ROTATIONS, VELOCITIES, CONTACTS)

FEET = (ANKLES[LEFT], TOES[LEFT], ANKLES[RIGHT], TOES[RIGHT])
# InterGen's thresholds: a foot is in contact when it is this low, and moves less than this in a frame.
CONTACT_HEIGHTS = (0.12, 0.05, 0.12, 0.05)
CONTACT_SPEED = 0.001**0.5


@dataclass(frozen=True)
class Origin:
    """The floor point and the facing of an actor's first frame."""

    x: float
    z: float
    yaw: float

    @classmethod
    def of(cls, actor: Motion) -> "Origin":
        return cls(float(actor.root[0, 0]), float(actor.root[0, 2]), float(facing(actor[:1].joints[0])))

    def normalise(self, motion: Motion) -> Motion:
        """Into the frame where that actor starts at the origin, facing +Z."""
        return motion.moved(shift=(-self.x, 0, -self.z)).moved(-self.yaw)

    def restore(self, motion: Motion) -> Motion:
        return motion.moved(self.yaw, (self.x, 0, self.z))


def turned(points: Array, yaw: Array) -> Array:
    """(..., J, 3) points turned about the vertical by (...) radians."""
    return rot.rotate(rot.from_yaw(yaw)[..., None, :, :], points)


def moves(joints: Array, mask: Array | None = None) -> Array:
    """(..., T, J, 3) displacements to the next frame. The last frame, or the last in `mask`, repeats the one before."""
    if joints.shape[-3] == 1:
        return joints * 0
    xp = array_namespace(joints)
    steps = joints[..., 1:, :, :] - joints[..., :-1, :, :]
    ahead = xp.concat([steps, steps[..., -1:, :, :]], axis=-3)
    if mask is None:
        return ahead
    followed = xp.concat([mask[..., 1:], mask[..., -1:]], axis=-1)
    return xp.where(followed[..., None, None], ahead, xp.concat([steps[..., :1, :, :], steps], axis=-3))


def foot_contacts(joints: Array, steps: Array) -> Array:
    """(..., 4) zeros and ones, in the order of `FEET`, from joints and their `moves`."""
    xp = array_namespace(joints)
    touching = [
        (joints[..., joint, 1] < height) & (rot.length(steps[..., joint, :]) < CONTACT_SPEED)
        for joint, height in zip(FEET, CONTACT_HEIGHTS, strict=True)
    ]
    return xp.astype(xp.stack(touching, axis=-1), joints.dtype)


def flat(per_joint: Array) -> Array:
    return per_joint.reshape(*per_joint.shape[:-2], -1)


def on_floor(root: Array) -> Array:
    """(..., 3) -> (..., 1, 3), at height 0."""
    return array_namespace(root).stack([root[..., 0], root[..., 1] * 0, root[..., 2]], axis=-1)[..., None, :]


def _unwrapped(yaw: Array) -> Array:
    """From a start in −90°…270°, so that neither facing the actor nor facing its way lies on the cut."""
    xp = array_namespace(yaw)
    jumps = xp.concat([yaw[..., :1] - np.pi / 2, yaw[..., 1:] - yaw[..., :-1]], axis=-1)
    return yaw - 2 * np.pi * xp.round(jumps / (2 * np.pi)).cumsum(-1)


def encode(joints: Array, rotations: Array, mask: Array | None = None) -> Array:
    """(..., T, 263) from world joints (..., T, 22, 3) and the 6D rotations (..., T, 21, 6) of joints 1–21."""
    yaw, root, steps = _unwrapped(facing(joints)), joints[..., PELVIS, :], moves(joints, mask)
    local = turned(joints[..., 1:, :] - on_floor(root), -yaw)
    parts = [yaw[..., None], root, flat(local), flat(rotations), flat(turned(steps, -yaw))]
    return array_namespace(joints).concat([*parts, foot_contacts(joints, steps)], axis=-1)


def joints_of(features: Array) -> Array:
    """(..., 22, 3) world positions."""
    root = features[..., ROOT]
    local = features[..., POSITIONS].reshape(*features.shape[:-1], JOINTS - 1, 3)
    others = turned(local, features[..., YAW]) + on_floor(root)
    return array_namespace(features).concat([root[..., None, :], others], axis=-2)


def rotations_of(features: Array) -> Array:
    """(..., 21, 6)."""
    return features[..., ROTATIONS].reshape(*features.shape[:-1], JOINTS - 1, 6)


def posed(joints: Array, rotations: Array, like: Motion) -> Motion:
    """A motion on `like`'s body from world joints (T, 22, 3) and 6D rotations (T, 21, 6).

    The root's rotation is not among the features; it is the one that best carries the body onto the joints.
    """
    local = np.concatenate([np.broadcast_to(np.eye(3), (len(joints), 1, 3, 3)), rot.from_6d(rotations)], axis=1)
    unturned = replace(like, rotations=local, root=np.zeros((len(joints), 3)))
    u, _, vt = np.linalg.svd(rot.inverse(joints - joints[:, :1]) @ unturned.joints)
    u[..., 2] *= np.linalg.det(u @ vt)[:, None]
    local[:, 0] = u @ vt
    return replace(like, rotations=local, root=joints[:, PELVIS])


def to_motion(features: Array, like: Motion) -> Motion:
    """The motion that `features` encode, with the body, rate and space of `like`."""
    return posed(joints_of(features), rotations_of(features), like)
