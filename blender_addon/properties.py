"""What is stored in the .blend: the panel's settings on the scene, and each take's origin on its action."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from moreact_core.generate.controls import FORCES
from moreact_core.motion.manner import SIZES, TEMPOS

from . import jobs, selection, takes

# Enums are stored by their numbers, so these never change.
CUE_KINDS: tuple[tuple[str, str, str, Any, int], ...] = (
    ("PROMPT", "Prompt", "Another prompt over a range of frames", "SYNTAX_OFF", 0),
    ("REACT", "React now", "The reaction peaks on this frame", "MARKER_HLT", 1),
    ("PIN", "Pin pose", "The reactor takes its present pose and place on this frame", "PINNED", 2),
    ("HOLD", "Hold", "A hand stays on one of the actor's bones over a range of frames", "VIEW_PAN", 3),
    ("HIT", "Hit", "The actor's limb or weapon lands on the reactor on this frame", "FORCE_FORCE", 4),
)
_TARGETS = (
    ("head", "Head", "", 0),
    ("spine3", "Chest", "", 1),
    ("spine1", "Belly", "", 2),
    ("left_shoulder", "Left shoulder", "", 3),
    ("right_shoulder", "Right shoulder", "", 4),
    ("left_knee", "Left knee", "", 5),
    ("right_knee", "Right knee", "", 6),
)
_RANGES = (
    ("ACTOR", "Actor's animation", "All of the actor's keys and NLA strips, or the scene's range if it has none", 0),
    ("SCENE", "Scene", "The scene's range, or its preview range", 1),
    ("CUSTOM", "Custom", "", 2),
)
_TRAVELS = (
    ("HIPS", "On the hips", "The hips carry the character across the floor", 0),
    ("ROOT", "On the root", "The root bone, or the object if there is none, carries it: root motion for games", 1),
    ("NONE", "Left out", "The character stays in place", 2),
)
_STARTS = (
    ("AUTO", "Anywhere", "The model chooses", 0),
    ("REACTOR", "At the reactor", "Move and turn the reactor to where it should be on the first frame", 1),
    ("MARKER", "At a marker", "At an object, facing along its arrow or its -Y axis", 2),
)
_STATIC: set[Any] = set()  # no option, so not animatable


def _factor(name: str, description: str, limits: tuple[float, float], default: float = 1.0) -> Any:
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        min=limits[0],
        max=limits[1],
        subtype="FACTOR",
        options=_STATIC,
    )


def _is_armature(_: object, thing: bpy.types.Object) -> bool:
    return thing.type == "ARMATURE"


def _is_curve(_: object, thing: bpy.types.Object) -> bool:
    return thing.type == "CURVE"


def _shown_take(_: object) -> int:
    take = takes.current(selection.selected(bpy.context).reactor)
    return list(bpy.data.actions).index(take) if take else -1


def _show_take(settings: Any, index: int) -> None:
    take = bpy.data.actions[index]
    if takes.is_take(take) and take.moreact.reactor and not selection.unkeyable(take.moreact.reactor):
        takes.show(settings.id_data, take.moreact.reactor, take)
        jobs.redraw()


class Cue(bpy.types.PropertyGroup):
    kind: EnumProperty(items=CUE_KINDS, options=_STATIC)
    use: BoolProperty(name="Use", description="Follow this cue in the next take", default=True, options=_STATIC)
    start: IntProperty(name="From", options=_STATIC)
    end: IntProperty(name="To", options=_STATIC)
    text: StringProperty(name="Prompt", description="What the reactor does over these frames")
    hand: EnumProperty(name="Hand", items=(("RIGHT", "Right hand", "", 0), ("LEFT", "Left hand", "", 1)))
    bone: StringProperty(
        name="On", description="The actor's bone. Empty, for a hit: the hand or foot that moves fastest"
    )
    offset: FloatVectorProperty(
        name="Offset",
        description="From the bone's head to the wrist, in metres: to the actor's left, up and forward in a T-pose",
        subtype="XYZ",
        step=1,
        options=_STATIC,
    )
    weapon: PointerProperty(
        name="Weapon", description="An object that one of the actor's bones carries", type=bpy.types.Object
    )
    target: EnumProperty(name="Lands on", items=_TARGETS, options=_STATIC)
    force: _factor("Force", "Times the blow's own force", FORCES)
    rig: PointerProperty(type=bpy.types.Object)  # whose pose is pinned
    pose: StringProperty()  # JSON: each body bone's world matrix


class MappedBone(bpy.types.PropertyGroup):
    """Its name is the joint's."""

    bone: StringProperty(name="Bone", description="Empty if the rig has no such joint")


