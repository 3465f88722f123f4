"""Run by blender.py inside `bpy`: its one argument is JSON, saying what to time."""

import importlib
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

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


def timed(work: Callable[..., object], **options: object) -> float:
    start = time.perf_counter()
    work(**options)
    return time.perf_counter() - start


def stage(actor: str, asked: dict[str, Any]) -> Any:
    """A new scene, whose reactor has the example as its action."""
    bpy.ops.wm.read_homefile(use_empty=True)
    settings = bpy.context.scene.moreact
    settings.reactor, settings.actor = mixamo_style(asked["example"]), mixamo_style(actor)
    settings.prompt = asked["prompt"]
    return settings


def preview(settings: Any, live: Any) -> dict[str, float]:
    def catch_up() -> None:
        while live.poll():
            time.sleep(0.001)
        assert live.state.shown, live.state.problem

    bpy.ops.moreact.add_marker()
    bpy.context.window_manager.moreact_preview = True
    first, moves = timed(catch_up), []
    for step in range(3):
        settings.marker.location.y = -1 - step / 10
        moves.append(timed(catch_up))
    bpy.context.window_manager.moreact_preview, settings.start = False, "AUTO"
    return {"Preview, reading the actor": first, "Preview after moving the marker": statistics.median(moves)}


def features(settings: Any, live: Any, asked: dict[str, Any]) -> dict[str, float]:
    operators, example = bpy.ops.moreact, settings.reactor.animation_data.action
    found = preview(settings, live)
    settings.loop = True
    found["Loop"] = timed(operators.generate)
    found["Export of one take"] = timed(operators.export, filepath=f"{asked['report']}.glb", choice="SHOWN")
    settings.loop, settings.example = False, example
    found["Example"] = timed(operators.generate)
    settings.example, settings.lines = None, bpy.data.texts.new("Prompts")
    settings.lines.write("\n".join(asked["listed"]))
    found["Set of two prompts"] = timed(operators.make_set, kind="PROMPTS")
    found["Set of hits"] = timed(operators.make_set, kind="HITS")
    hit = settings.cues.add()
    hit.kind, hit.start, settings.prompt = "HIT", 1 + asked["blow"], "takes the hit"
    return found | {"Hit": timed(operators.generate)}


def main(asked: dict[str, Any]) -> None:
    bpy.ops.extensions.package_install_files(filepath=asked["archive"], repo="user_default", enable_on_install=True)
    addon, click = importlib.import_module("bl_ext.user_default.moreact"), bpy.ops.moreact.generate
    stage(asked["actors"][asked["usual"]], asked)
    click()  # the very first start also compiles the wheels' Python files
    addon.client.stop()
    cold, warm = timed(click), statistics.median(timed(click) for _ in range(5))
    status = Path(f"/proc/{addon.client.running.process.pid}/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    found = {
        "cold": cold,
        "warm": warm,
        "megabytes": peak and int(peak[1]) * 1024 / 1e6,
        "version": bpy.app.version_string,
        "features": {
            f"{name}, {length}": seconds
            for length, actor in asked["actors"].items()
            for name, seconds in features(stage(actor, asked), addon.live, asked).items()
        },
    }
    Path(asked["report"]).write_text(json.dumps(found))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
