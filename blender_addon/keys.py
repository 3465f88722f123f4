"""Writing the worker's channels as F-curves."""

from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from moreact_core.wire import OBJECT, Message

from . import compat, rigify, timing

Curves = dict[str, np.ndarray]  # by data path: (frames, components), or one row for a value that does not change

_STILL = 1e-5  # a channel that moves less is keyed once
_STILL_PLACE = 2e-5  # likewise for locations, as a share of the character's height
_LINEAR = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def path_of(rig: bpy.types.Object, bone: str, name: str) -> str:
    return name if bone == OBJECT else rig.pose.bones[bone].path_from_id(name)


def _in_mode(quaternions: np.ndarray, mode: Any) -> np.ndarray:
    """Bones keep their rotation mode, since the rig's other actions depend on it."""
    if mode == "QUATERNION":
        return quaternions
    if mode == "AXIS_ANGLE":
        sine = np.linalg.norm(quaternions[:, 1:], axis=1, keepdims=True)
        axes = np.where(sine > _STILL, quaternions[:, 1:] / np.maximum(sine, _STILL), (0, 1, 0))
        return np.concatenate([2 * np.arctan2(sine, quaternions[:, :1]), axes], axis=1)
    angles = [Euler((0, 0, 0), mode)]
    for quaternion in quaternions.tolist():
        angles.append(Quaternion(quaternion).to_euler(mode, angles[-1]))
    return np.array([euler[:] for euler in angles[1:]])


def _animated(rig: bpy.types.Object) -> set[str]:
    users: list[Any] = [rig.animation_data, *timing.live_strips(rig.animation_data)] if rig.animation_data else []
    return {curve.data_path for user in users for curve in compat.curves_of(user)}


def _without_deltas(channel: Message, deltas: Message) -> Message:
    """Blender adds an object's delta transforms to its channels."""
    turn = Quaternion(deltas["rotation"]).inverted()
    rotation = np.array([(turn @ Quaternion(row))[:] for row in channel["rotation"].tolist()])
    return channel | {"location": channel["location"] - deltas["location"], "rotation": rotation}


def deltas_of(rig: bpy.types.Object) -> Message:
    turn = rig.delta_rotation_quaternion.normalized()
    if rig.rotation_mode != "QUATERNION":
        euler = rig.rotation_mode != "AXIS_ANGLE"  # which has no delta that a user can set
        turn = Euler(rig.delta_rotation_euler[:], rig.rotation_mode).to_quaternion() if euler else Quaternion()
    return {"location": np.array(rig.delta_location), "rotation": turn[:]}


def curves_for(rig: bpy.types.Object, result: Message) -> Curves:
    """Rotations of the body are always keyed, and other channels if they move or something else would move them.

    Scale stays the user's, except where the worker gives one for an IK control.
    """
    channels, curves, animated = result["channels"], {}, _animated(rig)
    channels = channels | {OBJECT: _without_deltas(channels[OBJECT], deltas_of(rig))}
    if rigify.is_rigify(rig):
        curves = {path: np.array([[value]]) for path, value in rigify.switches(rig).items()}
        resting = {"location": np.zeros((1, 3)), "rotation": np.eye(1, 4), "units": 1}
        channels = channels | {bone: resting for bone in rigify.RESTING if bone in rig.pose.bones}
    for bone, channel in channels.items():
        owner = rig if bone == OBJECT else rig.pose.bones[bone]
        rotation = _ROTATIONS.get(owner.rotation_mode, "rotation_euler")
        for name, values, still in (
            ("location", channel["location"], _STILL_PLACE * result["height"] * channel["units"]),
            (rotation, _in_mode(channel["rotation"], owner.rotation_mode), _STILL),
        ):
            path, moves = path_of(rig, bone, name), np.ptp(values, axis=0).max() > still
            placing = bone in result["above"] or bone == OBJECT
            differs = not placing and (name == rotation or np.abs(values[0] - getattr(owner, name)).max() > still)
            if moves or differs or path in animated:
                curves[path] = values if moves else values[:1]
        if "scale" in channel:
            curves[path_of(rig, bone, "scale")] = channel["scale"]
        if bone != OBJECT:
            curves |= {held.path_from_id("enabled"): np.zeros((1, 1)) for held in owner.constraints}
    moving = [path for path in animated if path.startswith(("delta_location", "delta_rotation"))]
    return curves | {path: np.array([getattr(rig, path)[:]]) for path in moving}


def points(curve: bpy.types.FCurve, name: str = "co") -> np.ndarray:
    values = np.empty(len(curve.keyframe_points) * 2, dtype=np.float32)
    curve.keyframe_points.foreach_get(name, values)
    return values.reshape(-1, 2)


def _append(curve: bpy.types.FCurve, frames: np.ndarray, values: np.ndarray) -> None:
    keys, new = curve.keyframe_points, np.stack([frames, values], axis=1).astype(np.float32)
    modes = np.empty(len(keys), dtype=np.int32)
    keys.foreach_get("interpolation", modes)
    merged = np.concatenate([points(curve), new])
    keys.add(len(new))
    keys.foreach_set("co", merged.ravel())
    keys.foreach_set("interpolation", np.concatenate([modes, np.full(len(new), _LINEAR, dtype=np.int32)]))
    curve.update()


def write(action: bpy.types.Action, curves: Curves, first: int) -> None:
    channels = compat.channels(action)
    for path, values in curves.items():
        name = bpy.utils.unescape_identifier(path.partition('["')[2].partition('"]')[0]) or "Object Transforms"
        group = channels.groups.get(name) or channels.groups.new(name)
        for index, column in enumerate(values.T):
            curve = channels.fcurves.new(path, index=index)
            curve.group = group
            _append(curve, first + np.arange(len(column)), column)


def _joined(new: np.ndarray, old: np.ndarray, edges: list[int], path: str) -> np.ndarray:
    """`new` made to pass through the `old` values on the `edges`, which are its own rows."""
    if path.endswith("quaternion") and new[edges[0]] @ old[0] < 0:
        new = -new
    gaps = old - new[edges]
    if path.endswith("quaternion"):  # the old curve may have ended up on the other side
        gaps = old * np.sign((old * new[edges]).sum(1, keepdims=True)) - new[edges]
    if path.endswith("euler"):
        turns = np.round(gaps / (2 * np.pi)) * 2 * np.pi
        new, gaps = new + turns[0], gaps - turns
    return new + np.stack([np.interp(np.arange(len(new)), edges, gap) for gap in gaps.T], axis=1)


def splice(action: bpy.types.Action, curves: Curves, frames: tuple[int, int], redo: tuple[int, int]) -> None:
    """Replace the keys from redo[0] to redo[1] alone. The new ones meet the old, hand edits included."""
    found, (first, last) = compat.channels(action).fcurves, frames
    edges = [frame for frame in (redo[0] - 1, redo[1] + 1) if first <= frame <= last]
    for path, values in curves.items():
        old = [found.find(path, index=index) for index in range(values.shape[1])]
        if len(values) == 1 or not all(old):
            continue
        if edges:
            known = np.array([[curve.evaluate(frame) for curve in old] for frame in edges])
            values = _joined(values, known, [frame - first for frame in edges], path)
        for curve, column in zip(old, values.T, strict=True):
            times = points(curve)[:, 0]
            for index in np.flatnonzero((times >= redo[0]) & (times <= redo[1]))[::-1].tolist():
                curve.keyframe_points.remove(curve.keyframe_points[index], fast=True)
            _append(curve, np.arange(redo[0], redo[1] + 1), column[redo[0] - first : redo[1] + 1 - first])
