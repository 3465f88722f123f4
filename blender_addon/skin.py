"""Which bones a rig's meshes follow, and a sample of those meshes."""

from typing import Any

import bpy
import numpy as np

from moreact_core.wire import Message

from . import body

_POINTS = 3000  # enough to measure the thickness of each limb


def _meshes(rig: bpy.types.Object, scene: bpy.types.Scene) -> list[Any]:
    return [thing for thing in scene.objects if thing.type == "MESH" and thing.find_armature() == rig]


def deforming(rig: bpy.types.Object, scene: bpy.types.Scene) -> list[str]:
    """The bones that carry an object or have a vertex group. Without a mesh, any that is marked to deform may."""
    groups = {name for mesh in _meshes(rig, scene) for name in mesh.vertex_groups.keys()}  # noqa: SIM118
    carrying = {child.parent_bone for child in rig.children if child.parent_type == "BONE"}
    bones = rig.data.bones
    return [b.name for b in bones if b.name in carrying or (b.use_deform and (b.name in groups or not groups))]


def sample(rig: bpy.types.Object, scene: bpy.types.Scene) -> Message:
    """Evenly chosen vertices at rest, in the rig's own space, and the bone that weighs most on each.

    Our own body is left out, since its first take was made without it and one seed gives one take.
    """
    meshes = [mesh for mesh in _meshes(rig, scene) if not mesh.hide_render and not mesh.data.name.startswith(body.MESH)]
    counts = [len(mesh.data.vertices) for mesh in meshes]
    step = sum(counts) // _POINTS + 1
    deforms = {bone.name for bone in rig.data.bones if bone.use_deform}
    points, bones = [], []
    for mesh in meshes:
        names = {group.index: group.name for group in mesh.vertex_groups if group.name in deforms}
        into_rig = rig.matrix_world.inverted_safe() @ mesh.matrix_world
        if mesh.parent == rig:  # right even while the rig is scaled to nothing
            into_rig = mesh.matrix_parent_inverse @ mesh.matrix_basis
        for vertex in map(mesh.data.vertices.__getitem__, range(0, len(mesh.data.vertices), step)):
            weight, group = max(((g.weight, g.group) for g in vertex.groups if g.group in names), default=(0, 0))
            if weight:
                points.append((into_rig @ vertex.co)[:])
                bones.append(names[group])
    return {"points": np.array(points, dtype=np.float32).reshape(-1, 3), "bones": bones}
