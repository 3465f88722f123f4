"""Where an example clip stands, and which way it faces, to be performed against an actor."""

import math

import numpy as np

from moreact_core.generate.joins import place
from moreact_core.generate.key_pose import key_frame
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing, yaw_of
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_TORSO = [sk.PELVIS, sk.SPINE[0], sk.CHEST, sk.NECK, sk.HEAD]
_ENDS = sk.WRISTS + sk.ANKLES
# Metres, for bodies of size 1.
_OUTSTRETCHED = 0.35  # over the floor, from the pelvis to a wrist or ankle that is aimed at something
_THRUST = 0.12  # by which it is further out than it began
_RAISED = 0.3  # an ankle below this is taking a step
_TOUCH = 0.2  # from a wrist or ankle to the joint that it touches
_TORSO_GAP = 0.28
_BACK_OFF = np.arange(0, 1.5, 0.02)
_AHEAD = math.radians(60)  # a hand further to the side than this only gestures


def outstretched(motion: Motion, frame: int) -> int | None:
    """The wrist or ankle that is thrust out on that frame."""
    poses = motion[[0, frame]].joints / motion.size
    ways = (poses[:, _ENDS] - poses[:, :1])[..., ::2]
    before, reach = rot.length(ways)
    ahead = np.cos(yaw_of(ways[1]) - facing(poses)[:, None]).max(0) > math.cos(_AHEAD)
    aimed = np.where(np.isin(_ENDS, sk.WRISTS), ahead, poses[1, _ENDS, 1] > _RAISED)
    reach = reach * (aimed & (reach > before + _THRUST))
    return _ENDS[int(reach.argmax())] if reach.max() > _OUTSTRETCHED else None


def aim(clip: Motion, position: Array, target: Array) -> Motion:
    """Starting at the (x, z) `position`, with its blow or its offered hand, or else its gaze, towards `target`."""
    key = key_frame(clip)
    limb = outstretched(clip, key)
    # A fighter stands side on, so its gaze says more than its hips.
    way = clip.world_rotations[0, sk.HEAD, :, 2] if limb is None else clip.joints[key, limb] - clip.root[0]
    return place(clip, position, float(yaw_of(target - position) + facing(clip.joints[0]) - yaw_of(way[::2])))


def within_reach(clip: Motion, actor: Motion, cue: int, bearing: Array) -> Motion | None:
    """A clip that reaches out, coming from the unit (x, z) `bearing` to meet the actor's offered hand or its body."""
    key = key_frame(clip)
    limb = outstretched(clip, key)
    if limb is None:
        return None
    tip, joints, theirs = clip.joints[key, limb], actor.joints[cue], outstretched(actor, cue)
    met = [*_TORSO, *([theirs] if theirs in sk.WRISTS and limb in sk.WRISTS else [])]
    gaps = np.abs(joints[met, 1] - tip[1]) - (joints[met, ::2] @ bearing)  # level with it, and on its side
    target = joints[met[int(gaps.argmin())], ::2]
    distance = rot.length((tip - clip.root[0])[::2]) + _TOUCH * clip.size
    return aim(clip, target + bearing * distance, target)


def keep_clear(clip: Motion, people: list[Motion], bearing: Array, clearance: float) -> Motion:
    """Moved back along `bearing` until its torso is clear of those of `people`, who are frame for frame with it."""
    way, theirs = np.insert(bearing, 1, 0), np.concatenate([person.joints[:, _TORSO] for person in people], axis=1)
    lines = (clip.joints[:, _TORSO, None] - theirs[:, None]).reshape(-1, 3)
    for distance in _BACK_OFF * clip.size:
        if rot.length(lines + way * distance).min() >= _TORSO_GAP * clip.size + clearance:
            return clip.moved(shift=way * distance)
    return clip
