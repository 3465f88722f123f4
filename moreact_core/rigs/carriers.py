"""Which of our joints carries each bone that is none of them, whatever the rig's hierarchy says."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import PARENTS, Array
from moreact_core.rigs.bone_names import is_limb_helper, words
from moreact_core.rigs.calibration import Calibration
from moreact_core.rigs.from_rig import body_of
from moreact_core.rigs.rig import Rig, children_of, lineage, top_down

# Lengths are metres at size 1. Each joint carries a capsule: to the joint after it, or to a tip in its own frame.
_TIPS = {
    sk.HEAD: (0, 0.12, 0.03),
    **dict.fromkeys(sk.TOES, (0, 0, 0.07)),
    **{wrist: (side * 0.16, 0, 0) for wrist, side in zip(sk.WRISTS, (1, -1), strict=True)},
}
_NEXT = {parent: joint for joint, parent in reversed(list(enumerate(PARENTS)))} | {sk.PELVIS: sk.SPINE[0]}
_RADII = np.full(sk.JOINTS, 0.05)
_RADII[[sk.PELVIS, *sk.SPINE]], _RADII[sk.HEAD], _RADII[sk.HIPS] = 0.14, 0.12, 0.07
_LONG_BONES = sk.HIPS + sk.KNEES + sk.SHOULDERS + sk.ELBOWS
_EXTREMITIES = [sk.HEAD, *sk.WRISTS, *sk.ANKLES, *sk.TOES]
_INSIDE, _FAR_OUTSIDE = 1.5, 2.5  # in radii of a capsule
_ON_THE_BONE, _AT_THE_JOINT = 0.02, 0.01
_END = 0.05  # the share of a bone's length that counts as its end


def nearest_on(points: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """From (N, 3) points to (S, 3) segments, as (N, S): the distance, and the share of the segment along to it."""
    ways, apart = ends - starts, points[:, None] - starts
    along = (apart * ways).sum(-1) / rot.length(ways) ** 2
    return rot.length(apart - np.clip(along, 0, 1)[..., None] * ways), along


@dataclass(frozen=True, eq=False)
class RestBody:
    """Our 22 joints in a rig's rest pose, in its units and axes."""

    joints: Array  # (22, 3)
    frames: Array  # (22, 3, 3)
    size: float
    mapped: dict[int, int]  # from the rig's bones to the joints that they are
    standing: bool  # if not, as with every limb along X, its shape says nothing of where a bone belongs

    def distances(self, points: Array) -> tuple[Array, Array]:
        """`nearest_on` the capsule that each joint carries."""
        starts = self.joints / self.size
        ends = [starts[j] + self.frames[j] @ _TIPS[j] if j in _TIPS else starts[_NEXT[j]] for j in range(sk.JOINTS)]
        return nearest_on(points / self.size, starts, np.array(ends))


def rest_body(rig: Rig, calibration: Calibration) -> RestBody:
    joints, frames, size = body_of(rig.at_rest(), calibration)
    mapped = {int(calibration.bones[joint]): joint for joint in np.flatnonzero(calibration.mapped).tolist()}
    return RestBody(joints[0], frames[0], size, mapped, calibration.from_rest)


def _in_limbs(rig: Rig, body: RestBody, gaps: Array, along: Array) -> dict[int, int]:
    """Twist bones, and second chains that repeat a limb, with the joint of each."""
    inside = ((gaps < _ON_THE_BONE) & (along > -_END) & (along < 1 - _END))[:, _LONG_BONES]
    found = {bone: _LONG_BONES[limb] for bone, limb in np.argwhere(inside).tolist() if is_limb_helper(rig.names[bone])}
    at = rot.length(rig.rest_heads[:, None] - body.joints) < _AT_THE_JOINT * body.size
    children = children_of(rig.parents)
    for joint in _LONG_BONES:
        for bone in np.flatnonzero(at[:, joint]).tolist():
            for child in children[bone]:
                if at[child, _NEXT[joint]] and not {bone, child} & body.mapped.keys():
                    found |= {bone: joint, child: _NEXT[joint]}
    return found


def carriers(rig: Rig, body: RestBody, skinned: Collection[int] = ()) -> dict[int, int]:
    """From bones to joints. A bone rides on its parent, unless that would leave it behind the part where it lies.

    A bone that hangs from no joint and lies outside the body has none, unless it is one of `skinned`.
    """
    gaps, along = body.distances(rig.rest_heads)
    depths = gaps / _RADII
    nearest = (depths + _END * (along > 1 - _END)).argmin(1).tolist()  # a bone at a joint goes with what follows it
    in_limbs = _in_limbs(rig, body, gaps, along) if body.standing else {}
    placing = lineage(rig.parents, next(bone for bone, joint in body.mapped.items() if joint == sk.PELVIS))
    found, loose = dict(body.mapped), {-1, *placing[:-1]}
    for bone in top_down(rig.parents):
        if bone in found or bone in loose:
            continue
        parent = rig.parents[bone]
        joint, inside = found.get(parent), body.standing and depths[bone, nearest[bone]] < _INSIDE
        if parent in loose:
            loose.add(bone)
        if bone in in_limbs:
            joint = in_limbs[bone]
        elif joint is None:
            joint = nearest[bone] if inside or bone in skinned else None
        elif parent in loose:  # a strand of hair or a tail stays whole, and so do the face and hands
            if inside and joint not in _EXTREMITIES and words(rig.names[bone]) != words(rig.names[parent]):
                joint = nearest[bone]
        elif parent in body.mapped and inside and depths[bone, joint] > _FAR_OUTSIDE and joint not in _EXTREMITIES:
            joint = nearest[bone]
        if joint is not None:
            found[bone] = joint
    return found
