"""From a Motion to the location and rotation channels of a Blender rig.

A bone's `delta` is the rigid move, in the world, from where it is in the rig's neutral pose to where it should be.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from moreact_core.cli.worker import poles
from moreact_core.cli.worker.armature import Armature
from moreact_core.cli.worker.scale import at_full_size, usual_scale
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.bone_names import is_control, words
from moreact_core.rigs.calibration import LIMBS
from moreact_core.rigs.carriers import carriers, rest_body
from moreact_core.rigs.rig import END_SITE, Rig, lineage
from moreact_core.wire import OBJECT, Message

_AT_THE_HIPS = 0.3  # metres at size 1 within which a skinned bone above the pelvis is part of the body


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
    basis: Array  # (N, 4, 4) the present location and rotation
    scales: Array  # (n, N, 3) on some of the take's frames
    outer: Array  # (T or 1, 4, 4) what the object's parent and constraints add
    controls: dict[str, str] | None = None  # each control and the body bone that it moves; None: they are the same
    connected: list[str] = field(default_factory=list)  # bones that ignore their location
    hinged: list[str] = field(default_factory=list)  # bones that ignore their parent's rotation
    parent_axes: list[str] = field(default_factory=list)  # bones whose location is along their parent's axes
    unscaled: list[str] = field(default_factory=list)  # bones that ignore their parent's scale
    deforming: list[str] = field(default_factory=list)  # bones that a mesh may follow
    links: dict[str, Message] = field(default_factory=dict)  # a bone's constraint "targets"; whether they "placed" it
    poles: dict[str, list[str]] = field(
        default_factory=dict
    )  # by upper bone: pole, IK base, and the bone that swings it
    ground: float | None = None  # that of a take that it plays on these frames, above its `level`
    poses_in_take: int = 1  # how many of the body's poses, from its first, are on the take's frames

    def _line(self, bone: str) -> list[str]:
        rig = self.body.rig
        return [rig.names[b] for b in lineage(rig.parents, rig.names.index(bone))]

    @cached_property
    def _weighted(self) -> set[int]:
        """Body bones that a mesh is known to follow."""
        return set(self.body.skin["bones"].tolist()) if self.body.skin else set()

    @cached_property
    def above(self) -> list[str]:
        """From the object down, the bones that place the character and are no part of its body."""
        rig, body = self.body.rig, rest_body(self.body.rig, self.body.calibration)
        near = rot.length(rig.rest_heads - body.joints[sk.PELVIS]) < _AT_THE_HIPS * body.size
        fleshed = {rig.names[bone] for bone in self._weighted if near[bone]}
        line = self._line(self.body.bone_map["pelvis"])
        while line.pop() in self.connected or fleshed.intersection(line):
            pass
        return line

    @cached_property
    def skinned(self) -> set[int]:
        """Body bones that must follow the body. Importers mark every bone as deforming, controls included."""
        named = (bone for bone in self.deforming if not is_control(bone) and "root" not in words(bone)[1:])
        return set() if self.controls else self._weighted | set(map(self.body.bones.index, named))

    @cached_property
    def _driven(self) -> set[str]:
        """The body's joints, each bone at which a skinned part would come away from them, and all above those."""
        rig = self.rig
        joints = carriers(rig, rest_body(rig, self.body.calibration), self.skinned)
        driven = {bone for mapped in self.body.bone_map.values() for bone in self._line(mapped)}
        waiting, seen = list(self.skinned), set(map(rig.names.index, driven))
        for bone in waiting:
            if bone not in seen:
                seen.add(bone)
                link = self.links.get(rig.names[bone], {"targets": [], "placed": False})
                waiting += map(rig.names.index, link["targets"])
                if link["placed"]:
                    continue
                if joints.get(bone) == joints.get(rig.parents[bone]):
                    waiting.append(rig.parents[bone])
                else:
                    driven.update(self._line(rig.names[bone]))
        return driven - set(self.above)

    @cached_property
    def _scale(self) -> Array:
        """(N, 3). A bone that is scaled to nothing throughout, to hide it, is posed as if it were not."""
        usual = usual_scale(self.scales)
        return np.where(usual.all(1, keepdims=True), usual, 1)

    @cached_property
    def _held(self) -> Array:
        """The neutral pose's channels: the placing bones as they are now, and the rest at rest but for their scale."""
        held = np.where(np.isin(self.bones, [OBJECT, *self.above])[:, None, None], self.basis, np.eye(4))
        return held * np.pad(self._scale, ((0, 0), (0, 1)), constant_values=1)[:, None]

    @cached_property
    def _outer(self) -> Array:
        return at_full_size(self.outer[:, None], [-1])[:, 0]

    @cached_property
    def _neutral(self) -> Array:
        from_parent = np.linalg.inv(self.rest[self.parents]) @ self.rest
        world = np.empty_like(from_parent)
        world[0] = self._outer[0] @ self._held[0]
        for bone, parent in enumerate(self.parents[1:], 1):
            frame = world[parent] @ from_parent[bone]
            if self.bones[bone] in self.unscaled:
                own = np.linalg.solve(world[0], frame)[:3, :3]
                frame[:3, :3] = world[0, :3, :3] @ rot.from_6d(rot.to_6d(own))
            world[bone] = frame @ self._held[bone]
        return world

    @property
    def level(self) -> float:
        """The height in the world to which the placing bones take the body."""
        return float(self._neutral[self.bones.index(self.above[-1]), 2, 3]) if self.above else 0.0

    @cached_property
    def rig(self) -> Rig:
        """The body in the neutral pose, with its own animation beside it to show how its joints bend."""
        neutral = self._neutral[[self.bones.index(bone) for bone in self.body.bones]]
        still = self.body.rig_from(neutral, neutral[None])
        return replace(self.body.rig.sampled(), rest_heads=still.rest_heads, rest_rotations=still.rest_rotations)

    def _limbs(self, deltas: dict[str, Array]) -> Iterator[tuple[list[str], Array, Array]]:
        """For each IK limb: its entry in `poles`, and its three joints in the neutral pose and as posed."""
        for limb in LIMBS:
            bones = [self.body.bone_map[sk.JOINT_NAMES[joint]] for joint in limb]
            if bones[0] in self.poles:
                rest = self.rig.rest_heads[[self.rig.names.index(bone) for bone in bones]].astype(float)
                posed = [poles.moved(deltas[bone], head) for bone, head in zip(bones, rest, strict=True)]
                yield self.poles[bones[0]], rest, np.stack(posed, axis=1)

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
        outside = np.broadcast_to(self._outer @ np.linalg.inv(self._outer[0]), (len(path), 4, 4))
        if travel == "ROOT" and self.above:
            root = self.above[:2][-1]
            deltas[root] = _shifted(path - self._neutral[self.bones.index(root), :3, 3] @ floor)
        controls = {bone: bone for bone in self._driven} if self.controls is None else self.controls
        moved = {control: deltas[bone] for control, bone in controls.items() if bone in self._driven}
        swinging, scales = {}, {}
        for (pole, base, swing), rest, joints in self._limbs(deltas):
            moved[pole] = moved[base] = poles.in_plane(moved[pole], rest, joints)
            swinging[swing], scales[base] = (rest, joints), poles.base_scale(rest, joints)
        keyed, deltas = {OBJECT, *self.above, *moved}, deltas | moved

        ankles = [self.body.bone_map[ankle] for ankle in ("left_ankle", "right_ankle")]
        ankles = [bone.removesuffix(END_SITE) for bone in ankles]
        feet = [self.bones.index(control) for control, bone in controls.items() if bone in ankles]
        supporting = {bone for foot in feet for bone in lineage(tuple(self.parents), foot)}

        channels, carried = {}, {-1: outside}
        for bone, (name, parent) in enumerate(zip(self.bones, self.parents, strict=True)):
            carried[bone] = deltas.get(name, carried[parent])
            if name in swinging:
                carried[bone] = poles.aimed_at(carried[bone], *swinging[name])
            if name in keyed:
                turned_by = carried[0] @ self._unplaced(bone) if name in self.hinged else carried[parent]
                channels[name] = self._local(bone, carried[bone], carried[parent], turned_by)
                channels[name]["supports"] = bone in supporting
        for name in scales.keys() & channels.keys():
            channels[name]["scale"] = scales[name]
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
        rotation = before[:3, :3] @ rot.inverse(turned_by[:, :3, :3]) @ after[:, :3, :3] / self._scale[bone]
        # Under uneven scale that is sheared, and Y, which runs along the bone, is what must point the right way.
        rotation = rot.from_6d(np.concatenate([rotation[..., 1], rotation[..., 2]], axis=-1))[..., [2, 0, 1]]
        return {
            "location": location.astype(np.float32),
            "rotation": _continuous(rot.to_quaternion(rotation)).astype(np.float32),
            "units": float(np.linalg.norm(before[:3, 0])),  # of its location, in one of the world's
        }
