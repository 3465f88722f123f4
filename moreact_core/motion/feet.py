"""Finding planted feet, and holding them still."""

from dataclasses import replace

import numpy as np
from array_api_compat import array_namespace

from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import ease, fit, smooth
from moreact_core.motion.ik import reach
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import ANKLE_HEIGHT, ANKLES, HIPS, KNEES, TOE_HEIGHT, TOES, Array

FEET = ANKLES + TOES
STANDING_HEIGHTS = (ANKLE_HEIGHT, ANKLE_HEIGHT, TOE_HEIGHT, TOE_HEIGHT)
_GRIP = 400.0  # how much more a planted foot resists moving than a swinging one resists being displaced
_RETURN = 12.0  # per second squared: how soon a swinging foot goes back to its own path
_STEP_HEIGHT = 0.05  # metres
_LONGEST_SINK = 0.06  # metres that the pelvis may drop to let a leg reach


def planted(feet: Array, velocity: Array, speed: float = 0.3, lift: float = 0.05) -> Array:
    """Which of the FEET (..., 4, 3) of a body of size 1 are down, given their velocity in m/s. On the array API."""
    low = array_namespace(feet).stack(
        [feet[..., index, 1] < height + lift for index, height in enumerate(STANDING_HEIGHTS)], axis=-1
    )
    return low & (rot.length(velocity) < speed)


def contacts(motion: Motion) -> Array:
    """(T, 4): whether each of the FEET stays down from this frame to the next."""
    feet = motion.joints[:, FEET] / motion.size
    steps = np.diff(feet, axis=0)
    return planted(feet, np.concatenate([steps, steps[-1:]]) * motion.fps)


def grips(motion: Motion, down: Array, fixed: Array = 0.0) -> Array:
    """The (T, 2, 2) shifts over the floor that stop each foot from sliding where `down` (T, 4), from 0 to 1, says so.

    On frames marked by `fixed` (T,), a foot that is down keeps its place.
    """
    steps, shifts = np.diff(motion.joints[:, FEET, ::2], axis=0), np.zeros((len(motion), 2, 2), np.float32)
    for side in range(2):
        stay = 1e4 * fixed * (down[:, side::2].max(1) > 0.5) + _RETURN / motion.fps**2
        heel, toe = down[:-1, side, None], down[:-1, side + 2, None]
        grip = np.maximum(heel, toe)[:, 0] ** 2 * _GRIP
        slide = (heel * steps[:, side] + (1 - heel) * steps[:, side + 2]) * (grip / (grip + 1))[:, None]
        shifts[:, side] = fit(shifts[:, side], stay, -slide, grip + 1)
    return shifts


def plant(
    motion: Motion, down: Array, lift: Array = 0.0, fixed: Array = 0.0, swinging: tuple[float, float] = (0.15, 0.9)
) -> Motion:
    """Give the feet their `grips`, and keep them on and above the floor.

    `lift` (T, 2) raises each foot. An ankle rises to a step's height between the two speeds, in m/s, of `swinging`.
    """
    size, feet, down = motion.size, motion.joints[:, FEET], np.asarray(down, dtype=np.float32)
    gap = feet[..., 1] - np.array(STANDING_HEIGHTS) * size
    targets = feet[:, :2].copy()
    targets[..., ::2] += grips(motion, down, fixed)
    for side in range(2):
        above = np.minimum(gap[:, side], gap[:, side + 2])
        hold = 2 * np.maximum(down[:, side], down[:, side + 2]) ** 2 + 4 * (above < 0)
        weights = hold + 10 * _RETURN / motion.fps**2
        targets[:, side, 1] += fit((-above * hold / weights)[:, None], weights, np.zeros((1, 1)), np.ones(1))[:, 0]
    targets[..., 1] += lift
    # A foot that travels clears the floor.
    pace = rot.length(np.diff(targets[..., ::2], axis=0, prepend=targets[:1, :, ::2], append=targets[-1:, :, ::2]))
    swing = ease(((pace[1:] + pace[:-1]) / 2 * motion.fps / size - swinging[0]) / (swinging[1] - swinging[0]))
    low = np.maximum((ANKLE_HEIGHT + _STEP_HEIGHT * swing) * size - targets[..., 1], 0) * swing
    targets[..., 1] += smooth(low, 0.025 * motion.fps)
    return stand_on(motion, targets)


def stand_on(motion: Motion, ankles: Array) -> Motion:
    """Put the ankles at (T, 2, 3) targets, lowering the pelvis a little where a leg would not reach."""
    legs = ankles - motion.joints[:, HIPS]
    longest = np.maximum(
        0.992 * (rot.length(motion.offsets[KNEES]) + rot.length(motion.offsets[ANKLES])),
        rot.length(motion.joints[:, ANKLES] - motion.joints[:, HIPS]),
    )
    sink = np.clip((rot.length(legs) - longest).max(1), 0, _LONGEST_SINK * motion.size)
    weights = 0.15 + 2.0 * (sink > 0)
    sink = fit(sink[:, None], weights, np.zeros((1, 1)), np.ones(1))[:, 0]
    lowered = replace(motion, root=motion.root - sink[:, None] * np.array([0, 1, 0]))
    return reach(lowered, {ankle: ankles[:, side] for side, ankle in enumerate(ANKLES)})
