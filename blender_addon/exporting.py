"""Writing takes for a game engine: baked onto a plain skeleton, then through Blender's own exporters."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from moreact_core import MoReactError
from moreact_core.files.atomic import atomic
from moreact_core.wire import OBJECT, Message

from . import body, client, clips, compat, generation, keys, rigify, sampling
from .jobs import Steps

SUFFIXES = {"GODOT": ".glb", "UNITY": ".fbx", "UNREAL": ".fbx"}
_UNITS = {"UNREAL": 100.0}  # in a metre; Unreal would otherwise find a scale of 100 on the root bone
_UNREAL_RIG = "Armature"  # under any other name, Unreal makes the object a bone above the root
_NUMBERED = re.compile(r"\.\d{3}$")


def _meshes(rig: bpy.types.Object, scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Those that it deforms, and those that its bones carry."""
    return [
        thing
        for thing in scene.objects
        if thing.type == "MESH"
        and not thing.hide_render
        and (thing.find_armature() == rig or (thing.parent == rig and thing.parent_bone in rig.data.bones))
    ]


def _skeleton(rig: bpy.types.Object, meshes: list[bpy.types.Object]) -> dict[str, str]:
    """The deform bones and the root, each with its parent among them, parents first."""
    bones, is_rigify = rig.data.bones, rigify.is_rigify(rig)
    kept = {bone.name for bone in bones if bone.use_deform} | {mesh.parent_bone for mesh in meshes} - {""}
    tops = {bones[name].parent_recursive[-1].name for name in kept if name in bones and bones[name].parent}
    kept |= {rigify.ROOT} if is_rigify else tops

    def parent_of(bone: bpy.types.Bone) -> str:
        """Rigify hangs deform bones from ORG- bones, whose DEF- twins stand in for them."""
        names = (name for above in bone.parent_recursive for name in (above.name, above.name.replace("ORG-", "DEF-")))
        below = {bone.name, *(child.name for child in bone.children_recursive)}
        found = next((name for name in names if name in kept and name not in below), OBJECT)
        return rigify.ROOT if is_rigify and found == OBJECT and bone.name != rigify.ROOT else found

    parents, ordered = {bone.name: parent_of(bone) for bone in bones if bone.name in kept}, [OBJECT]
    for parent in ordered:
        ordered += [name for name in parents if parents[name] == parent]
    return {name: parents[name] for name in ordered[1:]}


def _clip_names(chosen: list[bpy.types.Action]) -> list[str]:
    """Without Blender's “.001”, unless it tells two apart."""
    bare = [_NUMBERED.sub("", take.name) for take in chosen]
    counts = Counter(bare)
    return [name if counts[name] == 1 else take.name for name, take in zip(bare, chosen, strict=True)]


@contextmanager
def _called(thing: bpy.types.Object, name: str) -> Iterator[None]:
    """Objects cannot share a name, so one that has it lends it."""
    owner: bpy.types.Object | None = bpy.data.objects.get((name, None))
    if owner and owner != thing:
        owner.name = "MoReact lent"
    thing.name = name
    try:
        yield
    finally:
        if owner and owner != thing:
            thing.name, owner.name = "MoReact export", name


@contextmanager
def _shown(scene: bpy.types.Scene) -> Iterator[None]:
    """In the window itself, since the glTF exporter switches that whatever the context says."""
    compat.renew_context()
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    home, layer = window.scene, window.view_layer
    try:
        with bpy.context.temp_override(window=window):
            window.scene = scene
            yield
    finally:
        window.scene = home
        window.view_layer = layer
        compat.renew_context()


def _add_clips(rig: bpy.types.Object, baked: Message, names: list[str], made: list[bpy.types.ID]) -> None:
    """Each on an NLA track of its own, since both exporters name a clip after that."""
    animation = rig.animation_data_create()
    for name, clip in zip(names, baked["clips"], strict=True):
        made.append(action := compat.new_action(name))
        paths = [(index, rig.pose.bones[bone]) for index, bone in enumerate(baked["bones"]) if index]
        keys.write(action, {bone.path_from_id(kind): clip[kind][:, index] for index, bone in paths for kind in clip}, 0)
        compat.assign(animation, action)
        track = animation.nla_tracks.new()
        strip = track.strips.new(name, 0, action)
        compat.copy_slot(animation, strip)
        track.name, strip.name, strip.extrapolation = name, name, "NOTHING"
    animation.action = None


