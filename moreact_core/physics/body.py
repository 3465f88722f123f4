"""The MuJoCo body: jointed capsules whose muscles are springs that pull towards a pose."""

import copy
from dataclasses import replace
from functools import cache, lru_cache

import mujoco
import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.physics import anatomy
from moreact_core.physics.anatomy import MOVING, SEGMENTS, Capsules

RATE = 60  # times a second that muscles are told what to do
_STEPS = 2  # of the simulation for each
_DAMPING = 1 / 12  # seconds: damping over stiffness, at full tone
_ROOT_STIFFNESS = (9000.0, 1500.0)  # N/m and N·m/rad with which legs hold a standing pelvis
_FASTEST = 150.0  # rad/s or m/s, beyond which a simulation has blown up
_TRUNK = [sk.PELVIS, *sk.SPINE, sk.NECK, *sk.COLLARS]
# Segments that overlap in every pose. MuJoCo already lets a parent and its child do so.
_NEIGHBOURS = [(a, b) for a in _TRUNK for b in _TRUNK if a < b] + [(sk.CHEST, sk.HEAD)]
_NEIGHBOURS += [(a, b) for a in sk.SPINE[1:] for b in sk.SHOULDERS] + [(sk.SPINE[0], hip) for hip in sk.HIPS]

_HINGED = [joint for joint in MOVING if SEGMENTS[joint].axes]
_BALLS = [sk.PELVIS, *sk.SHOULDERS]
_ORDERS = np.array([["xyz".index(axis) for axis in SEGMENTS[joint].axes] for joint in _HINGED])
_CENTRES = rot.from_rotvec(np.array([(0, 0, 0), anatomy.SHOULDER_CENTRE, anatomy.SHOULDER_CENTRE * anatomy.MIRROR]))
_CENTRE_QUATERNIONS = rot.to_quaternion(_CENTRES)


class Unstable(Exception):
    """The simulation blew up."""


def numbers(values: Array) -> str:
    """As MJCF writes them."""
    return " ".join(f"{value:.5f}" for value in np.ravel(values).tolist())


@cache
def _joints_xml(joint: int) -> str:
    segment = SEGMENTS[joint]
    if joint == sk.PELVIS:
        slides = "".join(f'<joint type="slide" axis="{numbers(axis)}" armature="0"/>' for axis in np.eye(3))
        return slides + '<joint name="0" type="ball"/>'
    if not segment.axes:
        return f'<joint name="{joint}" type="ball" range="0 {anatomy.SHOULDER_RANGE}"/>'
    ranges = np.sort(np.array([segment.low, segment.high]) * anatomy.side_of(joint), axis=0).T
    return "".join(
        f'<joint name="{joint}{"xyz"[axis]}" axis="{numbers(np.eye(3)[axis])}" range="{numbers(ranges[axis])}"/>'
        for axis in map("xyz".index, segment.axes)
    )


def _segment_xml(joint: int, offsets: Array, flesh: Capsules) -> str:
    index = flesh.joints.index(joint)
    centre = _CENTRE_QUATERNIONS[_BALLS.index(joint) if joint in _BALLS else 0]
    children = "".join(_segment_xml(child, offsets, flesh) for child in MOVING if sk.PARENTS[child] == joint)
    return (
        f'<body name="{joint}" pos="{numbers(offsets[joint])}" quat="{numbers(centre)}">{_joints_xml(joint)}'
        f'<geom fromto="{numbers(flesh.ends[index])}" size="{flesh.radii[index]:.5f}" mass="{SEGMENTS[joint].mass}"/>'
        f"{children}</body>"
    )


@lru_cache(maxsize=8)
def _compiled(xml: str) -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_string(xml)


def _model(motion: Motion, scenery: str) -> mujoco.MjModel:
    excluded = "".join(f'<exclude body1="{a}" body2="{b}"/>' for a, b in _NEIGHBOURS)
    body = _segment_xml(sk.PELVIS, motion.offsets, anatomy.flesh(motion.offsets, motion.thickness))
    xml = f"""<mujoco>
        <option timestep="{1 / RATE / _STEPS}" integrator="implicitfast" gravity="0 0 0" tolerance="1e-5"/>
        <default><joint armature="0.01" stiffness="1" damping="1"/><geom type="capsule" condim="1"/></default>
        <worldbody>{body}{scenery}</worldbody><contact>{excluded}</contact>
    </mujoco>"""
    return copy.copy(_compiled(xml))


def _hinge_angles(rotations: Array) -> Array:
    """(T, hinged joints, 3) Euler angles, each joint's in its own order."""
    (i, j, k), at = _ORDERS.T, np.array(_HINGED)
    parity = np.where((j - i) % 3 == 1, 1, -1)
    first = np.arctan2(-parity * rotations[:, at, j, k], rotations[:, at, k, k])
    second = np.arcsin(np.clip(parity * rotations[:, at, i, k], -1, 1))
    third = np.arctan2(-parity * rotations[:, at, i, j], rotations[:, at, i, i])
    return np.stack([first, second, third], axis=-1)


def _hinge_rotations(angles: Array) -> Array:
    turns = rot.from_rotvec((angles[..., None] * np.eye(3)[_ORDERS]).astype(np.float32))
    return turns[:, :, 0] @ turns[:, :, 1] @ turns[:, :, 2]


