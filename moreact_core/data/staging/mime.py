"""A movement written as a row of a table, and played over a capture.

Rows are written for the left side and mirrored for the right. Vectors are (left, up, forward) in metres, and angles
are (bow, turn left, lean right) in radians.
"""

import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import numpy as np

from moreact_core.data.staging.pose_layer import PoseLayer, jolt, sign
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse
from moreact_core.motion.skeleton import Array

Vector = tuple[float, float, float]
_NONE = (0.0, 0.0, 0.0)
_BY_HEADING = [sk.PELVIS, *sk.HIPS, *sk.KNEES, *sk.ANKLES, *sk.TOES]  # places by these do not tip with the chest
_PALM = 0.07  # metres from the wrist to the middle of the palm
_ELBOW_OUT = 0.16  # metres, roughly, from the line between shoulder and wrist
_LIPS = (0.0, 0.01, 0.1)  # from the head joint
_FURTHEST_LEAN = 0.2  # metres by which the hips may shift to bring the lips to their place
_STEP_HEIGHT = 0.1  # metres
_VARIETY = 0.08  # the spread of a movement's size from one take to the next


@dataclass(frozen=True)
class Place:
    """Where a wrist or an ankle goes. On the other person's body it is where the palm goes."""

    on: str  # a joint
    at: Vector = _NONE
    theirs: bool = False
    before: Vector = _NONE  # from `at`: where it comes from, and where it goes on to
    after: Vector = _NONE
    swing: Vector = _NONE  # to either side of `at`, on the beat
    tap: Vector = _NONE  # to one side only
    palm: Vector | None = None  # the way that it faces
    elbow: Vector = (0.5, -1.0, -0.2)  # outward, up, forward
    flap: float = 0.0  # radians by which the hand or the foot tips back on the beat


@dataclass(frozen=True)
class Mime:
    left: Place | None = None  # a hand
    right: Place | None = None
    both: Place | None = None  # given for the left hand
    foot: Place | None = None  # the left
    lips: Place | None = None
    bend: Vector = _NONE
    head: Vector = _NONE
    shift: Vector = _NONE  # of the hips
    hunch: float = 0.0
    sway: Vector = _NONE  # of the trunk, on the beat
    nod: Vector = _NONE  # of the head, on the beat
    jolt: Vector = _NONE  # of the head, once; the trunk follows it by half
    wind: Vector = _NONE  # of the trunk: the other way as a hand comes, and this way as it goes on
    hertz: float = 2.0
    beats: float = 0.0  # how many, where they stop before the hold does
    hold: tuple[float, float] = (1.2, 2.4)  # seconds
    rise: float = 0.5  # seconds to get there
    stroke: float = 0.4  # seconds from `before` to `at`, and from there to `after`
    pause: float = 0.0  # seconds between those two strokes


def read_table(name: str) -> dict[str, list[dict[str, Any]]]:
    """Each kind's rows, from a TOML file beside this one."""
    return tomllib.loads((files("moreact_core.data.staging") / name).read_text(encoding="utf-8"))


def read_mime(row: dict[str, Any]) -> Mime:
    fields: dict[str, Any] = {key: Place(**value) if isinstance(value, dict) else value for key, value in row.items()}
    return Mime(**fields)


def beat(d: SceneBuilder, frames: int, frame: int, hertz: float) -> Array:
    """A sine whose pace and size wander, but only a little: beats that fall at chance times are learned as none."""
    time = (np.arange(frames) - frame) / FPS
    drift = np.sin(time * d.between(1, 2) + d.between(0, 6))
    return np.sin(2 * np.pi * hertz * d.between(0.97, 1.03) * time + 0.25 * drift) * (1 + 0.15 * drift)


