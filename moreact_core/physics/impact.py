"""A blow's push on a body, and the recoil of a body that keeps its feet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.blend import blend_in
from moreact_core.motion.curves import ease
from moreact_core.motion.feet import stand_on
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.physics.body import RATE, Body, excerpt

_RECOIL, _FADE = 1.5, 0.5  # seconds that a recoil is simulated for, and of those, in which it gives way to the motion
_ON_THE_WAY_DOWN = (0.25, 0.5)  # metres of pelvis height
_STUN = (0.25, 0.8)  # seconds after a blow between which the muscles' tone comes back
# The share of their tone that muscles keep at a blow.
_STUNNED = np.full(sk.JOINTS, 0.5)
_STUNNED[sk.SPINE], _STUNNED[[sk.NECK, sk.HEAD]], _STUNNED[sk.PELVIS] = 0.36, 0.16, 0.3
_STUNNED[sk.SHOULDERS + sk.ELBOWS] = 0.07


@dataclass(frozen=True, eq=False)
class Impulse:
    frame: int
    joint: int  # the segment that takes it
    momentum: Array  # (3,) N·s, in the world
    lever: Array = (0.0, 0.0, 0.0)  # metres from that segment's centre of mass to where it acts
    seconds: float = 0.07

    def turned(self, yaw: float) -> "Impulse":
        turn = rot.from_yaw(np.array(yaw))
        return replace(self, momentum=turn @ self.momentum, lever=turn @ self.lever)


def forces(body: Body, impulses: Sequence[Impulse], first: int, ticks: int) -> Array:
    """(ticks, bodies, 6) forces and torques, from frame `first` of the body's motion."""
    applied = np.zeros((ticks, body.model.nbody, 6))
    for impulse in impulses:
        start, count = round((impulse.frame - first) * RATE / body.motion.fps), round(impulse.seconds * RATE)
        force = np.asarray(impulse.momentum) * RATE / count
        applied[start : start + count, body.ids[impulse.joint]] += np.append(force, np.cross(impulse.lever, force))
    return applied


def recoil(motion: Motion, impulses: Sequence[Impulse]) -> Motion:
    """A motion of size 1 as the impulses knock it about. Its feet go where they went, and it is unchanged until hit."""
    frames = sorted(impulse.frame for impulse in impulses)
    for first, last in _flurries(frames, round(_RECOIL * motion.fps)):
        motion = _recoil(motion, [impulse for impulse in impulses if first <= impulse.frame <= last], first, last)
    return motion


def _flurries(frames: list[int], apart: int) -> list[tuple[int, int]]:
    groups = np.split(frames, np.flatnonzero(np.diff(frames) > apart) + 1)
    return [(int(group[0]), int(group[-1])) for group in groups if len(group)]


def _recoil(motion: Motion, impulses: Sequence[Impulse], first: int, last: int) -> Motion:
    seconds = (last - first) / motion.fps + _RECOIL
    body, ticks = Body(motion), round(seconds * RATE)
    poses, velocities = body.track(excerpt(motion, first, ticks + 1))
    applied = forces(body, impulses, first, ticks)
    since = np.arange(ticks)[:, None] / RATE - [(impulse.frame - first) / motion.fps for impulse in impulses]
    back = ease((np.where(since < 0, np.inf, since).min(1) - _STUN[0]) / (_STUN[1] - _STUN[0]))
    tones = _STUNNED ** (1 - back[:, None])
    body.place(poses[0], velocities[0])
    for tick in range(ticks):
        body.tense(tones[tick])
        body.data.xfrc_applied = applied[tick]
        body.advance(poses[tick + 1], velocities[tick + 1])
    struck = body.performed().resampled(motion.fps)[: len(motion) - first]
    steps = motion[first : first + len(struck)]
    time = np.arange(len(struck)) / motion.fps
    weight = ease((seconds - time) / _FADE) * (time > 0) * upright(steps)
    return blend_in(motion, on_feet_of(struck, steps), first, weight)


def upright(motion: Motion) -> Array:
    """(T,) from 1 on its feet to 0 on the floor, where nothing may be added that would push it through."""
    return ease((motion.root[:, 1] - _ON_THE_WAY_DOWN[0]) / (_ON_THE_WAY_DOWN[1] - _ON_THE_WAY_DOWN[0]))


def on_feet_of(motion: Motion, steps: Motion, shift: Array = 0.0) -> Motion:
    """With the feet turned as in `steps`, and placed so too but for a (T, 2, 3) `shift`."""
    motion = stand_on(motion, steps.joints[:, sk.ANKLES] + shift)
    rotations = motion.rotations.copy()
    rotations[:, sk.ANKLES] = rot.inverse(motion.world_rotations[:, sk.KNEES]) @ steps.world_rotations[:, sk.ANKLES]
    rotations[:, sk.TOES] = steps.rotations[:, sk.TOES]
    return replace(motion, rotations=rotations)
