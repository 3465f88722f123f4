"""A Blender armature as the add-on describes it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.from_rig import to_motion
from moreact_core.rigs.humanoid import map_humanoid
from moreact_core.rigs.rig import Z_UP, BoneMap, Rig, from_matrices


@dataclass(frozen=True, eq=False)
class Armature:
    """The bones that make up its body, with the object itself as bone 0."""

    name: str
    bones: list[str]
    parents: list[int]
    rest: Array  # (B, 4, 4) in the object's space
    poses: Array  # (T, B, 4, 4) in the world
    fps: float
    corrections: dict[str, str]  # the user's changes to the mapping; "" for a joint that has no bone

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except MoReactError as error:
            raise MoReactError(f"“{self.name}”: {error}") from error

    @cached_property
    def rig(self) -> Rig:
        rest = self.poses[0, 0] @ self.rest
        return from_matrices(tuple(self.bones), tuple(self.parents), rest, self.poses, self.fps, Z_UP)

    @cached_property
    def bone_map(self) -> BoneMap:
        with self.blamed():
            return map_humanoid(self.rig, self.corrections)

    def motion(self, space: Space | None = None) -> Motion:
        bone_map = self.bone_map
        with self.blamed():
            return to_motion(self.rig, bone_map, space)

    def pose(self, matrices: Array, space: Space) -> Motion:
        """One more pose, read with the others' help in finding how the joints bend."""
        extended = replace(self, poses=np.concatenate([self.poses, matrices[None]]))
        return to_motion(extended.rig, self.bone_map, space)[-1:]
