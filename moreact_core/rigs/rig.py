"""Any skeleton with its animation, in its own units and axes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.skeleton import Array

BoneMap = dict[str, str]  # from our joint names to a rig's bone names; joints that the rig lacks are left out

Y_UP, Z_UP = (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
SAMPLED_POSES = 200  # enough to measure a body by, however long the take
END_SITE = " (end site)"  # after a bone's name: the point at which a bone without children ends


@dataclass(frozen=True, eq=False)
class Rig:
    """Everything is in world space. Only heads and rotations are used, since tails and rolls are arbitrary.

    A rig without animation has its rest pose as its one frame.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for a root; in any order
    rest_heads: Array  # (B, 3)
    rest_rotations: Array  # (B, 3, 3) without scale
    heads: Array  # (T, B, 3)
    rotations: Array  # (T, B, 3, 3) without scale
    fps: float
    up: tuple[float, float, float] = Y_UP  # the format's convention
    up_is_certain: bool = False  # as in a scene, which shows it; a file may break its format's convention

    def __post_init__(self) -> None:
        for name in ("rest_heads", "rest_rotations", "heads", "rotations"):
            object.__setattr__(self, name, np.asarray(getattr(self, name), dtype=np.float32))

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, frames: slice | Array) -> Rig:
        return replace(self, heads=self.heads[frames], rotations=self.rotations[frames])

    def sampled(self) -> Rig:
        return self[even_frames(len(self))]

    def at_rest(self) -> Rig:
        return replace(self, heads=self.rest_heads[None], rotations=self.rest_rotations[None])


def even_frames(length: int) -> Array:
    return np.linspace(0, length - 1, min(length, SAMPLED_POSES)).round().astype(int)


def is_end_site(name: str) -> bool:
    return name.endswith(END_SITE)


def lineage(parents: tuple[int, ...], bone: int) -> list[int]:
    """From the root down to `bone`."""
    chain = []
    while bone >= 0:
        chain.append(bone)
        bone = parents[bone]
    return chain[::-1]


def fork(parents: tuple[int, ...], *bones: int) -> int:
    """The last bone that all of `bones` descend from or are, or -1."""
    shared = [step[0] for step in zip(*(lineage(parents, bone) for bone in bones), strict=False) if len(set(step)) == 1]
    return shared[-1] if shared else -1


def children_of(parents: tuple[int, ...]) -> dict[int, list[int]]:
    """The roots are under -1."""
    children: dict[int, list[int]] = {bone: [] for bone in range(-1, len(parents))}
    for bone, parent in enumerate(parents):
        children[parent].append(bone)
    return children


def top_down(parents: tuple[int, ...]) -> list[int]:
    """Every bone, after its parent."""
    children = children_of(parents)
    order = list(children[-1])
    for bone in order:
        order.extend(children[bone])
    return order


def from_matrices(
    names: Sequence[str], parents: Sequence[int], rest: Array, pose: Array, fps: float, up: Array = Z_UP
) -> Rig:
    """From world matrices, (B, 4, 4) and (T, B, 4, 4), which may hold scale or mirroring."""

    def split(matrices: Array) -> tuple[Array, Array]:
        return matrices[..., :3, 3], rot.from_6d(rot.to_6d(np.asarray(matrices[..., :3, :3], dtype=np.float64)))

    return Rig(tuple(map(str, names)), tuple(map(int, parents)), *split(rest), *split(pose), float(fps), up)
