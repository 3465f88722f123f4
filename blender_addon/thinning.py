"""Fewer keys, on Bézier curves, for editing by hand."""

from itertools import groupby

import bpy
import numpy as np

from moreact_core.wire import OBJECT, Message

from . import compat, keys

_SUPPORTING = 1 / 3  # hips and legs get this share of the tolerance, so that planted feet hold
_LEVER = 0.25  # locations may stray by the arc that the angle sweeps at this share of the character's height
_SWEEPS, _DAMPING = 6, 0.8
_OWN_SLOPE = 1e-3  # frames squared: a key with no frames beside it to fit keeps the curve's own slope


def _hermite(frames: np.ndarray, values: np.ndarray, slopes: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, ...]:
    """Slopes at the `kept` frames that fit the values between them, and what the curve then misses those by."""
    span = np.clip(np.searchsorted(kept, np.arange(len(frames)), side="right") - 1, 0, len(kept) - 2)
    a, b = kept[span], kept[span + 1]
    width = (frames[b] - frames[a])[:, None]
    t = (frames - frames[a])[:, None] / width
    straight = values - values[a] - t * t * (3 - 2 * t) * (values[b] - values[a])
    leaving, arriving = width * t * (1 - t) ** 2, -width * t * t * (1 - t)

    def by_key(after: np.ndarray, before: np.ndarray) -> np.ndarray:
        after, before = (np.add.reduceat(side, kept[:-1]) for side in (after, before))
        return np.pad(after, ((0, 1), (0, 0))) + np.pad(before, ((1, 0), (0, 0)))

    fitted, weights = slopes[kept], by_key(leaving**2, arriving**2) + _OWN_SLOPE
    for _ in range(_SWEEPS):  # towards the least squares, all keys at once
        misses = straight - leaving * fitted[span] - arriving * fitted[span + 1]
        fitted = fitted + _DAMPING * by_key(leaving * misses, arriving * misses) / weights
    return fitted, straight - leaving * fitted[span] - arriving * fitted[span + 1]


def needed(frames: np.ndarray, values: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Rows to key, and their slopes. The worst frame between each two keys is added until all are in `tolerance`."""
    kept, own = np.array([0, len(frames) - 1]), np.gradient(values, frames, axis=0)
    while True:
        slopes, misses = _hermite(frames, values, own, kept)
        errors = np.linalg.norm(misses, axis=1)
        worst = np.repeat(np.maximum.reduceat(errors, kept), np.diff(kept, append=len(frames)))
        added = np.flatnonzero((errors == worst) & (errors > tolerance))
        if not len(added):
            return kept, slopes
        kept = np.union1d(kept, added)


def _rewrite(curve: bpy.types.FCurve, frames: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> None:
    points, thirds = curve.keyframe_points, np.diff(frames) / 3
    points.clear()
    points.add(len(frames))
    for key in points:
        key.interpolation, key.handle_left_type, key.handle_right_type = "BEZIER", "ALIGNED", "ALIGNED"
    for name, reach in (
        ("co", 0),
        ("handle_left", -np.r_[thirds[0], thirds]),
        ("handle_right", np.r_[thirds, thirds[-1]]),
    ):
        points.foreach_set(name, np.stack([frames + reach, values + reach * slopes], axis=1).astype(np.float32).ravel())
    curve.update()


def _tolerances(rig: bpy.types.Object, outcome: Message, angle: float) -> dict[str, float]:
    found = {}
    for bone, facts in outcome["bones"].items():
        if bone == OBJECT or bone in rig.pose.bones:
            turn = angle * (_SUPPORTING if facts["supports"] else 1)
            found[keys.path_of(rig, bone, "location")] = turn * _LEVER * outcome["height"] * facts["units"]
            found[keys.path_of(rig, bone, "scale")] = turn * _LEVER
            found[keys.path_of(rig, bone, "rotation_euler")] = turn
            found[keys.path_of(rig, bone, "rotation_axis_angle")] = turn / 2
            found[keys.path_of(rig, bone, "rotation_quaternion")] = turn / 2
    return found


def thin(action: bpy.types.Action, outcome: Message, angle: float) -> None:
    """No bone turns more than `angle` from where it was. A property's curves share their keys' frames."""
    tolerances = _tolerances(action.moreact.reactor, outcome, angle)
    curves = sorted(compat.all_curves(action), key=lambda curve: curve.data_path)
    for path, grouped in groupby(curves, key=lambda curve: curve.data_path):
        group, tolerance = list(grouped), tolerances.get(path)
        times = np.concatenate([keys.points(curve)[:, 0] for curve in group])
        if not tolerance or len(np.unique(times)) < 3:
            continue
        frames = np.union1d(times, np.arange(np.ceil(times.min()), times.max()))
        values = np.array([[curve.evaluate(frame) for curve in group] for frame in frames.tolist()])
        kept, slopes = needed(frames, values, tolerance)
        for index, curve in enumerate(group):
            _rewrite(curve, frames[kept], values[kept, index], slopes[:, index])
