"""An actor's blows: when they land, where, which way and how fast."""

from dataclasses import dataclass

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

LEVEL = np.array([1.0, 0.0, 1.0])
_APPROACH, _FINISH = 0.25, 0.12  # seconds before it lands in which a blow's speed and direction are measured
_OUTWARD = 0.6  # how much a blow pushes away from the striker, against 1 along its own path
_UPWARD = 0.5  # the share of its rise or fall that a blow passes on
_USUAL_SPEED = 4.0  # m/s
_FORCES = (0.7, 1.35)  # of the slowest and the fastest blows
_KNUCKLES = 0.07  # metres beyond the wrist


@dataclass(frozen=True, eq=False)
class Blow:
    frame: int
    limb: int  # the joint that strikes
    point: Array  # (3,) where it lands
    direction: Array  # (3,) of length 1
    speed: float  # m/s, for a body of size 1

    @property
    def heading(self) -> Array:
        """(3,) the direction over the floor."""
        return rot.unit(self.direction * LEVEL)

    @property
    def force(self) -> float:
        """1 for a usual blow."""
        return float(np.clip((self.speed / _USUAL_SPEED) ** 0.5, *_FORCES))


def blow_at(actor: Motion, frame: int, limb: int, offset: Array = (0.0, 0.0, 0.0)) -> Blow:
    """What `limb` does as it lands on `frame`. `offset` is from the joint to a weapon's tip, in the joint's frame."""
    swing = actor[max(frame - round(_APPROACH * actor.fps), 0) : frame + 1]
    path = swing.joints[:, limb] + rot.rotate(swing.world_rotations[:, limb], np.asarray(offset))
    speed = rot.length(np.diff(path, axis=0)).max(initial=0) * actor.fps / actor.size
    finish = path[-1] - path[max(len(path) - 1 - round(_FINISH * actor.fps), 0)]
    outward = rot.unit((path[-1] - actor.root[frame]) * LEVEL)
    # A limb that is already on its way back does not pull.
    along = rot.unit(finish - outward * min(finish @ outward, 0)) * (1, _UPWARD, 1)
    fist = limb in sk.WRISTS and not np.any(offset)
    reach = rot.unit(path[-1] - swing.joints[-1, sk.PARENTS[limb]]) * _KNUCKLES * actor.size * fist
    return Blow(frame, limb, path[-1] + reach, rot.unit(along + _OUTWARD * outward), float(speed))
