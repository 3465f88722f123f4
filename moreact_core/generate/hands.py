"""Where the wrists of a sampled reaction go: onto what they mean to touch, and out of the floor."""

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, envelope, smooth
from moreact_core.motion.ik import with_wrists
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_TOUCH = 0.22  # a wrist that means to be nearer than this to the actor is touching
_HOVER, _CLASP = 0.38, 0.1  # how near a lingering hand must mean to be, and how much nearer it is brought
_FOLDED = 0.2  # from a wrist to its own shoulder; nearer, the elbow flips about


def _touches(channels: Array, trajectory: ft.Trajectory, actor: ft.Actor) -> tuple[Array, Array]:
    """Where the network means each wrist to be (T, 2, 3), and how much that is a touch (T, 2, 1)."""
    wrists = trajectory.world(ft.pose_from_channels(channels)[2][:, :2])
    meant = ft.TOUCH_RANGE - channels[:, ft.GAP] / ft.REACH_SCALE
    lines = actor.joints[:, None] - wrists[:, :, None]
    gaps = rot.length(lines)
    nearest = np.exp((gaps.min(-1, keepdims=True) - gaps) / 0.02)
    way = (rot.unit(lines) * nearest[..., None]).sum(2) / nearest.sum(2, keepdims=True)
    # A raised hand that lingers just short of the actor's is a hold that the network was unsure of.
    near_a_hand = ease((_HOVER - meant) / 0.08) * ease((_HOVER + 0.07 - gaps[..., -2:].min(-1)) / 0.1)
    lingers = ease(2 * smooth(near_a_hand * ease((wrists[..., 1] - trajectory.height) / 0.1), 3.0) - 0.6)
    meant = meant - _CLASP * lingers * ease((meant - 0.1) / 0.14)
    touch = ease((_TOUCH + 0.08 - meant) / 0.1)[..., None]
    closing = way * np.clip(gaps.min(-1) - np.maximum(meant, 0.05), 0, 0.2)[..., None]
    return wrists + smooth(closing * touch, 1.0), smooth(touch, 1.5)


def _clear_of(wrists: Array, points: Array, gap: Array) -> Array:
    """(T, 2, 3) wrists, eased out to `gap` from their `points`."""
    lines = wrists - points
    return wrists + smooth(rot.unit(lines) * np.maximum(gap - rot.length(lines), 0)[..., None], 0.8)


def placed_hands(motion: Motion, channels: Array, trajectory: ft.Trajectory, seen: ft.Actor) -> Motion:
    meant, touch = _touches(channels, trajectory, seen)
    wrists, shoulders = motion.joints[:, sk.WRISTS], motion.joints[:, sk.SHOULDERS]
    folded = np.minimum(rot.length(wrists - shoulders), _FOLDED)
    wrists = _clear_of(wrists * (1 - touch) + meant * touch, shoulders, folded)
    wrists[..., 1] += envelope((0.03 - wrists[..., 1]).clip(0), 1.0)
    return with_wrists(motion, wrists)
