"""Reading animation without touching the user's scene."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np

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
def _evaluating(rig: bpy.types.Object, like: bpy.types.Scene) -> Iterator[Callable[[int], bpy.types.Object]]:
    """In a scene of its own only the rig and what it depends on are evaluated, even if hidden.

    The user's frame stays where it is, and so do poses that are not keyed yet.
    """
    probe = bpy.data.objects.new("MoReact probe", bpy.data.meshes.new("MoReact probe"))
    try:
        with scratch_scene() as scene:
            scene.render.fps, scene.render.fps_base = like.render.fps, like.render.fps_base
            scene.collection.objects.link(probe)
            skinning = probe.modifiers.new("Armature", "ARMATURE")
            skinning.object, skinning.use_bone_envelopes = rig, True  # so that it depends on every bone

            def at(frame: int) -> bpy.types.Object:
                scene.frame_set(frame)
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


def heads_at(rig: bpy.types.Object, scene: bpy.types.Scene, frame: int, bones: Sequence[str]) -> np.ndarray:
    with _evaluating(rig, scene) as at:
        return world_pose(at(frame), [rig.pose.bones.find(bone) for bone in bones])[1:, :3, 3]
