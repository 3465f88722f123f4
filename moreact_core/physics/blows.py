"""An actor's blows: when they land, where, which way and how fast."""

from dataclasses import dataclass

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import runs
from moreact_core.motion.kinematics import forward_direction
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

LEVEL = np.array([1.0, 0.0, 1.0])
_APPROACH, _FINISH = 0.25, 0.12  # seconds before it lands in which a blow's speed and direction are measured
_OUTWARD = 0.6  # how much a blow pushes away from the striker, against 1 along its own path
_UPWARD = 0.5  # the share of its rise or fall that a blow passes on
_USUAL_SPEED = 4.0  # m/s
_FORCES = (0.7, 1.35)  # of the slowest and the fastest blows
_KNUCKLES = 0.07  # metres beyond the wrist

# What makes a blow, in metres, seconds and m/s for a body of size 1. Reach is over the floor, from the pelvis.
_LIMBS = sk.WRISTS + sk.ANKLES
_REACH, _HEIGHT = np.array([0.39, 0.39, 0.45, 0.45]), np.array([0.8, 0.8, 0.33, 0.33])
_THRUST, _THRUST_TIME = 0.12, 0.45  # how much further out the limb has just come
_ARRIVED, _ARRIVED_TIME = 0.01, 0.15  # and how little further it goes
_SLOWEST = 1.2
_RISING, _SLOWEST_RISING = 0.3, 3.5  # a hand whose direction is this much upwards, and slower, is only being raised
_AHEAD = 0.25  # the cosine from the chest's or the head's facing, beyond which a hand only balances
_TRAILING = 0.8  # m/s at which the body leaves a foot behind, so that it is running and not kicking
_TOGETHER = (0.2, 0.35)  # seconds within which two limbs make one blow, and one limb does
_SWUNG, _SWUNG_TIME = 0.6, 1.1  # a hand slower than this share of a kick so near it is swung for balance
_TOUCHERS, BODY = [*_LIMBS, *sk.SHOULDERS], 0.22  # what may bump into someone, and how near their spine it then is
_FEINT = 0.4  # the share of the take's best blow below which a movement is not one


@dataclass(frozen=True, eq=False)
class Blow:
    frame: int
    limb: int  # the joint that strikes
    point: Array  # (3,) where it lands
    direction: Array  # (3,) of length 1
    speed: float  # m/s, for a body of size 1

    @property
    def heading(self) -> Array:
        """(3,) the direction over the floor."""
        return rot.unit(self.direction * LEVEL)

    @property
    def force(self) -> float:
        """1 for a usual blow."""
        return float(np.clip((self.speed / _USUAL_SPEED) ** 0.5, *_FORCES))


def blow_at(actor: Motion, frame: int, limb: int, offset: Array = (0.0, 0.0, 0.0)) -> Blow:
    """What `limb` does as it lands on `frame`. `offset` is from the joint to a weapon's tip, in the joint's frame."""
    swing = actor[max(frame - round(_APPROACH * actor.fps), 0) : frame + 1]
    path = swing.joints[:, limb] + rot.rotate(swing.world_rotations[:, limb], np.asarray(offset))
    speed = rot.length(np.diff(path, axis=0)).max(initial=0) * actor.fps / actor.size
    finish = path[-1] - path[max(len(path) - 1 - round(_FINISH * actor.fps), 0)]
    outward = rot.unit((path[-1] - actor.root[frame]) * LEVEL)
    # A limb that is already on its way back does not pull.
    along = rot.unit(finish - outward * min(finish @ outward, 0)) * (1, _UPWARD, 1)
    fist = limb in sk.WRISTS and not np.any(offset)
    reach = rot.unit(path[-1] - swing.joints[-1, sk.PARENTS[limb]]) * _KNUCKLES * actor.size * fist
    return Blow(frame, limb, path[-1] + reach, rot.unit(along + _OUTWARD * outward), float(speed))


def _spans(values: Array, before: int, after: int) -> Array:
    """(T, n, before + 1 + after): the values around each frame."""
    padded = np.pad(values, ((before, after), (0, 0)), mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, before + 1 + after, axis=0)


def find_blows(actor: Motion) -> list[Blow]:
    """Punches, kicks and shoves in order, each on the frame when its limb arrives at full reach."""
    joints = actor.joints / actor.size
    out = (joints[:, _LIMBS] - joints[:, :1])[..., ::2]
    reach = rot.length(out)
    arrived = (reach > _REACH) & (joints[:, _LIMBS, 1] > _HEIGHT)
    arrived &= reach - _spans(reach, round(_THRUST_TIME * actor.fps), 0).min(-1) > _THRUST
    arrived &= _spans(reach, 0, round(_ARRIVED_TIME * actor.fps)).max(-1) - reach < _ARRIVED
    arrived &= np.diff(reach, axis=0, prepend=reach[:1]) > 0
    facings = rot.unit(np.stack([forward_direction(joints), actor.world_rotations[:, sk.HEAD, ::2, 2]], axis=1))
    travel = np.diff(joints[:, :1, ::2], axis=0, prepend=joints[:1, :1, ::2]) * actor.fps
    arrived[:, :2] &= (rot.unit(out[:, :2]) @ rot.inverse(facings)).max(-1) > _AHEAD
    arrived[:, 2:] &= (rot.unit(out[:, 2:]) * travel).sum(-1) > -_TRAILING

    found = [(blow_at(actor, at, limb), reach[at, n]) for n, limb in enumerate(_LIMBS) for at, _ in runs(arrived[:, n])]
    kept: list[tuple[float, Blow]] = []
    for blow, extent in sorted(found, key=lambda each: each[0].frame):
        score = blow.speed * extent**2
        if blow.speed < (_SLOWEST_RISING if blow.limb in sk.WRISTS and blow.direction[1] > _RISING else _SLOWEST):
            continue
        if not kept or blow.frame - kept[-1][1].frame > _TOGETHER[blow.limb == kept[-1][1].limb] * actor.fps:
            kept.append((score, blow))
        elif score > kept[-1][0]:
            kept[-1] = (score, blow)
    best = max((score for score, blow in kept if blow.limb in sk.WRISTS), default=0.0)
    kicks, near = np.zeros(len(actor)), round(_SWUNG_TIME * actor.fps)
    for kick in (blow for _, blow in kept if blow.limb in sk.ANKLES):
        kicks[max(kick.frame - near, 0) : kick.frame + near] = kick.speed
    return [
        blow
        for score, blow in kept
        if blow.limb in sk.ANKLES or (score > _FEINT * best and blow.speed > _SWUNG * kicks[blow.frame])
    ]


def first_touch(
    actor: Motion, places: Array, start: int, end: int, limbs: list[int] = _TOUCHERS, reach: float = BODY
) -> Blow | None:
    """The first of `limbs`, in frames start…end, to come within `reach` of (T, 2) `places`, which may be NaN."""
    joints = actor.joints[start:end, limbs]
    touching = (rot.length(joints[..., ::2] - places[start:end, None]) < reach) & (joints[..., 1] > _HEIGHT.min())
    frames, which = np.nonzero(touching[1:] & ~touching[:-1])
    return blow_at(actor, start + 1 + int(frames[0]), limbs[which[0]]) if len(frames) else None
