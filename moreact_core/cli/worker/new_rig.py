"""The SMPL armature that the add-on creates when the user names no reactor."""

import numpy as np

from moreact_core.cli.worker.armature import Armature
from moreact_core.cli.worker.target import Target
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.ground import Z_UP_AXES
from moreact_core.wire import OBJECT

BONES = [OBJECT, "root", *sk.JOINT_NAMES]
PARENTS = [-1, 0, *(parent + 2 for parent in sk.PARENTS)]
# Bones point at their first child; these have none, or one that is off to the side. In metres.
_TIPS = {
    sk.PELVIS: (0, 0.1, 0),
    sk.HEAD: (0, 0.17, 0),
    **dict.fromkeys(sk.TOES, (0, 0, 0.07)),
    **{wrist: (side * 0.1, 0, 0) for wrist, side in zip(sk.WRISTS, (1, -1), strict=True)},
}
_ROOT_LENGTH = 0.3


def _matrices(rotations: Array, heads: Array) -> Array:
    matrices = np.tile(np.eye(4), (len(heads), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = rotations, heads
    return matrices


def new_rig(motion: Motion) -> tuple[Target, Array]:
    """A rig on `motion`'s own skeleton, standing where it starts, and its bones' lengths."""
    space, size = motion.space, motion.size
    joints = sk.rest_joints(motion.offsets)
    joints[:, 1] += sk.ANKLE_HEIGHT * size - joints[sk.ANKLES, 1].mean()
    tips = np.array(
        [np.multiply(_TIPS[j], size) if j in _TIPS else motion.offsets[sk.PARENTS.index(j)] for j in range(sk.JOINTS)]
    )
    # Y runs along the bone, and Z points forward, or up on the feet.
    fronts = np.array([(0, 1, 0) if j in sk.ANKLES + sk.TOES else (0, 0, 1) for j in range(sk.JOINTS)], dtype=float)
    axes = rot.from_6d(np.concatenate([rot.cross(tips, fronts), tips], axis=-1))
    bones = _matrices(Z_UP_AXES.T @ axes, joints @ Z_UP_AXES / space.metres_per_unit)
    rest = np.concatenate([[np.eye(4)] * 2, bones])

    turn = space.axes.T @ rot.from_yaw(np.asarray(facing(motion.joints[0]))) @ Z_UP_AXES
    placement = _matrices(turn, space.from_core(motion.root[:1] * (1, 0, 1)))
    mapping = dict(zip(sk.JOINT_NAMES, sk.JOINT_NAMES, strict=True))
    target = Target(
        body=Armature("Reactor", BONES, PARENTS, rest, (placement @ rest)[None], motion.fps, mapping),
        bones=BONES,
        parents=PARENTS,
        rest=rest,
        basis=np.concatenate([placement, [np.eye(4)] * (len(BONES) - 1)]),
        scales=np.ones((1, len(BONES), 3)),
        outer=np.eye(4)[None],
    )
    return target, np.array([0, _ROOT_LENGTH * size, *rot.length(tips)]) / space.metres_per_unit
