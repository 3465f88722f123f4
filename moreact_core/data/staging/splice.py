"""Joining clips without a pop."""

from dataclasses import replace

import numpy as np

from moreact_core.data.staging.floor import carry, stance
from moreact_core.motion import rotations as rot
from moreact_core.motion.curves import ease
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import ANKLES, Array

_STEP = 5  # frames that a foot takes to shift when the stance changes at a join
_SHUFFLE = 0.09  # metres of change in a foot's place above which it steps


def weld(raw: Motion, cuts: list[int], down: Array, widths: list[tuple[int, int]]) -> Motion:
    """Spread the jump before each frame of `cuts` over `widths` frames before and after, then plant the feet."""
    frames = len(raw)
    time, index = np.arange(frames), np.array(cuts, dtype=int)
    down, lift = down.astype(np.float32), np.zeros((frames, 2))
    if cuts:
        near = np.clip(index[:, None] + np.arange(-2, 2), 0, frames - 1)  # two frames on each side of each cut

        def jump(steps: Array) -> Array:
            return steps[:, 1] - (steps[:, 0] + steps[:, 2]) / 2

        poses = raw.rotations[near]
        gaps = jump(rot.to_rotvec(poses[:, 1:] @ rot.inverse(poses[:, :-1])))
        before, after = np.array(widths, dtype=float).T[..., None]
        share = (ease((time - index[:, None] + 0.5 + before) / (before + after)) - (time >= index[:, None])).astype(
            np.float32
        )
        rotations = rot.from_rotvec(np.tensordot(share, gaps, (0, 0))) @ raw.rotations
        root = raw.root + share.T @ jump(np.diff(raw.root[near], axis=1))
        shifts = jump(np.diff(raw.joints[near][:, :, ANKLES, ::2], axis=1))
        for cut, shift in zip(cuts, rot.length(shifts), strict=True):
            standing = down[max(cut - 3, 0) : cut + 3, :2].all(0)
            for order, side in enumerate(np.argsort(-shift)):
                if standing[side] and shift[side] > _SHUFFLE:
                    phase = (time - cut + 0.5 + _STEP * (1 - order)) / (_STEP + 1)
                    down[(phase > -0.1) & (phase < 1), side::2] = 0
                    lift[:, side] += 0.045 * np.sin(np.pi * np.clip(phase, 0, 1)) ** 2
        # The speeds on the two sides of a cut differ too.
        inner = np.unique(np.clip(near, 1, frames - 2))
        columns = rot.to_6d(rotations)
        for _ in range(2):
            for values in (columns, root):
                values[inner] = (values[inner - 1] + 2 * values[inner] + values[inner + 1]) / 4
        raw = replace(raw, rotations=rot.from_6d(columns), root=root)
    return plant(raw, down, lift)


def chain(*parts: Motion, width: tuple[int, int] = (5, 5), anchor: int = 0, align: bool = True) -> Motion:
    """One clip after another, each starting where the last ended. Part number `anchor` stays where it is."""
    placed = [parts[0]]
    for part in parts[1:]:
        if align:
            place, heading = stance(placed[-1], -1)
            ahead = place - stance(placed[-1], -min(2, len(placed[-1])))[0]
            part = carry(part, stance(part, 0), (place + ahead, heading))
        placed.append(part)
    raw = replace(
        parts[0],
        rotations=np.concatenate([part.rotations for part in placed]),
        root=np.concatenate([part.root for part in placed]),
    )
    down = np.concatenate([contacts(part) for part in placed])
    cuts = np.cumsum([len(part) for part in parts[:-1]]).tolist()
    joined = weld(raw, cuts, down, [width] * len(cuts))
    return carry(joined, stance(placed[anchor], 0), stance(parts[anchor], 0)) if anchor else joined


def retimed(motion: Motion, speed: float) -> Motion:
    return motion.at(np.arange(0, len(motion) - 0.999, speed))


def held(motion: Motion, before: int, after: int = 0) -> Motion:
    """With the first and last poses frozen for so many more frames."""
    return motion[np.clip(np.arange(-before, len(motion) + after), 0, len(motion) - 1)]
