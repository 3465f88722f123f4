"""The ground on which the reactor stands in a Blender scene. Heights are along the world's Z, in its units."""

from dataclasses import replace

import numpy as np

from moreact_core.cli.worker.armature import Armature
from moreact_core.cli.worker.target import Target
from moreact_core.motion.motion import Motion
from moreact_core.rigs import ground
from moreact_core.rigs.calibration import Y
from moreact_core.rigs.from_rig import body_of, rest_level
from moreact_core.rigs.rig import even_frames
from moreact_core.wire import Message

# In metres at size 1.
_ROUGHLY = 0.12  # the lowest point of a moving body is this near its floor
_WORTH_A_NOTE = 0.2  # between the actor's floor and the reactor's
_SUNK = 0.3  # a rig whose feet hang this far below its origin has that origin at its hips


def _under_reactor(target: Target, actor_floor: float, may_move: bool) -> float:
    """Under its feet as the viewport shows them. If it `may_move`, a height that only its own clip gives is let go."""
    if target.ground is not None:
        return target.level + target.ground
    body, calibration = target.body.rig, target.body.calibration
    joints, _, size = body_of(body[: target.poses_in_take], calibration)
    level = float(np.quantile(ground.lowest_levels(joints @ ground.Z_UP_AXES.T / size), 0.2)) * size
    placed = min(abs(target.level - actor_floor), abs(target.level)) < _ROUGHLY * size
    if placed and level < target.level - _SUNK * size:
        return target.level
    exact = (rest_level(target.rig, calibration, ground.Z_UP_AXES), actor_floor, 0.0)
    near = (other for other in exact if other is not None and abs(other - level) < _ROUGHLY * size)
    return next(near, target.level if placed and may_move and target.above else level)


def _around_actor(actor: Motion, scenery: float | None, size: float) -> float:
    """The actor's own floor, unless the scenery round about shows that it is on something, or lies on a stage."""
    floor = actor.space.floor
    if scenery is None:
        return floor
    lowest = floor / size + float(np.quantile(ground.lowest_levels(actor.joints / actor.size), 0.2))
    rests_on_it = abs(lowest - scenery / size) < _ROUGHLY < abs(floor - scenery) / size
    return scenery if rests_on_it or ground.is_raised(lowest, scenery / size) else floor


def _walks_on_a_wall(actor: Motion) -> bool:
    """As after an import with the wrong axes. A body that merely lies does not."""
    some = actor[even_frames(len(actor))]
    return bool(ground.find_axes(some.joints / actor.size, some.world_rotations, Y, Y)[1, 1] != 1)


def on_reactors_ground(armature: Armature, target: Target | None, request: Message) -> Motion:
    """The actor's motion, with the floor where the reactor or its marker was put, and a note if that is another."""
    actor, start = armature.motion(), request["order"]["start"]
    if _walks_on_a_wall(actor):
        sideways = f"“{armature.name}” seems to stand on a wall or a ceiling; if it should be upright, rotate it."
        actor = replace(actor, notes=(sideways,))
    space = actor.space
    size = actor.size / space.metres_per_unit
    floor = _around_actor(actor, request.get("scenery"), size)
    if start and "matrix" in start:
        floor = start["matrix"][2][3]
    elif target:
        may_move = not start and not request["redo"]
        own = _under_reactor(target, floor, may_move)
        in_reach = abs(own - floor) < ground.HIGHEST_PROP * size
        floor = own if in_reach or not may_move else floor
    if abs(floor - space.floor) < ground.SAME_FLOOR * size:
        return actor
    rise = (floor - space.floor) * space.metres_per_unit
    note = (
        f"The reactor's ground is {abs(rise):.2f} m {'above' if rise > 0 else 'below'} the actor's feet; "
        "to put it elsewhere, move the reactor or start it at a marker."
    )
    notes = (note,) if abs(rise) > _WORTH_A_NOTE * actor.size else ()
    return replace(actor, root=actor.root - rise * Y, space=replace(space, floor=floor), notes=actor.notes + notes)
