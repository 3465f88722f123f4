"""Scenes to test in, and measurements of them in world space."""

import os
from pathlib import Path

import bpy

import addon_utils  # isort: skip  (exists once bpy is imported)
import numpy as np

MODULE = "bl_ext.user_default.moreact"
RIGS, CMU = Path(os.environ["MOREACT_RIGS"]), Path(os.environ["MOREACT_CMU"])
HANDSHAKE = CMU / "pairs" / "18_01.bvh"

# Each rig's thigh, shin, foot, upper arm, forearm and hand, written out here so as not to trust the mapping.
MOTIONBUILDER = "{S}UpLeg {S}Leg {S}Foot {S}Arm {S}ForeArm {S}Hand"
RIGIFY = "DEF-thigh.{L} DEF-shin.{L} DEF-foot.{L} DEF-upper_arm.{L} DEF-forearm.{L} DEF-hand.{L}"
LIMBS = {
    "cesium_man": None,
    "cmu_walk": MOTIONBUILDER,
    "mixamo_punch": MOTIONBUILDER.replace("{S}", "mixamorig:{S}"),
    "momask_smpl22": MOTIONBUILDER,
    "pab_walk": MOTIONBUILDER,
    "quaternius_ual": RIGIFY,
    "xsens_100style": "{S}Hip {S}Knee {S}Ankle {S}Shoulder {S}Elbow {S}Wrist",
    "rigify": RIGIFY,
    "smpl": "{s}_hip {s}_knee {s}_ankle {s}_shoulder {s}_elbow {s}_wrist",
}
HUMANOIDS = [name for name in LIMBS if name != "smpl"]
CORE_LIMBS = [1, 4, 7, 16, 18, 20, 2, 5, 8, 17, 19, 21]
FEET, WRISTS = [2, 8], [5, 11]  # among a rig's twelve limb bones


def limbs(name):
    if name == "cesium_man":
        return [f"Node_{number}" for number in (7, 8, 9, 16, 17, 18, 3, 4, 5, 13, 14, 15)]
    bones = [b for S in ("Left", "Right") for b in LIMBS[name].format(S=S, s=S.lower(), L=S[0]).split()]
    return [bone.replace("LeftHand", "Lefthand") for bone in bones] if name == "pab_walk" else bones


def activate(thing):
    for other in bpy.context.view_layer.objects:
        other.select_set(other == thing)
    bpy.context.view_layer.objects.active = thing
    return thing


def set_frames(first, last):
    settings = bpy.context.scene.moreact
    settings.range, settings.first, settings.last = "CUSTOM", first, last


def handshake(frames=None):
    bpy.ops.import_anim.bvh(filepath=str(HANDSHAKE), global_scale=0.01, update_scene_fps=True)
    if frames:
        set_frames(1, frames)
    return bpy.context.object


