"""What the default networks see and produce. On the array API, so that training and generating share it.

Everything is at FPS, for a reactor of size 1. The factors bring each channel to a spread of about 1.
"""

from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import groupby

import numpy as np
from array_api_compat import array_namespace, device

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import smooth
from moreact_core.motion.feet import FEET, planted
from moreact_core.motion.kinematics import yaw_of
from moreact_core.motion.skeleton import Array
from moreact_core.motion.track import SMOOTHING, floor_track, pelvis_axes

FPS = 20
WINDOW = 160  # the most frames that a network sees at once

SEEN = [sk.PELVIS, sk.HEAD, *sk.LIMB_JOINTS]  # the actor's joints that every rig places alike
MOVERS = [SEEN.index(joint) for joint in (sk.PELVIS, *sk.ANKLES, *sk.WRISTS)]
ENDS = sk.WRISTS + sk.ANKLES
_ANCHOR_SMOOTHING = 0.4  # seconds
_PEAK_WIDTH, _PEAK_REACH = 2.5, 16  # frames
TOUCH_RANGE = 0.4  # metres beyond which a wrist's distance to the actor is not told apart

# Trajectory channels. PEAK marks the reaction's key moments, and the channel after it is 1 until the first of them.
POSITION, VELOCITY, HEADING, HEIGHT, PEAK = (slice(*s) for s in ((0, 2), (2, 4), (4, 6), (6, 7), (7, 8)))
TIMING, TILT = slice(7, 9), slice(9, 11)
TRAJECTORY = 11
# Body channels, in the frame of the trajectory.
POSE, SWAY, REACH, DOWN, GAP = (slice(*s) for s in ((0, 132), (132, 135), (135, 147), (147, 151), (151, 153)))
BODY = 153
WRIST_REACH = slice(REACH.start, REACH.start + 6)
POSITION_SCALE, VELOCITY_SCALE, HEIGHT_SCALE, PEAK_SCALE, POSE_SCALE, SWAY_SCALE, REACH_SCALE = 1.5, 2, 4, 3, 2.5, 8, 5
TILT_SCALE = 2
_TILT_FROM, _TILT_FULL = 0.7, 0.4  # pelvis heights in metres between which its tilt comes to count
_STANDING = sk.REST_JOINTS[sk.PELVIS]
_CONSTANTS = {
    "standing": _STANDING.tolist(),
    "ends": [[0.22, 0.95, 0.1], [-0.22, 0.95, 0.1], [0.1, 0.08, 0], [-0.1, 0.08, 0]],
    "identity": [1, 0, 0, 0, 1, 0],
    "sway": [SWAY_SCALE, HEIGHT_SCALE, SWAY_SCALE],
}
Bounds = tuple[Array, Array] | None


@cache
def _constants(xp: Array, where: Array) -> dict[str, Array]:
    """Copied to each device once, since a copy makes the GPU wait."""
    return {name: xp.asarray(values, dtype=xp.float32, device=where) for name, values in _CONSTANTS.items()}


def _like(name: str, other: Array) -> Array:
    return _constants(array_namespace(other), device(other))[name]


def _rate(values: Array, bounds: Bounds) -> Array:
    """Change per second along the first axis."""
    xp = array_namespace(values)
    frames = xp.arange(values.shape[0], device=device(values))
    first, last = bounds or (frames * 0, frames * 0 + values.shape[0] - 1)
    before = xp.maximum(xp.minimum(frames, last - 1), first)
    return (values[xp.minimum(before + 1, last)] - values[before]) * FPS


def _flatten(values: Array) -> Array:
    return values.reshape(*values.shape[:-2], -1)


def unturned(vectors: Array, heading: Array) -> Array:
    """World vectors, (..., 2) or (..., 3), as seen by someone with this (..., 2) heading."""
    sin, cos, x, z = heading[..., 0], heading[..., 1], vectors[..., 0], vectors[..., -1]
    across, ahead = cos * x - sin * z, sin * x + cos * z
    rows = [across, ahead] if vectors.shape[-1] == 2 else [across, vectors[..., 1] + 0 * ahead, ahead]
    return array_namespace(vectors).stack(rows, axis=-1)


