"""What the scene remembers about each rig. Nothing is stored on the rigs, which may be linked."""

import json
from pathlib import Path
from typing import Any

import bpy

from moreact_core import MoReactError
from moreact_core.files.atomic import write_text
from moreact_core.motion.skeleton import JOINT_NAMES

MAPPING_VERSION = 1


def find(scene: bpy.types.Scene, rig: bpy.types.Object | None) -> Any:
    return next((record for record in scene.moreact.rigs if rig and record.rig == rig), None)


def ensure(scene: bpy.types.Scene, rig: bpy.types.Object) -> Any:
    record = find(scene, rig)
    if record is None:
        record = scene.moreact.rigs.add()
        record.rig = rig
    return record


def corrections(scene: bpy.types.Scene, rig: bpy.types.Object) -> dict[str, str]:
    record = find(scene, rig)
    return {row.name: row.bone for row in record.mapping} if record else {}


def set_mapping(scene: bpy.types.Scene, rig: bpy.types.Object, bones: dict[str, str]) -> None:
    mapping = ensure(scene, rig).mapping
    mapping.clear()
    for joint in JOINT_NAMES:
        row = mapping.add()
        row.name, row.bone = joint, bones.get(joint, "")


def write_mapping(path: Path, bones: dict[str, str]) -> None:
    write_text(
        path, json.dumps({"format_version": MAPPING_VERSION, "bones": bones}, indent=2, ensure_ascii=False) + "\n"
    )


def read_mapping(path: Path, rig: bpy.types.Object, known: set[str]) -> dict[str, str]:
    """Bone names match with or without a namespace, so that one file serves `mixamorig:` and `mixamorig1:`."""
    try:
        saved = json.loads(path.read_bytes())
        if saved["format_version"] > MAPPING_VERSION:
            raise MoReactError(f"{path.name} was saved by a newer MoReact; upgrade the add-on.")
        bare = {name.rpartition(":")[2]: name for name in known}
        bones = {
            joint: bone if bone in known else bare.get(bone.rpartition(":")[2], bone)
            for joint, bone in saved["bones"].items()
            if bone
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise MoReactError(f"{path.name} is not a bone mapping ({error}); pick one saved from this panel.") from error
    if unknown := sorted(set(bones) - set(JOINT_NAMES)):
        raise MoReactError(f"{path.name} names joints that MoReact lacks ({', '.join(unknown)}); correct them.")
    if missing := sorted(set(bones.values()) - known):
        raise MoReactError(f"“{rig.name}” has no bones named {', '.join(missing[:4])}; pick this rig's own mapping.")
    return bones
