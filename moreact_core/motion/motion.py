"""One person's movement, in the core's convention: metres, Y up, floor at 0, SMPL's 22 joints."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.kinematics import forward
from moreact_core.motion.skeleton import MIRRORED, REST_OFFSETS, Array, body_size

_FLIP_X = np.array([-1, 1, 1], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Space:
    """The units, axes and floor of the file or scene that a motion came from."""

    axes: Array = field(default_factory=lambda: np.eye(3))  # (3, 3), turns the source's directions into the core's
    metres_per_unit: float = 1.0
    floor: float = 0.0  # along the source's up axis, in its units
    skipped_frames: int = 0  # the file's opening T-pose: left out on reading, and made up for on saving

    def to_core(self, points: Array) -> Array:
        return (points @ self.axes.T - (0, self.floor, 0)) * self.metres_per_unit

    def from_core(self, points: Array) -> Array:
        return (points / self.metres_per_unit + (0, self.floor, 0)) @ self.axes


@dataclass(frozen=True)
class Beat:
    """Part of a prompt, and the frames start…end (exclusive) that carry it out."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, eq=False)
class Motion:
    """Treat the arrays as read-only: world positions are computed once."""

    rotations: Array  # (T, 22, 3, 3) relative to the parent; the identity is the T-pose
    root: Array  # (T, 3) the pelvis
    fps: float
    offsets: Array = field(default_factory=lambda: REST_OFFSETS)  # (22, 3) this body's own bones
    space: Space = field(default_factory=Space)
    notes: tuple[str, ...] = ()  # what the user should be told about this result
    beats: tuple[Beat, ...] = ()  # how the prompt was read
    impacts: tuple[int, ...] = ()  # the frames on which a blow lands
    thickness: Array | None = None  # (22,) the flesh's radius on the bone that ends at each joint, for a body of size 1

    def __post_init__(self) -> None:
        for name in ("rotations", "root", "offsets"):
            object.__setattr__(self, name, np.asarray(getattr(self, name), dtype=np.float32))

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, frames: slice | Array) -> Motion:
        return replace(self, rotations=self.rotations[frames], root=self.root[frames])

    @cached_property
    def _world(self) -> tuple[Array, Array]:
        return forward(self.rotations, self.root, self.offsets)

    @property
    def joints(self) -> Array:
        """(T, 22, 3) world positions."""
        return self._world[0]

    @property
    def world_rotations(self) -> Array:
        """(T, 22, 3, 3)."""
        return self._world[1]

    @property
    def seconds(self) -> float:
        return len(self) / self.fps

    @cached_property
    def size(self) -> float:
        """1 for the rest pose's 1.72 m."""
        return body_size(self.offsets)

    def save(self, path: str | Path, *others: Motion) -> None:
        """Write .bvh or SMPL-style .npz, or a .gif or .mp4 preview that also shows `others`, the actor first."""
        from moreact_core.files.saving import save

        save(self, path, others)

    def at(self, frames: Array) -> Motion:
        """The poses at fractional `frames`, holding the first and last beyond the ends."""
        frames = np.clip(frames, 0, len(self) - 1)
        before = np.floor(frames).astype(int)
        t = (frames - before).astype(np.float32)
        # Catmull-Rom weights, since straight lines between frames show as jolts at a higher rate.
        weights = (
            t * ((2 - t) * t - 1) / 2,
            (t * t * (3 * t - 5) + 2) / 2,
            t * ((4 - 3 * t) * t + 1) / 2,
            t * t * (t - 1) / 2,
        )
        rows = np.concatenate([rot.to_6d(self.rotations).reshape(len(self), -1), self.root], axis=1)
        rows = np.pad(rows, ((1, 2), (0, 0)), mode="reflect", reflect_type="odd")
        mixed: Array = sum(rows[before + lag] * weight[:, None] for lag, weight in enumerate(weights))
        return replace(self, rotations=rot.from_6d(mixed[:, :-3].reshape(len(t), -1, 6)), root=mixed[:, -3:])

    def resampled(self, fps: float, frames: int | None = None) -> Motion:
        """The same movement at another rate, from the same first instant."""
        if frames is None:
            frames = int((len(self) - 1) * fps / self.fps + 1e-3) + 1
        return replace(self.at(np.arange(frames) * self.fps / fps), fps=fps)

    def moved(self, yaw: float = 0.0, shift: Array = (0, 0, 0)) -> Motion:
        """Turned about the origin's vertical, then shifted."""
        turn = rot.from_yaw(np.asarray(yaw, dtype=np.float32))
        rotations = self.rotations.copy()
        rotations[:, 0] = turn @ rotations[:, 0]
        return replace(self, rotations=rotations, root=self.root @ turn.T + shift)

    def scaled(self, factor: float) -> Motion:
        """Body and travel, scaled about the origin."""
        return replace(self, root=self.root * factor, offsets=self.offsets * factor)

    def mirrored(self) -> Motion:
        """Reflected in X, with left and right exchanged."""
        return replace(
            self,
            rotations=self.rotations[:, MIRRORED] * np.outer(_FLIP_X, _FLIP_X),
            root=self.root * _FLIP_X,
            offsets=self.offsets[MIRRORED] * _FLIP_X,
        )
