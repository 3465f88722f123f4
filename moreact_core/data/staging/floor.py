"""Places on the floor, and how a person would move between them."""

import cmath

import numpy as np

from moreact_core.features.channels import FPS
from moreact_core.motion.kinematics import forward_direction
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.motion.track import floor_track

_TURN_RATE = 3.2 / FPS  # radians a frame
_WALKING = 0.55 / FPS  # above this pace, a person with far to go faces where they are going


class Unusable(Exception):
    """This draw does not make a good scene."""


def flat(points: Array) -> Array:
    """(..., 3) or (..., 2) -> places."""
    return points[..., -1] + 1j * points[..., 0]


def solid(places: Array, height: Array = 0.0) -> Array:
    """Places -> (..., 3)."""
    return np.stack(np.broadcast_arrays(np.imag(places), height, np.real(places)), axis=-1).astype(np.float32)


def direction(offsets: Array) -> Array:
    return offsets / (np.abs(offsets) + 1e-9)


def turn(angle: Array) -> Array:
    return np.exp(1j * angle)


def track(motion: Motion) -> tuple[Array, Array]:
    places, headings = floor_track(motion.joints, FPS)
    return flat(places), flat(headings)


def stance(motion: Motion, frame: int) -> tuple[complex, complex]:
    """The place and heading on one frame."""
    return complex(flat(motion.root[frame])), complex(direction(flat(forward_direction(motion.joints[frame]))))


def carry(motion: Motion, source: tuple[complex, complex], target: tuple[complex, complex]) -> Motion:
    """Move rigidly, so that one place and heading become another."""
    spin = target[1] / source[1]
    return motion.moved(cmath.phase(spin), solid(target[0] - source[0] * spin / abs(spin)))


def steer(
    goals: Array,
    looks: Array,
    start: tuple[complex, complex],
    speed: float,
    slack: float = 0.3,
    depart: int = 0,
    travel: float = 0.9,
    around: Array = None,
) -> tuple[Array, Array]:
    """The places and headings of someone who keeps to the moving `goals` and faces along `looks`.

    They stay put until frame `depart`, and whenever they are within `slack` metres. Further than `travel` metres
    from the goal they face where they go. They give the places `around` a wide berth.
    """
    place, heading = start
    top, push = speed / FPS, (1.2 + speed) / FPS**2
    drift = np.gradient(goals) if len(goals) > 1 else goals * 0
    velocity = complex(drift[0]) if abs(goals[0] - place) < slack and not depart else 0j
    moving, turning, spin = abs(velocity) > 0.3 / FPS, False, 0.0
    places, headings = [], []
    obstacles = [None] * len(goals) if around is None else around.tolist()
    for frame, (goal, look, pace, other) in enumerate(
        zip(goals.tolist(), looks.tolist(), drift.tolist(), obstacles, strict=True)
    ):
        places.append(place)
        headings.append(heading)
        gap = goal - place
        distance = abs(gap)
        moving = frame >= depart and (distance > slack or (moving and (distance > 0.04 or abs(pace) > 0.2 / FPS)))
        wanted = 0j
        if moving:
            wanted = pace + gap / (distance + 1e-9) * min(0.75 * (2 * push * distance) ** 0.5, 0.25 * distance)
            if other is not None and 0 < abs(other - place) < min(distance, 1.5):
                side = gap / distance / (other - place) * abs(other - place)
                if side.real > 0.6:
                    wanted *= cmath.exp(1j * (0.9 if side.imag > 0 else -0.9))
            wanted *= min(1, top / (abs(wanted) + 1e-9))
        far = moving and distance > travel and abs(wanted) > _WALKING
        error = cmath.phase((wanted if far else look) / heading)
        if far and abs(error) > 1.2:
            wanted *= 0.25
        change = wanted - velocity
        velocity += change * min(1, push / (abs(change) + 1e-9))
        place += velocity
        turning = abs(error) > (0.06 if turning or moving else 0.55)
        spin += 0.35 * (turning * max(-_TURN_RATE, min(_TURN_RATE, 0.22 * error)) - spin)
        heading *= cmath.exp(1j * spin)
    return np.array(places), np.array(headings)
