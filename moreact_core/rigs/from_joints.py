"""A Motion from joint positions alone. Twist comes from how the limbs fold; hands and toes stay straight."""

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.skeleton import PARENTS, REST_JOINTS, REST_OFFSETS, Array
from moreact_core.rigs.calibration import HINGES, LIMBS, aimed, spanned, trunk_frame
from moreact_core.rigs.from_rig import to_motion
from moreact_core.rigs.rig import Y_UP, Rig

_STRAIGHT = 0.15  # the sine of a bend so slight that the parent's twist counts as much


def from_joints(joints: Array, fps: float, space: Space | None = None, up: tuple[float, float, float] = Y_UP) -> Motion:
    """`joints` (T, 22, 3) are in SMPL's order, in any unit."""
    joints = np.asarray(joints, dtype=np.float32)
    bones = joints - joints[:, [0, *PARENTS[1:]]]
    frames = np.empty((*joints.shape, 3), dtype=np.float32)
    frames[:, sk.PELVIS] = pelvis = trunk_frame(joints, sk.HIPS, sk.HIPS, sk.SPINE[:1] * 2)
    chest = trunk_frame(joints, sk.COLLARS, [sk.CHEST] * 2, [sk.NECK] * 2)
    for step, joint in enumerate(sk.SPINE, 1):
        frames[:, joint] = rot.slerp(pelvis, chest, np.full(len(joints), step / len(sk.SPINE)))
    frames[:, sk.NECK] = frames[:, sk.HEAD] = aimed(chest, REST_OFFSETS[sk.HEAD], bones[:, sk.HEAD])
    frames[:, sk.COLLARS] = chest[:, None]
    for (top, mid, end), hinge in zip(LIMBS, HINGES, strict=True):
        swung = aimed(frames[:, PARENTS[top]], REST_OFFSETS[mid], bones[:, mid])
        bend = rot.cross(rot.unit(bones[:, mid]), rot.unit(bones[:, end]))
        guess = rot.rotate(swung, hinge)
        # A limb that is nearly straight may bend slightly the wrong way; that must not turn it over.
        sure = np.clip(rot.length(bend) / _STRAIGHT - 1, 0, 1)[:, None]
        frames[:, top] = spanned(bones[:, mid], sure * bend + _STRAIGHT * (1 - sure) * guess, REST_OFFSETS[mid], hinge)
        frames[:, mid] = frames[:, end] = aimed(frames[:, top], REST_OFFSETS[end], bones[:, end])
    for ankle, toe in zip(sk.ANKLES, sk.TOES, strict=True):
        frames[:, ankle] = frames[:, toe] = aimed(frames[:, ankle], REST_OFFSETS[toe], bones[:, toe])
    rest = np.broadcast_to(np.eye(3), (sk.JOINTS, 3, 3))
    rig = Rig(sk.JOINT_NAMES, PARENTS, REST_JOINTS, rest, joints, frames, fps, up)
    return to_motion(rig, {name: name for name in sk.JOINT_NAMES}, space)
