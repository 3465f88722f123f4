"""What is done to a sampled reaction: bodies kept apart, intended touches closed, planted feet held.

None of it knows the prompt. Lengths are for a reactor of size 1.
"""

from dataclasses import replace

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.conditioning import Conditioning
from moreact_core.generate.hands import placed_hands
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, envelope, fit, runs, smooth
from moreact_core.motion.feet import grips, plant
from moreact_core.motion.kinematics import yaw_of
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_TORSO = [sk.PELVIS, sk.SPINE[0], sk.CHEST, sk.NECK, sk.HEAD]
_TORSO_GAP = 0.24  # between spines that touch, as in a hug
_PASSING_GAP = 0.7  # between reactors, which have no business with each other
_EASY_REACH = 0.5  # on the floor, from a body to what its hand holds
_FOLDED_REACH = 0.3  # from a shoulder to what its hand holds; nearer, the elbow flips about
_SHORTEST_STEP = 3  # frames
_SWINGING = (0.1, 0.5)  # m/s; the network shuffles, so its feet are lifted sooner than a capture's
_RUNNING, _STRIKE = 1.7, 0.6  # m/s, and the share of that pace below which a low foot has struck the floor
_LYING = 0.3  # a pelvis height
FLIP, _FLIP_TIME = 1.3, 0.2  # radians that no lying pelvis turns in so many seconds
_STIRRING = 0.3  # m/s of its joints, below which a lying body is at rest
_JITTER = 0.55  # frames of smoothing
_CLEAR_OF_FLOOR = {sk.PELVIS: 0.09, sk.CHEST: 0.09, sk.HEAD: 0.07} | dict.fromkeys(sk.KNEES, 0.03)


def decode(channels: Array, trajectory: ft.Trajectory) -> Motion:
    rotations, root, _ = ft.pose_from_channels(channels)
    rotations[:, 0] = rot.from_yaw(yaw_of(trajectory.heading)) @ rotations[:, 0]
    return Motion(rotations, trajectory.world(root[:, None])[:, 0], ft.FPS)


def floor_turn(motion: Motion) -> float:
    """The fastest turn of a lying pelvis. It is over FLIP where a body lies face down and gets up as if face up."""
    lag = max(round(_FLIP_TIME * motion.fps), 1)
    pelvis, lying = motion.rotations[:, sk.PELVIS], motion.root[:-lag, 1] < _LYING
    turns = rot.to_rotvec(rot.inverse(pelvis[:-lag]) @ pelvis[lag:])
    return float(rot.length(turns[lying]).max(initial=0))


def _apart(mine: Array, theirs: Array, gap: float, sigma: float) -> Array:
    """The gentle (T, 2) shift on the floor that keeps points (T, n, 3) `gap` away from points (T, m, 3)."""
    between = (mine.mean(1) - theirs.mean(1))[:, ::2]
    # Someone who passes through is moved to the side, since moving them back only postpones it.
    passing = smooth(np.gradient(between, axis=0), 2.0) * ft.FPS
    along, haste = rot.unit(passing), ease(rot.length(passing) / 0.6)[:, None]
    way = between + haste * (0.01 * along[:, ::-1] * (1, -1) - along * (between * along).sum(1, keepdims=True))
    lines = mine[:, :, None] - theirs[:, None]
    inside = ease((gap * 1.5 - rot.length(lines).min((1, 2))) / (gap / 2))[:, None]
    way = rot.unit(smooth(rot.unit(way) * (inside + 0.01), sigma))
    ahead = (lines[..., ::2] * way[:, None, None]).sum(-1)
    room = gap**2 - (lines**2).sum(-1)
    need = np.where(room > 0, np.sqrt(np.maximum(room + ahead**2, 0)) - ahead, 0).max((1, 2))
    return way * envelope(need, sigma)[:, None]


def _freedom(fixed: Array, sigma: float) -> Array:
    """(T, 1): 0 on fixed frames, easing to 1 away from them."""
    return 1 - envelope(fixed.astype(np.float32), sigma)[:, None].clip(0, 1)


