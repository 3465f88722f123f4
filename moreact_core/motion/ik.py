"""Two-bone inverse kinematics for arms and legs, over all frames at once."""

from dataclasses import replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import ANKLES, HIPS, KNEES, PARENTS, PELVIS, WRISTS, Array

# The axis, in the upper bone's frame, about which each limb folds.
_HINGES = {
    ANKLES[0]: (1.0, 0.0, 0.0),
    ANKLES[1]: (1.0, 0.0, 0.0),
    WRISTS[0]: (0.0, -1.0, 0.0),
    WRISTS[1]: (0.0, 1.0, 0.0),
}
OUTWARD = np.array([1, -1], dtype=np.float32)  # the X direction of each side
_SOFT = 0.02  # the share of a limb's length over which it eases into straight, so that it never snaps


def reach(motion: Motion, targets: dict[int, Array]) -> Motion:
    """Bend limbs so that each named ankle or wrist comes as near as it can to its (T, 3) world target.

    Feet keep their world rotation and hands follow the forearm. A limb already at its target does not move.
    """
    ends = list(targets)
    middles = [PARENTS[end] for end in ends]
    tops = [PARENTS[middle] for middle in middles]
    joints, world = motion.joints, motion.world_rotations
    upper, lower = joints[:, middles] - joints[:, tops], joints[:, ends] - joints[:, middles]
    wanted = np.stack(list(targets.values()), axis=1).astype(np.float32) - joints[:, tops]
    a, b, now = rot.length(upper), rot.length(lower), rot.length(upper + lower)

    easy = np.maximum((a + b) * (1 - _SOFT), now)
    spare = np.maximum((a + b) * 0.9995 - easy, 1e-6)
    span = np.maximum(rot.length(wanted), np.minimum(now, 0.25 * (a + b)))
    span = np.minimum(span, easy) + spare * np.tanh(np.maximum(span - easy, 0) / spare)

    # A nearly straight limb has no plane of its own, so the anatomical hinge decides.
    hinge = rot.rotate(world[:, tops], np.array([_HINGES[end] for end in ends], dtype=np.float32))
    bend = rot.cross(upper, lower) / (a * b)[..., None]
    axis = rot.unit(bend + 0.5 * hinge * np.clip(1 - rot.length(bend) / 0.5, 0, 1)[..., None])
    # Turning the lower bone by t about the axis gives upper·lower = fixed + p cos t + q sin t.
    fixed = (upper * axis).sum(-1) * (lower * axis).sum(-1)
    p, q = (upper * lower).sum(-1) - fixed, (upper * rot.cross(axis, lower)).sum(-1)
    straight = np.arctan2(q, p)
    opening = np.arccos(np.clip(((span**2 - a**2 - b**2) / 2 - fixed) / np.hypot(p, q), -1, 1))
    # A limb that was captured bent slightly backwards crosses over gradually, as the correction grows.
    gradual = np.where(straight > 0, np.clip(np.abs(span - now) / 0.02, 0, 1), 1)
    fold = rot.from_rotvec(axis * ((straight + opening) * gradual)[..., None].astype(np.float32))
    swing = rot.between(upper + rot.rotate(fold, lower), wanted)

    top, middle = swing @ world[:, tops], swing @ fold @ world[:, middles]
    rotations = motion.rotations.copy()
    rotations[:, tops] = rot.inverse(world[:, [PARENTS[joint] for joint in tops]]) @ top
    rotations[:, middles] = rot.inverse(top) @ middle
    for index, end in enumerate(ends):
        if end in ANKLES:
            rotations[:, end] = rot.inverse(middle[:, index]) @ world[:, end]
    return replace(motion, rotations=rotations)


def with_wrists(motion: Motion, wrists: Array) -> Motion:
    """Both arms reach for (T, 2, 3) targets."""
    return reach(motion, {wrist: wrists[:, side] for side, wrist in enumerate(WRISTS)})


def knees_out(motion: Motion, angles: Array) -> Motion:
    """Swivel the legs outward by (T, 2) radians. The feet stay as they are."""
    world, axes = motion.world_rotations, rot.unit(motion.joints[:, HIPS] - motion.joints[:, ANKLES])
    swivel, rotations = rot.from_rotvec(axes * (OUTWARD * angles)[..., None]), motion.rotations.copy()
    rotations[:, HIPS] = rot.inverse(world[:, [PELVIS]]) @ swivel @ world[:, HIPS]
    rotations[:, ANKLES] = rot.inverse(swivel @ world[:, KNEES]) @ world[:, ANKLES]
    return replace(motion, rotations=rotations)