def turned(vectors: Array, heading: Array) -> Array:
    return unturned(vectors, array_namespace(heading).stack([-heading[..., 0], heading[..., 1]], axis=-1))


def grounded(places: Array) -> Array:
    """(..., 2) -> (..., 3) on the floor."""
    return array_namespace(places).stack([places[..., 0], 0 * places[..., 0], places[..., 1]], axis=-1)


def squashed(offsets: Array) -> Array:
    """Offsets on the floor, unchanged when short and logarithmic when long."""
    distance = rot.length(offsets)[..., None] / 2
    return offsets * array_namespace(offsets).asinh(distance) / distance


def unsquashed(offsets: Array) -> Array:
    distance = rot.length(offsets)[..., None] / 2
    return offsets * np.sinh(np.minimum(distance, 7)) / distance


@dataclass(frozen=True)
class Frames:
    """Arrays whose first axis is time."""

    def __getitem__(self, frames: Array) -> Array:
        return replace(self, **{field.name: getattr(self, field.name)[frames] for field in fields(self)})


@dataclass(frozen=True)
class Actor(Frames):
    joints: Array  # (T, 14, 3)
    speeds: Array  # (T, 5, 3)
    heading: Array  # (T, 2)
    anchor: Array  # (T, 2) a heavily smoothed place, from which the reactor's is measured
    drift: Array  # (T, 2) the anchor's velocity

    @staticmethod
    def of(joints: Array, bounds: Bounds = None) -> "Actor":
        position, heading = floor_track(joints, FPS, bounds)
        anchor = smooth(position, _ANCHOR_SMOOTHING * FPS, bounds)
        seen = joints[:, SEEN]
        return Actor(seen, _rate(seen[:, MOVERS], bounds), heading, anchor, _rate(anchor, bounds))


@dataclass(frozen=True)
class Trajectory(Frames):
    """The reactor's trajectory."""

    position: Array  # (T, 2)
    velocity: Array  # (T, 2) m/s
    heading: Array  # (T, 2)
    spin: Array  # (T, 2) the heading's velocity
    height: Array  # (T, 1)
    tilt: Array  # (T, 2) how far up the pelvis's left and front point when it is low: which way up a body lies

    @staticmethod
    def through(position: Array, heading: Array, height: Array, bounds: Bounds = None) -> "Trajectory":
        """With no tilt."""
        return Trajectory(position, _rate(position, bounds), heading, _rate(heading, bounds), height, 0 * heading)

    @staticmethod
    def of(joints: Array, bounds: Bounds = None) -> "Trajectory":
        height = smooth(joints[:, sk.PELVIS, 1:2], SMOOTHING * FPS, bounds)
        xp = array_namespace(joints)
        tilt = smooth(xp.stack([axis[:, 1] for axis in pelvis_axes(joints)], axis=-1), SMOOTHING * FPS, bounds)
        low = xp.clip((_TILT_FROM - height) / (_TILT_FROM - _TILT_FULL), 0, 1)
        return replace(Trajectory.through(*floor_track(joints, FPS, bounds), height, bounds), tilt=tilt * low)

    def local(self, points: Array) -> Array:
        """World points (..., T, n, 3) in the trajectory's frame."""
        return unturned(points - grounded(self.position)[..., None, :], self.heading[..., None, :])

    def world(self, points: Array) -> Array:
        return turned(points, self.heading[..., None, :]) + grounded(self.position)[..., None, :]


def peak_curve(frames: int, peaks: Array) -> Array:
    """(T, 1): a bump at each key moment."""
    curve = np.zeros(frames, dtype=np.float32)
    for peak in peaks:
        near = np.arange(max(int(peak) - _PEAK_REACH, 0), min(int(peak) + _PEAK_REACH, frames))
        curve[near] = np.maximum(curve[near], np.exp(-0.5 * ((near - peak) / _PEAK_WIDTH) ** 2))
    return PEAK_SCALE * curve[:, None].astype(np.float32)


def trajectory_channels(trajectory: Trajectory, actor: Actor, view: Array, timing: Array) -> Array:
    """(..., T, TRAJECTORY), seen along the heading `view` (..., 1, 2). `timing` is the TIMING channels."""
    return array_namespace(view).concat(
        [
            POSITION_SCALE * squashed(unturned(trajectory.position - actor.anchor, view)),
            VELOCITY_SCALE * unturned(trajectory.velocity, view),
            unturned(trajectory.heading, view),
            HEIGHT_SCALE * (trajectory.height - float(_STANDING[1])),
            timing,
            TILT_SCALE * trajectory.tilt,
        ],
        axis=-1,
    )


