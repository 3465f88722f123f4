"""Example actors, keyed here as an animator would, so that the demo needs no captured data."""

from collections.abc import Callable

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, smooth
from moreact_core.motion.ik import reach
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import REST_OFFSETS, Array
from moreact_core.rigs.calibration import HINGES, X, Y, Z, aimed, spanned

FPS = 30
Keys = dict[float, tuple[float, ...]]  # values by second

# Arm poses, for the left arm in the chest's frame: the directions of the upper arm and forearm, and the hand's twist.
_HANGING = (0.17, -1.0, -0.05, 0.06, -1.0, 0.3, 0.0)
_OFFERED = (0.05, -0.75, 0.66, -0.25, -0.05, 1.0, 0.0)
_SHAKEN = (0.05, -0.8, 0.6, -0.25, -0.33, 1.0, 0.0)
_GUARD = (0.22, -0.85, 0.5, -0.25, 0.85, 0.45, 0.2)
_PUNCH = (0.45, 0.25, 0.9, 0.3, 0.45, 0.95, 0.3)
_RAISED = (0.9, -0.1, 0.35, -0.15, 1.0, 0.15, 0.0)
_WAVED = (0.9, -0.1, 0.35, 0.5, 1.0, 0.15, 0.0)
_STEP_LIFT = 0.07  # metres
_SHRUG = 0.2  # radians by which a collar follows its arm up or down


def _curve(keys: Keys, time: Array) -> Array:
    """(T, n): from key to key, at rest on each."""
    values = np.array(list(keys.values()), dtype=np.float32)
    place = np.interp(time, list(keys), np.arange(len(keys)))
    before = np.minimum(place.astype(int), max(len(keys) - 2, 0))
    after = np.minimum(before + 1, len(keys) - 1)
    return smooth(values[before] + (values[after] - values[before]) * ease(place - before)[:, None], 0.8)


def _perform(seconds: float, pelvis: Keys, chest: Keys, arms: tuple[Keys, Keys], feet: tuple[Keys, Keys]) -> Motion:
    """`pelvis` keys are x, y, z and yaw; `chest` keys are lean and yaw; `feet` keys are x, z and yaw."""
    time = np.arange(round(seconds * FPS)) / FPS
    rotations = np.tile(np.eye(3), (len(time), sk.JOINTS, 1, 1))
    breath = np.sin(time * 2 * np.pi / 3.2)[:, None]
    place, (lean, yaw) = _curve(pelvis, time), _curve(chest, time).T
    rotations[:, sk.PELVIS] = rot.from_yaw(place[:, 3])
    rotations[:, sk.SPINE] = rot.from_rotvec(
        ((lean[:, None] + 0.012 * breath) * X + (yaw - place[:, 3])[:, None] * Y) / 3
    )[:, None]
    rotations[:, [sk.NECK, sk.HEAD]] = rot.from_rotvec(-(0.6 * lean[:, None] * X + yaw[:, None] * Y) / 2)[:, None]
    rotations[:, sk.KNEES] = rot.from_rotvec(0.3 * X)
    for side, flip in enumerate((1, -1)):
        arm, elbow, wrist = _curve(arms[side], time), sk.ELBOWS[side], sk.WRISTS[side]
        upper, lower = arm[:, :3] * (flip, 1, 1), arm[:, 3:6] * (flip, 1, 1)
        shoulder = spanned(upper, rot.cross(upper, lower), REST_OFFSETS[elbow], HINGES[side])
        collar = rot.from_rotvec(flip * _SHRUG * rot.unit(upper)[:, 1:2] * Z)
        rotations[:, sk.COLLARS[side]], rotations[:, sk.SHOULDERS[side]] = collar, rot.inverse(collar) @ shoulder
        rotations[:, elbow] = rot.inverse(shoulder) @ aimed(shoulder, REST_OFFSETS[wrist], lower)
        rotations[:, wrist] = rot.from_rotvec(arm[:, 6:] * X)

    steps = [_curve(keys, time) for keys in feet]
    targets = {}
    for hip, ankle, step in zip(sk.HIPS, sk.ANKLES, steps, strict=True):
        rotations[:, hip] = rot.from_yaw(step[:, 2] - place[:, 3])
        lift = _STEP_LIFT * np.tanh(np.linalg.norm(np.gradient(step[:, :2], axis=0), axis=1) * FPS)
        targets[ankle] = np.stack([step[:, 0], sk.ANKLE_HEIGHT + lift, step[:, 1]], axis=1)
    rotations[:, sk.ANKLES] = rot.from_rotvec(-0.3 * X)
    return reach(Motion(rotations, place[:, :3] + breath * (0.006, 0, 0.003), FPS), targets)