def make_room(
    trajectory: ft.Trajectory, actor: Motion, others: list[Motion], clearance: float, known: Conditioning
) -> ft.Trajectory:
    """Bend the track round other people and towards held contacts, before the body is made, so that it steps there."""
    position, free = trajectory.position, _freedom(known.trajectory_groups[:, ft.KNOWN_POSITION], 5.0)
    for side in range(2):
        if (held := known.trajectory_groups[:, ft.KNOWN_HANDS.start + side]).any():
            frames = np.flatnonzero(held)
            line = known.wrists[frames, side, ::2] - position[frames]
            pull = rot.unit(line) * np.maximum(rot.length(line) - _EASY_REACH, 0)[:, None]
            shoulder = trajectory.world(sk.REST_JOINTS[None, [sk.SHOULDERS[side]]])[frames, 0]
            shoulder[:, 1] += trajectory.height[frames, 0] - sk.REST_JOINTS[sk.PELVIS, 1]
            cramped = np.maximum(_FOLDED_REACH - rot.length(known.wrists[frames, side] - shoulder), 0)
            pull -= rot.unit(line) * envelope(cramped, 2.0)[:, None]
            sigma = 4 + 7 * float(rot.length(pull).max())
            pull = np.stack([np.interp(np.arange(len(position)), frames, column) for column in pull.T], axis=1)
            position = position + free * smooth(pull, 3.0) * envelope(held.astype(np.float32), sigma)[:, None]
    people = [(other, _PASSING_GAP) for other in others] + [(actor, _TORSO_GAP)]
    for _ in range(3 if others else 1):
        for person, gap in people:
            mine = ft.grounded(position) + trajectory.height * np.array([0, 1, 0])
            position = position + free * _apart(mine[:, None], person.joints[:, :1], gap + clearance, 5.0)
    return ft.Trajectory.through(position.astype(np.float32), trajectory.heading, trajectory.height)


def _down(channels: Array, motion: Motion, trajectory: ft.Trajectory) -> Array:
    """(T, 4). A foot makes up for its sliding while it is up, so it is never up for too few frames to do so gently."""
    # A running foot is down so briefly that the network misses it, but it is low and falls far behind the body.
    ankles, velocity = motion.joints[:, sk.ANKLES], rot.length(trajectory.velocity)[:, None]
    speeds = rot.length(np.diff(ankles[..., ::2], axis=0, append=ankles[-1:, :, ::2])) * ft.FPS
    strikes = (velocity > _RUNNING) & (speeds < _STRIKE * velocity) & (ankles[..., 1] < sk.ANKLE_HEIGHT + 0.08)
    down = np.maximum(ease(channels[:, ft.DOWN] + 0.6), np.tile(strikes, 2))
    for side in range(2):
        for start, end in runs(down[:, side::2].max(1) < 0.3):
            missing = max(_SHORTEST_STEP - (end - start), 0)
            down[max(start - missing // 2, 0) : end + (missing + 1) // 2, side::2] = 0
    return down


def _rested(motion: Motion, free: Array) -> Motion:
    """A lying body that only stirs is held still, as far as it is `free` (T, 1)."""
    if motion.root[:, 1].min() > _LYING:
        return motion
    speeds = smooth(rot.length(np.gradient(motion.joints, axis=0)).mean(1), 2.0) * ft.FPS
    moving = 1 - ease((_STIRRING - speeds) / 0.08) * ease((_LYING - motion.root[:, 1]) / 0.1)
    rows = np.concatenate([rot.to_6d(motion.rotations).reshape(len(motion), -1), motion.root], axis=1)
    held = fit(rows, moving**2 + 1e-4, np.zeros((1, 1)), np.ones(1))
    rows += (held - rows) * free * envelope(1 - moving, 2.0)[:, None].clip(0, 1)
    return replace(motion, rotations=rot.from_6d(rows[:, :-3].reshape(len(rows), -1, 6)), root=rows[:, -3:])


def clean(
    channels: Array,
    trajectory: ft.Trajectory,
    people: list[Motion],
    seen: ft.Actor,
    clearance: float,
    known: Conditioning,
) -> Motion:
    """`people` are the actor and any other reactors."""
    posed, changes = known.body_groups[:, ft.KNOWN_POSE], np.diff(known.prompt, prepend=known.prompt[0]) != 0
    made, channels = channels, smooth(channels, _JITTER)
    if changes.any():  # a new prompt can cut into a movement that is under way
        channels += (smooth(channels, 2.5) - channels) * (1 - _freedom(changes, 1.5)) * _freedom(posed, 1.0)
    free = _freedom(known.trajectory_groups[:, ft.KNOWN_POSITION], 4.0)
    motion = _rested(decode(channels, trajectory), free)
    down = _down(made, motion, trajectory)
    # Where the trajectory creeps under a body that stands, the body stays over its feet.
    creep = smooth(grips(motion, down).mean(1), 5.0) * free
    motion, shift = replace(motion, root=motion.root + ft.grounded(creep)), np.zeros_like(motion.root)
    for person in people[::-1]:
        mine = motion.joints[:, _TORSO] + shift[:, None]
        shift = shift + ft.grounded(_apart(mine, person.joints[:, _TORSO], _TORSO_GAP + clearance, 2.5))
    sunk = (np.array(list(_CLEAR_OF_FLOOR.values())) - motion.joints[:, list(_CLEAR_OF_FLOOR), 1]).max(1).clip(0)
    shift = shift + envelope(sunk, 1.5)[:, None] * np.array([0, 1, 0])
    motion = replace(motion, root=motion.root + shift * _freedom(posed, 2.0))
    return placed_hands(plant(motion, down, swinging=_SWINGING), channels, trajectory, seen)
