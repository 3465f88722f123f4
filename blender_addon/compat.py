"""Where Blender's releases differ: from 4.4 an action keeps its curves in slots."""

from typing import Any

import bpy

SLOTTED = bpy.app.version >= (4, 4, 0)


def new_action(name: str) -> bpy.types.Action:
    action = bpy.data.actions.new(name)
    if SLOTTED:
        slot = action.slots.new("OBJECT", "Reactor")
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    else:
        action.id_root = "OBJECT"
    return action


def channels(action: bpy.types.Action) -> Any:
    """What holds the `fcurves` and `groups` of one of our own actions."""
    return action.layers[0].strips[0].channelbags[0] if SLOTTED else action


def all_curves(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    if not SLOTTED:
        return list(action.fcurves)
    strips = [strip for layer in action.layers for strip in layer.strips]
    return [curve for strip in strips for bag in strip.channelbags for curve in bag.fcurves]


def assign(animation: bpy.types.AnimData, action: bpy.types.Action | None) -> None:
    animation.action = action
    if SLOTTED and action and not animation.action_slot:
        animation.action_slot = action.slots[0]


def copy_slot(animation: bpy.types.AnimData, strip: bpy.types.NlaStrip) -> None:
    if SLOTTED:
        strip.action_slot = animation.action_slot
