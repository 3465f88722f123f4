"""Operators that make takes."""

from dataclasses import replace

import bpy
from bpy.props import BoolProperty, StringProperty

from moreact_core import MoReactError
from moreact_core.wire import Message

from .. import clips, generation, jobs, request, selection, takes, timing
from .base import Command, JobCommand, TakeCommand, shown_take


def checked(pair: selection.Selection) -> selection.Selection:
    if pair.problem:
        raise MoReactError(pair.problem)
    return pair


def _pair_of(take: bpy.types.Action, scene: bpy.types.Scene) -> selection.Selection:
    if not selection.alive(take.moreact.actor, scene):
        raise MoReactError(f"The actor of “{take.name}” is no longer in the scene; select another and generate anew.")
    return checked(selection.Selection(take.moreact.actor, take.moreact.reactor))


def start(
    scene: bpy.types.Scene,
    pair: selection.Selection,
    order: Message,
    seeds: list[int],
    redo: tuple[int, int] | None = None,
    again: bool = False,
) -> jobs.Steps:
    advance, extra = scene.moreact.advance_seed and not again, clips.for_order(scene, pair, order)
    return generation.run(generation.Job(scene, pair, order, seeds, redo, advance, extra))


def _variations(
    scene: bpy.types.Scene, pair: selection.Selection, order: Message, redo: tuple[int, int] | None
) -> jobs.Steps:
    settings = scene.moreact
    seeds = list(range(settings.seed, settings.seed + settings.variations))
    return start(scene, pair, order, seeds, redo)


class Generate(JobCommand):
    """Generate a reaction to the selected character's animation, as a new take"""

    bl_idname = "moreact.generate"
    bl_label = "Generate reaction"

    another: BoolProperty(name="Another reactor", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Generate one more character, which keeps clear of the others" if properties.another else cls.__doc__

    def steps(self, context: bpy.types.Context) -> jobs.Steps:
        pair = selection.selected(context)
        pair = checked(replace(pair, reactor=None) if self.another else pair)
        return _variations(context.scene, pair, request.from_panel(context.scene, pair), None)


class Regenerate(JobCommand, TakeCommand):
    """Make a new take with this one's prompt, seed and directions, from the actor as it is now"""

    bl_idname = "moreact.regenerate"
    bl_label = "Regenerate"

    def steps(self, context: bpy.types.Context) -> jobs.Steps:
        scene, take = context.scene, shown_take(context)
        pair, order = _pair_of(take, scene), takes.stored(take, "order")
        if asked := order.get("set"):  # its own frames were cut from these
            order["frames"], order["loop"] = asked["frames"], False
        if order["follows_actor"]:
            first, last = order["frames"] = timing.animated_frames(pair.actor, scene)
            request.check_frames(scene, first, last)
            order["cues"] = [cue for cue in order["cues"] if cue["end"] >= first and cue["start"] <= last]
        return start(scene, pair, order, [take.moreact.seed], again=True)


class Redo(JobCommand, TakeCommand):
    """Make a copy of this take in which only these frames are new, with the panel's prompt and seed"""

    bl_idname = "moreact.redo"
    bl_label = "Redo range"

    def steps(self, context: bpy.types.Context) -> jobs.Steps:
        scene, take = context.scene, shown_take(context)
        pair, redo = _pair_of(take, scene), (scene.moreact.redo_first, scene.moreact.redo_last)
        return _variations(scene, pair, request.for_redo(scene, pair, takes.stored(take, "order"), redo), redo)


class Cancel(Command):
    """Stop generating. Nothing is keyed"""

    bl_idname = "moreact.cancel"
    bl_label = "Cancel"
    bl_options = set()

    def run(self, context: bpy.types.Context) -> None:
        jobs.cancel()


class UseExample(Command):
    """Use this prompt"""

    bl_idname = "moreact.use_example"
    bl_label = "Use example"
    bl_options = {"UNDO", "INTERNAL"}

    prompt: StringProperty()

    def run(self, context: bpy.types.Context) -> None:
        context.scene.moreact.prompt = self.prompt


class UseAsActor(TakeCommand):
    """Make the reactor the next actor, so that someone answers it"""

    bl_idname = "moreact.use_as_actor"
    bl_label = "Use as actor"

    def run(self, context: bpy.types.Context) -> None:
        settings = context.scene.moreact
        settings.actor, settings.reactor = shown_take(context).moreact.reactor, None
        settings.start, settings.path = "AUTO", None  # these directed the last reactor
        settings.example = None
        for cue in settings.cues:
            cue.use = False


CLASSES = (Generate, Regenerate, Redo, Cancel, UseExample, UseAsActor)
