"""A Blender armature as the add-on describes it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from moreact_core.cli.worker.scale import at_full_size
from moreact_core.errors import MoReactError
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.calibration import Calibration, calibrate
from moreact_core.rigs.carriers import carriers, rest_body
from moreact_core.rigs.from_rig import to_motion
from moreact_core.rigs.humanoid import bone_indices, map_humanoid
from moreact_core.rigs.rig import END_SITE, Z_UP, BoneMap, Rig, from_matrices
from moreact_core.rigs.thickness import thickness
from moreact_core.wire import Message

_SHORTEST_FOREARM = 0.07  # as a share of the rig's extent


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
    lengths: Array | None = None  # (B,) from each bone's head to its tail
    skin: Message | None = None  # "points" (N, 3) of its meshes in the object's space, and the "bones" (N,) they follow

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except MoReactError as error:
            raise MoReactError(f"“{self.name}”: {error}") from error

    @cached_property
    def _tipped(self) -> list[int]:
        """Bones that may be a limb's last: Blender makes a BVH file's end site the tail of the bone before it."""
        if self.lengths is None:
            return []
        long = self.lengths > _SHORTEST_FOREARM * np.linalg.norm(np.ptp(self.rest[1:, :3, 3], axis=0))
        return sorted(set(np.flatnonzero(long).tolist()) - set(self.parents))

    def rig_from(self, rest: Array, poses: Array) -> Rig:
        """From its bones' world matrices. End sites come after the bones."""
        tipped, tails = self._tipped, np.tile(np.eye(4, dtype=np.float32), (len(self._tipped), 1, 1))
        tails[:, 1, 3] = 0 if self.lengths is None else self.lengths[tipped]
        rest, poses = (np.concatenate([each, each[..., tipped, :, :] @ tails], axis=-3) for each in (rest, poses))
        names = [*self.bones, *(self.bones[bone] + END_SITE for bone in tipped)]
        return replace(from_matrices(names, [*self.parents, *tipped], rest, poses, self.fps, Z_UP), up_is_certain=True)

    @cached_property
    def _full_size(self) -> Array:
        poses = at_full_size(self.poses, self.parents)
        if not np.linalg.det(poses[0, 0, :3, :3].astype(float)):
            raise MoReactError("Its scale is 0 on every frame; scale it up, or choose frames on which it can be seen.")
        return poses

    @cached_property
    def rig(self) -> Rig:
        return self.rig_from(self._full_size[0, 0] @ self.rest, self._full_size)

    @cached_property
    def bone_map(self) -> BoneMap:
        with self.blamed():
            return map_humanoid(self.rig, self.corrections)

    @cached_property
    def calibration(self) -> Calibration:
        """From the rest pose alone."""
        return calibrate(self.rig.at_rest(), bone_indices(self.rig, self.bone_map))

    @cached_property
    def thickness(self) -> Array | None:
        """As in `Motion`, if it has a mesh."""
        if not self.skin or not len(self.skin["bones"]) or not self.calibration.from_rest:
            return None
        body, placement = rest_body(self.rig, self.calibration), self._full_size[0, 0]
        joints = carriers(self.rig, body, set(self.skin["bones"].tolist()))
        carried_by = np.array([joints.get(bone, -1) for bone in range(len(self.bones))])[self.skin["bones"]]
        return thickness(body, self.skin["points"] @ placement[:3, :3].T + placement[:3, 3], carried_by)

    def motion(self, space: Space | None = None) -> Motion:
        bone_map = self.bone_map
        with self.blamed():
            return replace(to_motion(self.rig, bone_map, space), thickness=self.thickness)

    def pose(self, matrices: Array, space: Space) -> Motion:
        """One more pose, read with the others' help in finding how the joints bend."""
        extended = replace(self, poses=np.concatenate([self.poses, matrices[None]]))
        return to_motion(extended.rig, self.bone_map, space)[-1:]
