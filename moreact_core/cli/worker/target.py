"""From a Motion to the location and rotation channels of a Blender rig.

A bone's `delta` is the rigid move, in the world, from where it is in the rig's neutral pose to where it should be.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from moreact_core.cli.worker.armature import Armature
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.rig import Rig, from_matrices, lineage
from moreact_core.wire import OBJECT, Message


def _shifted(vectors: Array) -> Array:
    matrices = np.tile(np.eye(4), (len(vectors), 1, 1))
    matrices[:, :3, 3] = vectors
    return matrices


def _continuous(quaternions: Array) -> Array:
    """Each on the same side as the one before, so that no curve flips."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(-1) < 0, -1, 1)
    return quaternions * np.cumprod(np.concatenate([[1], flips]))[:, None]


@dataclass(frozen=True, eq=False)
class Target:
    """Every bone of the reactor, with the object as bone 0 and parents before their children."""

    body: Armature
    bones: list[str]
    parents: list[int]
    rest: Array  # (N, 4, 4) in the object's space
    basis: Array  # (N, 4, 4) the present location, rotation and scale
    outer: Array  # (T or 1, 4, 4) what the object's parent and constraints add
    controls: dict[str, str] | None = None  # each control and the body bone that it moves; None: they are the same
    connected: list[str] = field(default_factory=list)  # bones that ignore their location
    hinged: list[str] = field(default_factory=list)  # bones that ignore their parent's rotation
    parent_axes: list[str] = field(default_factory=list)  # bones whose location is along their parent's axes

    def _line(self, bone: str) -> list[str]:
        return [self.body.bones[b] for b in lineage(tuple(self.body.parents), self.body.bones.index(bone))]

    @cached_property
    def above(self) -> list[str]:
        """From the object down, the bones that place the character and are no part of its body."""
        line = self._line(self.body.bone_map["pelvis"])
        while line.pop() in self.connected:
            pass
        return line

    @cached_property
    def _driven(self) -> set[str]:
        return {bone for mapped in self.body.bone_map.values() for bone in self._line(mapped)} - set(self.above)

    @cached_property
    def _held(self) -> Array:
        """The neutral pose's channels: the placing bones as they are now, and the rest at rest."""
        held = np.isin(self.bones, [OBJECT, *self.above])
        return np.where(held[:, None, None], self.basis, np.eye(4))

    @cached_property
    def _neutral(self) -> Array:
        local = np.linalg.inv(self.rest[self.parents]) @ self.rest @ self._held
        world = np.empty_like(local)
        world[0] = self.outer[0] @ self.basis[0]
        for bone, parent in enumerate(self.parents[1:], 1):
            world[bone] = world[parent] @ local[bone]
        return world

    @cached_property
    def rig(self) -> Rig:
        """The body in the neutral pose, with its own animation beside it to show how its joints bend."""
        own = self.body.rig
        neutral = self._neutral[[self.bones.index(bone) for bone in own.names]]
        still = from_matrices(own.names, own.parents, neutral, neutral[None], own.fps, own.up)
        return replace(own.sampled(), rest_heads=still.rest_heads, rest_rotations=still.rest_rotations)

    def _deltas(self, posed: Rig) -> dict[str, Array]:
        def delta(name: str) -> Array:
            bone = posed.names.index(name)
            turn = posed.rotations[:, bone].astype(float) @ self.rig.rest_rotations[bone].T
            matrices = _shifted(posed.heads[:, bone] - turn @ self.rig.rest_heads[bone])
            matrices[:, :3, :3] = turn
            return matrices

        pelvis = self.body.bone_map["pelvis"]
        carrying = self._line(pelvis)
        return {bone: delta(pelvis if bone in carrying else bone) for bone in self._driven}

    def channels(self, posed: Rig, motion: Motion, travel: str) -> tuple[dict[str, Message], Array]:
        """Each keyed bone's channels, and how far (T, 3) the body is keyed from `posed`."""
        up = motion.space.axes[1]
        floor = np.eye(3) - np.outer(up, up)
        path = posed.heads[:, posed.names.index(self.body.bone_map["pelvis"])] @ floor
        taken_out = path[0] - path if travel == "NONE" else np.zeros_like(path)
        deltas = {bone: _shifted(taken_out) @ delta for bone, delta in self._deltas(posed).items()}
        outside = np.broadcast_to(self.outer @ np.linalg.inv(self.outer[0]), (len(path), 4, 4))
        if travel == "ROOT" and self.above:
            root = self.above[:2][-1]
            deltas[root] = _shifted(path - self._neutral[self.bones.index(root), :3, 3] @ floor)
        controls = {bone: bone for bone in self._driven} if self.controls is None else self.controls
        moved = {control: deltas[bone] for control, bone in controls.items() if bone in self._driven}
        keyed, deltas = {OBJECT, *self.above, *moved}, deltas | moved

        ankles = [self.body.bone_map[ankle] for ankle in ("left_ankle", "right_ankle")]
        feet = [self.bones.index(control) for control, bone in controls.items() if bone in ankles]
        supporting = {bone for foot in feet for bone in lineage(tuple(self.parents), foot)}

        channels, carried = {}, {-1: outside}
        for bone, (name, parent) in enumerate(zip(self.bones, self.parents, strict=True)):
            carried[bone] = deltas.get(name, carried[parent])
            if name in keyed:
                turned_by = carried[0] @ self._unplaced(bone) if name in self.hinged else carried[parent]
                channels[name] = self._local(bone, carried[bone], carried[parent], turned_by)
                channels[name]["supports"] = bone in supporting
        return channels, taken_out

    def _unplaced(self, bone: int) -> Array:
        """The turn that takes the placing bones' rotation out of the neutral pose."""
        turn = self._neutral[0] @ self.rest[bone] @ self._held[bone] @ np.linalg.inv(self._neutral[bone])
        return turn / np.cbrt(np.linalg.det(turn))

    def _local(self, bone: int, delta: Array, placed_by: Array, turned_by: Array) -> Message:
        neutral, held = self._neutral[bone], self._held[bone]
        before, after = held @ np.linalg.inv(neutral), delta @ neutral
        location = (before @ np.linalg.solve(placed_by, after))[:, :3, 3]
        if self.bones[bone] in self.parent_axes and self.bones[bone] not in self.above:
            location = location @ np.linalg.solve(self.rest[self.parents[bone]], self.rest[bone])[:3, :3].T
        scale = np.linalg.norm(held[:3, :3], axis=0) * np.sign(np.linalg.det(held))
        rotation = before[:3, :3] @ rot.inverse(turned_by[:, :3, :3]) @ after[:, :3, :3] / scale
        return {
            "location": location.astype(np.float32),
            "rotation": _continuous(rot.to_quaternion(rotation)).astype(np.float32),
            "scale": scale[None].astype(np.float32),
            "units": float(np.linalg.norm(before[:3, 0])),  # of its location, in one of the world's
        }