def handshake() -> Motion:
    """Steps forward, offers the right hand and shakes."""
    shakes = {3.0 + 0.22 * beat: _SHAKEN if beat % 2 else _OFFERED for beat in range(7)}
    return _perform(
        6.0,
        pelvis={
            0.4: (0, 0.953, 0.02, 0),
            1.1: (0.01, 0.935, 0.22, 0.1),
            1.7: (0, 0.95, 0.37, 0.1),
            4.6: (0, 0.948, 0.38, 0.12),
            5.5: (0, 0.953, 0.35, 0),
        },
        chest={1.3: (0.02, 0), 2.2: (0.12, 0.25), 4.5: (0.14, 0.25), 5.4: (0.02, 0)},
        arms=({0: _HANGING}, {1.3: _HANGING, 2.1: _OFFERED, **shakes, 4.6: _OFFERED, 5.4: _HANGING}),
        feet=({1.1: (0.11, 0, 0.12), 1.6: (0.12, 0.28, 0.15)}, {0.55: (-0.11, 0, -0.12), 1.05: (-0.11, 0.38, -0.1)}),
    )


def punches() -> Motion:
    """Throws a right cross, a left jab and another cross, from a guard."""
    ready = (0.0, 0.905, 0.0, -0.45)
    pelvis: Keys = {}
    chest: Keys = {}
    arms: tuple[Keys, Keys] = ({}, {})
    for second, side in ((1.6, sk.RIGHT), (3.2, sk.LEFT), (4.8, sk.RIGHT)):
        turn = 0.5 if side == sk.RIGHT else -0.6
        before, after = second - 0.26, second + 0.45
        pelvis |= {second - 0.75: (0, 0.92, 0.01, -0.45), before - 0.05: (0, 0.895, -0.03, -0.5)}
        pelvis |= {second: (0.02, 0.89, 0.12, turn / 2 - 0.3), after: ready}
        chest |= {before - 0.05: (0.1, -0.4), second: (0.22, turn), after: (0.12, -0.3)}
        arms[side].update({before: _GUARD, second: _PUNCH, second + 0.04: _PUNCH, after: _GUARD})
    return _perform(6.0, pelvis, chest, arms, feet=({0: (0.14, 0.22, -0.2)}, {0: (-0.16, -0.22, -0.7)}))


def wave() -> Motion:
    """Waves with the right hand."""
    waves = {1.3 + 0.28 * beat: _WAVED if beat % 2 else _RAISED for beat in range(8)}
    return _perform(
        5.0,
        pelvis={
            0.6: (0, 0.953, 0.02, 0),
            1.5: (0.03, 0.95, 0.02, -0.08),
            3.3: (0.03, 0.95, 0.02, -0.08),
            4.3: (0, 0.953, 0.02, 0),
        },
        chest={0.6: (0.02, 0), 1.4: (-0.02, -0.1), 3.3: (-0.02, -0.1), 4.2: (0.02, 0)},
        arms=({0: _HANGING}, {0.6: _HANGING, 0.95: _OFFERED, **waves, 3.75: _OFFERED, 4.15: _HANGING}),
        feet=({0: (0.11, 0, 0.12)}, {0: (-0.11, 0, -0.12)}),
    )


# Each actor, with a prompt that suits it.
EXAMPLES: dict[str, tuple[Callable[[], Motion], str]] = {
    "handshake": (handshake, "walks up and shakes hands"),
    "punches": (punches, "ducks under the punch"),
    "wave": (wave, "waves back"),
}
