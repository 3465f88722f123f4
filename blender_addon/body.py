"""The reactor that the add-on makes: an SMPL armature and MakeHuman's CC0 body."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from moreact_core.motion.skeleton import JOINT_NAMES
from moreact_core.wire import Message

from .sampling import scratch_scene

MESH = "Reactor body"
_COLOURS: Any = (
    (0.1, 0.35, 0.7, 1),
    (0.12, 0.5, 0.3, 1),
    (0.45, 0.2, 0.6, 1),
    (0.7, 0.6, 0.08, 1),
)  # one each, in turn


def add_bones(rig: bpy.types.Object, skeleton: Message) -> None:
    """Edit Mode is entered in a scene of its own, so that the user's mode and selection stay."""
    with scratch_scene() as scene:
        scene.collection.objects.link(rig)
        layer = scene.view_layers[0]
        layer.update()
        layer.objects.active = rig
        with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=rig, object=rig):
            bpy.ops.object.mode_set(mode="EDIT")
            bones = rig.data.edit_bones
            for index, name in enumerate(skeleton["bones"][1:], 1):
                bone = bones.new(name)
                bone.tail = (0, skeleton["lengths"][index], 0)
                bone.matrix = Matrix(skeleton["rest"][index].tolist())
                bone.parent = bones.get(skeleton["bones"][skeleton["parents"][index]])
                bone.use_deform = name in JOINT_NAMES
            bpy.ops.object.mode_set(mode="OBJECT")


def _skin(thing: bpy.types.Object, skeleton: Message) -> None:
    with np.load(Path(__file__).with_name("assets") / "body.npz") as stored:
        vertices, quads, weights = stored["vertices"], stored["quads"].astype(np.int32), stored["weights"]
        steps, scale = int(stored["weight_steps"]), skeleton["scale"]
        moves = skeleton["rest"][-len(JOINT_NAMES) :, :3, 3] - stored["joints"] * scale
    vertices = vertices * scale + weights / weights.sum(1, keepdims=True) @ moves
    mesh = thing.data
    mesh.vertices.add(len(vertices))
    mesh.loops.add(quads.size)
    mesh.polygons.add(len(quads))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", quads.ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, quads.size, quads.shape[1], dtype=np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    for name, column in zip(JOINT_NAMES, weights.T, strict=True):
        group = thing.vertex_groups.new(name=name)
        for step in np.unique(column[column > 0]).tolist():
            group.add(np.flatnonzero(column == step).tolist(), step / steps, "REPLACE")


def create(scene: bpy.types.Scene, skeleton: Message, made: list[bpy.types.ID]) -> bpy.types.Object:
    """Everything that it creates is added to `made`, so that a failure can be cleared away."""
    armature, mesh = bpy.data.armatures.new("Reactor"), bpy.data.meshes.new(MESH)
    rig, skin = bpy.data.objects.new("Reactor", armature), bpy.data.objects.new(MESH, mesh)
    material = bpy.data.materials.new("Reactor")
    made += [rig, skin, armature, mesh, material]
    add_bones(rig, skeleton)
    _skin(skin, skeleton)
    earlier = sum(bool(record.made_for) for record in scene.moreact.rigs)
    material.diffuse_color = skin.color = _COLOURS[earlier % len(_COLOURS)]
    material.roughness = 0.6
    if material.node_tree:
        for node in material.node_tree.nodes:
            if node.type == "BSDF_PRINCIPLED":
                node.inputs["Base Color"].default_value = material.diffuse_color
    mesh.materials.append(material)
    armature.display_type, rig.show_in_front = "STICK", True
    rig.matrix_basis = Matrix(skeleton["placement"].tolist())
    skin.parent = rig
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    for thing in (rig, skin):
        scene.collection.objects.link(thing)
    return rig
