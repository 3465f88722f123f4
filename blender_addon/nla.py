"""Keeping a rig's own animation playing beneath a take, and before and after it."""

from typing import Any

import bpy
import numpy as np

from . import compat, timing

_UNKEYED = "MoReact unkeyed pose"  # the track and action that hold what nothing else animates outside the takes
_LOOP_MARGIN = 60  # seconds past the scene's end for which a loop goes on, since a strip cannot be endless
_DEFAULTS = {"location": (0, 0, 0), "rotation_euler": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0)}


def _mixes(animation: bpy.types.AnimData) -> bool:
    """Without a track, Blender ignores the active action's blending, influence and extrapolation."""
    return animation.use_nla and bool(animation.nla_tracks)


def push_down(rig: bpy.types.Object, frames: tuple[float, float] | None = None) -> bpy.types.NlaTrack:
    """Move the active action to a new track, where it plays as it did: over `frames`, or else over its keys."""
    animation = rig.animation_data
    action, mixed = animation.action, _mixes(animation)
    first, last = frames or timing.keyed_span(compat.curves_of(animation)) or action.frame_range
    track = animation.nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, int(first), action)
    compat.copy_slot(animation, strip)
    strip.use_sync_length = frames is None
    strip.action_frame_end = max(strip.action_frame_end, last)
    strip.action_frame_start, strip.action_frame_end = first, max(last, first + 1)
    strip.frame_start_ui = first
    if mixed:
        strip.blend_type, strip.extrapolation = animation.action_blend_type, animation.action_extrapolation
        if animation.action_influence < 1:
            strip.use_animated_influence, strip.influence = True, animation.action_influence
            strip.keyframe_insert("influence", frame=first)
    else:
        strip.extrapolation = "HOLD"
    animation.action, animation.action_extrapolation = None, "HOLD"
    return track


def make_way(rig: bpy.types.Object, scene: bpy.types.Scene, frames: tuple[float, float], keep: bool) -> list[str]:
    """Let a take on `frames` play over all that plays now. With `keep`, the active action goes beneath it."""
    animation, notes = rig.animation_data, []
    tracks = list(animation.nla_tracks)
    solo = next((track for track in tracks if track.is_solo and animation.use_nla), None)
    if keep:
        curves, span = compat.curves_of(animation), None
        notes.append(f"“{animation.action.name}” is now in the NLA of “{rig.name}”, beneath the take.")
        if any(curve.modifiers or curve.extrapolation == "LINEAR" for curve in curves):
            ends = [*frames, *timing.scene_frames(scene), *(timing.keyed_span(curves) or ())]
            ends += [timing.action_frame(scene, frame) for frame in (scene.frame_start, scene.frame_end)]
            span = min(ends), max(ends) + round(_LOOP_MARGIN * timing.fps(scene))
            notes.append(f"It goes on until frame {span[1]:.0f}; lengthen its strip for a longer shot.")
        push_down(rig, span).mute = solo is not None
    if solo or not animation.use_nla:
        silent = [track for track in tracks if track != solo and not track.mute]
        for track in tracks:
            track.is_solo, track.mute = False, track != solo
        animation.use_nla = True
        if silent:
            notes.append(f"The take needs the NLA of “{rig.name}”, so the tracks that did not play are now muted.")
    return notes


def is_unkeyed_pose(strip: bpy.types.NlaStrip) -> bool:
    return bool(strip.action and strip.action.name.startswith(_UNKEYED))


def hold_unkeyed(rig: bpy.types.Object, values: dict[str, Any], frame: float) -> None:
    """Outside its strips the NLA resets a channel to its default, so those with other `values` get a strip."""
    animation = rig.animation_data
    strips = timing.live_strips(animation)
    covered = {(curve.data_path, curve.array_index) for strip in strips for curve in compat.curves_of(strip)}
    wanted = {
        (path, index): value
        for path, row in values.items()
        for index, value in enumerate(np.ravel(row).astype(float).tolist())
        if (path, index) not in covered and not np.array_equal(row, _DEFAULTS.get(path.rpartition(".")[2], ()))
    }
    if not wanted:
        return
    strip = next(filter(is_unkeyed_pose, strips), None)
    action = strip.action if strip else compat.new_action(_UNKEYED)
    for (path, index), value in wanted.items():
        compat.channels(action).fcurves.new(path, index=index).keyframe_points.insert(frame, value)
    if strip is None:
        track = animation.nla_tracks.new()
        track.name = _UNKEYED
        track.strips.new(_UNKEYED, int(frame), action).extrapolation = "HOLD"


def drop_unkeyed(rig: bpy.types.Object) -> None:
    tracks = rig.animation_data.nla_tracks
    for track in [track for track in tracks if len(track.strips) == 1 and is_unkeyed_pose(track.strips[0])]:
        action = track.strips[0].action
        tracks.remove(track)
        if not action.users:
            bpy.data.actions.remove(action)
