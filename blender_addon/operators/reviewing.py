"""Operators that choose among takes and finish them."""

import math

import bpy
from bpy.props import FloatProperty, IntProperty

from moreact_core import MoReactError

from .. import nla, selection, takes, thinning
from .base import Command, TakeCommand, shown_take


def _in_use(take: bpy.types.Action) -> bool:
    """By an NLA strip, or anything else but its own rig."""
    return take.users > take.use_fake_user + (takes.current(take.moreact.reactor) == take)


class Flip(Command):
    """Show the reactor's previous or next take"""

    bl_idname = "moreact.flip"
    bl_label = "Flip through takes"

    step: IntProperty(default=1)

    def run(self, context: bpy.types.Context) -> None:
        rig = selection.selected(context).reactor
        listed, shown = takes.of(rig), takes.current(rig)
        if problem := selection.unkeyable(rig) if listed else "There is no take yet; generate one.":
            raise MoReactError(problem)
        takes.show(context.scene, rig, listed[(listed.index(shown) + self.step) % len(listed) if shown else 0])


class Discard(TakeCommand):
    """Delete this take"""

    bl_idname = "moreact.discard"
    bl_label = "Discard take"

    def run(self, context: bpy.types.Context) -> None:
        take = shown_take(context)
        if _in_use(take):
            raise MoReactError(f"“{take.name}” is used in the NLA or by another object; remove it there first.")
        takes.discard(context.scene, take.moreact.reactor, [take])


class DiscardOthers(TakeCommand):
    """Delete the reactor's takes, except this one, starred ones and those in the NLA"""

    bl_idname = "moreact.discard_others"
    bl_label = "Discard others"

    def run(self, context: bpy.types.Context) -> None:
        shown = shown_take(context)
        rig = shown.moreact.reactor
        others = [take for take in takes.of(rig) if take != shown and not take.moreact.kept and not _in_use(take)]
        takes.discard(context.scene, rig, others)


class Push(TakeCommand):
    """Put this take on a new NLA track"""

    bl_idname = "moreact.push"
    bl_label = "Push to NLA"

    def run(self, context: bpy.types.Context) -> None:
        take = shown_take(context)
        take.moreact.kept = True
        nla.push_down(take.moreact.reactor)


class Thin(TakeCommand):
    """Make a copy of this take with few enough keys to edit by hand"""

    bl_idname = "moreact.thin"
    bl_label = "Thin keys"
    bl_options = {"REGISTER", "UNDO"}

    tolerance: FloatProperty(
        name="Tolerance",
        description="How far each bone may turn from the take. More leaves fewer keys, and lets feet drift",
        default=math.radians(1.5),
        min=math.radians(0.01),
        max=math.radians(10),
        subtype="ANGLE",
    )

    def run(self, context: bpy.types.Context) -> None:
        take = shown_take(context)
        outcome, thinned = takes.stored(take, "outcome"), take.copy()
        thinning.thin(thinned, outcome, self.tolerance)
        takes.label(thinned, f"thin: {take.moreact.prompt}")
        takes.show(context.scene, take.moreact.reactor, thinned)


CLASSES = (Flip, Discard, DiscardOthers, Push, Thin)
