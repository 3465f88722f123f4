"""Operators that show, reset, save and load which bone is which joint."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from moreact_core import MoReactError
from moreact_core.rigs.rig import END_SITE
from moreact_core.wire import OBJECT

from .. import armatures, client, generation, jobs, records, selection, timing
from .base import Command, JobCommand


def mapped_rig(context: bpy.types.Context) -> bpy.types.Object | None:
    pair = selection.selected(context)
    return pair.actor if context.scene.moreact.mapped == "ACTOR" else pair.reactor


def _detect(scene: bpy.types.Scene, rig: bpy.types.Object) -> jobs.Steps:
    reading = armatures.describe(rig, scene, armatures.spread(*timing.animated_frames(rig, scene)))
    armature = yield from generation.staged(reading, "Reading the rig", (0, 0.5), scene, [rig])
    asking = client.worker().ask({"kind": "map", "armature": armature | {"corrections": {}}})
    answer = yield from generation.staged(asking, "Finding the joints", (0.5, 1), scene, [rig])
    if answer["bones"] or not records.corrections(scene, rig):
        records.set_mapping(scene, rig, answer["bones"])
    return answer["notes"]


class MappingCommand(Command):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return mapped_rig(context) is not None


class Detect(JobCommand, MappingCommand):
    """List the bone that MoReact finds for each joint, so that you can correct it"""

    bl_idname = "moreact.detect_mapping"
    bl_label = "Show mapping"

    def steps(self, context: bpy.types.Context) -> jobs.Steps:
        rig = mapped_rig(context)
        if problem := selection.unfit(rig):
            raise MoReactError(problem)
        return _detect(context.scene, rig)


class Forget(MappingCommand):
    """Drop this list and let MoReact find the joints each time"""

    bl_idname = "moreact.forget_mapping"
    bl_label = "Automatic"

    def run(self, context: bpy.types.Context) -> None:
        records.ensure(context.scene, mapped_rig(context)).mapping.clear()


class Save(MappingCommand, ExportHelper):  # type: ignore[misc]
    """Save this mapping for other files and rigs with the same bones"""

    bl_idname = "moreact.save_mapping"
    bl_label = "Save mapping"
    bl_options = set()

    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        bones = records.corrections(context.scene, mapped_rig(context))
        if not bones:
            raise MoReactError("There is no list to save; click “Show mapping” first.")
        records.write_mapping(Path(bpy.path.abspath(self.filepath)), bones)


class Load(MappingCommand, ImportHelper):  # type: ignore[misc]
    """Load a saved mapping"""

    bl_idname = "moreact.load_mapping"
    bl_label = "Load mapping"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        rig = mapped_rig(context)
        known = armatures.body_bones(rig)
        ends = (bone + END_SITE for bone in known)
        bones = records.read_mapping(Path(bpy.path.abspath(self.filepath)), rig, {OBJECT, *known, *ends})
        records.set_mapping(context.scene, rig, bones)


CLASSES = (Detect, Forget, Save, Load)
