"""What moves a rig, and on which frames. Frames are those that keys are on: scene frames after time stretching."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from . import compat

Span = tuple[float, float]  # infinite where a movement goes on for ever
Movers = dict[bpy.types.ID, set[str]]  # each with the paths that matter; "" stands for all of them

_SHORTEST = 0.5  # seconds; an action shorter than this is a pose, and the scene's range is used
_ENDLESS = (-math.inf, math.inf)
_GENERATORS = ("GENERATOR", "FNGENERATOR")
_LOOKS = ("hide_", "color", "display", "show_", "visible_")  # an object's keys that move nothing


def fps(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def stretch(scene: bpy.types.Scene) -> float:
    """How many frames of animation pass in one of the scene's."""
    return scene.render.frame_map_old / scene.render.frame_map_new


def action_frame(scene: bpy.types.Scene, frame: float) -> int:
    """The frame of animation that the scene shows on its `frame`."""
    return round(frame * stretch(scene))


def scene_frames(scene: bpy.types.Scene) -> tuple[int, int]:
    first, last = scene.frame_start, scene.frame_end
    if scene.use_preview_range:
        first, last = scene.frame_preview_start, scene.frame_preview_end
    return math.floor(first * stretch(scene)), math.ceil(last * stretch(scene))


def constraint_targets(constraint: Any) -> Iterator[tuple[bpy.types.Object, str]]:
    """The objects that it reads, each with its bone or "". There are none while it is off."""
    if constraint.enabled:
        for link in (constraint, *getattr(constraint, "targets", ())):
            for prefix in ("", "pole_"):
                if target := getattr(link, f"{prefix}target", None):
                    yield target, getattr(link, f"{prefix}subtarget", "")


def _drivers(thing: bpy.types.ID) -> list[bpy.types.Driver]:
    animation = getattr(thing, "animation_data", None)
    return [curve.driver for curve in animation.drivers if not curve.mute] if animation else []


def _sources(thing: Any, scene: bpy.types.Scene) -> Iterator[tuple[bpy.types.ID | None, str]]:
    for driver in _drivers(thing):
        if "bpy." in driver.expression:
            yield scene, ""
        for variable in driver.variables:
            for target in variable.targets:
                source = scene if variable.type == "CONTEXT_PROP" else target.id
                yield source, "" if isinstance(source, bpy.types.Object) else target.data_path
    if isinstance(thing, bpy.types.Object):
        yield from ((other, "") for other in (thing.parent, thing.data))
        for owner in (thing, *(thing.pose.bones if thing.pose else ())):
            yield from ((target, "") for link in owner.constraints for target, _ in constraint_targets(link))
        if thing.rigid_body:
            yield scene, "frame_current"


def movers(rig: bpy.types.Object, scene: bpy.types.Scene) -> Movers:
    """The rig, and all that move it as parents, as targets of constraints or through drivers."""
    found: Movers = {rig: {""}}
    waiting: list[bpy.types.ID] = [rig]
    for thing in waiting:
        for source, path in _sources(thing, scene):
            if source:
                waiting += [] if source in found else [source]
                found.setdefault(source, set()).add(path)
    return found


def live_strips(animation: bpy.types.AnimData) -> list[bpy.types.NlaStrip]:
    tracks = list(animation.nla_tracks) if animation.use_nla else []
    tracks = [track for track in tracks if track.is_solo] or [track for track in tracks if not track.mute]
    return [strip for track in tracks for strip in track.strips if not strip.mute]


def keyed_span(curves: Iterable[bpy.types.FCurve]) -> Span | None:
    spans = [curve.range() for curve in curves if curve.keyframe_points]
    return (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None


def _curve_span(curve: Any) -> Span:
    first, last = start, end = curve.range()
    if curve.extrapolation == "LINEAR" and curve.evaluate(last + 1) != curve.evaluate(last):
        start, end = _ENDLESS
    for modifier in (modifier for modifier in curve.modifiers if not modifier.mute):
        if modifier.use_restricted_range:
            start, end = min(start, modifier.frame_start), max(end, modifier.frame_end)
        elif modifier.type in _GENERATORS:
            start, end = _ENDLESS
        elif modifier.type == "CYCLES" and last > first:
            start -= 0 if modifier.mode_before == "NONE" else (last - first) * (modifier.cycles_before or math.inf)
            end += 0 if modifier.mode_after == "NONE" else (last - first) * (modifier.cycles_after or math.inf)
    return start, end


def _curve_spans(curves: list[Any], shot: Span) -> Iterator[Span]:
    """An endless curve counts for as long as the shot lasts, and for its own keys if they reach into it."""
    for curve in curves:
        (start, end), (first, last) = _curve_span(curve), curve.range()
        if last < shot[0] or first > shot[1] or not curve.keyframe_points:
            first, last = shot
        yield start if start > -math.inf else min(first, shot[0]), end if end < math.inf else max(last, shot[1])


def _spans(thing: Any, paths: set[str], shot: Span) -> Iterator[Span]:
    def moving(curves: list[bpy.types.FCurve]) -> list[bpy.types.FCurve]:
        wanted = [curve for curve in curves if not curve.mute and not curve.data_path.startswith(_LOOKS)]
        return wanted if "" in paths else [c for c in wanted if any(path.startswith(c.data_path) for path in paths)]

    timed = any(driver.type == "SCRIPTED" and "frame" in driver.expression for driver in _drivers(thing))
    if timed or any(path.startswith("frame_") for path in paths):
        yield shot
    if not (animation := getattr(thing, "animation_data", None)):
        return
    for strip in live_strips(animation):
        if not strip.action:  # a transition, or a group of strips
            yield strip.frame_start, strip.frame_end
        elif keys := keyed_span(curves := moving(compat.curves_of(strip))):
            if strip.action_frame_end > keys[1] + 1 and (strip.frame_start, strip.frame_end) == (
                strip.action_frame_start,
                strip.action_frame_end,
            ):
                yield from _curve_spans(curves, shot)  # it stands in for an active action
            elif keys[1] > keys[0]:
                yield strip.frame_start, strip.frame_end
    if not (animation.use_nla and any(track.is_solo for track in animation.nla_tracks)):
        action, curves = compat.active(animation)
        spans = list(_curve_spans(moving(curves), shot))
        if action and action.use_frame_range and not any(curve.modifiers for curve in curves):
            spans = [(max(start, action.frame_start), min(end, action.frame_end)) for start, end in spans]
        yield from spans


def animated_frames(rig: bpy.types.Object, scene: bpy.types.Scene) -> tuple[int, int]:
    """The first and last frame of whatever moves the rig."""
    shot = scene_frames(scene)
    spans = [span for thing, paths in movers(rig, scene).items() for span in _spans(thing, paths, shot)]
    spans = [span for span in spans if span[1] > span[0]]
    first, last = min((span[0] for span in spans), default=0), max((span[1] for span in spans), default=0)
    return (round(first), round(last)) if spans and last + 1 - first >= _SHORTEST * fps(scene) else shot
