"""Operators for games: a set of reactions, and export."""

import argparse
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from moreact_core import MoReactError

from .. import exporting, jobs, request, selection, takes
from .base import JobCommand
from .generating import checked, start

_SETS = (
    ("HITS", "Hit reactions", "An idle loop, and a light and a heavy hit from the front, back, left and right"),
    ("PROMPTS", "One for each line", "An idle loop, and a take for each line of the text"),
)
_ENGINES = (
    ("GODOT", "Godot, or any glTF", "A .glb file"),
    ("UNITY", "Unity", "An .fbx file in metres"),
    ("UNREAL", "Unreal", "An .fbx file in centimetres"),
)
_CHOICES = (
    ("STARRED", "Starred, or else all", "The reactor's starred takes, or all of them if none is starred"),
    ("SET", "This set", "The takes that were made together with the one that is shown"),
    ("SHOWN", "This take", "The take that is shown"),
    ("ALL", "All", "All of the reactor's takes"),
)


class MakeSet(JobCommand):
    bl_idname = "moreact.make_set"
    bl_label = "Make a set"

    kind: EnumProperty(items=_SETS)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return next(row[2] for row in _SETS if row[0] == properties.kind)

    def steps(self, context: bpy.types.Context) -> jobs.Steps:
        scene, pair = context.scene, checked(selection.selected(context))
        return start(scene, pair, request.for_set(scene, pair, self.kind), [scene.moreact.seed])


def _set_of(take: bpy.types.Action) -> Any:
    asked = takes.stored(take, "order").get("set")
    return asked and (asked | {"only": ""}, take.moreact.seed)


def _chosen(rig: bpy.types.Object, choice: str) -> list[bpy.types.Action]:
    listed, shown = takes.of(rig), takes.current(rig)
    if choice == "STARRED":
        return [take for take in listed if take.moreact.kept] or listed
    if choice == "ALL":
        return listed
    if shown is None or (choice == "SET" and not _set_of(shown)):
        raise MoReactError(f"No take{' of a set' * (choice == 'SET')} is shown; click one in the list.")
    return [shown] if choice == "SHOWN" else [take for take in listed if _set_of(take) == _set_of(shown)]


class Export(ExportHelper, JobCommand):  # type: ignore[misc]
    """Write the reactor and its takes for a game engine, as one named clip for each take"""

    bl_idname = "moreact.export"
    bl_label = "Export takes"

    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    engine: EnumProperty(name="For", items=_ENGINES)
    choice: EnumProperty(name="Takes", items=_CHOICES)
    in_place: BoolProperty(name="In place", description="Leave out the root's travel and turning")

    @property
    def filename_ext(self) -> str:
        return exporting.SUFFIXES[self.engine]

    def steps(self, context: bpy.types.Context) -> jobs.Steps:
        rig, path = selection.selected(context).reactor, Path(bpy.path.abspath(self.filepath))
        if problem := selection.unfit(rig) if takes.of(rig) else "There is no take to export; select a reactor.":
            raise MoReactError(problem)
        if path.suffix.lower() != self.filename_ext:
            raise MoReactError(f"For {self.engine.title()}, end the file's name in {self.filename_ext}.")
        return exporting.export(context.scene, _chosen(rig, self.choice), path, self.engine, self.in_place)


def export_command(arguments: list[str]) -> int:
    """`blender scene.blend --command moreact_export ...`"""
    parser = argparse.ArgumentParser(prog="blender FILE.blend --command moreact_export", description=Export.__doc__)
    parser.add_argument("out", type=Path, help="a .glb or .fbx file")
    parser.add_argument("--engine", type=str.upper, choices=[row[0] for row in _ENGINES], help="by default from OUT")
    parser.add_argument("--takes", type=str.upper, choices=[row[0] for row in _CHOICES], default="STARRED")
    parser.add_argument("--in-place", action="store_true", help="leave out the root's travel and turning")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    given = parser.parse_args(arguments)
    if given.out.exists() and not given.overwrite:
        print(f"Error: {given.out} already exists; choose another name, or add --overwrite.")
        return 1
    engine = given.engine or ("UNITY" if given.out.suffix.lower() == ".fbx" else "GODOT")
    try:
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):  # a command is given none
            bpy.ops.moreact.export(
                filepath=str(given.out.absolute()), engine=engine, choice=given.takes, in_place=given.in_place
            )
    except RuntimeError:  # Blender has printed the operator's report
        return 1
    print(f"Saved {given.out}")
    return 0


CLASSES = (MakeSet, Export)
