"""An order: all that the panel asks of a take, as plain values in scene frames and world places."""

import json
from typing import Any

import bpy
import numpy as np

from moreact_core import MoReactError
from moreact_core.motion import limits
from moreact_core.wire import Message

from . import armatures, paths, selection, timing, weapons

RANGED = ("PROMPT", "HOLD")


def frames_for(scene: bpy.types.Scene, actor: bpy.types.Object) -> tuple[int, int]:
    settings = scene.moreact
    if settings.range == "CUSTOM":
        return settings.first, settings.last
    return timing.scene_frames(scene) if settings.range == "SCENE" else timing.animated_frames(actor, scene)


def check_frames(scene: bpy.types.Scene, first: int, last: int) -> None:
    if last <= first:
        raise MoReactError(f"The frames run from {first} to {last}; end them after they start.")
    try:
        limits.check_length(last + 1 - first, scene.render.fps / scene.render.fps_base)
    except MoReactError as error:
        raise MoReactError(f"Frames {first} to {last}: {error}") from error


def _number(value: float) -> float:
    """Blender keeps 32 bits, which put a slider's end just outside its range."""
    return round(value, 4)


def _cue(cue: Any, pair: selection.Selection, frames: tuple[int, int]) -> Message:
    start, end = cue.start, cue.end if cue.kind in RANGED else cue.start
    where = f"frames {start} to {end}" if cue.kind in RANGED else f"frame {start}"
    name = f"The cue “{cue.bl_rna.properties['kind'].enum_items[cue.kind].name}” on {where}"
    if end < start:
        raise MoReactError(f"{name} ends before it starts; correct it.")
    if end < frames[0] or start > frames[1]:
        raise MoReactError(f"{name} is outside the take's frames, {frames[0]} to {frames[1]}; move or untick it.")
    if cue.kind == "PROMPT" and not cue.text.strip():
        raise MoReactError(f"{name} has no words; type them or untick it.")
    if cue.kind == "HOLD" and not cue.bone:
        raise MoReactError(f"{name} has no bone; pick one of the actor's or untick it.")
    values = {"kind": cue.kind, "start": start, "end": end, "text": cue.text, "hand": cue.hand, "bone": cue.bone}
    if cue.kind == "PIN":
        values["pose"] = json.loads(cue.pose)
        if len(values["pose"]) != 1 + len(armatures.body_bones(pair.reactor)):
            raise MoReactError(f"{name} was pinned before the reactor's bones changed; pin it again.")
    if cue.kind == "HIT":
        values |= {"target": cue.target, "force": _number(cue.force)}
        values |= weapons.tip_of(cue.weapon, pair.actor) if cue.weapon else {}
    return values | {"offset": list(cue.offset)}


def _start(scene: bpy.types.Scene, reactor: bpy.types.Object | None) -> Message | None:
    """For a start at the reactor, its pose is filled in while it is sampled."""
    settings = scene.moreact
    if settings.start == "MARKER":
        if not selection.alive(settings.marker, scene):
            raise MoReactError("The start has no marker; pick an object, or set Start to Anywhere.")
        return {"matrix": np.array(settings.marker.matrix_world).tolist()}
    return {"pose": None} if settings.start == "REACTOR" and reactor else None


def _directions(scene: bpy.types.Scene, pair: selection.Selection, frames: tuple[int, int] | None) -> Message:
    settings = scene.moreact
    bpy.context.view_layer.update()  # a script may have just moved the marker or the path
    frames = frames or frames_for(scene, pair.actor)
    check_frames(scene, *frames)
    used = [cue for cue in settings.cues if cue.use and (cue.kind != "PIN" or (cue.rig and cue.rig == pair.reactor))]
    cues = [_cue(cue, pair, frames) for cue in used]
    prompt = settings.prompt.strip() or next((cue["text"] for cue in cues if cue["kind"] == "PROMPT"), "")
    return {
        "prompt": prompt,
        "frames": frames,
        "follows_actor": settings.range == "ACTOR",
        "travel": settings.travel,
        "clearance": settings.clearance,
        "clean_up": settings.clean_up,
        "start": _start(scene, pair.reactor),
        "route": paths.route(settings.path) if selection.alive(settings.path, scene) else None,
        "cues": cues,
        "loop": settings.loop,
        "tempo": _number(settings.tempo),
        "strength": _number(settings.strength),
        "example": settings.example and {"action": settings.example.name, "looseness": _number(settings.looseness)},
    }


def from_panel(scene: bpy.types.Scene, pair: selection.Selection, frames: tuple[int, int] | None = None) -> Message:
    order = _directions(scene, pair, frames)
    if order["example"] and not order["prompt"]:
        return order | {"name": f"like {order['example']['action']}"}
    if not order["prompt"]:
        raise MoReactError("The prompt is empty; type what the reactor does, such as “ducks under the punch”.")
    return order


def for_set(scene: bpy.types.Scene, pair: selection.Selection, kind: str) -> Message:
    """A set's takes have prompts of their own, and only its idle loops."""
    settings = scene.moreact
    if kind == "PROMPTS" and not settings.lines:
        raise MoReactError("There is no list of prompts; pick a text that has one on each line.")
    prompts = settings.lines.as_string().splitlines() if kind == "PROMPTS" else []
    asked = {"kind": kind, "prompts": prompts, "idle": settings.idle and settings.idle.name}
    return _directions(scene, pair, None) | {"prompt": "", "loop": False, "set": asked}


def for_redo(scene: bpy.types.Scene, pair: selection.Selection, original: Message, redo: tuple[int, int]) -> Message:
    """The panel's prompt and the cues that touch the range, on the take's own frames."""
    first, last = original["frames"]
    if not first <= redo[0] < redo[1] <= last:
        raise MoReactError(f"Cannot redo frames {redo[0]} to {redo[1]}; choose a range within {first} to {last}.")
    if original["travel"] == "NONE":
        raise MoReactError("This take has its travel left out, so no range can be joined to it; redo one with travel.")
    order = from_panel(scene, pair, (first, last))
    return order | {
        "travel": original["travel"],
        "loop": order["loop"] or (original.get("loop", False) and (redo[0] == first or redo[1] == last)),
        "start": order["start"] if redo[0] == first else None,
        "cues": [cue for cue in order["cues"] if cue["end"] >= redo[0] and cue["start"] <= redo[1]],
    }


def after_redo(original: Message, order: Message, redo: tuple[int, int]) -> Message:
    """What regenerating the whole of a redone take asks for: the old order, with the range's prompt and cues."""
    outside = [cue for cue in original["cues"] if cue["end"] < redo[0] or cue["start"] > redo[1]]
    cues = outside + order["cues"]
    if order["prompt"] != original["prompt"] and all(cue["kind"] != "PROMPT" for cue in order["cues"]):
        cues.append({"kind": "PROMPT", "start": redo[0], "end": redo[1], "text": order["prompt"]})
    return original | {"cues": cues, "loop": order["loop"] or original.get("loop", False)}