def trajectory_from_channels(channels: Array, actor: Actor, view: Array) -> dict[str, Array]:
    """The fields of `Trajectory` that channels state. Position and velocity need not agree."""
    return dict(
        position=actor.anchor + turned(unsquashed(channels[..., POSITION] / POSITION_SCALE), view),
        velocity=turned(channels[..., VELOCITY] / VELOCITY_SCALE, view),
        heading=turned(channels[..., HEADING], view),
        height=channels[..., HEIGHT] / HEIGHT_SCALE + float(_STANDING[1]),
        tilt=channels[..., TILT] / TILT_SCALE,
    )


def around_actor(points: Array, actor: Actor, view: Array) -> Array:
    """World points (..., T, n, 3) -> (..., T, 3n), measured from the actor's anchor at hip height."""
    centre = grounded(actor.anchor) + _like("standing", points)
    return 3 * _flatten(unturned(points - centre[..., None, :], view[..., None, :]))


def trajectory_context(actor: Actor, view: Array) -> Array:
    parts = [
        around_actor(actor.joints, actor, view),
        _flatten(unturned(actor.speeds, view[..., None, :])),
        unturned(actor.heading, view),
        VELOCITY_SCALE * unturned(actor.drift, view),
        # The same limbs by the actor's own heading, so that a gesture reads alike whichever way the actor faces.
        around_actor(actor.joints[..., -4:, :], actor, actor.heading),
        _flatten(unturned(actor.speeds, actor.heading[..., None, :])),
    ]
    return array_namespace(view).concat(parts, axis=-1)


TRAJECTORY_CONTEXT = 3 * len(SEEN) + 6 * len(MOVERS) + 16


def body_context(trajectory: Trajectory, actor: Actor, peak: Array) -> Array:
    xp = array_namespace(peak)
    local = trajectory.local(actor.joints)
    centre = local[..., :1, ::2]
    local = local + grounded(squashed(centre) - centre) - _like("standing", local)
    parts = [
        2.5 * _flatten(local),
        _flatten(unturned(actor.speeds, trajectory.heading[..., None, :])),
        unturned(actor.heading, trajectory.heading),
        1.5 * VELOCITY_SCALE * unturned(trajectory.velocity, trajectory.heading),
        1.5 * unturned(trajectory.spin, trajectory.heading)[..., :1],
        HEIGHT_SCALE * (trajectory.height - float(_STANDING[1])),
        peak,
    ]
    return xp.concat(parts, axis=-1)


BODY_CONTEXT = 3 * len(SEEN) + 3 * len(MOVERS) + 7
BODY_PEAK = BODY_CONTEXT - 1


def reach_channels(points: Array, trajectory: Trajectory) -> Array:
    """World places (..., T, n, 3) of the first n ENDS -> their channels."""
    return REACH_SCALE * _flatten(trajectory.local(points) - _like("ends", points)[: points.shape[-2]])


def wrist_gaps(joints: Array, actor: Actor) -> Array:
    """(T, 2): from each wrist to the nearest of the actor's joints."""
    distances = rot.length(joints[:, sk.WRISTS, None] - actor.joints[:, None])
    return array_namespace(joints).min(distances, axis=-1)


def body_channels(
    rotations: Array, joints: Array, trajectory: Trajectory, actor: Actor, bounds: Bounds = None
) -> Array:
    """(T, BODY)."""
    xp = array_namespace(joints)
    pelvis = rot.compose(rot.from_yaw(-yaw_of(trajectory.heading)), rotations[:, 0])
    pose = xp.concat([rot.to_6d(pelvis)[:, None], rot.to_6d(rotations[:, 1:])], axis=1)
    feet = joints[:, FEET]
    parts = [
        POSE_SCALE * _flatten(pose - _like("identity", pose)),
        _like("sway", pose) * (trajectory.local(joints[:, :1])[:, 0] - _like("standing", pose)),
        reach_channels(joints[:, ENDS], trajectory),
        2 * xp.astype(planted(feet, _rate(feet, bounds)), pose.dtype) - 1,
        REACH_SCALE * xp.clip(TOUCH_RANGE - wrist_gaps(joints, actor), 0, None),
    ]
    return xp.concat(parts, axis=-1)


