"""Who acts, who reacts and over which frames, from the selection and the panel."""

from dataclasses import dataclass

import bpy

from . import takes


def alive(thing: bpy.types.Object | None, scene: bpy.types.Scene) -> bpy.types.Object | None:
    """Deleting an object in the viewport only unlinks it while a take still points at it."""
    try:
        return thing if thing and scene in thing.users_scene else None
    except ReferenceError:
        return None


def armature_of(thing: bpy.types.Object | None) -> bpy.types.Object | None:
    """A character's mesh or parent empty stands for its armature."""
    if thing is None or thing.type == "ARMATURE":
        return thing
    rigs = [thing.find_armature(), thing.parent, *thing.children]
    return next((rig for rig in rigs if rig and rig.type == "ARMATURE"), None)


def unfit(rig: bpy.types.Object) -> str:
    if rig.mode == "EDIT":
        return f"Leave Edit Mode on “{rig.name}”."
    if not rig.pose or not rig.pose.bones:
        return f"“{rig.name}” has no bones; select a humanoid armature."
    if rig.data.pose_position == "REST":
        return f"“{rig.name}” is in Rest Position; switch it to Pose Position in its armature's properties."
    return ""


def unkeyable(rig: bpy.types.Object) -> str:
    if rig.library:
        return f"“{rig.name}” is linked; use Object > Library Override > Make, so that it can be keyed."
    if rig.animation_data and rig.animation_data.use_tweak_mode:
        return f"Stop editing the NLA strip of “{rig.name}” (Tab in the NLA editor)."
    return unfit(rig)


@dataclass(frozen=True)
class Selection:
    actor: bpy.types.Object | None
    reactor: bpy.types.Object | None  # None: a new body

    @property
    def problem(self) -> str:
        """What to do before a reaction can be generated, if anything."""
        if self.actor is None:
            return "Select the animated character to react to: its armature or its mesh."
        if self.actor == self.reactor:
            return f"“{self.actor.name}” is the reactor; select the character that it reacts to."
        return unfit(self.actor) or (unkeyable(self.reactor) if self.reactor else "")


def selected(context: bpy.types.Context) -> Selection:
    """A selected reactor stands for its pair, so that it can be posed and moved between takes."""
    scene, settings = context.scene, context.scene.moreact
    active = armature_of(context.view_layer.objects.active)
    actor, reactor = alive(settings.actor, scene), alive(settings.reactor, scene)
    if active and active not in (actor, reactor) and (answered := alive(takes.answered_by(active), scene)):
        if actor in (None, answered):
            actor, reactor = answered, reactor or active
    elif active != reactor:
        actor = actor or active
    actor = actor or alive(settings.last_actor, scene)
    made = [alive(record.rig, scene) for record in settings.rigs if actor and record.made_for == actor]
    return Selection(actor, reactor or next(filter(None, reversed(made)), None))


def bystanders(scene: bpy.types.Scene, pair: Selection) -> list[bpy.types.Object]:
    """The actor's other reactors, and whoever the actor is itself reacting to, if they can be seen."""
    rigs = [take.moreact.reactor for take in takes.every() if take.moreact.actor == pair.actor]
    rigs = [rig for rig in dict.fromkeys(rigs) if alive(rig, scene) and takes.playing(rig)]
    rigs.append(alive(takes.answered_by(pair.actor), scene))
    return [rig for rig in dict.fromkeys(rigs) if rig and rig != pair.reactor and rig.visible_get() and not unfit(rig)]