class RigRecord(bpy.types.PropertyGroup):
    rig: PointerProperty(type=bpy.types.Object)
    made_for: PointerProperty(type=bpy.types.Object)  # the actor, if the add-on created this rig
    mapping: CollectionProperty(type=MappedBone)  # empty: automatic
    unkeyed: StringProperty(default="{}")  # JSON: the values of keyed properties before any take


class Settings(bpy.types.PropertyGroup):
    prompt: StringProperty(
        name="Prompt", description="What the reactor does, in plain English", options={"TEXTEDIT_UPDATE"}
    )
    actor: PointerProperty(
        name="Actor", description="Empty: the selected character", type=bpy.types.Object, poll=_is_armature
    )
    reactor: PointerProperty(
        name="Reactor",
        description="Any humanoid armature. Empty: a body that MoReact makes",
        type=bpy.types.Object,
        poll=_is_armature,
    )
    last_actor: PointerProperty(type=bpy.types.Object)
    seed: IntProperty(name="Seed", description="One seed always gives the same take", min=0, options=_STATIC)
    advance_seed: BoolProperty(
        name="New seed each time", description="Move on to a new seed after each take", default=True, options=_STATIC
    )
    variations: IntProperty(name="Takes", description="How many to generate", default=1, min=1, max=16, options=_STATIC)
    range: EnumProperty(name="Frames", items=_RANGES, options=_STATIC)
    first: IntProperty(name="From", default=1, options=_STATIC)
    last: IntProperty(name="To", default=250, options=_STATIC)
    travel: EnumProperty(name="Travel", items=_TRAVELS, options=_STATIC)
    clearance: FloatProperty(
        name="Clearance",
        description="Extra room between the torsos, for bulky characters, in metres at human size",
        min=0,
        max=1,
        step=1,
        options=_STATIC,
    )
    clean_up: BoolProperty(
        name="Clean up",
        description="Lock planted feet, close contacts and keep the bodies apart",
        default=True,
        options=_STATIC,
    )
    loop: BoolProperty(name="Loop", description="The last frame is the first", options=_STATIC)
    tempo: _factor("Tempo", "Times the usual speed", TEMPOS)
    strength: _factor("Strength", "Times the usual reach", SIZES)
    example: PointerProperty(
        name="Example", description="A clip for the reactor to perform against the actor", type=bpy.types.Action
    )
    looseness: _factor("Looseness", "From 0, the example's own poses, to 1, the model's", (0, 1), 0)
    idle: PointerProperty(
        name="Idle pose",
        description="A set starts from this action's first pose. Empty: the model chooses one",
        type=bpy.types.Action,
    )
    lines: PointerProperty(name="Prompts", description="A text with a prompt on each line", type=bpy.types.Text)
    start: EnumProperty(name="Start", items=_STARTS, options=_STATIC)
    marker: PointerProperty(name="Marker", type=bpy.types.Object)
    path: PointerProperty(
        name="Path", description="A curve for the reactor to walk along", type=bpy.types.Object, poll=_is_curve
    )
    cues: CollectionProperty(type=Cue)
    cue_index: IntProperty(name="Cue", options=_STATIC)
    redo_first: IntProperty(name="From", default=1, options=_STATIC)
    redo_last: IntProperty(name="To", default=24, options=_STATIC)
    take_index: IntProperty(name="Take", get=_shown_take, set=_show_take, options=_STATIC)
    mapped: EnumProperty(name="Rig", items=(("ACTOR", "Actor", "", 0), ("REACTOR", "Reactor", "", 1)), options=_STATIC)
    rigs: CollectionProperty(type=RigRecord)


class Take(bpy.types.PropertyGroup):
    format_version: IntProperty()  # 0 on an action that is no take
    number: IntProperty()
    prompt: StringProperty(name="Prompt")
    seed: IntProperty(name="Seed")
    actor: PointerProperty(name="Actor", type=bpy.types.Object)
    reactor: PointerProperty(name="Reactor", type=bpy.types.Object)
    kept: BoolProperty(name="Keep", description="“Discard others” spares this take", options=_STATIC)
    order: StringProperty()  # JSON: everything that was asked for
    outcome: StringProperty()  # JSON: the path, the height, the object's placement and what thinning needs


def attach() -> None:
    bpy.types.Scene.moreact = PointerProperty(type=Settings)
    bpy.types.Action.moreact = PointerProperty(type=Take)


def detach() -> None:
    del bpy.types.Scene.moreact, bpy.types.Action.moreact


CLASSES = (Cue, MappedBone, RigRecord, Settings, Take)
