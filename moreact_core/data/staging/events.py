"""Moments in one-person captures that another person can answer."""

from dataclasses import dataclass

import numpy as np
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


FINDERS = {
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
