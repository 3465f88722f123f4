"""Which way is up, how large a unit is and where the floor lies, from the poses alone."""

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.calibration import Y, middle, ramp
from moreact_core.rigs.rig import even_frames

# For each axis that can be up, the turn into the core's axes. The middle row is that axis.
_AXES = np.array(
    [
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
        [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
        [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
        [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
        [[0, 1, 0], [-1, 0, 0], [0, 0, 1]],
    ],
    dtype=np.float32,
)
Z_UP_AXES = _AXES[1]
_REAL_UNITS = (1.0, 0.01, 0.0254, 0.001)  # metres in a metre, centimetre, inch and millimetre
_HUMAN_SIZES = (0.6, 1.35)  # 1.03 to 2.32 m
_FLAT = np.cos(np.radians(25))
_STANDING_SHIN = np.cos(np.radians(40))
_SETTLED = 0.15  # m/s up or down, below which a foot may be planted
_SAME_LEVEL = 0.03  # m
_TRUSTED_TILT = np.radians([[4, 8], [40, 35]])  # planted feet correct the rest pose's soles between these tilts

# How far each joint is from the floor when its part of the body lies on it, in metres.
_THICKNESS = np.full(sk.JOINTS, 0.08, dtype=np.float32)
_THICKNESS[sk.KNEES + sk.ANKLES + sk.ELBOWS] = 0.05
_THICKNESS[sk.WRISTS + sk.TOES] = sk.TOE_HEIGHT


def metres_per_unit(size: float) -> float:
    """For a body `size` times as many units tall as the rest pose is metres."""
    return next((unit for unit in _REAL_UNITS if _HUMAN_SIZES[0] <= size * unit <= _HUMAN_SIZES[1]), 1 / size)


def find_axes(joints: Array, frames: Array, usual_up: Array) -> Array:
    """`joints` (T, 22, 3) are scaled to size 1, and `frames` are their world rotations."""
    chosen = even_frames(len(joints))
    joints, frames, ups = joints[chosen], frames[chosen], _AXES[:, 1].T
    heights = joints @ ups
    lowest = heights.min(1)
    upright = rot.unit(middle(joints, sk.SHOULDERS) - middle(joints, sk.ANKLES)) @ ups
    on_a_sole = (frames[:, sk.ANKLES][..., 1] @ ups > _FLAT) & (heights[:, sk.ANKLES] < lowest[:, None] + 0.15)
    # Standing on a flat foot outweighs the rest. A take that only lies is settled by convention and a floor near zero.
    score = (
        (on_a_sole.any(1) & (upright > 0.5)).mean(0) ** 0.5
        + 0.3 * upright.mean(0)
        + 0.35 * (np.asarray(usual_up) @ ups)
        + 0.4 * (np.abs(lowest - 0.05) < 0.1).mean(0)
        - np.minimum(lowest.std(0), 0.5)
    )
    return _AXES[score.argmax()]


def _planted(joints: Array, fps: float) -> Array:
    """(T, 2): which ankles rest, under their shins, at the lowest level at which any does. Y is up and the size 1."""
    heights = joints[:, sk.ANKLES, 1]
    step, frames = max(round(fps / 20), 1), np.arange(len(joints))
    climb = heights[np.minimum(frames + step, len(joints) - 1)] - heights[np.maximum(frames - step, 0)]
    shins = rot.unit(joints[:, sk.KNEES] - joints[:, sk.ANKLES])[..., 1]
    lowest = (joints[..., 1] - _THICKNESS).min(1, keepdims=True)
    resting = (np.abs(climb) * fps / (2 * step) < _SETTLED) & (shins > _STANDING_SHIN) & (heights < lowest + 0.15)
    for side in range(2):
        if resting[:, side].any():
            level = np.quantile(heights[resting[:, side], side], 0.2)
            resting[:, side] &= heights[:, side] < level + _SAME_LEVEL
    if resting.any():  # a foot that only ever rests on a step says nothing of the floor
        resting &= heights < np.quantile(heights[resting], 0.2) + 2 * _SAME_LEVEL
    return resting


def sole_corrections(joints: Array, feet: Array, fps: float) -> Array:
    """(2, 3, 3) turns of each foot's own frame that lay it flat while planted. `feet` are ankles, then toes."""
    planted, turns = _planted(joints, fps), np.zeros((2, 3), dtype=np.float32)
    for side in range(2):
        if planted[:, side].any():
            # Flat toes under a raised heel show that the rest pose was right.
            ups = np.median(feet[planted[:, side], side::2, 1], axis=0)
            turn = min(rot.to_rotvec(rot.between(Y, ups)), key=rot.length)
            tilt = rot.length(turn)
            turns[side] = turn * ramp(tilt, _TRUSTED_TILT[0]) * ramp(tilt, _TRUSTED_TILT[1])
    return rot.from_rotvec(turns)


def find_floor(joints: Array, fps: float) -> float:
    """The height of the floor, for joints with Y up and of size 1."""
    planted = _planted(joints, fps)
    lying = float(np.quantile((joints[..., 1] - _THICKNESS).min(1), 0.2))
    if not planted.any():
        return lying
    ankles, toes = (float(np.median(joints[:, feet, 1][planted])) for feet in (sk.ANKLES, sk.TOES))
    standing = min(ankles - sk.ANKLE_HEIGHT, toes)  # the toes decide for high heels, and for a boxer's stance
    return standing if standing < lying + 0.25 else lying
