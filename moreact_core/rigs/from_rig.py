"""A humanoid rig's animation as a Motion, on the rig's own proportions."""

from dataclasses import replace

import numpy as np

from moreact_core.motion import limits
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.skeleton import PARENTS, REST_JOINTS, REST_OFFSETS, Array
from moreact_core.rigs import ground
from moreact_core.rigs.calibration import Calibration, aimed, calibrate, middle
from moreact_core.rigs.humanoid import bone_indices, map_humanoid
from moreact_core.rigs.rig import BoneMap, Rig, even_frames

_PELVIS_ABOVE_HIPS = -middle(REST_OFFSETS, sk.HIPS)
_ONLY_CHILD = {parent: joint for joint, parent in enumerate(PARENTS) if joint and PARENTS.count(parent) == 1}
_AIMABLE = 0.04  # m; a shorter bone has no direction to speak of
_UPRIGHT = 0.95  # the least cosine between up and a rest pose that stands on the floor
_RIGID = 1e-4  # m; a joint this near its place needs no aiming


def _complete(joints: Array, frames: Array, mapped: Array, size: float) -> None:
    """Place, in `joints`, our pelvis and each joint that the rig lacks, fixed in its parent's frame."""
    joints[:, sk.PELVIS] = middle(joints, sk.HIPS) + rot.rotate(frames[:, sk.PELVIS], _PELVIS_ABOVE_HIPS * size)
    for joint in np.flatnonzero(~mapped).tolist():
        parent = PARENTS[joint]
        offset = REST_OFFSETS[joint] * size
        if joint in sk.SPINE + sk.COLLARS:  # these share out the way to the shoulders as ours do
            goal = sk.SHOULDERS if joint in sk.SPINE else [_ONLY_CHILD[joint]] * 2
            way = rot.rotate(rot.inverse(frames[:, parent]), middle(joints, goal) - joints[:, parent]).mean(0)
            ours = middle(REST_JOINTS, goal) - REST_JOINTS[parent]
            offset = REST_OFFSETS[joint] * (rot.length(way) / rot.length(ours))
        joints[:, joint] = joints[:, parent] + rot.rotate(frames[:, parent], offset)


def bone_offsets(joints: Array, frames: Array) -> Array:
    chosen, parents = even_frames(len(joints)), [0, *PARENTS[1:]]
    joints, frames = joints[chosen], frames[chosen]
    return np.median(rot.rotate(rot.inverse(frames[:, parents]), joints - joints[:, parents]), axis=0)


def _follow(joints: Array, frames: Array, offsets: Array, size: float) -> None:
    """Turn `frames` so that rigid bones still point at the rig's joints where it stretches or has bones between."""
    placed = joints.copy()
    for joint in range(sk.JOINTS):
        if joint:
            parent = PARENTS[joint]
            placed[:, joint] = placed[:, parent] + rot.rotate(frames[:, parent], offsets[joint])
        child = _ONLY_CHILD.get(joint)
        if child is not None and rot.length(offsets[child]) > _AIMABLE * size:
            way = joints[:, child] - placed[:, joint]
            if np.abs(rot.rotate(frames[:, joint], offsets[child]) - way).max() > _RIGID * size:
                frames[:, joint] = aimed(frames[:, joint], offsets[child], way)


def body_of(rig: Rig, calibration: Calibration) -> tuple[Array, Array, float]:
    """All 22 world positions and rotations in the rig's units and axes, and its size in them."""
    joints, frames = calibration.pose(rig)
    size = sk.body_size(bone_offsets(joints, frames))
    hips = joints[:, sk.HIPS[sk.LEFT]] - joints[:, sk.HIPS[sk.RIGHT]]
    line = np.median(rot.rotate(rot.inverse(frames[:, sk.PELVIS]), hips), axis=0)
    frames[:, sk.PELVIS] = aimed(frames[:, sk.PELVIS], line, hips)
    _complete(joints, frames, calibration.mapped, size)
    return joints, frames, size


def with_flat_soles(rig: Rig, calibration: Calibration, axes: Array) -> Calibration:
    """Corrected so that the feet lie flat while they are planted."""
    if calibration.settled:
        return calibration
    joints, frames, size = body_of(rig, calibration)
    soles = ground.sole_corrections(joints @ axes.T / size, axes @ frames[:, sk.ANKLES + sk.TOES], rig.fps)
    corrections = calibration.corrections.copy()
    for feet in (sk.ANKLES, sk.TOES):
        corrections[feet] = corrections[feet] @ soles
    return replace(calibration, corrections=corrections)


def axes_of(rig: Rig, calibration: Calibration) -> Array:
    """The turn from the rig's axes into the core's."""
    if rig.up_is_certain:
        return ground.axes_for(rig.up)
    joints, frames, size = body_of(rig.sampled(), calibration)
    rest_up = calibration.pose(rig.at_rest())[1][0, sk.PELVIS, :, 1] if calibration.from_rest else None
    return ground.find_axes(joints / size, frames, rig.up, rest_up)


def rest_level(rig: Rig, calibration: Calibration, axes: Array) -> float | None:
    """The height of the floor on which the rest pose stands, in the rig's units, if it stands upright."""
    joints, frames, size = body_of(rig.at_rest(), calibration)
    if not calibration.from_rest or (axes @ frames[0, sk.PELVIS])[1, 1] < _UPRIGHT:
        return None
    return float(ground.lowest_levels(joints @ axes.T / size)[0]) * size


def _floor(rig: Rig, calibration: Calibration, axes: Array, joints: Array, size: float) -> float:
    """Under the poses, unless a file's rest pose stands at zero and so shows that they are all on something."""
    level = ground.find_floor(joints / size, rig.fps)
    if rig.up_is_certain or not ground.is_raised(level, 0.0):
        return level * size
    at_rest = rest_level(rig, calibration, axes)
    return 0.0 if at_rest is not None and abs(at_rest) < ground.SAME_FLOOR * size else level * size


def to_motion(rig: Rig, bone_map: BoneMap | None = None, space: Space | None = None) -> Motion:
    """Pass another motion's `space` to read this one into the same units, axes and floor."""
    limits.check_length(len(rig), rig.fps)
    limits.check_numbers(rig.heads, rig.rotations)
    calibration = calibrate(rig, bone_indices(rig, map_humanoid(rig) if bone_map is None else bone_map))
    axes = axes_of(rig, calibration) if space is None else space.axes.astype(np.float32)
    joints, frames, size = body_of(rig, with_flat_soles(rig, calibration, axes))
    joints, frames = joints @ axes.T, axes @ frames
    offsets = bone_offsets(joints, frames)
    _follow(joints, frames, offsets, size)

    if space is None:
        space = Space(axes, ground.metres_per_unit(size), _floor(rig, calibration, axes, joints, size))
    frames[:, 1:] = rot.inverse(frames[:, PARENTS[1:]]) @ frames[:, 1:]
    root = (joints[:, sk.PELVIS] - (0, space.floor, 0)) * space.metres_per_unit
    return Motion(frames, root, rig.fps, offsets * space.metres_per_unit, space)
