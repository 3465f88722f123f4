"""A character that scales in from nothing, or away, is read at its full size."""

import numpy as np

from moreact_core.motion.skeleton import Array
from moreact_core.rigs.rig import top_down

_VANISHED = 0.02  # as a share of its full size: too small to show a pose
_SHRUNK = 0.5  # a bone that gets this small is scaled as an effect, and not for squash and stretch


def usual_scale(scales: Array) -> Array:
    """(..., 3) from (T, ..., 3): on the frame of median volume, among those on which the thing can be seen."""
    volumes = np.abs(scales.prod(-1))
    hidden = (volumes < _VANISHED**3 * volumes.max(0)).sum(0)
    middle = np.take_along_axis(volumes.argsort(0), ((hidden + len(scales)) // 2)[None], 0)
    return np.take_along_axis(scales, middle[..., None], 0)[0]


def at_full_size(poses: Array, parents: list[int]) -> Array:
    """World matrices (T, B, 4, 4). Where a bone has vanished, it and all below it keep the nearest pose that shows."""
    scales = np.linalg.norm(poses[..., :3, :3], axis=-2)
    usual = usual_scale(scales)
    shrinking = (scales < _SHRUNK * usual).any((0, 2))
    if not shrinking.any():
        return poses
    poses, order, frames = poses.copy(), top_down(tuple(parents)), np.arange(len(poses))
    for bone in np.array(order)[shrinking[order]].tolist():
        shares = np.minimum(np.linalg.norm(poses[:, bone, :3, :3], axis=-2) / usual[bone], 1)
        shown = np.flatnonzero(shares.min(1) > _VANISHED)
        if shares.min() > _SHRUNK or not len(shown):
            continue
        below = {bone}
        for other in order:
            below |= {other} if parents[other] in below else set()
        nearest = shown[np.interp(frames, shown, np.arange(len(shown))).round().astype(int)]
        small, rows = poses[nearest, bone], sorted(below)
        growth = (small / np.pad(shares[nearest], ((0, 0), (0, 1)), constant_values=1)[:, None]) @ np.linalg.inv(small)
        growth[:, :3, 3] += poses[:, bone, :3, 3] - small[:, :3, 3]
        poses[:, rows] = growth[:, None] @ poses[nearest[:, None], rows]
    return poses
