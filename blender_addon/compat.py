"""Where Blender's releases differ. Above all, from 4.4 an action keeps its curves in slots."""

from typing import Any

import bpy

SLOTTED = bpy.app.version >= (4, 4, 0)


def renew_context() -> None:
    """Call it before the window's scene is set.

    In Blender 4.2, `bpy.context` keeps pointing at the scene whose tool settings were last read, even once that is
    freed, and setting `bpy.context.window.scene` follows the pointer. Reading them again points it at a live one.
    """
    _ = bpy.context.tool_settings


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


def _slot_curves(action: bpy.types.Action | None, handle: int) -> list[bpy.types.FCurve]:
    strips = [strip for layer in action.layers for strip in layer.strips] if action else []
    return [
        curve for strip in strips for bag in strip.channelbags if bag.slot_handle == handle for curve in bag.fcurves
    ]


def curves_of(user: bpy.types.AnimData | bpy.types.NlaStrip) -> list[bpy.types.FCurve]:
    """Those of its action's curves that it plays: other slots are for other objects."""
    if SLOTTED:
        return _slot_curves(user.action, user.action_slot_handle)
    return all_curves(user.action) if user.action else []


def active(animation: bpy.types.AnimData) -> tuple[bpy.types.Action | None, list[bpy.types.FCurve]]:
    """The action above the NLA and its curves. While a strip is edited, Blender has put that action aside."""
    if not animation.use_tweak_mode:
        return animation.action, curves_of(animation)
    action = animation.action_tweak_storage
    if SLOTTED:
        return action, _slot_curves(action, animation.action_slot_handle_tweak_storage)
    return action, all_curves(action) if action else []


def assign(animation: bpy.types.AnimData, action: bpy.types.Action | None) -> None:
    animation.action = action
    if SLOTTED and action and not animation.action_slot:
        animation.action_slot = action.slots[0]


def copy_slot(animation: bpy.types.AnimData, strip: bpy.types.NlaStrip) -> None:
    if SLOTTED:
        strip.action_slot = animation.action_slot
