"""Takes: actions that remember how they were made, and which one a rig plays."""

import json
from typing import Any

import bpy
from mathutils import Matrix

from moreact_core import MoReactError
from moreact_core.wire import Message

from . import compat, records

FORMAT_VERSION = 1
_NAME_LENGTH = 40


def is_take(action: bpy.types.Action | None) -> bool:
    return bool(action and action.is_property_set("moreact") and action.moreact.format_version)


def every() -> list[bpy.types.Action]:
    return sorted(filter(is_take, bpy.data.actions), key=lambda take: take.moreact.number)


def of(rig: bpy.types.Object | None) -> list[bpy.types.Action]:
    return [take for take in every() if rig and take.moreact.reactor == rig]


def current(rig: bpy.types.Object | None) -> bpy.types.Action | None:
    action = rig.animation_data.action if rig and rig.animation_data else None
    return action if is_take(action) and action.moreact.reactor == rig else None


def strips(rig: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    return [strip for track in rig.animation_data.nla_tracks for strip in track.strips] if rig.animation_data else []


def playing(rig: bpy.types.Object) -> list[bpy.types.Action]:
    """Its takes that are active or in the NLA."""
    used = [current(rig), *(strip.action for strip in strips(rig))]
    return [take for take in of(rig) if take in used]


def answered_by(rig: bpy.types.Object) -> bpy.types.Object | None:
    """The actor to which the rig's present take reacts."""
    take = current(rig) or next(reversed(playing(rig)), None)
    return take.moreact.actor if take else None


def stored(take: bpy.types.Action, name: str) -> Message:
    if take.moreact.format_version > FORMAT_VERSION:
        raise MoReactError(f"“{take.name}” was made by a newer MoReact; upgrade the add-on to work on it.")
    return json.loads(getattr(take.moreact, name))


def label(take: bpy.types.Action, name: str) -> None:
    """Make it the newest take, saved with the file even while no rig plays it."""
    number = 1 + max((other.moreact.number for other in of(take.moreact.reactor)), default=0)
    take.moreact.format_version, take.moreact.number, take.moreact.kept = FORMAT_VERSION, number, False
    take.name, take.use_fake_user = f"{number} {name[:_NAME_LENGTH].strip()}", True


def _owner(rig: bpy.types.Object, path: str) -> tuple[Any, str, bool]:
    custom = path.endswith('"]')
    owner, _, name = path.removesuffix('"]').rpartition('["' if custom else ".")
    return rig.path_resolve(owner) if owner else rig, name, custom


def _paths(rig: bpy.types.Object, take: bpy.types.Action | None) -> dict[str, Any]:
    """The present value of each property that the take keys, where the rig still has it."""
    values = {}
    for path in {curve.data_path for curve in compat.all_curves(take)} if take else ():
        try:
            owner, name, custom = _owner(rig, path)
            value = owner[name] if custom else getattr(owner, name)
        except (ValueError, KeyError):
            continue
        values[path] = value if isinstance(value, int | float | str) else list(value)
    return values


def _restore(rig: bpy.types.Object, values: dict[str, Any]) -> None:
    for path, value in values.items():
        owner, name, custom = _owner(rig, path)
        if custom:
            owner[name] = value
        else:
            setattr(owner, name, value)


def push_down(rig: bpy.types.Object) -> None:
    """Move the active action to a new NLA track, where it plays as it did."""
    animation = rig.animation_data
    action, first = animation.action, not animation.nla_tracks
    track = animation.nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    compat.copy_slot(animation, strip)
    strip.frame_start_ui = action.frame_range[0]
    strip.blend_type = animation.action_blend_type
    strip.extrapolation = animation.action_extrapolation if first or not is_take(action) else "HOLD_FORWARD"
    if animation.action_influence < 1:
        strip.use_animated_influence, strip.influence = True, animation.action_influence
    animation.action = None


def show(scene: bpy.types.Scene, rig: bpy.types.Object, take: bpy.types.Action | None) -> list[str]:
    """Make the rig play `take`. An action of the user's goes to the NLA beneath it, so fingers and face play on."""
    animation, before, notes = rig.animation_data or rig.animation_data_create(), current(rig), []
    if animation.action and not before:
        notes.append(f"“{animation.action.name}” is now in the NLA of “{rig.name}”, beneath the take.")
        push_down(rig)
    record = records.ensure(scene, rig)
    unkeyed, leaving = json.loads(record.unkeyed), _paths(rig, before)
    _restore(rig, {path: unkeyed[path] for path in leaving if path in unkeyed})
    if before and take:  # each take plays from where the object stood for it
        was, will = (Matrix(json.loads(action.moreact.outcome)["placement"]) for action in (before, take))
        if "location" in leaving:
            rig.matrix_basis = will
        elif was != will:
            rig.matrix_basis = rig.matrix_basis @ was.inverted_safe() @ will
    record.unkeyed = json.dumps(_paths(rig, take) | (unkeyed if playing(rig) else {}))
    compat.assign(animation, take)
    animation.action_blend_type, animation.action_influence = "REPLACE", 1
    rig.update_tag(refresh={"OBJECT", "DATA", "TIME"})
    return notes


def discard(scene: bpy.types.Scene, rig: bpy.types.Object, unwanted: list[bpy.types.Action]) -> None:
    shown, left = current(rig), [take for take in of(rig) if take not in unwanted]
    if shown in unwanted:
        earlier = [take for take in left if take.moreact.number < shown.moreact.number]
        show(scene, rig, (earlier or left[:1] or [None])[-1])
    bpy.data.batch_remove(unwanted)
