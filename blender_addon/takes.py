"""Takes: actions that remember how they were made, and which one a rig plays."""

import json
from typing import Literal

import bpy
from mathutils import Matrix

from moreact_core import MoReactError
from moreact_core.wire import OBJECT, Message

from . import compat, nla, records, timing, values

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


def beats(take: bpy.types.Action) -> list[Message]:
    """How its prompt was read: each part's `text`, and its `start` and `end` frames."""
    return stored(take, "outcome").get("beats", [])


def ground(rig: bpy.types.Object, first: int, last: int) -> float | None:
    """The ground of the take that the rig plays on those frames, as the worker gave it."""
    take = current(rig)
    if take is None:
        return None
    beside = take.frame_range[0] > last or take.frame_range[1] < first
    own_animation = beside and rig.animation_data.action_extrapolation == "NOTHING"
    return None if own_animation else json.loads(take.moreact.outcome).get("ground")


def label(take: bpy.types.Action, name: str, numbered: bool = True) -> None:
    """Make it the newest take, saved with the file even while no rig plays it."""
    number = 1 + max((other.moreact.number for other in of(take.moreact.reactor)), default=0)
    take.moreact.format_version, take.moreact.number, take.moreact.kept = FORMAT_VERSION, number, False
    take.name, take.use_fake_user = f"{number} {name[:_NAME_LENGTH].strip()}" if numbered else name, True


def _keyed(rig: bpy.types.Object, take: bpy.types.Action | None) -> Message:
    """The present value of each property that the take keys."""
    return values.read(rig, compat.all_curves(take)) if take else {}


def reset(scene: bpy.types.Scene, rig: bpy.types.Object, copy: bpy.types.Object) -> None:
    """Give a copy of `rig` the values that its keyed properties had before any take."""
    if (record := records.find(scene, rig)) and (shown := playing(rig)):
        keyed = {path for take in shown for path in _keyed(copy, take)}
        values.restore(copy, {path: value for path, value in json.loads(record.unkeyed).items() if path in keyed})


def _extrapolation(rig: bpy.types.Object, take: bpy.types.Action) -> Literal["NOTHING", "HOLD", "HOLD_FORWARD"]:
    """A take holds its first and last pose, except where that would freeze other animation of the body."""
    bones = [bone for bone in json.loads(take.moreact.outcome)["bones"] if bone != OBJECT and bone in rig.pose.bones]
    body = {"", *(rig.pose.bones[bone].path_from_id() for bone in bones)}
    beneath = [
        strip
        for strip in timing.live_strips(rig.animation_data)
        if strip.action != take
        and not nla.is_unkeyed_pose(strip)
        and any(_is_placing(curve.data_path, body) for curve in compat.curves_of(strip))
    ]
    if all(is_take(strip.action) and strip.frame_end <= take.frame_range[1] for strip in beneath):
        return "HOLD_FORWARD" if beneath else "HOLD"
    return "NOTHING"


def _is_placing(path: str, owners: set[str]) -> bool:
    owner, _, name = path.rpartition(".")
    return owner in owners and name.removeprefix("delta_").startswith(("location", "rotation"))


def show(scene: bpy.types.Scene, rig: bpy.types.Object, take: bpy.types.Action | None) -> list[str]:
    """Make the rig play `take`. An action of the user's goes to the NLA beneath it, and plays on around it."""
    animation, before, notes = rig.animation_data or rig.animation_data_create(), current(rig), []
    if take:
        notes = nla.make_way(
            rig, scene, (take.frame_range[0], take.frame_range[1]), bool(animation.action and not before)
        )
    record = records.ensure(scene, rig)
    unkeyed, leaving = json.loads(record.unkeyed), _keyed(rig, before)
    values.restore(rig, {path: unkeyed[path] for path in leaving if path in unkeyed})
    if before and take:  # each take plays from where the object stood for it
        was, will = (Matrix(json.loads(action.moreact.outcome)["placement"]) for action in (before, take))
        if "location" in leaving:
            rig.matrix_basis = will
        elif was != will:
            rig.matrix_basis = rig.matrix_basis @ was.inverted_safe() @ will
    keyed = _keyed(rig, take)
    unkeyed = keyed | (unkeyed if playing(rig) else {})
    record.unkeyed = json.dumps(unkeyed)
    compat.assign(animation, take)
    animation.action_blend_type, animation.action_influence = "REPLACE", 1
    animation.action_extrapolation = _extrapolation(rig, take) if take else "HOLD"
    if take and animation.action_extrapolation == "NOTHING":
        nla.hold_unkeyed(rig, {path: unkeyed[path] for path in keyed}, take.frame_range[0])
    elif not playing(rig):
        nla.drop_unkeyed(rig)
    rig.update_tag(refresh={"OBJECT", "DATA", "TIME"})
    return notes


def discard(scene: bpy.types.Scene, rig: bpy.types.Object, unwanted: list[bpy.types.Action]) -> None:
    shown, left = current(rig), [take for take in of(rig) if take not in unwanted]
    if shown in unwanted:
        earlier = [take for take in left if take.moreact.number < shown.moreact.number]
        show(scene, rig, (earlier or left[:1] or [None])[-1])
    bpy.data.batch_remove(unwanted)
