"""How far one turn of a cycle carries a body, when its last frame stands for its first."""

import math
from dataclasses import dataclass

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

CLOSED = 0.01  # metres within which two frames of a loop count as one
_SAME_POSE = 0.02  # metres at the worst joint, within which an actor ends in its first pose
_STRIDE = 0.5  # metres: an actor that is no cycle and ends nearer than this to its start has only shifted its feet
_VEER = math.radians(30)  # likewise, for a turn on the way


@dataclass(frozen=True, eq=False)
class Travel:
    """A turn about the origin's vertical, then a shift over the floor."""

    yaw: float = 0.0
    shift: Array = (0.0, 0.0, 0.0)

    def onward(self, motion: Motion) -> Motion:
        return motion.moved(self.yaw, self.shift)

    def back(self, motion: Motion) -> Motion:
        return motion.moved(shift=np.negative(self.shift)).moved(-self.yaw)

    def place(self, position: Array) -> Array:
        """Where the (x, z) `position` is a cycle later."""
        return (rot.from_yaw(np.asarray(self.yaw)) @ np.insert(position, 1, 0) + self.shift)[::2]

    def gap(self, motion: Motion) -> float:
        """The metres by which the worst joint of its last frame misses its first."""
        return float(rot.length(self.onward(motion[:1]).joints - motion[-1:].joints).max())


def travel_of(actor: Motion) -> Travel:
    ends = actor[[0, -1]]

    def with_turn(yaw: float) -> Travel:
        return Travel(yaw, (ends.root[1] - ends.moved(yaw).root[0]) * (1, 0, 1))

    turn = math.remainder(float(np.diff(facing(ends.joints))[0]), math.tau)
    for travel in (Travel(), with_turn(0), with_turn(turn)):
        if travel.gap(actor) < _SAME_POSE * actor.size:
            return travel
    if rot.length(with_turn(0).shift) < _STRIDE * actor.size:
        return Travel()
    return with_turn(turn if abs(turn) > _VEER else 0)
