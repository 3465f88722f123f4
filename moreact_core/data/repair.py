"""Mending captures: pops, floor height and each performer's marker placement."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, grey_opening, median_filter

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import smooth
from moreact_core.motion.feet import FEET, STANDING_HEIGHTS
from moreact_core.motion.ik import OUTWARD, knees_out, reach
from moreact_core.motion.motion import Motion
from moreact_core.motion.proportions import on_body
from moreact_core.motion.skeleton import Array

_POP = 0.45  # how far a rotation's 6D form may stand out from its neighbours' median
_ELBOW_BEND, _KNEE_BEND = 0.25, 0.17  # radians
_STANCE = 0.03  # radians by which each leg is spread, since the converted feet all but touch
_TURNED_OVER = np.radians(164)
# Radians about each axis that no joint reaches. Beyond them the conversion has turned a foot, head or hand over.
_RANGES = dict.fromkeys(sk.ANKLES, (1.3, 1.3, 0.7)) | dict.fromkeys(sk.WRISTS, (1.9, 1, 1.1)) | {sk.HEAD: (1.5, 1.4, 1)}
_TURNING_OVER = 0.08  # seconds
_TOE_OUT = 0.15  # radians by which a foot may point outside its knee
_LONGEST_FLIGHT = 1.0  # seconds
_PLAINLY_TURNED = 0.6  # the share of an upper arm's twist that is left once it is turned back
_PALM, _LOW_START, _STAIR, _PERCH, _OUTSTRETCHED = 0.04, 0.7, 0.22, 0.1, 1.25  # metres
_JOLT, _POSING = 220.0, 0.3  # m/s² and m/s
_BIASED = [sk.NECK, sk.HEAD, *sk.COLLARS, *sk.WRISTS, *sk.SPINE]
# How far above the floor each joint is when it bears weight.
_PADDING = {sk.PELVIS: 0.12, sk.CHEST: 0.11, sk.NECK: 0.1} | dict.fromkeys(sk.HIPS + sk.SHOULDERS, 0.08)
_PADDING |= dict.fromkeys(sk.KNEES, 0.06) | dict(zip(FEET, STANDING_HEIGHTS, strict=True))


def without_pops(motion: Motion) -> Motion:
    """Replace rotations that leap away for a frame or two, and take out jitter faster than a body moves."""
    columns = rot.to_6d(motion.rotations)
    usual = median_filter(columns, size=(5 if motion.fps > 30 else 3, 1, 1), mode="nearest")
    columns = np.where(rot.length(columns - usual)[..., None] > _POP, usual, columns)
    sigma = 0.022 * motion.fps
    return replace(motion, rotations=rot.from_6d(smooth(columns, sigma)), root=smooth(motion.root, sigma))


def within_range(motion: Motion) -> Motion:
    """Where a foot, hand or the head leaves its range, it goes evenly from the last sound pose to the next."""
    rotations, time = motion.rotations.copy(), np.arange(len(motion))
    for joint, limits in _RANGES.items():
        angles = rot.to_rotvec(rotations[:, joint])
        faulty = binary_dilation((np.abs(angles) > limits).any(1), iterations=round(_TURNING_OVER * motion.fps) or 1)
        if faulty.all():
            rotations[:, joint] = np.eye(3)
        elif faulty.any():
            bridged = [np.interp(time, time[~faulty], column[~faulty]) for column in angles.T]
            rotations[:, joint] = rot.from_rotvec(np.stack(bridged, axis=1))
    return replace(motion, rotations=rotations)


def knees_over_toes(motion: Motion) -> Motion:
    """Many takes twist the thighs in and the feet out, so that the knees cross in a crouch."""
    twists = OUTWARD * rot.to_rotvec(motion.rotations[:, sk.ANKLES])[..., 1]
    return knees_out(motion, smooth(np.maximum(twists - _TOE_OUT, 0), 1.5))


def unflipped(motion: Motion, suspect: bool) -> Motion:
    """Some takes fold an elbow backwards throughout, which reads as an upper arm turned over. This turns it back.

    Unless the take is a known `suspect`, the evidence must be plain.
    """
    rotations = motion.rotations.copy()
    for shoulder, elbow, sign in zip(sk.SHOULDERS, sk.ELBOWS, (-1, 1), strict=True):
        axis = rot.unit(motion.offsets[elbow])
        turned = rotations[:, shoulder] @ rot.from_rotvec(axis * np.float32(sign * _TURNED_OVER))
        twists = [np.abs(rot.to_quaternion(arm)[:, 1:] @ axis).mean() for arm in (rotations[:, shoulder], turned)]
        if twists[1] < twists[0] * (1 if suspect else _PLAINLY_TURNED):
            rotations[:, shoulder] = turned
    return replace(motion, rotations=rotations)


def posture(motions: list[Motion]) -> Array:
    """The habitual turn of the _BIASED joints while upright, which comes mostly from where the markers sat."""
    poses = np.concatenate([motion.rotations[::3] for motion in motions])
    chests = np.concatenate([motion.world_rotations[::3, sk.CHEST, 1, 1] for motion in motions])
    bias = np.median(rot.to_rotvec(poses[chests >= np.median(chests)][:, _BIASED]), axis=0)
    bias[-len(sk.SPINE) :, 0] = 0  # a back's forward curve is balanced by the pelvis
    return rot.from_rotvec(bias)


def straightened(motion: Motion, bias: Array) -> Motion:
    rotations = motion.rotations.copy()
    rotations[:, _BIASED] = rotations[:, _BIASED] @ rot.inverse(bias)
    return replace(motion, rotations=rotations)


def on_rest_skeleton(motion: Motion, bias: Array) -> Motion:
    """The captured skeleton's elbows and knees are bent at rest, which makes everyone stand tense. This undoes it."""
    motion = on_body(straightened(motion, bias), sk.REST_OFFSETS)
    rotations = motion.rotations.copy()
    for side, x in enumerate((1, -1)):
        elbow, leg = sk.ELBOWS[side], [sk.HIPS[side], sk.KNEES[side], sk.ANKLES[side]]
        fold = -x * rot.to_rotvec(rotations[:, elbow])[:, 1]
        rotations[:, elbow] = rot.from_yaw(x * np.clip(0.45 * (fold - 0.1), 0, _ELBOW_BEND)) @ rotations[:, elbow]
        fold = np.clip(0.4 * (rot.to_rotvec(rotations[:, leg[1]])[:, 0] - 0.05), 0, _KNEE_BEND)
        turns = rot.from_rotvec(fold[:, None, None] * np.array([[0.5, 0, 0], [-1, 0, 0], [0.5, 0, 0]], np.float32))
        rotations[:, leg] = rotations[:, leg] @ turns
        rotations[:, leg[0]] = rot.from_rotvec(np.array([0, 0, x * _STANCE])) @ rotations[:, leg[0]]
    return knees_over_toes(replace(motion, rotations=rotations))


