"""The contact pass: each pose is moved as little as it takes to rest against other bodies and its own.

It solves MuJoCo's contacts for positions and not for forces, so it adds no lag or wobble, and a pose that touches
nothing is left as it is.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.blend import above_floor
from moreact_core.motion.curves import ease, envelope, fit, smooth
from moreact_core.motion.feet import contacts
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.physics import anatomy
from moreact_core.physics.body import Body, Unstable, numbers
from moreact_core.physics.impact import on_feet_of

_HIGHEST_RATE = 31  # poses solved a second; a faster motion has its corrections interpolated
_GIVE = 0.012  # metres of overlap that flesh takes up, for a body of size 1
_NEAR = 2.2  # metres between pelvises, beyond which nothing can touch
_ROUNDS = 4  # of the solver, at most, on one pose
_RELEASE = 0.12  # seconds in which a limb that nothing blocks any more goes most of the way back
_SMOOTHING = (0.07, 0.035)  # seconds, after each sweep through the take
_INERTIA = 1 / 500  # kg·m² for each N·m/rad of a joint's muscles, so that an arm gives before a back does
_SNAGGED = 0.45  # kg·m² of correction, as when the back is bent by 55°
_GROUNDED = 1e4  # kg with which the pelvis resists being lifted or sunk
_GRIP = 40.0  # seconds squared: how much a planted foot resists sliding, against being out of place
_PRESSED, _STEPPED_ON = 10.0, 0.05  # how much more a foot's place counts when it must give way by so many metres
_FURTHEST = 3.0  # radians or metres of correction, beyond which the solver has blown up


def _obstacles(people: Sequence[Motion]) -> tuple[str, Array, Array]:
    """The people's flesh as MJCF, and each capsule's positions (T, n, 3) and quaternions (T, n, 4)."""
    xml, places, turns = "", [], []
    for person in people:
        flesh = anatomy.flesh(person.offsets, person.thickness)
        for ends, radius in zip(flesh.ends, flesh.radii, strict=True):
            xml += f'<body mocap="true"><geom fromto="{numbers(ends)}" size="{radius:.5f}" conaffinity="0"/></body>'
        places.append(person.joints[:, flesh.joints])
        turns.append(rot.to_quaternion(person.world_rotations[:, flesh.joints]))
    return xml, np.concatenate(places, axis=1), np.concatenate(turns, axis=1)


class _Solver:
    """Corrections are displacements of the body's degrees of freedom, (T, n)."""

    def __init__(self, motion: Motion, people: Sequence[Motion]) -> None:
        scenery, self.places, self.turns = _obstacles(people)
        self.body, self.fps = Body(motion, scenery), motion.fps
        self.poses = self.body.track(motion)[0]
        model = self.body.model
        self.body.tense(np.ones(sk.JOINTS))
        model.dof_armature = model.jnt_stiffness[model.dof_jntid] * _INERTIA
        model.dof_armature[1] = _GROUNDED
        self.body.tense(np.zeros(sk.JOINTS))
        # With no damping and a stiffness of 1, the acceleration that MuJoCo finds is the move that ends the overlap.
        model.geom_solref = model.jnt_solref = (-1.0, 0.0)
        model.geom_solimp[:, :2] = model.jnt_solimp[:, :2] = 0.99
        mujoco.mj_setConst(model, self.body.data)

    def _resolve(self, frame: int, correction: Array) -> Array:
        model, data = self.body.model, self.body.data
        data.mocap_pos, data.mocap_quat = self.places[frame], self.turns[frame]
        for _ in range(_ROUNDS):
            data.qpos = self.poses[frame]
            mujoco.mj_integratePos(model, data.qpos, correction, 1.0)
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            if not data.ncon or data.contact.dist.min() > -_GIVE:
                break
            mujoco.mj_forward(model, data)
            correction = correction + data.qacc
        return correction

    def _effort(self, correction: Array) -> float:
        return float(self.body.model.dof_armature @ correction**2)

    def corrections(self) -> Array:
        """The first sweep remembers which side of an obstacle each limb is on. Later ones mend what smoothing undid."""
        found, kept = np.zeros((len(self.poses), self.body.model.nv)), math.exp(-1 / (_RELEASE * self.fps))
        for frame in range(len(found)):
            found[frame] = self._resolve(frame, found[frame - 1] * kept)
            if self._effort(found[frame]) > _SNAGGED:  # better to slip free than to be dragged along
                found[frame] = min(found[frame], self._resolve(frame, 0 * found[frame]), key=self._effort)
        found = smooth(found, _SMOOTHING[0] * self.fps)
        for sigma in _SMOOTHING[1:]:
            for frame in np.flatnonzero(np.abs(found).max(1) > 1e-3).tolist():
                found[frame] = self._resolve(frame, found[frame])
            found = smooth(found, sigma * self.fps)
        if not np.abs(found).max() < _FURTHEST:
            raise Unstable
        return found


def separate(motion: Motion, people: Sequence[Motion]) -> Motion:
    """A motion of size 1, out of itself and of `people`, who are frame for frame with it. The first is the actor."""
    stride = math.ceil(motion.fps / _HIGHEST_RATE)
    solved = np.unique(np.append(np.arange(0, len(motion), stride), len(motion) - 1))
    near = [people[0], *(other for other in people[1:] if rot.length(other.root - motion.root).min() < _NEAR)]
    solver = _Solver(replace(motion[solved], fps=motion.fps / stride), [person[solved] for person in near])
    found = solver.corrections()
    if not found.any():
        return motion
    if stride > 1:
        found = np.stack([np.interp(np.arange(len(motion)), solved, column) for column in found.T], axis=1)
        found = smooth(found, stride / 2)
    moved = solver.body.displaced(motion, found)
    return above_floor(_replanted(moved, motion))


def _replanted(moved: Motion, motion: Motion) -> Motion:
    """A foot that was down stays down and still: if it must make way, it is set down further off."""
    down = contacts(motion)
    planted = ease(envelope(np.maximum(down[:, :2], down[:, 2:]).astype(np.float32), 0.04 * motion.fps))
    shift = moved.joints[:, sk.ANKLES] - motion.joints[:, sk.ANKLES]
    shift[..., 1] *= 1 - planted
    for side in range(2):
        wanted = shift[:, side, ::2]
        weights = 1 + _PRESSED * ease(rot.length(wanted) / _STEPPED_ON)
        shift[:, side, ::2] = fit(wanted, weights, np.zeros((1, 1)), _GRIP * (planted[1:, side] * motion.fps) ** 2)
    return on_feet_of(moved, motion, shift)
