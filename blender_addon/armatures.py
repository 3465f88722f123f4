"""Describing an armature to the worker."""

from collections.abc import Generator, Sequence

import bpy
import numpy as np

from moreact_core.wire import OBJECT, Message

from . import records, rigify, sampling

Describing = Generator[float, None, Message]

_TELLING_POSES = 24  # of a rig's own animation: enough to show which way its joints bend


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


def describe(rig: bpy.types.Object, scene: bpy.types.Scene, frames: Sequence[int]) -> Describing:
    hierarchy = body_bones(rig)
    chosen = _pose_indices(rig, hierarchy)
    described = _skeleton(rig, hierarchy) | {
        "name": rig.name,
        "fps": scene.render.fps / scene.render.fps_base,
        "corrections": records.corrections(scene, rig),
    }
    poses = yield from sampling.sample(rig, scene, frames, lambda posed: sampling.world_pose(posed, chosen))
    return described | {"poses": poses}


def spread(first: int, last: int) -> list[int]:
    return np.unique(np.linspace(first, last, _TELLING_POSES).round().astype(int)).tolist()


def _outer(rig: bpy.types.Object) -> np.ndarray:
    return np.array(rig.matrix_world @ rig.matrix_basis.inverted_safe())


def describe_target(
    rig: bpy.types.Object, scene: bpy.types.Scene, frames: Sequence[int], shown: Sequence[int]
) -> Describing:
    """For keying over `frames`. Its own animation is read on the frames `shown`."""
    is_rigify = rigify.is_rigify(rig)
    hierarchy = _hierarchy(rig, rigify.ROOT if is_rigify else OBJECT)
    basis = sampling.matrices(rig.pose.bones, "matrix_basis")[_pose_indices(rig, hierarchy)]
    described = _skeleton(rig, hierarchy) | {
        "basis": np.concatenate([np.array(rig.matrix_basis)[None], basis]),
        "controls": rigify.controls(rig) if is_rigify else None,
        "connected": [bone.name for bone in rig.data.bones if bone.use_connect and bone.parent],
        "hinged": [bone.name for bone in rig.data.bones if not bone.use_inherit_rotation],
        "parent_axes": [bone.name for bone in rig.data.bones if not bone.use_local_location],
        "outer": np.eye(4)[None],
    }
    if rig.parent or rig.constraints:
        described["outer"] = yield from sampling.sample(rig, scene, frames, _outer)
    return described | {"body": (yield from describe(rig, scene, shown))}
