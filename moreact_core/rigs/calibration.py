"""How each bone's own axes relate to ours, whatever the rig's rest pose and bone rolls."""

from dataclasses import dataclass

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import PARENTS, REST_JOINTS, REST_OFFSETS, Array
from moreact_core.rigs.rig import Rig

ARMS = tuple(zip(sk.SHOULDERS, sk.ELBOWS, sk.WRISTS, strict=True))
LEGS = tuple(zip(sk.HIPS, sk.KNEES, sk.ANKLES, strict=True))
X, Y, Z = np.eye(3, dtype=np.float32)
LIMBS = ARMS + LEGS
HINGES = (-Y, Y, X, X)  # of LIMBS, in the upper bone's frame
_UPRIGHT = 0.85  # the least cosine between legs and spine, and between hips and shoulders, in a standing rest pose
_SIDE_BY_SIDE = 0.12  # how far one of its ankles may be above or before the other, in shins
_FEWEST_POSES = 5
_TRUSTED_TWIST = np.radians([12, 30])  # a hinge this far from the rest pose's is first heeded, then believed
# Likewise for how far a limb must bend to show its hinge. A straight arm is some 15° off anyway, and to the side.
_TELLING_BEND = np.sin(np.radians([25, 40]))


@dataclass(frozen=True, eq=False)
class Calibration:
    """Our joint's world rotation is `rig.rotations[:, bones[joint]] @ corrections[joint]`."""

    bones: Array  # (22,) a joint that the rig lacks has its parent's bone
    mapped: Array  # (22,) bool
    corrections: Array  # (22, 3, 3)
    from_rest: bool  # whether the rest pose was a body standing squarely
    settled: bool  # whether the poses have nothing to add: the skeleton is our own, or they are too few

    def pose(self, rig: Rig) -> tuple[Array, Array]:
        """World positions (T, 22, 3) and rotations (T, 22, 3, 3), in the rig's units and axes."""
        return rig.heads[:, self.bones], rig.rotations[:, self.bones] @ self.corrections


def ramp(value: Array, bounds: Array) -> Array:
    """0 up to the first bound, 1 from the second."""
    return np.clip((value - bounds[0]) / (bounds[1] - bounds[0]), 0, 1)


def middle(joints: Array, pair: list[int]) -> Array:
    return (joints[..., pair[0], :] + joints[..., pair[1], :]) / 2


def across(joints: Array, pair: list[int]) -> Array:
    return rot.unit(joints[..., pair[sk.LEFT], :] - joints[..., pair[sk.RIGHT], :])


def aimed(frames: Array, local: Array, direction: Array) -> Array:
    """`frames` after the smallest turn that points their `local` vector along `direction`."""
    now, direction = rot.unit(rot.rotate(frames, local)), rot.unit(direction)
    opposite = (now * direction).sum(-1) < -0.999
    if opposite.any():
        half_turn = rot.from_rotvec(rot.unit(np.cross(local, Z + 0.01 * X)) * np.float32(np.pi))
        frames = np.where(opposite[..., None, None], frames @ half_turn, frames)
        now = np.where(opposite[..., None], -now, now)
    return rot.between(now, direction) @ frames


def spanned(first: Array, second: Array, rest_first: Array, rest_second: Array) -> Array:
    """The rotations that take one rest direction onto `first`, and the other as near to `second` as it can go."""
    return rot.from_6d(np.concatenate([first, second], -1)) @ rot.from_6d(np.concatenate([rest_first, rest_second])).T


def trunk_frame(joints: Array, pair: list[int], low: list[int], high: list[int]) -> Array:
    """X across `pair` and Y from the middle of `low` to that of `high`; the identity for our own rest pose."""
    now, rest = ((across(points, pair), middle(points, high) - middle(points, low)) for points in (joints, REST_JOINTS))
    return spanned(*now, *rest)


def _is_standing(joints: Array) -> bool:
    """Whether (22, 3) joints are a body with a straight back and legs, and its feet side by side."""
    spine = rot.unit(middle(joints, sk.SHOULDERS) - middle(joints, sk.HIPS))
    legs = rot.unit(joints[..., sk.HIPS + sk.KNEES, :] - joints[..., sk.KNEES + sk.ANKLES, :])
    square = (across(joints, sk.HIPS) * across(joints, sk.SHOULDERS)).sum(-1)
    stride = np.cross(joints[sk.ANKLES[0]] - joints[sk.ANKLES[1]], across(joints, sk.HIPS))
    shin = joints[sk.KNEES[0]] - joints[sk.ANKLES[0]]
    return bool(min((legs @ spine).min(), square) > _UPRIGHT and rot.length(stride) < _SIDE_BY_SIDE * rot.length(shin))


def _is_ours(joints: Array, frame: Array) -> bool:
    theirs, ours = (joints - joints[0]) @ frame, REST_JOINTS - REST_JOINTS[0]
    return np.allclose(theirs / np.linalg.norm(theirs), ours / np.linalg.norm(ours), atol=5e-4)


