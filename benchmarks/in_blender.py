"""Run by blender.py inside `bpy`: ZIP ACTOR.bvh PROMPT REPORT.json."""

import importlib
import json
import math
import re
import statistics
import sys
import time
from pathlib import Path

import bpy

MIXAMO = {
    "pelvis": "Hips", "spine1": "Spine", "spine2": "Spine1", "spine3": "Spine2", "neck": "Neck", "head": "Head",
    "hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "foot": "ToeBase",
    "collar": "Shoulder", "shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand",
}  # fmt: skip


def mixamo_style(path: str) -> bpy.types.Object:
    """Mixamo's names, fingers, centimetres and turned object, since its own files cannot be distributed."""
    bpy.ops.import_anim.bvh(
        filepath=path, global_scale=100, axis_up="Z", axis_forward="Y", update_scene_fps=True, rotate_mode="QUATERNION"
    )
    rig = bpy.context.object
    rig.scale, rig.rotation_euler.x = (0.01, 0.01, 0.01), math.pi / 2
    for bone in rig.data.bones:
        side, _, part = bone.name.rpartition("_")
        bone.name = f"mixamorig:{side.capitalize()}{MIXAMO[part]}"
    bpy.ops.object.mode_set(mode="EDIT")
    for hand in [bone for bone in rig.data.edit_bones if bone.name.endswith("Hand")]:
        for finger in ("Thumb", "Index", "Middle", "Ring", "Pinky"):
            parent = hand
            for knuckle in range(1, 5):
                bone = rig.data.edit_bones.new(f"{hand.name}{finger}{knuckle}")
                bone.head, bone.tail, bone.parent = parent.tail, parent.tail + hand.vector / 4, parent
                parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def click() -> float:
    start = time.perf_counter()
    bpy.ops.moreact.generate()
    return time.perf_counter() - start


def main(archive: str, actor: str, prompt: str, report: str) -> None:
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    client = importlib.import_module("bl_ext.user_default.moreact.client")
    settings = bpy.context.scene.moreact
    settings.reactor, settings.actor, settings.prompt = mixamo_style(actor), mixamo_style(actor), prompt
    click()  # the very first start also compiles the wheels' Python files
    client.stop()
    cold, warm = click(), statistics.median(click() for _ in range(5))
    status = Path(f"/proc/{client.running.process.pid}/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    found = {
        "cold": cold,
        "warm": warm,
        "megabytes": peak and int(peak[1]) * 1024 / 1e6,
        "version": bpy.app.version_string,
    }
    Path(report).write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
