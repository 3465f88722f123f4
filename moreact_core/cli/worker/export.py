"""Takes as a game's clips: on deform bones alone, from the origin, with a root that carries travel and turning.

Matrices are in Blender's world, where Z is up and a character faces -Y.
"""

import numpy as np

from moreact_core.cli.worker.armature import Armature
from moreact_core.generate.model import Progress
from moreact_core.motion import rotations as rot
from moreact_core.motion.root_motion import root_track
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.rig import lineage
from moreact_core.wire import Message

_ROOT, _ROOT_LENGTH = "root", 0.3  # of a root bone that is added, in metres; the rig's own stands lower
_ON_FLOOR = 0.1  # metres within which an object's origin is taken for the floor


def _flat(yaw: Array, shift: Array) -> Array:
    """(..., 4, 4): turns about Z, then shifts."""
    matrices = np.tile(np.eye(4), (*np.shape(yaw), 1, 1))
    matrices[..., :3, :3], matrices[..., :3, 3] = rot.from_rotvec(np.multiply.outer(yaw, (0, 0, 1))), shift
    return matrices


def _rigid(matrices: Array) -> tuple[Array, Array]:
    """Without scale or shear, and the even scale that is left out. Engines cannot keep a stretched bone's children."""
    axes = rot.from_6d(np.concatenate([matrices[..., :3, 1], matrices[..., :3, 2]], axis=-1))
    rigid = matrices.astype(float)
    rigid[..., :3, :3] = axes[..., [2, 0, 1]]
    return rigid, np.cbrt(np.abs(np.linalg.det(matrices[..., :3, :3])))


def _track(body: Armature) -> tuple[Array, float]:
    """(T, 4, 4) where the character stands and faces, and the scene's units in a metre at its size."""
    motion = body.motion()
    position, yaw = root_track(motion)
    space, metre = motion.space, motion.size / motion.space.metres_per_unit
    places = space.from_core(np.insert(position, 1, 0, axis=1))
    if abs((origin := body.poses[0, 0, 2, 3]) - places[0, 2]) < _ON_FLOOR * metre:
        places[:, 2] = origin
    ahead = space.axes[2]  # where a yaw of 0 faces
    return _flat(yaw + np.arctan2(ahead[0], -ahead[1]), places), metre


def _stance(body: Armature, floor: float) -> Array:
    """The object's matrix with its rest pose at the origin, facing -Y."""
    world = body.poses[0, 0].astype(float)
    left, right = (body.rig.rest_heads[body.bones.index(body.bone_map[f"{side}_hip"])] for side in ("left", "right"))
    across = left - right
    return _flat(-np.arctan2(across[1], across[0]), (0, 0, 0)) @ _flat(np.zeros(()), (*-world[:2, 3], -floor)) @ world


def _channels(poses: Array, scales: Array, rest: Array, parents: list[int]) -> Message:
    """Each bone's (T, B, n) location, rotation and scale, from its rigid world matrices."""
    local = np.linalg.solve(np.linalg.solve(rest[parents], rest), np.linalg.solve(poses[:, parents], poses))
    offsets = np.linalg.solve(rest[parents], rest)
    own = (offsets[:, :3, :3].swapaxes(1, 2) @ offsets[:, :3, 3:])[..., 0]  # the rest offset, along the bone's axes
    quaternions = rot.to_quaternion(local[..., :3, :3])
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(-1) < 0, -1, 1)
    quaternions[1:] *= np.cumprod(flips, axis=0)[..., None]
    return {
        "location": ((local[..., :3, 3] + own) / scales[:, parents, None] - own).astype(np.float32),
        "rotation_quaternion": quaternions.astype(np.float32),
        "scale": np.repeat((scales / scales[:, parents])[..., None], 3, axis=-1).astype(np.float32),
    }


def bake(request: Message, progress: Progress) -> Message:
    """The skeleton to export, whose bone 0 is its object at the origin, and each take's channels on it."""
    bones, parents, takes = list(request["bones"]), list(request["parents"]), request["takes"]
    units, in_place = np.diag([*[request["units"]] * 3, 1.0]), request["in_place"]
    first = Armature(**takes[0]["body"])
    track, metre = _track(first)
    stance = units @ _stance(first, track[0, 2, 3])
    rest, rest_scale = _rigid(stance @ request["rest"])
    rest[0], lengths = np.eye(4), request["lengths"] * rest_scale

    above = [first.bones[bone] for bone in lineage(tuple(first.parents), first.bones.index(first.bone_map["pelvis"]))]
    carriers = (bones.index(name) for name in above[1:-1] if name in bones)
    root = next((bone for bone in carriers if rest[bone, 2, 3] < _ROOT_LENGTH * metre * units[0, 0]), None)
    added = root is None and not in_place
    if added:
        name, root = _ROOT + "_motion" * (_ROOT in bones), 1
        bones, parents = [bones[0], name, *bones[1:]], [-1, 0, *(parent + 1 for parent in parents[1:])]
        rest, lengths = np.insert(rest, 1, np.eye(4), axis=0), np.insert(lengths, 1, _ROOT_LENGTH * metre * units[0, 0])
    elif root is not None:
        parents[1:] = [parent or root * (bone > root) for bone, parent in enumerate(parents[1:], 1)]

    clips = []
    for done, take in enumerate(takes, 1):
        track = _track(Armature(**take["body"]))[0]
        start = np.linalg.inv(track if in_place else track[:1])
        poses, scales = _rigid(units @ start[:, None] @ take["poses"])
        scales = scales / rest_scale
        if added:
            poses, scales = np.insert(poses, 1, np.eye(4), axis=1), np.insert(scales, 1, 1, axis=1)
        poses[:, 0], scales[:, 0] = np.eye(4), 1
        if root is not None:
            poses[:, root], scales[:, root] = units @ start @ track @ np.linalg.inv(units) @ rest[root], 1
        clips.append(_channels(poses, scales, rest, [0, *parents[1:]]))
        progress(done / len(takes))
    return {"bones": bones, "parents": parents, "rest": rest, "lengths": lengths, "stance": stance, "clips": clips}
