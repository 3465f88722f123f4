"""The ground that a scene's meshes make round an actor."""

import math

import bpy
import numpy as np

from moreact_core.wire import Message

_RAYS = 8
_AWAY = 0.6  # from the actor, as a share of its extent: where a partner would stand


def level_around(scene: bpy.types.Scene, actor: Message) -> float | None:
    """The usual height of what lies below a ring round the described actor, or None if nothing is there or under it."""
    pose, graph = actor["poses"][len(actor["poses"]) // 2], bpy.context.evaluated_depsgraph_get()
    centre = np.median(pose[:, :3, 3], axis=0)
    radius = _AWAY * np.linalg.norm(pose[0, :3, :3] @ np.ptp(actor["rest"][:, :3, 3], axis=0))

    def below(start: np.ndarray) -> float | None:
        """Rays pass through characters."""
        while True:
            hit, place, _, _, thing, _ = scene.ray_cast(graph, start.tolist(), (0, 0, -1))
            if not hit or not (thing.find_armature() or (thing.parent and thing.parent.type == "ARMATURE")):
                return place.z if hit else None
            start = np.array(place) - (0, 0, radius / 100)

    if not radius:
        return None
    turns = np.linspace(0, math.tau, _RAYS, endpoint=False)
    ring = [below(centre + radius * np.array([math.cos(turn), math.sin(turn), 0])) for turn in turns]
    if below(centre) is None and ring.count(None) > _RAYS // 2:
        return None
    return sorted(level or 0.0 for level in ring)[(_RAYS - 1) // 2]
