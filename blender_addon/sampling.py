"""Reading animation without touching the user's scene."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np

from moreact_core import MoReactError

from . import compat, timing, values

_SLICE = 0.08  # seconds of sampling before the interface gets a turn


@contextmanager
def scratch_scene() -> Iterator[bpy.types.Scene]:
    """Never kept across a poll, so that it cannot be saved or end up in an undo step."""
    scene = bpy.data.scenes.new("MoReact scratch")
    try:
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


@contextmanager
def _borrowed(scene: bpy.types.Scene) -> Iterator[bpy.types.Scene]:
    """The user's own scene, put back afterwards on its frame and with the changes that are not keyed yet."""
    frame, subframe, unkeyed = scene.frame_current, scene.frame_subframe, []
    for thing in (scene, *scene.objects):
        if animation := thing.animation_data:
            curves = [curve for user in (animation, *timing.live_strips(animation)) for curve in compat.curves_of(user)]
            unkeyed.append((thing, curves, values.read(thing, curves)))
    try:
        yield scene
    finally:
        scene.frame_set(frame, subframe=subframe)
        for thing, curves, before in unkeyed:
            keyed = values.read(thing, curves)
            values.restore(thing, {path: value for path, value in before.items() if value != keyed[path]})


@contextmanager
def _evaluating(rig: bpy.types.Object, home: bpy.types.Scene) -> Iterator[Callable[[float], bpy.types.Object]]:
    """In a scene of its own only the rig and what it depends on are evaluated, even if hidden.

    A rig that depends on its scene, through a driver or a rigid body, is evaluated there, along with all else in it.
    """
    if rig.mode == "EDIT":
        raise MoReactError(f"“{rig.name}” was put in Edit Mode while it was being read; leave it and generate again.")
    probe = bpy.data.objects.new("MoReact probe", bpy.data.meshes.new("MoReact probe"))
    try:
        with _borrowed(home) if home in timing.movers(rig, home) else scratch_scene() as scene:
            if scene != home:
                scene.render.fps, scene.render.fps_base = home.render.fps, home.render.fps_base
            scene.collection.objects.link(probe)
            skinning = probe.modifiers.new("Armature", "ARMATURE")
            skinning.object, skinning.use_bone_envelopes = rig, True  # so that it depends on every bone

            def at(frame: float) -> bpy.types.Object:
                shown = frame / timing.stretch(scene)
                scene.frame_set(math.floor(shown), subframe=shown % 1)
                return rig.evaluated_get(scene.view_layers[0].depsgraph)

            yield at
    finally:
        bpy.data.batch_remove([probe, probe.data])


def matrices(bones: bpy.types.bpy_prop_collection, name: str) -> np.ndarray:
    values = np.empty(len(bones) * 16, dtype=np.float32)
    bones.foreach_get(name, values)
    return values.reshape(-1, 4, 4).swapaxes(1, 2)


def world_pose(rig: bpy.types.Object, chosen: Sequence[int]) -> np.ndarray:
    """(1 + len(chosen), 4, 4): the object, then those of its pose bones."""
    world = np.array(rig.matrix_world, dtype=np.float32)
    return np.concatenate([world[None], world @ matrices(rig.pose.bones, "matrix")[chosen]])


def sample(
    rig: bpy.types.Object,
    scene: bpy.types.Scene,
    frames: Sequence[int],
    read: Callable[[bpy.types.Object], np.ndarray],
) -> Generator[float, None, np.ndarray]:
    """What `read` finds in the evaluated rig on each frame. Yields the share that is done."""
    rows: list[np.ndarray] = []
    while True:
        with _evaluating(rig, scene) as at:
            rows.append(read(at(frames[len(rows)])))
            deadline = time.monotonic() + _SLICE
            while len(rows) < len(frames) and time.monotonic() < deadline:
                rows.append(read(at(frames[len(rows)])))
        if len(rows) == len(frames):
            return np.array(rows)
        yield len(rows) / len(frames)


def pose_at(rig: bpy.types.Object, scene: bpy.types.Scene, frame: float, bones: Sequence[str]) -> np.ndarray:
    """`world_pose` on one frame."""
    with _evaluating(rig, scene) as at:
        return world_pose(at(frame), [rig.pose.bones.find(bone) for bone in bones])
