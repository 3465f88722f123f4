"""Describing an armature to the worker."""

from collections.abc import Generator, Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from moreact_core.wire import OBJECT, Message

from . import keys, records, rigify, sampling, skin, takes, timing

Describing = Generator[float, None, Message]

_TELLING_POSES = 24  # of a rig's own animation: enough to show which way its joints bend
_POSES_IN_TAKE = 8  # enough to show its scale and its ground
_PLACING = ("COPY_LOCATION", "COPY_TRANSFORMS", "CHILD_OF", "ARMATURE")


def _hierarchy(rig: bpy.types.Object, top: str = OBJECT) -> dict[str, str]:
    """Each bone and its parent, parents first. Bones without one hang from `top`."""
    found = {top: OBJECT} if top != OBJECT else {}
    return found | {b.name: b.parent.name if b.parent else top for b in rig.data.bones if b.name != top}


def body_bones(rig: bpy.types.Object) -> dict[str, str]:
    return rigify.body(rig) if rigify.is_rigify(rig) else _hierarchy(rig)


def _skeleton(rig: bpy.types.Object, hierarchy: dict[str, str]) -> Message:
    index = {name: number for number, name in enumerate([OBJECT, *hierarchy])}
    rest = sampling.matrices(rig.data.bones, "matrix_local")[[rig.data.bones.find(name) for name in hierarchy]]
    return {
        "bones": list(index),
        "parents": [-1, *(index[parent] for parent in hierarchy.values())],
        "rest": np.concatenate([np.eye(4)[None], rest]),
    }


def _pose_indices(rig: bpy.types.Object, hierarchy: dict[str, str]) -> list[int]:
    return [rig.pose.bones.find(name) for name in hierarchy]


def present_pose(rig: bpy.types.Object) -> np.ndarray:
    """The body as the user sees it now, keyed or not."""
    evaluated = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return sampling.world_pose(evaluated, _pose_indices(rig, body_bones(rig)))


def _skin(rig: bpy.types.Object, scene: bpy.types.Scene, hierarchy: dict[str, str]) -> Message:
    found = skin.sample(rig, scene)
    numbers = {name: number for number, name in enumerate(hierarchy, 1)}
    numbers |= {name: numbers[rigify.original_of(rig.data.bones[name])] for name in set(found["bones"]) - set(numbers)}
    return found | {"bones": np.array([numbers[name] for name in found["bones"]], dtype=int)}


def describe(rig: bpy.types.Object, scene: bpy.types.Scene, frames: Sequence[int]) -> Describing:
    hierarchy = body_bones(rig)
    chosen = _pose_indices(rig, hierarchy)
    described = _skeleton(rig, hierarchy) | {
        "name": rig.name,
        "fps": timing.fps(scene),
        "lengths": np.array([0, *(rig.data.bones[name].length for name in hierarchy)]),
        "skin": _skin(rig, scene, hierarchy),
        "corrections": records.corrections(scene, rig),
    }
    poses = yield from sampling.sample(rig, scene, frames, lambda posed: sampling.world_pose(posed, chosen))
    return described | {"poses": poses}


def spread(first: int, last: int, count: int = _TELLING_POSES) -> list[int]:
    return np.unique(np.linspace(first, last, count).round().astype(int)).tolist()


def _outer(rig: bpy.types.Object) -> np.ndarray:
    return np.array(rig.matrix_world @ rig.matrix_basis.inverted_safe())


def _scales(rig: bpy.types.Object, chosen: Sequence[int]) -> np.ndarray:
    scales = np.empty(len(rig.pose.bones) * 3, dtype=np.float32)
    rig.pose.bones.foreach_get("scale", scales)
    return np.concatenate([[np.multiply(rig.scale[:], rig.delta_scale[:])], scales.reshape(-1, 3)[chosen]])


def _turn(owner: Any) -> Quaternion:
    if owner.rotation_mode == "QUATERNION":
        return owner.rotation_quaternion.normalized()
    if owner.rotation_mode == "AXIS_ANGLE":
        return Quaternion(owner.rotation_axis_angle[1:], owner.rotation_axis_angle[0])
    return Euler(owner.rotation_euler, owner.rotation_mode).to_quaternion()


def _unscaled_basis(rig: bpy.types.Object, hierarchy: dict[str, str]) -> np.ndarray:
    """From the channels, since a matrix that is scaled to nothing or mirrored does not tell its rotation."""
    deltas = keys.deltas_of(rig)
    own = Matrix.LocRotScale((rig.location + rig.delta_location)[:], Quaternion(deltas["rotation"]) @ _turn(rig), None)
    bones = [rig.pose.bones[name] for name in hierarchy]
    return np.array([own, *(Matrix.LocRotScale(bone.location[:], _turn(bone), None) for bone in bones)])


def _links(rig: bpy.types.Object) -> Message:
    """By bone: the rig's other bones that its constraints read, and whether one of those decides where it is."""
    links: Message = {}
    for bone in rig.pose.bones:
        for constraint in bone.constraints:
            local = getattr(constraint, "target_space", "").startswith("LOCAL") and constraint.type != "ARMATURE"
            read = [name for target, name in timing.constraint_targets(constraint) if target == rig and name]
            if read and constraint.influence and not local:
                link = links.setdefault(bone.name, {"targets": [], "placed": False})
                link["targets"] += read
                link["placed"] |= constraint.type in _PLACING
    return links


def describe_target(rig: bpy.types.Object, scene: bpy.types.Scene, frames: Sequence[int], whole: bool) -> Describing:
    """For keying over `frames`. With `whole`, its poses are those on all of them; else the first is the first's."""
    is_rigify = rigify.is_rigify(rig)
    hierarchy = _hierarchy(rig, rigify.ROOT if is_rigify else OBJECT)
    chosen, bones = _pose_indices(rig, hierarchy), rig.data.bones
    in_take = spread(frames[0], frames[-1], _POSES_IN_TAKE)
    shown = frames if whole else [*in_take, *spread(*timing.animated_frames(rig, scene))]
    described = _skeleton(rig, hierarchy) | {
        "basis": _unscaled_basis(rig, hierarchy),
        "poses_in_take": len(frames if whole else in_take),
        "ground": takes.ground(rig, frames[0], frames[-1]),
        "connected": [bone.name for bone in bones if bone.use_connect and bone.parent],
        "hinged": [bone.name for bone in bones if not bone.use_inherit_rotation],
        "unscaled": [bone.name for bone in bones if bone.inherit_scale.startswith("NONE")],
        "parent_axes": [bone.name for bone in bones if not bone.use_local_location],
        "outer": np.eye(4)[None],
    }
    if is_rigify:
        described |= {"controls": rigify.controls(rig), "poles": rigify.poles(rig)}
    else:
        described |= {"deforming": skin.deforming(rig, scene), "links": _links(rig)}
    described["scales"] = yield from sampling.sample(rig, scene, in_take, lambda posed: _scales(posed, chosen))
    if rig.parent or rig.constraints:
        described["outer"] = yield from sampling.sample(rig, scene, frames, _outer)
    return described | {"body": (yield from describe(rig, scene, shown))}