def pose_from_channels(channels: Array) -> tuple[Array, Array, Array]:
    """The rotations (..., 22, 3, 3), pelvis (..., 3) and ENDS (..., 4, 3), in the trajectory's frame."""
    lead = channels.shape[:-1]
    pose = channels[..., POSE].reshape(*lead, sk.JOINTS, 6) / POSE_SCALE + _like("identity", channels)
    root = channels[..., SWAY] / _like("sway", channels) + _like("standing", channels)
    ends = channels[..., REACH].reshape(*lead, len(ENDS), 3) / REACH_SCALE + _like("ends", channels)
    return rot.from_6d(pose), root, ends


# What may be given in advance. Channels that share a number are known together; DOWN and GAP are never given.
TRAJECTORY_GROUPS = [0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 6, 6, 7, 7, 7]
KNOWN_POSITION, KNOWN_VELOCITY, KNOWN_HEADING, KNOWN_HEIGHT, KNOWN_PEAK, KNOWN_AWAITED, KNOWN_HANDS = (
    *range(6),
    slice(6, 8),
)
KNOWN_POSE = 0
CHANNEL_GROUPS = TRAJECTORY_GROUPS[: TILT.start] + [KNOWN_HEIGHT] * 2  # of the trajectory's own channels
TILTS = (
    TILT.stop - TILT.start
)  # they come last in every input and output, so that a network from before them fits the rest
BODY_GROUPS = [0] * REACH.start + [1, 1, 1, 2, 2, 2] + [0] * 6
KNOWN_GROUPS = {"trajectory": 8, "body": 3}
CHANNELS = {"trajectory": TRAJECTORY, "body": BODY}
CONTEXT = {
    "trajectory": TRAJECTORY_CONTEXT + len(TRAJECTORY_GROUPS) + KNOWN_GROUPS["trajectory"] + 1 + TILTS,
    "body": BODY_CONTEXT + len(BODY_GROUPS) + KNOWN_GROUPS["body"] + TILTS,
}
CRITIC = BODY_PEAK + BODY
SHIFT = {"trajectory": 3.0, "body": 2.0}  # of the timesteps towards noise


def _given(stage: str, values: Array, known: Array) -> Array:
    """`values` where their group is `known` (..., T, groups), and `known` itself."""
    groups = TRAJECTORY_GROUPS if stage == "trajectory" else BODY_GROUPS
    xp, pieces, start = array_namespace(values), [], 0
    for group, run in groupby(groups):
        end = start + len(list(run))
        pieces.append(values[..., start:end] * known[..., group : group + 1])
        start = end
    return xp.concat([*pieces, 2 * known], axis=-1)


def trajectory_inputs(actor: Actor, view: Array, channels: Array, wrists: Array, known: Array, due: Array) -> Array:
    """(..., T, CONTEXT). `wrists` are `around_actor`; they and `channels` count where `known` (..., T, groups)."""
    xp = array_namespace(channels)
    values = xp.concat([channels[..., : TILT.start], wrists], axis=-1)
    tilt = channels[..., TILT] * known[..., KNOWN_HEIGHT : KNOWN_HEIGHT + 1]
    return xp.concat([trajectory_context(actor, view), _given("trajectory", values, known), due, tilt], axis=-1)


def body_inputs(trajectory: Trajectory, actor: Actor, peak: Array, channels: Array, known: Array) -> Array:
    """(..., T, CONTEXT). `channels` count where `known` (..., T, groups)."""
    parts = [body_context(trajectory, actor, peak), _given("body", channels, known), TILT_SCALE * trajectory.tilt]
    return array_namespace(channels).concat(parts, axis=-1)


def critic_inputs(trajectory: Trajectory, actor: Actor, channels: Array) -> Array:
    """(..., T, CRITIC)."""
    context = body_context(trajectory, actor, trajectory.height)[..., :BODY_PEAK]
    return array_namespace(channels).concat([context, channels], axis=-1)