def _clearance(motion: Motion) -> Array:
    """(T,): how far the lowest part is above the floor. A hand counts only when the body is on it."""
    heights = (motion.joints[:, list(_PADDING), 1] - np.array(list(_PADDING.values())) * motion.size).min(1)
    on_hands = motion.joints[:, sk.HEAD, 1] < motion.joints[:, sk.ANKLES, 1].min(1)
    return np.where(on_hands, np.minimum(heights, motion.joints[:, sk.WRISTS, 1].min(1) - _PALM), heights)


def starts_low(motion: Motion) -> bool:
    """The conversion scales travel by the first frame's hip height, so such a take's travel is wrong."""
    return bool(motion.root[0, 1] - _clearance(motion[:1])[0] < _LOW_START)


def unsound(captured: Motion, level: Motion) -> Array:
    """(T,): frames on stairs or a ladder, with a pop, or in the T-pose that opens or closes a take."""
    raised = captured.root[:, 1] - level.root[:, 1]
    climbs = (raised - np.percentile(raised, 10) > _STAIR) & (level.root[:, 1] > _LOW_START)
    joints, time = level.joints, np.arange(len(level))
    pops = np.pad(rot.length(np.diff(joints[:, sk.LIMB_JOINTS], 2, axis=0)).max(1) * level.fps**2 > _JOLT, 1)
    spread = rot.length(joints[:, sk.WRISTS[0]] - joints[:, sk.WRISTS[1]]) > _OUTSTRETCHED
    spread &= rot.length(np.gradient(joints[:, sk.WRISTS], axis=0)).max(1) * level.fps < _POSING
    spread = binary_dilation(spread & (np.minimum(time, time[::-1]) < 2 * level.fps), iterations=round(level.fps))
    feet = joints[:, FEET]
    perched = (rot.length(np.gradient(feet, axis=0)).min(1) * level.fps < _POSING) & (_clearance(level) > _PERCH)
    return (climbs & (not starts_low(captured))) | binary_opening(perched, np.ones(4)) | pops | spread


def levelled(motion: Motion) -> Motion:
    """With the lowest part on the floor, except in flight."""
    soles = _clearance(motion)
    floor = grey_opening(smooth(soles, 1.0), size=round(_LONGEST_FLIGHT * motion.fps), mode="reflect")
    floor = smooth(floor, 0.15 * motion.fps)
    return replace(motion, root=motion.root - floor[:, None] * np.array([0, 1, 0]))


def supported(motion: Motion) -> Motion:
    """For lying, falling and rising, where the captured travel is wrong: rest the body on whatever is lowest."""
    points = motion.joints[:, list(_PADDING)]
    heights = points[..., 1] - np.array(list(_PADDING.values()))
    # Feet bear no weight while the back is flat and the knees are no lower than it.
    flat_out = np.clip((0.45 - np.ptp(motion.joints[:, [sk.PELVIS, sk.NECK, *sk.KNEES], 1], axis=1)) / 0.25, 0, 1)
    heights[:, -len(FEET) :] += 0.6 * flat_out[:, None]
    lowest = heights.min(1)
    bearing = np.exp((lowest[:, None] - heights) / 0.04)[1:, :, None]
    slide = (np.diff(points, axis=0) * bearing).sum(1) / bearing.sum(1)
    shift = -np.concatenate([np.zeros((1, 3)), np.cumsum(slide, axis=0)])
    shift[:, 1] = -lowest
    motion = replace(motion, root=smooth(motion.root + shift, 1.0))
    limits = dict.fromkeys(sk.WRISTS, 0.04) | dict.fromkeys(sk.ANKLES, 0.07)
    return reach(motion, {end: np.maximum(motion.joints[:, end], (-np.inf, y, -np.inf)) for end, y in limits.items()})