def figure(parents=None, extra=(), without=(), unit=1):
    """An unanimated rig on the core's rest pose. `parents` and `extra` (name, parent, head) change its hierarchy."""
    from moreact_core.motion.skeleton import JOINT_NAMES, PARENTS, REST_JOINTS

    heads = REST_JOINTS[:, [0, 2, 1]] * (1, -1, 1)
    rows = [
        (name, JOINT_NAMES[up] if up >= 0 else "", heads[j])
        for j, (name, up) in enumerate(zip(JOINT_NAMES, PARENTS, strict=True))
    ]
    rig = bpy.data.objects.new("figure", bpy.data.armatures.new("figure"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.update()
    activate(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for name, _, head in [*rows, *extra]:
        bone = bones.new(name)
        bone.head, bone.tail = np.multiply(head, unit), np.add(head, (0, 0.05, 0)) * unit
    for name, parent, _ in [*rows, *extra]:
        bones[name].parent = bones.get((parents or {}).get(name, parent))
    for name in without:
        bones[name].parent.tail = bones[name].head
        bones.remove(bones[name])
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def key(owner, name, values, index=-1):
    """Keys a property with {frame: value}, and returns `owner`."""
    for frame, value in values.items():
        if name.startswith("["):
            owner[name[2:-2]] = value
        elif index < 0:
            setattr(owner, name, value)
        else:
            getattr(owner, name)[index] = value
        owner.keyframe_insert(name, index=index, frame=frame)
    return owner


def walker(first=1, last=48):
    return key(figure(), "location", {first: 0, last: -2}, index=1)


def box(size, place):
    bpy.ops.mesh.primitive_cube_add(size=1, location=place, scale=size)


def _rigify():
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(metarig)
    bones = bpy.data.objects["rig"].pose.bones
    for frame, share in ((1, 0), (20, 1), (40, 0)):
        for bone, place in (("torso", (0, 0, -0.2)), ("hand_ik.R", (0.3, -0.45, 0.1))):
            bones[bone].location = np.multiply(place, share)
            bones[bone].keyframe_insert("location", frame=frame)


class Library:
    """Each rig is imported once, and appended from a .blend after that."""

    def __init__(self, folder):
        self.folder, self.fps = folder, {}
        for name in [*HUMANOIDS, "fox"]:
            bpy.ops.wm.read_homefile(use_empty=True)
            path = next(RIGS.glob(f"{name}.*"), None)
            if path is None:
                _rigify()
            elif path.suffix == ".bvh":
                bpy.ops.import_anim.bvh(filepath=str(path), update_scene_fps=True)
            elif path.suffix == ".fbx":
                bpy.ops.import_scene.fbx(filepath=str(path))
            else:
                bpy.ops.import_scene.gltf(filepath=str(path))
            rig = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
            if name == "quaternius_ual":
                rig.animation_data.action = next(a for a in bpy.data.actions if a.name.startswith("Punch_Cross"))
            collection = bpy.data.collections.new(name)
            for thing in bpy.context.scene.objects:
                if not thing.name.startswith(("WGT-", "Icosphere")):
                    collection.objects.link(thing)
            self.fps[name] = bpy.context.scene.render.fps
            bpy.data.libraries.write(str(folder / f"{name}.blend"), {collection})

    def collection(self, name, link=False):
        with bpy.data.libraries.load(str(self.folder / f"{name}.blend"), link=link) as (_, wanted):
            wanted.collections = [name]
        return wanted.collections[0]

    def add(self, name, height=None):
        collection = self.collection(name)
        bpy.context.scene.collection.children.link(collection)
        rig = next(thing for thing in collection.objects if thing.type == "ARMATURE")
        if height:
            holder = bpy.data.objects.new("holder", None)
            bpy.context.scene.collection.objects.link(holder)
            holder.scale = [height / stature(rig, name)] * 3
            for thing in collection.objects:
                thing.parent = thing.parent or holder
            bpy.context.view_layer.update()
        return rig

    def actor(self, name):
        bpy.context.scene.render.fps = self.fps[name]
        set_frames(1, self.fps[name])
        return activate(self.add(name))


def heads(rig, bones, frames):
    """(frames, bones, 3), by playing the scene as a user would."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        posed = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        rows.append([posed.matrix_world @ posed.pose.bones[bone].head for bone in bones])
    return np.array(rows)


def stature(rig, name):
    """Legs are 47% of a person's height."""
    return np.linalg.norm(np.diff(heads(rig, limbs(name)[:3], [1])[0], axis=0), axis=1).sum() / 0.47


def core_limbs(motion):
    return motion.space.from_core(motion.joints[:, CORE_LIMBS])


def limb_angles(a, b):
    """(frames, 4 limbs, 2 bones) in degrees, between two sets of twelve limb heads."""
    a, b = (np.diff(points.reshape(len(points), 4, 3, 3), axis=2) for points in (a, b))
    cosines = (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


def generate(**options):
    """Returns the reactor."""
    assert bpy.ops.moreact.generate(**options) == {"FINISHED"}
    return take().moreact.reactor


def takes():
    return [action for action in bpy.data.actions if action.moreact.format_version]


def take():
    """The newest."""
    return max(takes(), key=lambda action: action.session_uid)


def curves(action):
    found = action.layers[0].strips[0].channelbags[0] if hasattr(action, "layers") else action
    return {(c.data_path, c.array_index): c for c in found.fcurves}


def keys(action):
    return {name: [tuple(key.co) for key in curve.keyframe_points] for name, curve in curves(action).items()}


def census():
    kinds = ("objects", "actions", "armatures", "meshes", "materials", "scenes", "curves")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}
