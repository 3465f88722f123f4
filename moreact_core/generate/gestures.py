"""What the arms and head do meanwhile, laid over the take as an animator would on a second layer.

The gesture is a take of its own. Drawn in one with a walk or a seat, it is mostly left out.
"""

from dataclasses import replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, envelope, pulse
from moreact_core.motion.motion import Motion

_FADE = 0.35  # seconds in which a gesture takes over, and gives way
_LOWERS, _SETTLED, _SET_OFF = 0.25, 0.1, 0.08  # metres that the pelvis sinks, has left to sink, and travels
_HANGING, _IN_USE = 0.4, 0.28  # metres that a wrist is below its shoulder, for a body of size 1


def under_way(beat: Motion) -> int:
    """The frame from which a gesture goes with this motion: when it has sat or knelt down, or else has set off."""
    root = beat.root / beat.size
    above = root[:, 1] - root[:, 1].min()
    ready = above < _SETTLED if above[0] > _LOWERS else rot.length((root - root[0])[:, ::2]) > _SET_OFF
    return min(int(ready.argmax()), len(beat) // 2)


def with_gesture(take: Motion, gesture: Motion, start: int) -> Motion:
    """`gesture` begins on frame `start`. An arm that it leaves hanging keeps the take's own swing."""
    frames, fade = len(gesture), min(_FADE * take.fps, len(gesture) / 2)
    first, last = fade if start else 0, frames - 1 - fade * (start + frames < len(take))
    during = pulse(frames, first, last, fade, fade)
    drop = (gesture.joints[:, sk.SHOULDERS, 1] - gesture.joints[:, sk.WRISTS, 1]) / gesture.size
    in_use = envelope(ease((_HANGING - drop) / (_HANGING - _IN_USE)), fade / 2).clip(0, 1)
    shares = np.zeros((frames, sk.JOINTS), np.float32)
    shares[:, [sk.NECK, sk.HEAD, *sk.COLLARS]] = 1
    for pair in (sk.SHOULDERS, sk.ELBOWS, sk.WRISTS):
        shares[:, pair] = in_use
    rotations, inside = take.rotations.copy(), slice(start, start + frames)
    rotations[inside] = rot.slerp(rotations[inside], gesture.rotations, shares * during[:, None])
    return replace(take, rotations=rotations, notes=(*take.notes, *gesture.notes))
