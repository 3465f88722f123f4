"""The reactor's path over the floor, as a curve object."""

import json

import bpy
import numpy as np

from moreact_core import MoReactError
from moreact_core.wire import Message

_PACE = "moreact_pace"  # on a curve made from a take: JSON pairs of a frame and the share of the way covered by then
_SPACING = 0.3  # between the curve's points, as a share of the character's height
_LEAST = 0.05  # likewise, for the shortest path worth a curve


def from_take(name: str, outcome: Message) -> bpy.types.Object:
    points, height = np.array(outcome["path"]["points"]), outcome["height"]
    corners = [0]
    for index, point in enumerate(points):
        if np.linalg.norm(point - points[corners[-1]]) > _SPACING * height:
            corners.append(index)
    if len(corners) > 1 and np.linalg.norm(points[-1] - points[corners[-1]]) < _SPACING * height / 2:
        corners.pop()
    corners.append(len(points) - 1)
    legs = np.diff(points[corners], axis=0)
    lengths = np.linalg.norm(legs, axis=1)
    if lengths.sum() < _LEAST * height:
        raise MoReactError("The reactor stays in one place in this take; draw a curve and pick it as the path.")

    # Swaying on the spot is no progress, so each point counts by how far along its leg it is.
    leg = np.clip(np.searchsorted(corners, np.arange(len(points)), side="right") - 1, 0, len(legs) - 1)
    along = ((points - points[corners][leg]) * legs[leg]).sum(1) / lengths[leg]
    shares = (np.r_[0, np.cumsum(lengths)][leg] + np.clip(along, 0, lengths[leg])) / lengths.sum()

    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    handles = curve.splines.new("BEZIER").bezier_points
    handles.add(len(corners) - 1)
    for handle, point in zip(handles, points[corners], strict=True):
        handle.co = point
        handle.handle_left_type = handle.handle_right_type = "AUTO"
    thing = bpy.data.objects.new(name, curve)
    thing[_PACE] = json.dumps(list(zip(outcome["path"]["frames"], shares.round(4).tolist(), strict=True)))
    thing.hide_render = thing.show_in_front = True
    return thing


def route(thing: bpy.types.Object) -> Message:
    """The curve's centre line in the world, whatever its bevel or fill."""
    if thing.mode == "EDIT":
        thing.update_from_editmode()
    splines = thing.data.splines
    if len(splines) != 1 or len(splines[0].points) + len(splines[0].bezier_points) < 2:
        raise MoReactError(f"The path “{thing.name}” must be one line of two points or more; join or delete the rest.")
    bare = thing.data.copy()
    bare.dimensions, bare.bevel_mode, bare.bevel_depth, bare.extrude, bare.offset = "3D", "ROUND", 0, 0, 0
    holder = bpy.data.objects.new("MoReact path", bare)
    points = [(thing.matrix_world @ vertex.co).to_tuple() for vertex in holder.to_mesh().vertices]
    bpy.data.batch_remove([holder, bare])
    return {"points": points + points[: splines[0].use_cyclic_u], "pace": json.loads(thing.get(_PACE, "[]"))}
