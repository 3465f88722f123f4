"""How an action is done: its side, direction, tempo and size. Words set these, and motion can be measured for them."""

from dataclasses import astuple, dataclass

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import smooth
from moreact_core.motion.kinematics import yaw_of
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.motion.track import floor_track

TEMPOS, SIZES = (0.6, 1.6), (0.6, 1.3)  # the ranges that the shipped model is trained on
DIRECTIONS = ("hand", "foot", "sideways", "forward", "turn", "away", "around")
MANNER = len(DIRECTIONS) + 2

_HAND_METRES, _FOOT_METRES = 0.15, 0.12  # by which one limb must outdo the other
_MOVE_METRES = 0.14  # of the head, below which nobody leans or steps
_TURN_RADIANS, _AROUND_RADIANS = 0.55, 2.0
_ROUNDNESS = 1.9  # the furthest over the nearest distance, on a way round
_AWAY_METRES = 0.45
_DOMINANCE = 1.6  # how many times further one way must go than the other


@dataclass(frozen=True)
class Manner:
    """Each direction is 1, −1, or 0 where nothing is said. Left and forward are the reactor's own, as it begins."""

    hand: int = 0  # 1 when the left arm does it, −1 the right
    foot: int = 0  # 1 when the left leg does it
    sideways: int = 0  # 1 for a lean or travel to the left
    forward: int = 0  # 1 for a lean or travel forward, −1 backward
    turn: int = 0  # 1 for a turn or a look to the left
    away: int = 0  # 1 for travel away from the actor, −1 towards them
    around: int = 0  # 1 for travel round the actor
    tempo: float = 1.0  # times the usual speed
    size: float = 1.0  # times the usual reach

    def vector(self) -> Array:
        """(MANNER,), all zeros where nothing is said."""
        *directions, tempo, size = astuple(self)
        return np.array([*directions, 3 * np.log(np.clip(tempo, *TEMPOS)), 4 * np.log(np.clip(size, *SIZES))], "f4")


def _sign(one_way: float, other_way: float, least: float) -> int:
    ahead, behind = max(one_way, other_way), min(one_way, other_way)
    return int(np.sign(one_way - other_way)) if ahead > max(least, _DOMINANCE * behind) else 0


def measure_manner(reactor: Motion, actor: Motion) -> Manner:
    """The directions that are plain to see. Tempo and size are against the usual, which one take does not show."""
    joints, world = reactor.joints / reactor.size, reactor.world_rotations
    position, heading = floor_track(joints, reactor.fps)
    hanging = sk.REST_JOINTS[sk.SHOULDERS] - sk.REST_JOINTS[sk.CHEST] - (0, 0.5, 0)
    wrists = rot.rotate(rot.inverse(world[:, [sk.CHEST]]), joints[:, sk.WRISTS] - joints[:, [sk.CHEST]])
    arms = rot.length(wrists - hanging).max(0) + rot.length(wrists - wrists.mean(0)).max(0)
    legs = joints[:, sk.ANKLES, 1].max(0)

    moved = joints[:, sk.HEAD, ::2] - joints[0, sk.HEAD, ::2]
    left, ahead = moved @ (heading[0, ::-1] * (1, -1)), moved @ heading[0]
    gaze = np.unwrap(yaw_of(smooth(world[:, sk.HEAD, ::2, 0], 0.1 * reactor.fps)))
    gaze -= gaze[0]

    # Only the reactor's own steps count, not the actor's.
    line, steps = (position - actor.root[:, ::2] / reactor.size)[:-1], np.diff(position, axis=0)
    radial = float((rot.unit(line) * steps).sum())
    swept = abs(((line[:, 0] * steps[:, 1] - line[:, 1] * steps[:, 0]) / (line * line).sum(1).clip(0.25)).sum())
    return Manner(
        hand=int(np.sign(arms[0] - arms[1])) * int(abs(arms[0] - arms[1]) > 2 * _HAND_METRES),
        foot=int(np.sign(legs[0] - legs[1])) * int(abs(legs[0] - legs[1]) > _FOOT_METRES),
        sideways=_sign(left.max(), -left.min(), max(_MOVE_METRES, np.abs(ahead).max() / 2)),
        forward=_sign(ahead.max(), -ahead.min(), max(_MOVE_METRES, np.abs(left).max() / 2)),
        turn=_sign(gaze.max(), -gaze.min(), _TURN_RADIANS),
        away=int(np.sign(radial)) * int(abs(radial) > _AWAY_METRES),
        around=int(swept > _AROUND_RADIANS and rot.length(line).max() < _ROUNDNESS * rot.length(line).min()),
    )
