"""Moments in one-person captures that another person can answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.signal import find_peaks

from moreact_core.data.staging.floor import direction, flat, track
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import runs
from moreact_core.motion.motion import Motion


@dataclass(frozen=True)
class Event:
    frame: int
    joint: int  # the wrist or ankle that does it
    end: int = 0  # when an offered hand is withdrawn

    @property
    def side(self) -> int:
        return (sk.WRISTS if self.joint in sk.WRISTS else sk.ANKLES).index(self.joint)

    def later(self, frames: int) -> "Event":
        return Event(self.frame + frames, self.joint, self.end + frames)

    def tip(self, motion: Motion) -> complex:
        return complex(flat(motion.joints[self.frame, self.joint]))

    def aim(self, motion: Motion) -> complex:
        return complex(direction(self.tip(motion) - flat(motion.root[self.frame])))


def _speed(motion: Motion, joint: int) -> np.ndarray:
    return rot.length(np.gradient(motion.joints[:, joint] - motion.root, axis=0)) * FPS


def _lunges(motion: Motion, joints: list[int], origin: int, reach: float, above: float, speed: float) -> list[Event]:
    """Where a limb shoots out level and comes back."""
    events = []
    for joint in joints:
        extent, fast = np.abs(flat(motion.joints[:, joint] - motion.joints[:, origin])), _speed(motion, joint)
        for frame in find_peaks(extent, height=reach, prominence=0.12, distance=5)[0]:
            # A karate punch is held out, so count it from when it arrives.
            while frame > 0 and extent[frame - 1] > extent[frame] - 0.012 and extent[frame - 1] > reach:
                frame -= 1
            if motion.joints[frame, joint, 1] > above and fast[max(frame - 5, 0) : frame + 1].max() > speed:
                events.append(Event(int(frame), joint))
    return sorted(events, key=lambda event: event.frame)


def punches(motion: Motion) -> list[Event]:
    ahead = track(motion)[1]
    found = _lunges(motion, sk.WRISTS, sk.NECK, reach=0.44, above=1.05, speed=1.6)
    return [event for event in found if (event.aim(motion) / ahead[event.frame]).real > 0.2]


def kicks(motion: Motion) -> list[Event]:
    return _lunges(motion, sk.ANKLES, sk.PELVIS, reach=0.55, above=0.5, speed=2.5)


def throws(motion: Motion) -> list[Event]:
    """The moments of release: the fastest swings that end ahead of the body."""
    speeds = np.stack([_speed(motion, wrist) for wrist in sk.WRISTS])
    wrist = sk.WRISTS[int(speeds.max(1).argmax())]
    frames = find_peaks(speeds.max(0), height=0.8 * speeds.max(), distance=FPS)[0]
    return [Event(min(int(frame) + 1, len(motion) - 1), wrist) for frame in frames]


def _held_out(motion: Motion, low: float, high: float, reach: float) -> list[Event]:
    places, headings = track(motion)
    events = []
    for wrist in sk.WRISTS:
        ahead, height = ((flat(motion.joints[:, wrist]) - places) / headings).real, motion.joints[:, wrist, 1]
        out = (ahead > reach) & (height > low) & (height < high)
        events += [Event(start + 2, wrist, end - 1) for start, end in runs(out) if end - start > 4]
    return sorted(events, key=lambda event: event.frame - event.end)[:1]


def offers(motion: Motion) -> list[Event]:
    return _held_out(motion, 0.95, 1.4, 0.22)


def raised_hands(motion: Motion) -> list[Event]:
    return _held_out(motion, 1.35, 2.2, -0.05)


def leaps(motion: Motion) -> list[Event]:
    frames = find_peaks(motion.root[:, 1], height=1.05, prominence=0.15)[0]
    return [Event(int(frame), sk.ANKLES[0]) for frame in frames]


def stoops(motion: Motion) -> list[Event]:
    return [Event(int(motion.joints[:, sk.HEAD, 1].argmin()), sk.WRISTS[0])]


def seatings(motion: Motion) -> list[Event]:
    """From when the pelvis settles on a seat to when it leaves."""
    return [Event(start + 4, sk.ANKLES[0], end - 4) for start, end in runs(motion.root[:, 1] < 0.7) if end - start > 24]


def _one_blow(joints: list[int], lift: float, motion: Motion) -> list[Event]:
    """In a take of one blow: where a fast limb gets furthest out in front, its height counting by `lift`."""
    points = motion.joints[:, joints] - motion.root[0] * (1, 0, 1)
    fast = maximum_filter1d(np.stack([_speed(motion, joint) for joint in joints], axis=1), 5, axis=0, origin=2)
    reach = np.abs(flat(points)) + 0.5 * points[..., 2] + lift * points[..., 1]
    frame, side = np.unravel_index((reach * (fast > 0.6 * fast.max())).argmax(), reach.shape)
    return [Event(int(frame), joints[side])]


def _arrival(motion: Motion) -> list[Event]:
    """In a take of one block or dodge: when the pose has all but arrived, and the wrist that is further forward."""
    upper = motion.joints[:, [sk.HEAD, *sk.ELBOWS, *sk.WRISTS]]
    change = rot.length(upper - upper[0]).mean(1)
    frame = int(np.argmax(change > 0.8 * change.max()))
    moved = rot.length(motion.joints[frame, sk.WRISTS] - motion.joints[0, sk.WRISTS])
    return [Event(frame, sk.WRISTS[int((motion.joints[frame, sk.WRISTS, 2] + 0.3 * moved).argmax())])]


# Pools of one blow a take, and how often each comes up.
FISTS = {"jab": 3, "cross": 3, "hook": 3, "uppercut": 1.5, "backfist": 0.7, "body": 2}
FEET = {"front": 3, "side": 2, "roundhouse": 4, "spinning": 1.2, "high": 1}
FINDERS: dict[str, Callable[[Motion], list[Event]]] = {
    **dict.fromkeys(FISTS, partial(_one_blow, sk.WRISTS, 0)),
    **dict.fromkeys(FEET, partial(_one_blow, sk.ANKLES, 0.6)),
    "blocks": _arrival,
    "dodges": _arrival,
    "ducks": stoops,
    "boxing": punches,
    "punches": punches,
    "kicks": kicks,
    "throw": throws,
    "handshake": offers,
    "high_five": raised_hands,
    "wave": raised_hands,
    "jump": leaps,
    "bow": stoops,
    "sit": seatings,
}
