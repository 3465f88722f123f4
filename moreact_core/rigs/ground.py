"""Which way is up, how large a unit is and where the floor lies. Lengths are metres at size 1."""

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
SAME_FLOOR = 0.05  # levels this near each other are one floor
_BRIEFEST_STAND = 0.3  # seconds for which feet must rest at a level before it can be the floor
_LOWEST_PROP, HIGHEST_PROP = 0.2, 1.5  # a body this far above a floor is on a prop; any further, on another floor
_HIGHEST_HEELS = 0.25  # feet planted further above the body's usual lowest point are not on the floor
_STEP = 0.12  # the lowest stair
_NEAR_FLOOR = 0.15  # an ankle this near the body's lowest point may carry it
_AT_ZERO = np.array([0.1, 0.06])  # a lowest point this near zero begins to suggest a floor, and does
_UNSTEADY = np.array([0.02, 0.1])  # likewise for how much the lowest point wanders, against a floor
_TOUCHING = 0.08  # a joint this near the body's lowest point may bear weight
_OVERHANG = np.array([0.15, 0.3])  # for how far the body's centre is beside all that may bear it
_TRAVEL = np.array([0.15, 0.4])  # for how far the hips go
_SWAY = np.array([1.0, 2.5])  # and for how many times more they move than a foot, as those of a lying body do not
_JITTER = 0.002  # of a captured joint that is still
# What each piece of evidence for an up axis weighs. Soles at zero lose to a rest pose, unless the body also moves.
_CONVENTION, _REST_POSE = 0.7, 1.2
_ON_SOLES, _BALANCING, _FLOOR_AT_ZERO, _NO_FLOOR, _TOPPLING = 0.5, 1.0, 0.5, -1.0, -0.5
_TRUSTED_TILT = np.radians([[4, 8], [40, 35]])  # planted feet correct the rest pose's soles between these tilts

# How far each joint is from the floor when its part of the body lies on it, in metres.
_THICKNESS = np.full(sk.JOINTS, 0.08, dtype=np.float32)
_THICKNESS[sk.KNEES + sk.ANKLES + sk.ELBOWS] = 0.05
_THICKNESS[sk.WRISTS + sk.TOES] = sk.TOE_HEIGHT


def metres_per_unit(size: float) -> float:
    """For a body `size` times as many units tall as the rest pose is metres."""
    return next((unit for unit in _REAL_UNITS if _HUMAN_SIZES[0] <= size * unit <= _HUMAN_SIZES[1]), 1 / size)


def axes_for(up: Array) -> Array:
    """The turn into the core's axes from those in which `up` is up."""
    return _AXES[(_AXES[:, 1] @ np.asarray(up)).argmax()]


def lowest_levels(joints: Array) -> Array:
    """(T,) the height at which each of the poses (T, 22, 3), with Y up, would touch a floor."""
    return np.minimum((joints[..., 1] - _THICKNESS).min(1), joints[:, sk.ANKLES, 1].min(1) - sk.ANKLE_HEIGHT)


def _balancing(joints: Array) -> float:
    """From 0 to 1: whether the hips walk about, or sway over a still foot."""
    if not len(joints):
        return 0.0
    hips, *feet = rot.length(np.ptp(joints[:, [sk.PELVIS, *sk.ANKLES], ::2], axis=0))
    return max(ramp(hips, _TRAVEL), ramp(hips / (min(feet) + _JITTER), _SWAY))


