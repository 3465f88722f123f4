"""Operators that set up directions: a start, a path and cues."""

import json
import math
from itertools import pairwise
from typing import Any

import bpy
from bpy.props import EnumProperty

from moreact_core import MoReactError

from .. import armatures, paths, request, selection, takes, timing
from ..properties import CUE_KINDS
from .base import Command, TakeCommand, shown_take


def _select(context: bpy.types.Context, thing: bpy.types.Object) -> None:
    context.scene.collection.objects.link(thing)
    if context.mode == "OBJECT":
        context.scene.moreact.last_actor = selection.selected(context).actor
        for other in context.selected_objects:
            other.select_set(False)
        thing.select_set(True)
        context.view_layer.objects.active = thing


def _add_cue(scene: bpy.types.Scene, kind: str, start: int, end: int) -> Any:
    cue = scene.moreact.cues.add()
    cue.kind, cue.start, cue.end = kind, start, end
    scene.moreact.cue_index = len(scene.moreact.cues) - 1
    return cue


def _remove_cues(scene: bpy.types.Scene, indices: list[int]) -> None:
    for index in reversed(indices):
        scene.moreact.cues.remove(index)
    scene.moreact.cue_index = min(scene.moreact.cue_index, len(scene.moreact.cues) - 1)


def _set_prompts(scene: bpy.types.Scene, prompts: list[tuple[int, int, str]]) -> None:
    _remove_cues(scene, [index for index, cue in enumerate(scene.moreact.cues) if cue.kind == "PROMPT"])
    for start, end, text in prompts:
        _add_cue(scene, "PROMPT", start, end).text = text


class AddMarker(Command):
    """Add an arrow at the 3D cursor. Move and turn it to set where the reactor starts and which way it faces"""

    bl_idname = "moreact.add_marker"
    bl_label = "Add start marker"

    def run(self, context: bpy.types.Context) -> None:
        marker, take = bpy.data.objects.new("Reactor start", None), shown_take(context)
        marker.empty_display_type, marker.show_in_front = "SINGLE_ARROW", True
        marker.empty_display_size = takes.stored(take, "outcome")["height"] / 2 if take else 1
        marker.location, marker.rotation_euler.x = context.scene.cursor.location, math.pi / 2
        context.scene.moreact.start, context.scene.moreact.marker = "MARKER", marker
        _select(context, marker)


class ShowPath(TakeCommand):
    """Turn this take's path into a curve. Edit it and generate again: the reactor follows it at the same pace"""

    bl_idname = "moreact.show_path"
    bl_label = "Path from take"

    def run(self, context: bpy.types.Context) -> None:
        context.scene.moreact.path = paths.from_take("Reactor path", takes.stored(shown_take(context), "outcome"))
        _select(context, context.scene.moreact.path)


class AddCue(Command):
    bl_idname = "moreact.add_cue"
    bl_label = "Add cue"

    kind: EnumProperty(items=CUE_KINDS)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return next(row[2] for row in CUE_KINDS if row[0] == properties.kind)

    def run(self, context: bpy.types.Context) -> None:
        scene, reactor = context.scene, selection.selected(context).reactor
        frame = timing.action_frame(scene, scene.frame_current)
        if self.kind != "PIN":
            _add_cue(scene, self.kind, frame, frame + round(scene.render.fps / scene.render.fps_base))
            return
        if (
            problem := selection.unfit(reactor)
            if reactor
            else "There is no reactor to pose yet; generate a take first."
        ):
            raise MoReactError(problem)
        pins = [(index, cue) for index, cue in enumerate(scene.moreact.cues) if cue.kind == "PIN"]
        _remove_cues(scene, [index for index, cue in pins if (cue.start, cue.rig) == (frame, reactor)])
        cue = _add_cue(scene, "PIN", frame, frame)
        cue.rig, cue.pose = reactor, json.dumps(armatures.present_pose(reactor).astype(float).round(6).tolist())


class RemoveCue(Command):
    """Remove the selected cue"""

    bl_idname = "moreact.remove_cue"
    bl_label = "Remove cue"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return 0 <= context.scene.moreact.cue_index < len(context.scene.moreact.cues)

    def run(self, context: bpy.types.Context) -> None:
        _remove_cues(context.scene, [context.scene.moreact.cue_index])


class CuesFromMarkers(Command):
    """Replace the prompt cues: each timeline marker's name is the prompt until the next marker"""

    bl_idname = "moreact.cues_from_markers"
    bl_label = "Prompts from markers"

    def run(self, context: bpy.types.Context) -> None:
        scene, actor = context.scene, selection.selected(context).actor
        last = (request.frames_for(scene, actor) if actor else timing.scene_frames(scene))[1]
        named = {
            frame: marker.name
            for marker in scene.timeline_markers
            if (frame := timing.action_frame(scene, marker.frame)) <= last
            and not marker.camera
            and marker.name != f"F_{marker.frame:02}"
        }
        if not named:
            raise MoReactError("No timeline marker has a name; add markers with M and name them with F2.")
        starts = sorted(named)
        _set_prompts(scene, [(start, end - 1, named[start]) for start, end in pairwise([*starts, last + 1])])


class CuesFromBeats(TakeCommand):
    """Replace the prompt cues with this take's beats, so that their words and frames can be edited"""

    bl_idname = "moreact.cues_from_beats"
    bl_label = "Edit as prompt ranges"

    def run(self, context: bpy.types.Context) -> None:
        if not (beats := takes.beats(shown_take(context))):
            raise MoReactError("This take does not say how its prompt was read; regenerate it.")
        _set_prompts(context.scene, [(beat["start"], beat["end"], beat["text"]) for beat in beats])


CLASSES = (AddMarker, ShowPath, AddCue, RemoveCue, CuesFromMarkers, CuesFromBeats)