class Body:
    """The body of a `motion` of size 1, weightless, among `scenery` (MJCF). Poses are MuJoCo's coordinates."""

    def __init__(self, motion: Motion, scenery: str = "") -> None:
        self.motion, self.model = motion, _model(motion, scenery)
        model, self.data = self.model, mujoco.MjData(self.model)
        self.ids = {joint: model.body(str(joint)).id for joint in MOVING}
        hinges = np.array([model.body_jntadr[self.ids[joint]] for joint in _HINGED])[:, None] + np.arange(3)
        balls = np.array([model.joint(str(joint)).id for joint in _BALLS])
        self._hinges, self._hinge_at, self._hinge_dofs = hinges, model.jnt_qposadr[hinges], model.jnt_dofadr[hinges]
        self._balls, self._ball_at = balls, model.jnt_qposadr[balls, None] + np.arange(4)
        self._ball_dofs = model.jnt_dofadr[balls, None] + np.arange(3)
        self._owners = np.array([int(model.body(body).name) for body in model.jnt_bodyid])
        self._stiffness = np.array([SEGMENTS[joint].stiffness for joint in self._owners], dtype=float)
        self._stiffness[:3], self._stiffness[3] = _ROOT_STIFFNESS
        self._path: list[Array] = []

    def poses(self, rotations: Array, root: Array = 0.0) -> Array:
        """(T, coordinates) from (T, 22, 3, 3) rotations."""
        poses = np.zeros((len(rotations), self.model.nq))
        poses[:, :3], poses[:, self._hinge_at] = root, _hinge_angles(rotations)
        poses[:, self._ball_at] = rot.to_quaternion(rot.inverse(_CENTRES) @ rotations[:, _BALLS])
        return poses

    def track(self, motion: Motion) -> tuple[Array, Array]:
        """The poses and velocities of a motion at RATE. Joint limits widen to admit them."""
        poses = self.poses(motion.rotations, motion.root)
        poses[:, self._hinge_at] = angles = np.unwrap(poses[:, self._hinge_at], axis=0)
        balls = motion.rotations[:, _BALLS]
        steps = np.zeros((len(motion), self.model.nv))
        steps[1:, :3], steps[1:, self._hinge_dofs] = np.diff(motion.root, axis=0), np.diff(angles, axis=0)
        steps[1:, self._ball_dofs] = rot.to_rotvec(rot.inverse(balls[:-1]) @ balls[1:])
        steps[0] = steps[min(1, len(steps) - 1)]
        ranges = self.model.jnt_range
        ranges[self._hinges, 0] = np.minimum(ranges[self._hinges, 0], angles.min(0))
        ranges[self._hinges, 1] = np.maximum(ranges[self._hinges, 1], angles.max(0))
        swings = 2 * np.arccos(poses[:, self._ball_at[:, 0]].min(0).clip(0, 1))
        ranges[self._balls, 1] = np.maximum(ranges[self._balls, 1], swings)
        return poses, steps * RATE

    def place(self, pose: Array, velocity: Array) -> None:
        """Start afresh from this state."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos, self.data.qvel = pose, velocity
        mujoco.mj_kinematics(self.model, self.data)
        self._path = [self.data.qpos.copy()]

    def tense(self, tone: Array) -> None:
        """Set each of the 22 joints' stiffness, as a share of the usual. The pelvis's holds it up against the world."""
        share = tone[self._owners]
        self.model.jnt_stiffness = self._stiffness * share
        self.model.dof_damping = (self._stiffness * _DAMPING * share**0.75)[self.model.dof_jntid]

    def advance(self, pose: Array, velocity: Array = 0.0) -> None:
        """Pull towards a pose and a velocity for 1 / RATE seconds."""
        self.model.qpos_spring = pose
        self.data.qfrc_applied = self.model.dof_damping * velocity
        mujoco.mj_step(self.model, self.data, _STEPS)
        if not np.abs(self.data.qvel).max() < _FASTEST or self.data.warning.number.any():
            raise Unstable
        self._path.append(self.data.qpos.copy())

    def performed(self) -> Motion:
        """All that the body has done since it was placed, at RATE. Its toes are straight."""
        path = np.array(self._path)
        rotations = np.tile(np.eye(3, dtype=np.float32), (len(path), sk.JOINTS, 1, 1))
        rotations[:, _HINGED] = _hinge_rotations(path[:, self._hinge_at])
        rotations[:, _BALLS] = _CENTRES @ rot.from_quaternion(path[:, self._ball_at])
        return replace(self.motion, rotations=rotations, root=path[:, :3], fps=RATE)

    def displaced(self, motion: Motion, moves: Array) -> Motion:
        """`motion`, with its degrees of freedom moved by (T, n)."""
        rotations = motion.rotations.copy()
        rotations[:, _HINGED] = _hinge_rotations(_hinge_angles(rotations) + moves[:, self._hinge_dofs])
        rotations[:, _BALLS] = rotations[:, _BALLS] @ rot.from_rotvec(moves[:, self._ball_dofs])
        return replace(motion, rotations=rotations, root=motion.root + moves[:, :3])


def excerpt(motion: Motion, first: int, ticks: int) -> Motion:
    """So many poses at RATE, from frame `first`."""
    start, frames = max(first - 2, 0), np.arange(ticks) * motion.fps / RATE
    return replace(motion[start : first + int(frames[-1]) + 4].at(first - start + frames), fps=RATE)