def _evidence(joints: Array, feet: Array) -> float:
    """How strongly poses and their (T, 2, 3, 3) ankle rotations suggest that Y is up."""
    lowest = lowest_levels(joints)
    upright = rot.unit(middle(joints, sk.SHOULDERS) - middle(joints, sk.ANKLES))[:, 1] > _STANDING_SHIN
    on_a_sole = (feet[..., 1, 1] > _FLAT) & (joints[:, sk.ANKLES, 1] < lowest[:, None] + _NEAR_FLOOR)
    standing = on_a_sole.any(1) & upright
    touching = (joints[..., 1] - _THICKNESS < lowest[:, None] + _TOUCHING)[..., None]
    over_centre = (joints - joints.mean(1, keepdims=True))[..., ::2]
    overhang = np.maximum(*(np.where(touching, side * over_centre, np.inf).min(1) for side in (1, -1))).max(1)
    low, high = np.quantile(lowest, [0.05, 0.6])  # so that a jump counts for nothing
    return float(
        standing.mean() ** 0.5 * (_ON_SOLES + _BALANCING * _balancing(joints[standing]))
        + _FLOOR_AT_ZERO * ramp(np.abs(lowest), _AT_ZERO).mean()
        + _NO_FLOOR * ramp(high - low, _UNSTEADY)
        + _TOPPLING * ramp(overhang, _OVERHANG).mean()
    )


def find_axes(joints: Array, frames: Array, usual_up: Array, rest_up: Array | None = None) -> Array:
    """For a file: `joints` (T, 22, 3) and their world rotations, against the format's up and a standing rest pose's.

    Programs put Y or Z up, so a rest pose along another axis says nothing of the world.
    """
    chosen = even_frames(len(joints))
    joints, feet = joints[chosen], frames[chosen][:, sk.ANKLES]
    scores = np.array([_evidence(joints @ axes.T, axes @ feet) for axes in _AXES])
    if rest_up is not None and max(rest_up[1:]) > _FLAT:
        scores[(_AXES[:, 1] @ rest_up).argmax()] += _REST_POSE
    else:
        scores += _CONVENTION * (_AXES[:, 1] @ np.asarray(usual_up) > _FLAT)
    return _AXES[scores.argmax()]


def _low_level(heights: Array, fps: float) -> float:
    """The lowest of `heights` that is more than a passing dip."""
    return float(np.quantile(heights, min(0.2, _BRIEFEST_STAND * fps / len(heights))))


def _planted(joints: Array, fps: float) -> Array:
    """(T, 2): which ankles rest, under their shins, at the lowest level at which any does. Y is up and the size 1."""
    heights = joints[:, sk.ANKLES, 1]
    step, frames = max(round(fps / 20), 1), np.arange(len(joints))
    climb = heights[np.minimum(frames + step, len(joints) - 1)] - heights[np.maximum(frames - step, 0)]
    shins = rot.unit(joints[:, sk.KNEES] - joints[:, sk.ANKLES])[..., 1]
    lowest = (joints[..., 1] - _THICKNESS).min(1, keepdims=True)
    resting = (
        (np.abs(climb) * fps / (2 * step) < _SETTLED) & (shins > _STANDING_SHIN) & (heights < lowest + _NEAR_FLOOR)
    )
    for side in range(2):
        if resting[:, side].any():
            levels = heights[resting[:, side], side]
            level = np.quantile(levels[levels < _low_level(levels, fps) + _STEP], 0.2)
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


def is_raised(level: float, floor: float) -> bool:
    """Whether a body at `level` is on a bed, a box or a stage that stands on `floor`."""
    return _LOWEST_PROP < level - floor < HIGHEST_PROP


def find_floor(joints: Array, fps: float) -> float:
    """The height of the floor, for joints with Y up: under the lowest planted feet.

    A body that never stands may be on a bed, a chair or in the air, so its floor is at zero if that is just below it.
    """
    planted = _planted(joints, fps)
    lying = float(np.quantile((joints[..., 1] - _THICKNESS).min(1), 0.2))
    if planted.any():
        ankles, toes = (float(np.median(joints[:, feet, 1][planted])) for feet in (sk.ANKLES, sk.TOES))
        standing = min(ankles - sk.ANKLE_HEIGHT, toes)  # the toes decide for high heels, and for a boxer's stance
        if standing < lying + _HIGHEST_HEELS:
            return standing
    return 0.0 if is_raised(lying, 0.0) else lying
