"""An object in the actor's hand, as a point on one of its bones."""

import bpy
import numpy as np

from moreact_core import MoReactError
from moreact_core.wire import Message

from . import armatures, sampling, timing

_DECIMALS = 4


def _holder(thing: bpy.types.Object | None, actor: bpy.types.Object) -> str:
    """The actor's bone that carries it, as a parent or through a constraint."""
    while thing:
        if thing.parent == actor and thing.parent_type == "BONE":
            return thing.parent_bone
        for constraint in thing.constraints:
            for target, bone in timing.constraint_targets(constraint):
                if target == actor and bone:
                    return bone
        thing = thing.parent
    return ""


def tip_of(weapon: bpy.types.Object, actor: bpy.types.Object) -> Message:
    """The body `bone` that carries it, and its `tip` in that bone's space: its far end, or an empty's own place."""
    if (holder := _holder(weapon, actor)) not in actor.pose.bones:
        raise MoReactError(f"“{weapon.name}” is not carried by “{actor.name}”; parent it to a hand's bone (Ctrl+P).")
    depsgraph, names = bpy.context.evaluated_depsgraph_get(), list(armatures.body_bones(actor))
    grip = sampling.world_pose(actor.evaluated_get(depsgraph), [actor.pose.bones.find(holder)])[1, :3, 3]
    bones = armatures.present_pose(actor)[1:]
    index = names.index(holder) if holder in names else int(np.linalg.norm(bones[:, :3, 3] - grip, axis=1).argmin())

    seen = weapon.evaluated_get(depsgraph)
    corners, world = np.array(seen.bound_box) * (weapon.type != "EMPTY"), np.array(seen.matrix_world)
    ends = np.tile([*corners.mean(0), 1], (2, 1))
    longest = int((np.ptp(corners, axis=0) * np.linalg.norm(world[:3, :3], axis=0)).argmax())
    ends[:, longest] = corners[:, longest].min(), corners[:, longest].max()
    tip = max(ends @ world.T, key=lambda end: float(np.linalg.norm(end[:3] - grip)))
    return {"bone": names[index], "tip": np.linalg.solve(bones[index], tip)[:3].round(_DECIMALS).tolist()}
