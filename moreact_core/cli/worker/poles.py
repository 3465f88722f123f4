"""What an IK limb needs in order to hold the pose that FK gives it. Deltas are as in `target`."""

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.calibration import ramp

_BENT = np.sin(np.radians([2, 10]))  # a limb begins to show the plane in which it folds, and shows it
# Blender's IK solver shortens a Rigify limb as it bends it from rest. By degrees of bend, the share that makes up for
# that, as found by scaling the stock legs until the knee met FK's. Arms need a fifth less: a millimetre or two.
_SHORTENING = ([-8, 0, 8, 15, 30, 60, 100], [-0.004, 0, 0.0055, 0.0085, 0.014, 0.0265, 0.032])


def moved(delta: Array, point: Array) -> Array:
    return delta[:, :3, :3] @ point + delta[:, :3, 3]


def turned(delta: Array, pivot: Array, turn: Array) -> Array:
    """`delta` (T, 4, 4), followed by `turn` (T, 3, 3) about the place to which it takes `pivot`."""
    result = delta.copy()
    result[:, :3, :3] = turn @ delta[:, :3, :3]
    result[:, :3, 3] = moved(delta, pivot) - result[:, :3, :3] @ pivot
    return result


def aimed_at(delta: Array, rest: Array, posed: Array) -> Array:
    """`delta` for a bone that tracks the end of its limb. `rest` (3, 3) and `posed` (T, 3, 3) are the limb's joints."""
    now = delta[:, :3, :3] @ (rest[2] - rest[0])
    return turned(delta, rest[0], rot.between(now, posed[:, 2] - posed[:, 0]))


def base_scale(rest: Array, posed: Array) -> Array:
    """(T, 3) for the limb's first IK bone. Rigify's own IK to FK snap scales it likewise."""

    def bend(joints: Array) -> Array:
        bones = rot.unit(np.diff(joints, axis=-2))
        return np.degrees(np.arccos(np.clip(bones.prod(-2).sum(-1), -1, 1)))

    return np.repeat(1 + np.interp(bend(posed) - bend(rest), *_SHORTENING)[:, None], 3, axis=1).astype(np.float32)


def in_plane(delta: Array, rest: Array, posed: Array) -> Array:
    """The upper bone's `delta`, twisted so that what lay in the limb's plane at rest lies in its plane now."""
    bones, rest_bones = rot.unit(np.diff(posed, axis=1)), rot.unit(np.diff(rest, axis=0))
    hinge, bend = delta[:, :3, :3] @ rot.cross(*rest_bones), rot.cross(bones[:, 0], bones[:, 1])
    twist = np.arctan2((rot.cross(hinge, bend) * bones[:, 0]).sum(-1), (hinge * bend).sum(-1))
    twist *= ramp(rot.length(bend), _BENT) * ramp(np.cos(twist), np.array([0, 0.5]))  # IK cannot bend it backwards
    return turned(delta, rest[0], rot.from_rotvec(bones[:, 0] * twist[:, None]))
