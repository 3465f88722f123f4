"""The curves that judges read. Lengths are metres of a reactor of size 1, and times are seconds."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import runs
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

TORSO = [sk.PELVIS, *sk.SPINE, sk.NECK, sk.HEAD]
STANDING, SEATED, FLOORED = 0.76, 0.72, 0.35  # pelvis heights
SIDEWAYS, UP, FORWARD = range(3)


def on_floor(points: Array) -> Array:
    """(..., 3) as complex numbers whose angle is the yaw."""
    return points[..., 2] + 1j * points[..., 0]


def rise(curve: Array) -> float:
    """The most by which a curve exceeds an earlier value."""
    return float((curve - np.minimum.accumulate(curve)).max())


def dip(curve: Array) -> float:
    """The depth of the deepest valley, by the lower of its two sides."""
    return float((np.minimum(np.maximum.accumulate(curve), np.maximum.accumulate(curve[::-1])[::-1]) - curve).max())


def swings(curve: Array, size: float) -> int:
    """How many strokes of at least `size` a curve makes, each against the one before."""
    count, way, low, high = 0, 0, curve[0], curve[0]
    for value in curve:
        low, high = min(low, value), max(high, value)
        stroke = 1 if value - low >= size and way <= 0 else -1 if high - value >= size and way >= 0 else 0
        if stroke:
            count, way, low, high = count + 1, stroke, value, value
    return count


def strokes(curves: Array, size: float) -> int:
    """The most that a point (T, 3) makes along any axis."""
    return max(swings(curve, size) for curve in curves.T) if len(curves) else 0


class Body:
    def __init__(self, motion: Motion, size: float) -> None:
        self.fps, self.joints, self.turns = motion.fps, motion.joints / size, motion.world_rotations
        self.pelvis, self.head = self.joints[:, sk.PELVIS, UP], self.joints[:, sk.HEAD, UP]
        self.place, self.heading = on_floor(self.joints[:, sk.PELVIS]), np.exp(1j * facing(self.joints))
        self.wrists, self.ankles = self.joints[:, sk.WRISTS], self.joints[:, sk.ANKLES]

    def change(self, curve: Array, seconds: float) -> Array:
        """By how much `curve` has changed over the last `seconds`, at each frame."""
        return curve - curve[np.maximum(np.arange(len(curve)) - max(round(seconds * self.fps), 1), 0)]

    def speed(self, points: Array) -> Array:
        return rot.length(self.change(points, 1 / self.fps)) * self.fps

    def lasts(self, mask: Array) -> float:
        """The longest time for which `mask` holds."""
        return max((end - start for start, end in runs(mask)), default=0) / self.fps

    def local(self, joints: list[int]) -> Array:
        """(T, n, 3) from the neck, in the chest's own axes."""
        return self.about(sk.NECK, joints)

    def about(self, joint: int, joints: list[int]) -> Array:
        """(T, n, 3) from a joint, in its own axes; the neck's are the chest's."""
        axes = self.turns[:, [sk.CHEST if joint == sk.NECK else joint]]
        return rot.rotate(rot.inverse(axes), self.joints[:, joints] - self.joints[:, [joint]])

    def as_begun(self, vectors: Array) -> Array:
        """World vectors as left, up and forward of the first frame."""
        return vectors @ rot.from_yaw(np.angle(self.heading[0]))

    @cached_property
    def face(self) -> Array:
        """(T, 3) the way the face points, in the world."""
        return self.turns[:, sk.HEAD, :, FORWARD]

    @cached_property
    def hands(self) -> Array:
        return self.local(sk.WRISTS)

    @cached_property
    def reach(self) -> Array:
        """(T, 2) from shoulder to wrist; a straight arm is 0.52."""
        return rot.length(self.wrists - self.joints[:, sk.SHOULDERS])

    @cached_property
    def hands_apart(self) -> Array:
        return rot.length(self.wrists[:, 0] - self.wrists[:, 1])

    @cached_property
    def lean(self) -> Array:
        """Radians forward from upright."""
        spine = self.joints[:, sk.NECK] - self.joints[:, sk.PELVIS]
        return np.arctan2((on_floor(spine) / self.heading).real, spine[:, UP])

    @cached_property
    def gaze(self) -> Array:
        """(T, 3) the way the face points, in the chest's axes."""
        return rot.rotate(rot.inverse(self.turns[:, sk.CHEST]), self.face)

    @cached_property
    def velocity(self) -> Array:
        """Over the floor, across half a second."""
        return self.change(self.place, 0.5) / 0.5

    @cached_property
    def travel(self) -> float:
        """The farthest from the start."""
        return float(np.abs(self.place - self.place[0]).max())

    @cached_property
    def gesturing(self) -> float:
        """The mean speed of the busier hand about the chest."""
        return float(self.speed(self.hands).max(1).mean())

    @cached_property
    def striding(self) -> Array:
        """(T,) whether the feet pass each other, as in a walk, with or without travel."""
        stride = on_floor(self.ankles[:, 0] - self.ankles[:, 1])
        return np.maximum(np.abs(self.change(stride, 0.25)), np.abs(self.change(stride, 0.5))) > 0.15

    @property
    def stays_up(self) -> bool:
        return bool(self.pelvis.min() > 0.6)

    @property
    def stands(self) -> bool:
        """Upright, and about on one spot."""
        return bool(self.pelvis.min() > STANDING and self.travel < 1.0)


class Observation:
    """`me` is the reactor and `other` the actor. Without `cued`, the actor does nothing that could be met."""

    def __init__(self, actor: Motion, reactor: Motion, cued: bool = True) -> None:
        self.me, self.other, self.cued = Body(reactor, reactor.size), Body(actor, reactor.size), cued
        self._people = actor, reactor
        line = self.other.place - self.me.place
        self.gap, self.toward = np.abs(line), np.exp(1j * np.angle(line))
        self.facing = (self.me.heading / self.toward).real  # 1 when facing the actor, -1 with the back turned
        self.seat = -line / self.other.heading  # where the reactor is: ahead of the actor, and to their left

    def exchanged(self) -> "Observation":
        """With the roles the other way round."""
        return Observation(*self._people[::-1], self.cued)

    def apart(self, mine: list[int], theirs: list[int]) -> Array:
        """(T, len(mine)) to the nearest of the actor's joints `theirs`."""
        return rot.length(self.me.joints[:, mine, None] - self.other.joints[:, None, theirs]).min(2)

    def out(self, joints: list[int]) -> Array:
        """(T, n) how far joints are from the neck, in the direction of the actor."""
        return (on_floor(self.me.joints[:, joints] - self.me.joints[:, [sk.NECK]]) / self.toward[:, None]).real

    @cached_property
    def advance(self) -> Array:
        """(T,) the reactor's own travel toward the actor so far."""
        return np.cumsum((self.me.change(self.me.place, 0) / self.toward).real)

    @cached_property
    def head_jerk(self) -> Array:
        """(T,) the head's move over the last 0.3 s: real toward the actor, imaginary across."""
        return self.me.change(on_floor(self.me.joints[:, sk.HEAD]), 0.3) / self.toward

    @property
    def attends(self) -> bool:
        return bool(np.median(self.facing) > 0.3)

    @property
    def stays_in(self) -> bool:
        """Upright and facing the actor, and moving far only to keep up with them."""
        return self.attends and self.me.stays_up and self.me.travel < 1.1 + self.other.travel

    def within(self, metres: float) -> bool:
        """Whether the reactor is ever near enough for the cue to matter."""
        return not self.cued or bool(self.gap.min() < metres)


Judge = Callable[[Observation], bool]