def _mean_rotation(rotations: Array) -> Array:
    u, _, vt = np.linalg.svd(rotations.mean(0))
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    return u @ vt


def _hinge_twist(frames: Array, joints: Array, limb: tuple[int, int, int], hinge: Array) -> tuple[float, float]:
    """The turn about the upper bone that puts `hinge` on the axis that the limb folds about, and how sure it is."""
    top, mid, end = limb
    bend = rot.cross(rot.unit(joints[:, mid] - joints[:, top]), rot.unit(joints[:, end] - joints[:, mid]))
    sine = rot.length(bend)
    seen = (rot.rotate(rot.inverse(frames), bend) * sine[:, None] ** 2).sum(0)
    angle = np.arctan2(np.cross(hinge, seen) @ rot.unit(REST_OFFSETS[mid]), hinge @ seen)
    return float(angle), float(ramp(sine.max(), _TELLING_BEND))


def calibrate(rig: Rig, found: dict[int, int]) -> Calibration:
    """From the rest pose if it is a standing body, else from the average of the poses."""
    bones = np.zeros(sk.JOINTS, dtype=int)
    for joint in range(sk.JOINTS):
        bones[joint] = found.get(joint, bones[PARENTS[joint]])
    mapped = np.isin(np.arange(sk.JOINTS), list(found))
    poses = rig.sampled()
    moving, turning = poses.heads[:, bones], poses.rotations[:, bones]
    standing = _is_standing(rig.rest_heads[bones])
    joints, own = (rig.rest_heads[None, bones], rig.rest_rotations[None, bones]) if standing else (moving, turning)

    frames = np.empty_like(own)
    low = sk.ANKLES if standing else sk.HIPS
    frames[:] = trunk_frame(joints, sk.SHOULDERS, low, sk.SHOULDERS)[:, None]
    frames[:, sk.PELVIS] = trunk_frame(joints, sk.HIPS, low, sk.SHOULDERS)
    settled = standing and (len(rig) < _FEWEST_POSES or _is_ours(joints[0], frames[0, sk.PELVIS]))
    if settled:
        moving, turning = joints, own
    for limb, hinge in zip(LIMBS, HINGES, strict=True):
        top, mid, end = limb
        upper = aimed(frames[:, PARENTS[top]], REST_OFFSETS[mid], joints[:, mid] - joints[:, top])
        correction = _mean_rotation(rot.inverse(own[:, top]) @ upper)
        correction = aimed(correction, REST_OFFSETS[mid], _local(own, joints, top, mid))
        # The rest pose counts as one more pose, so that a bent rest pose shows the hinge of a rig that never moves.
        seen = np.concatenate([turning[:, top], own[:1, top]]) @ correction
        angle, sure = _hinge_twist(seen, np.concatenate([moving, joints[:1]]), limb, hinge)
        angle *= sure * (ramp(abs(angle), _TRUSTED_TWIST) if standing else 1)
        frames[:, top] = own[:, top] @ correction @ rot.from_rotvec(rot.unit(REST_OFFSETS[mid]) * np.float32(angle))
        frames[:, mid] = frames[:, end] = aimed(frames[:, top], REST_OFFSETS[end], joints[:, end] - joints[:, mid])
    for (hip, _, ankle), toe in zip(LEGS, sk.TOES, strict=True):
        if standing:
            frames[:, ankle] = _resting_foot(frames[0, sk.PELVIS], joints[0], hip, ankle)
        elif mapped[toe]:
            frames[:, ankle] = aimed(frames[:, ankle], REST_OFFSETS[toe], joints[:, toe] - joints[:, ankle])
        if mapped[toe]:
            ahead = rot.rotate(rot.inverse(frames[:, ankle]), joints[:, toe] - joints[:, ankle])
            yaw = np.arctan2(ahead[:, 0], ahead[:, 2]) - np.arctan2(REST_OFFSETS[toe, 0], REST_OFFSETS[toe, 2])
            frames[:, ankle] = frames[:, ankle] @ rot.from_yaw(yaw)
        frames[:, toe] = frames[:, ankle]
    corrections = _mean_rotation(rot.inverse(own) @ frames)
    for joint in np.flatnonzero(~mapped).tolist():
        corrections[joint] = corrections[PARENTS[joint]]
    return Calibration(bones, mapped, corrections, standing, settled)


def _local(rotations: Array, joints: Array, parent: int, child: int) -> Array:
    return rot.rotate(rot.inverse(rotations[:, parent]), joints[:, child] - joints[:, parent]).mean(0)


_SPLAYED = np.radians([12, 16])  # legs spread further than a stance carry their feet with them (as in CMU's skeleton)


def _resting_foot(body: Array, joints: Array, hip: int, ankle: int) -> Array:
    leg = body.T @ (joints[ankle] - joints[hip])
    splay = np.arctan2(leg[0], -leg[1])
    return body @ rot.from_rotvec(Z * np.float32(splay * ramp(abs(splay), _SPLAYED)))