def _bind(mesh: bpy.types.Object, source: bpy.types.Object, rig: bpy.types.Object, stance: Matrix) -> bpy.types.Object:
    """A copy of `mesh` that sits on `rig` at rest as it does on `source`."""
    copy, carried = mesh.copy(), mesh.parent == source and mesh.parent_type == "BONE"
    place = source.matrix_world.inverted_safe() @ mesh.matrix_world
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.hide_viewport, copy.matrix_parent_inverse = rig, False, Matrix()
    if carried:
        posed, bone = source.pose.bones[mesh.parent_bone], rig.data.bones[mesh.parent_bone]
        place = posed.bone.matrix_local @ posed.matrix.inverted_safe() @ place
        copy.matrix_parent_inverse = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()
    else:
        copy.parent_type = "OBJECT"
    copy.matrix_basis = stance @ place
    for modifier in copy.modifiers:
        if modifier.type == "ARMATURE" and modifier.object == source:
            modifier.object = rig
    return copy


def _run_exporter(path: Path, engine: str, meshes: list[bpy.types.Object]) -> None:
    if engine == "GODOT":
        done = bpy.ops.export_scene.gltf(
            filepath=str(path),
            use_active_scene=True,
            export_animation_mode="NLA_TRACKS",
            export_anim_slide_to_zero=True,
            export_apply=any(modifier.type != "ARMATURE" for mesh in meshes for modifier in mesh.modifiers),
        )
    else:
        done = bpy.ops.export_scene.fbx(
            filepath=str(path),
            object_types={"ARMATURE", "MESH"},
            apply_scale_options="FBX_SCALE_ALL" if engine == "UNITY" else "FBX_SCALE_NONE",
            mesh_smooth_type="FACE",
            add_leaf_bones=False,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0,
            path_mode="COPY",
            embed_textures=True,
        )
    if done != {"FINISHED"}:
        raise MoReactError("Blender's exporter gave up; the system console has the details.")


def _write(
    home: bpy.types.Scene, source: bpy.types.Object, baked: Message, names: list[str], path: Path, engine: str
) -> None:
    armature, meshes = bpy.data.armatures.new("MoReact export"), _meshes(source, home)
    rig = bpy.data.objects.new("MoReact export", armature)
    made: list[bpy.types.ID] = [rig, armature]
    try:
        with ExitStack() as borrowed:
            body.add_bones(rig, baked)
            for bone in armature.bones:
                bone.use_deform = True
            _add_clips(rig, baked, names, made)
            scene = borrowed.enter_context(sampling.scratch_scene())
            scene.render.fps, scene.render.fps_base, scene.frame_start = home.render.fps, home.render.fps_base, 0
            scene.unit_settings.scale_length = 1 / _UNITS.get(engine, 1)
            scene.collection.objects.link(rig)
            named = [(rig, _UNREAL_RIG if engine == "UNREAL" else source.name)]
            for mesh in meshes:
                made.append(copy := _bind(mesh, source, rig, Matrix(baked["stance"].tolist())))
                scene.collection.objects.link(copy)
                named.append((copy, mesh.name))
            for thing, name in named:
                borrowed.enter_context(_called(thing, name))
            scene.frame_set(-1)  # before every clip, so that the file's default pose is the rest pose
            with atomic(path) as scratch, _shown(scene):
                _run_exporter(scratch, engine, meshes)
    finally:
        bpy.data.batch_remove(made)


def export(scene: bpy.types.Scene, chosen: list[bpy.types.Action], path: Path, engine: str, in_place: bool) -> Steps:
    """The `chosen` takes are all of one reactor."""
    rig, worker, names = chosen[0].moreact.reactor, client.worker(), _clip_names(chosen)
    skeleton = _skeleton(rig, _meshes(rig, scene))
    bones, posed, sampled = [OBJECT, *skeleton], [rig.pose.bones.find(name) for name in skeleton], []
    for done, take in enumerate(chosen):
        yield "Reading the takes", done / len(chosen) / 2
        with clips.playing(rig, scene, take) as copy:
            frames = clips.frames_of(take)
            poses = clips.finish(sampling.sample(copy, scene, frames, lambda seen: sampling.world_pose(seen, posed)))
            sampled.append({"body": clips.describe(rig, copy, scene, frames), "poses": poses})
    request = {
        "kind": "export",
        "bones": bones,
        "parents": [-1, *map(bones.index, skeleton.values())],
        "rest": np.array([Matrix(), *(rig.data.bones[name].matrix_local for name in skeleton)]),
        "lengths": np.array([0, *(rig.data.bones[name].length for name in skeleton)]),
        "takes": sampled,
        "in_place": in_place,
        "units": scene.unit_settings.scale_length * _UNITS.get(engine, 1),
    }
    baked = yield from generation.staged(worker.ask(request), "Baking", (0.5, 0.8), scene, [rig])
    _write(scene, rig, baked, names, path, engine)
    return []