class _Performance:
    """One playing of a mime: its timing, side and size."""

    def __init__(self, d: SceneBuilder, p: PoseLayer, other: PoseLayer, mime: Mime, frames: tuple[int, int]) -> None:
        self.p, self.other, (start, end) = p, other, frames
        self.size = 1 + d.spread(_VARIETY)
        places = [place for place in (mime.left, mime.right, mime.both, mime.foot) if place]
        stroke, rise = mime.stroke * FPS, mime.rise * FPS * d.between(0.85, 1.2)
        wind_up = stroke * any(place.before != _NONE for place in places)
        self.weight = pulse(p.frames, start - wind_up, end, rise, max(1.3 * rise, 10))
        last = start + mime.beats / mime.hertz * FPS if mime.beats else end
        self.beat = beat(d, p.frames, start, mime.hertz) * pulse(p.frames, start + 1, last, 4, 4)
        time = np.arange(p.frames) - start
        if mime.pause:
            self.coming, self.going = 1 - ease(time / stroke + 1), ease((time - mime.pause * FPS) / stroke)
        else:  # at its fastest as it passes
            self.coming, self.going = (np.sin(np.pi / 2 * np.clip(way * time / stroke, 0, 1)) for way in (-1, 1))

    def locate(self, place: Place, side: int) -> tuple[Array, Array]:
        """A place over time in the world, and the axes that it is given in, mirrored for the right side."""
        body, joint = self.other if place.theirs else self.p, sk.JOINT_NAMES.index(place.on)
        joint = joint if side == sk.LEFT else sk.MIRRORED[joint]
        axes = (
            body.turns
            if joint in _BY_HEADING
            else body.motion.world_rotations[:, sk.HEAD if joint == sk.HEAD else sk.CHEST]
        )
        axes = axes * np.array([sign(side), 1, 1], dtype=np.float32)
        curves = np.stack([self.coming, self.going, self.beat, np.maximum(self.beat, 0)], axis=1)
        offset = place.at + self.size * curves @ np.array([place.before, place.after, place.swing, place.tap])
        return body.joint(joint) + rot.rotate(axes, offset.astype(np.float32)) * body.size, axes

    def hand(self, place: Place, hand: int, side: int, lag: int = 0) -> None:
        target, axes = self.locate(place, side)
        if place.theirs:
            bulge = _ELBOW_OUT * rot.unit(self.p.outward(np.multiply(place.elbow, (sign(hand), 1, 1))))
            target = target - _PALM * rot.unit((target - self.p.joint(sk.SHOULDERS[hand])) / 2 - bulge)
        palm = None if place.palm is None else rot.rotate(axes, np.array(place.palm, dtype=np.float32))
        weight = np.concatenate([self.weight[:lag], self.weight[: self.p.frames - lag]])
        self.p.hand(hand, target, weight, place.elbow, palm=palm)
        if place.flap:
            self.p.twist(sk.WRISTS[hand], (0, 0, sign(hand) * place.flap), self.beat * weight)

    def foot(self, place: Place, side: int) -> None:
        p, weight = self.p, self.weight[:, None]
        p.ankles[:, side] += (self.locate(place, side)[0] - p.ankles[:, side]) * weight
        p.ankles[:, side, 1] += _STEP_HEIGHT * np.sin(np.pi * self.weight) * place.theirs
        tipped = -place.flap * np.maximum(self.beat, 0)[:, None] * weight * (1, 0, 0)
        p.soles[:, side] = p.soles[:, side] @ rot.from_rotvec(tipped.astype(np.float32))


def play(
    d: SceneBuilder, p: PoseLayer, other: PoseLayer, mime: Mime, frames: tuple[int, int], side: int, struck: int = 0
) -> None:
    """Lay `mime` over `p`, at its height between the two `frames`. It may jolt earlier, when `struck`."""
    now, x = _Performance(d, p, other, mime, frames), sign(side)
    turn = now.size * np.array([1, x, x])
    if mime.foot:
        now.foot(mime.foot, side)
    p.shift(now.size * np.multiply(mime.shift, (x, 1, 1)), now.weight)
    p.hunch(mime.hunch, now.weight)
    for bend, head, weight in (
        (mime.bend, mime.head, now.weight),
        (mime.wind, np.negative(mime.wind), (now.going - now.coming) * now.weight),
        (mime.sway, mime.nod, now.beat),
        (np.divide(mime.jolt, 2), mime.jolt, jolt(p.frames, (struck or frames[0]) - 0.5, 3.5)),
    ):
        if np.any(bend) or np.any(head):
            p.bend(turn * bend, weight, head=turn * head)
    if mime.lips:
        lack = (now.locate(mime.lips, side)[0] - p.near(sk.HEAD, _LIPS))[min(sum(frames) // 2, p.frames - 1)]
        lack = np.clip(lack, -_FURTHEST_LEAN, (_FURTHEST_LEAN, 0, _FURTHEST_LEAN))
        p.motion = replace(p.motion, root=p.motion.root + lack * now.weight[:, None])
    if mime.both:
        for hand in range(2):
            now.hand(mime.both, hand, hand, lag=hand)
    for place, hand in ((mime.left, side), (mime.right, 1 - side)):
        if place:
            now.hand(place, hand, side)
