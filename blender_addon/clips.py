"""Actions read as clips. They play on a copy of their rig, so that nothing of the user's changes."""

import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TypeVar

import bpy

from moreact_core import MoReactError
from moreact_core.wire import Message

from . import armatures, compat, records, request, selection, takes

T = TypeVar("T")
_BONE = re.compile(r'pose\.bones\["(.*?)"\]')
_FITS = 0.8  # the share of an action's bones that a rig must have to play it


def finish(steps: Generator[float, None, T]) -> T:
    """All at once, since a copy must not outlive the moment in which it is used."""
    try:
        while True:
            next(steps)
    except StopIteration as finished:
        return finished.value


@contextmanager
def playing(rig: bpy.types.Object, scene: bpy.types.Scene, action: bpy.types.Action) -> Iterator[bpy.types.Object]:
    """A copy of the rig that plays `action`. Beneath a take, the user's own strips play on."""
    copy = rig.copy()
    try:
        takes.reset(scene, rig, copy)
        animation = copy.animation_data or copy.animation_data_create()
        animation.use_tweak_mode, animation.use_nla = False, animation.use_nla and takes.is_take(action)
        for track in animation.nla_tracks:
            track.is_solo = False
        for strip in takes.strips(copy):
            strip.mute |= takes.is_take(strip.action)
        compat.assign(animation, action)
        animation.action_blend_type, animation.action_influence, animation.action_extrapolation = "REPLACE", 1, "HOLD"
        yield copy
    finally:
        bpy.data.objects.remove(copy)


def frames_of(action: bpy.types.Action) -> range:
    return range(round(action.frame_range[0]), round(action.frame_range[1]) + 1)


def describe(rig: bpy.types.Object, copy: bpy.types.Object, scene: bpy.types.Scene, frames: range) -> Message:
    described = finish(armatures.describe(copy, scene, frames))
    return described | {"name": rig.name, "corrections": records.corrections(scene, rig)}


def _performer(action: bpy.types.Action, pair: selection.Selection) -> bpy.types.Object:
    """The rig that uses the action, or else one that has its bones."""
    paths = (_BONE.match(curve.data_path) for curve in compat.all_curves(action) if curve.keyframe_points)
    bones = {bpy.utils.unescape_identifier(path[1]) for path in paths if path}
    if not bones:
        raise MoReactError(f"The action “{action.name}” moves no bones; pick a clip of a humanoid.")
    rigs = [rig for rig in (pair.reactor, pair.actor, *bpy.data.objects) if rig and rig.type == "ARMATURE"]
    rigs = [rig for rig in rigs if len(bones & set(rig.data.bones.keys())) >= _FITS * len(bones)]
    if not rigs:
        raise MoReactError(f"No armature in this file has the bones that “{action.name}” moves; import its rig too.")

    def uses(rig: bpy.types.Object) -> bool:
        used = [rig.animation_data and rig.animation_data.action, *(strip.action for strip in takes.strips(rig))]
        return action in used or action.moreact.reactor == rig

    return next(filter(uses, rigs), rigs[0])


def for_order(scene: bpy.types.Scene, pair: selection.Selection, order: Message) -> Message:
    """The example and the idle clip that an order names, as the worker takes them."""
    names = {"example": (order.get("example") or {}).get("action"), "idle": (order.get("set") or {}).get("idle")}
    found = {}
    for role, name in names.items():
        if not name:
            continue
        action: bpy.types.Action | None = bpy.data.actions.get(name)
        if action is None:
            raise MoReactError(f"The {role} “{name}” was renamed or deleted; pick it again and generate anew.")
        rig, frames = _performer(action, pair), frames_of(action)
        if problem := selection.unfit(rig):
            raise MoReactError(problem)
        if len(frames) > 1:
            request.check_frames(scene, frames[0], frames[-1])
        with playing(rig, scene, action) as copy:
            found[role] = describe(rig, copy, scene, frames) | {"name": f"{name}” on “{rig.name}"}
    return found
