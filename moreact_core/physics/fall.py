"""A fall to the floor: the body braces for the side that it is falling on, lands, and goes slack."""

from collections.abc import Sequence

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.blend import blend_in
from moreact_core.motion.curves import ease
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.physics import reflexes
from moreact_core.physics.body import RATE, Body, excerpt
from moreact_core.physics.impact import Impulse, forces

_FLOOR = '<geom type="plane" size="0 0 1" zaxis="0 1 0" condim="3" friction="0.8"/>'
_GRAVITY = (0.0, -9.81, 0.0)
LONGEST = 3.4  # seconds
_BRACING = (0.08, 0.4)  # seconds between which the body goes from its pose to the braced one
_LANDED = 0.5  # metres: the height of the chest below which the body starts to let go
_SPRAWLING, _SLACKENING, _SETTLED = 0.6, 1.1, 1.7  # seconds from then
_STILLING = 0.4  # seconds over which what still stirs is brought to rest
# The share of their tone that muscles have on the way down, and at rest.
_BRACED, _SLACK = np.full(sk.JOINTS, 0.3), np.full(sk.JOINTS, 0.02)
_BRACED[sk.HIPS + sk.KNEES], _BRACED[[sk.NECK, sk.HEAD]] = 0.22, 0.45
_SLACK[sk.SPINE + sk.COLLARS + sk.ANKLES + sk.WRISTS], _SLACK[[sk.NECK, sk.HEAD]] = 0.06, 0.04
_SLACK[sk.SHOULDERS + sk.ELBOWS] = 0.008
_BRACED[sk.PELVIS] = _SLACK[sk.PELVIS] = 0
_TWIST = 9.0  # N·m·s about the vertical, at most: nobody falls quite square
_LIMP = 0.35  # of the braced tone, in someone unconscious

_LYING = 0.29  # metres: the highest that the pelvis, chest or head of a lying body is
_RESTING = 0.24  # and its wrists and ankles, which may lie on the body
_STRETCHED = 1.05  # metres from the head to the ankles of a body that has not folded up


def fall(
    motion: Motion,
    frame: int,
    impulses: Sequence[Impulse],
    rng: np.random.Generator,
    limp: bool = False,
    square: bool = False,
) -> Motion:
    """A motion of size 1 that loses its footing on `frame`, and stays down.

    A `limp` body hardly braces, and a `square` one does not twist.
    """
    # Falls are chaotic, so each is simulated from the origin, facing +Z, wherever the scene is.
    yaw, place = float(facing(motion.joints[frame])), motion.root[frame] * (1, 0, 1)
    before = excerpt(motion[max(frame - 1, 0) : frame + 1], 0, round(RATE / motion.fps) + 2)
    body = Body(motion, _FLOOR)
    poses, velocities = body.track(before.moved(shift=-place).moved(-yaw))
    body.model.opt.gravity = _GRAVITY
    body.place(poses[-1], velocities[1])
    applied = forces(body, [impulse.turned(-yaw) for impulse in impulses], frame, round(LONGEST * RATE))
    twisting = round(_BRACING[1] * RATE)
    applied[:twisting, body.ids[sk.CHEST], 4] += (not square) * rng.uniform(-_TWIST, _TWIST) * RATE / twisting
    _go_down(body, applied, rng, limp)

    fallen = body.performed()
    seconds = (len(fallen) - 1) / RATE
    time = np.arange(len(motion) - frame) / motion.fps
    late = np.clip(time - seconds + _STILLING, 0, 2 * _STILLING)
    played = np.minimum(time, seconds - _STILLING) + late - late**2 / (4 * _STILLING)
    return blend_in(motion, fallen.at(played * RATE).moved(yaw, place), frame, time > 0)


def _go_down(body: Body, applied: Array, rng: np.random.Generator, limp: bool) -> None:
    standing, braced, sprawled = body.data.qpos.copy(), *map(body.poses, (reflexes.braced(rng), reflexes.sprawled(rng)))
    tone = _BRACED * (_LIMP if limp else 1)
    chest, pelvis = body.data.body(body.ids[sk.CHEST]), body.data.body(body.ids[sk.PELVIS])
    ways, down = np.full(len(braced), 1 / len(braced)), 0.0
    for tick, force in enumerate(applied):
        down += (down > 0 or chest.xpos[1] < _LANDED) / RATE
        if down > _SETTLED:
            break
        if down < _SPRAWLING:
            # Which side is down, or is about to be, going by how the trunk moves.
            heading = np.array([body.data.qvel[0], 0, body.data.qvel[2]]) * (down == 0) / 4 - (0, 1, 0)
            nearness = reflexes.DOWNWARDS @ (heading @ (chest.xmat + pelvis.xmat).reshape(3, 3))
            nearness = np.maximum(nearness, 1e-3) ** 3
            ways += 0.2 * (nearness / nearness.sum() - ways)
        pose = standing + (ways @ braced - standing) * ease((tick / RATE - _BRACING[0]) / (_BRACING[1] - _BRACING[0]))
        body.tense(tone + (_SLACK - tone) * (1 - (1 - min(down / _SLACKENING, 1)) ** 3))
        body.data.xfrc_applied = force
        body.advance(pose + (ways @ sprawled - pose) * ease(down / _SPRAWLING))


def lies_well(pose: Motion) -> bool:
    """Whether the last frame of a motion of size 1 is stretched out on the floor, with no limb in the air."""
    joints = pose[-1:].joints[0]
    return bool(
        joints[[sk.PELVIS, sk.CHEST, sk.HEAD], 1].max() < _LYING
        and joints[sk.WRISTS + sk.ANKLES, 1].max() < _RESTING
        and rot.length(joints[sk.HEAD] - joints[sk.ANKLES]).min() > _STRETCHED
    )
