"""One person touches, sits on or carries the other, with either of them as the reactor."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from moreact_core.data.staging.floor import Unusable, flat, solid, stance, steer, turn
from moreact_core.data.staging.lying import seat
from moreact_core.data.staging.mime import Mime, play, read_mime, read_table
from moreact_core.data.staging.pose_layer import PoseLayer, sign
from moreact_core.data.staging.roles import exchanged
from moreact_core.data.staging.scene_builder import ORIGIN, Scene, SceneBuilder
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse

_LAP_HEIGHT, _LAP_DEPTH = 0.14, 0.28  # metres above a seat, and ahead of the seated hips
_SEAT_DEPTH = 0.41  # metres from the feet back to seated hips
_SADDLE = (0.0, 0.09, -0.28)  # a rider's hips from the carrier's
_ASTRIDE = ((sk.HIPS, (-1.45, 0.55, 0.3)), (sk.KNEES, (1.35, 0, 0)), (sk.ANKLES, (0.3, 0, 0)))  # radians, on the left
_PASSIVE_SHARE = 0.3  # of the scenes, for each way of being touched


@dataclass(frozen=True)
class _Contact:
    does: Mime
    feels: Mime  # what the one who is touched does
    distance: float  # metres between the two
    angle: float = 0.0  # radians round the one who is touched, from their front
    abreast: bool = False  # whether the two face the same way
    seated: float = 0.0  # the odds that the one who is touched sits
    delay: float = 0.15  # seconds from the touch until the answer is at its height
    closest: float = Scene.closest
    detail: str = ""
    passive: str = ""
    share: float = 0.55  # of the scenes, where this is a kind's first row
    odds: float = 1.0  # against the kind's other rows


def _read(row: dict[str, Any]) -> _Contact:
    return _Contact(read_mime(row.pop("does")), read_mime(row.pop("feels")), **row)


def _touch(kind: str, rows: list[_Contact], d: SceneBuilder, cued: bool | None = None) -> Scene:
    """Where the scene is `cued`, the actor answers the touch, and so shows when it comes."""
    row, side = rows[d.pick({number: row.odds for number, row in enumerate(rows)})], d.side(0.4)
    cued = d.chance(0.4) if cued is None else cued
    frame = (d.lead() if cued else d.soon()) + d.frames(0.6, 0.9) + d.frames(1, 2) * bool(d.start)
    end = frame + d.frames(*row.does.hold)
    frames, seated = end + d.frames(1.5, 2.5), d.chance(row.seated)
    if seated and d.after:
        raise Unusable
    other = PoseLayer(d.actor(d.still(frames)) if cued or seated else d.bystander(frames, calm=True, peaceful=True))
    if seated:
        seat(d, other, np.ones(frames), floor=False)
    heading = other.headings[frame]
    away = heading * turn(sign(side) * row.angle + d.spread(0.06))
    mark = (
        flat(other.joint(sk.PELVIS)[frame]) + away * (row.distance + d.spread(0.015)),
        heading if row.abreast else -away,
    )
    p = PoseLayer(d.on_mark(other.motion, mark, frame - 13, walks=0.5))
    touching = pulse(frames, frame - 6, end, 10, 12)
    p.look(other.joint(sk.HEAD), 0.8 * (1 - touching * (row.abreast or bool(row.does.lips))))
    struck = any(row.feels.jolt)  # a hand that strikes does not follow the head that it has sent away
    untouched = PoseLayer(other.motion)
    if cued:
        felt = frame + round(row.delay * FPS)
        own_time = row.delay > 0.5 or row.does.hold[1] < 1
        play(d, other, p, row.feels, (felt, felt + d.frames(*row.feels.hold) if own_time else end), side, frame)
    play(d, p, untouched if struck else other, row.does, (frame, end), side)
    return Scene(other.done(), p.done(), f"{kind}+{row.detail}".rstrip("+"), (frame,), cued, row.closest)


def _touched(rows: list[_Contact], d: SceneBuilder) -> Scene:
    row = d.pick(rows)
    return exchanged(d, partial(_touch, "", [row], cued=True), row.passive)


def sit_on_lap(d: SceneBuilder) -> Scene:
    """Sideways across the thighs, with an arm round the neck."""
    if d.after:
        raise Unusable
    frame, side = d.soon() + d.frames(1.2, 2.5), d.side()
    frames = frame + d.frames(2, 4)
    other = PoseLayer(d.actor(d.still(frames)))
    seat(d, other, np.ones(frames), floor=False)
    heading = other.headings[frame]
    lap, facing = flat(other.joint(sk.PELVIS)[frame]) + heading * _LAP_DEPTH, heading * turn(sign(side) * 1.25)
    p = PoseLayer(d.on_mark(other.motion, (lap + facing * (_SEAT_DEPTH + 0.05), facing), frame - 26, walks=0.7))
    seated, settled = pulse(frames, frame, frames, 24, 1), pulse(frames, frame + 8, frames, 14, 1)
    seat(d, p, seated, floor=False)
    p.shift((0, other.joint(sk.PELVIS)[frame, 1] + _LAP_HEIGHT - p.joint(sk.PELVIS)[-1, 1], -0.05), seated)
    other.bend((-0.3, 0, 0), seated, head=(0.1, 0, 0))
    p.bend((-0.15, sign(side) * 0.3, 0), settled, head=(0.1, sign(side) * 0.6, 0))
    p.hand(side, other.near(sk.SHOULDERS[1 - side], (0, 0.07, -0.02), sk.CHEST), settled, (1, -0.3, -0.5), roll=1.2)
    other.hand(1 - side, p.near(sk.SPINE[0], (0, 0, -0.15)), seated, (1, -0.5, 0))
    other.hand(side, p.done().joints[:, sk.KNEES[side]] + solid(-heading * 0.06, 0.09), seated, roll=1.2)
    return Scene(other.done(), p.done(), "sit_on_lap", (frame,), closest=0.15)


def ride(d: SceneBuilder) -> Scene:
    """The actor stoops, the reactor hops on from behind, and the two set off."""
    if d.after:
        raise Unusable
    frame = d.lead() + FPS
    frames = frame + d.frames(2.5, 5)
    goals = np.full(frames, d.between(0, 5) * turn(d.spread(0.3)))
    path = steer(goals, np.ones(frames, complex), ORIGIN, d.between(0.6, 1.0), depart=frame + 16)
    carrier = PoseLayer(d.actor(d.actors.walker.follow(*path, d.rng)))
    ready, up = pulse(frames, frame - 14, frames, 12, 1), ease((np.arange(frames) - frame) / 9 + 1)
    carrier.shift((0, -0.1, -0.03), ready - 0.6 * pulse(frames, frame + 16, frames, 12, 1))
    carrier.bend((0.45, 0, 0), ready, head=(-0.4, 0, 0), hips=0.5)
    place, heading = stance(carrier.motion, frame - 14)
    standing = d.on_mark(carrier.motion, (place - 0.5 * heading, heading), frame - 14, walks=0.4)
    p = PoseLayer(standing)
    p.shift((0, -0.1, 0), pulse(frames, frame - 9, frame - 9, 6, 4))
    rotations = np.tile(np.eye(3, dtype=np.float32), (frames, sk.JOINTS, 1, 1))
    rotations[:, sk.PELVIS] = carrier.turns @ rot.from_rotvec(np.array([0.35, 0, 0], np.float32))
    for joints, angles in _ASTRIDE:
        rotations[:, joints] = rot.from_rotvec(np.array([angles, np.multiply(angles, (1, -1, -1))], np.float32))
    p = PoseLayer(p.done())
    lower = [sk.PELVIS, *sk.HIPS, *sk.KNEES, *sk.ANKLES]
    p.blend(lower, rotations[:, lower], up)
    saddle = carrier.joint(sk.PELVIS) + carrier.outward(_SADDLE) + solid(0j, 0.1 * np.sin(np.pi * up))
    p.motion = replace(p.motion, root=p.motion.root + (saddle - p.motion.root) * up[:, None])
    for side in range(2):
        grip = carrier.near(sk.SHOULDERS[side], (-sign(side) * 0.04, 0.06, 0.02), sk.CHEST)
        p.hand(side, grip, pulse(frames, frame - 10, frames, 10, 1), (1, -0.5, 0), roll=1.2)
        carrier.hand(side, p.joint(sk.KNEES[side]) + carrier.outward((sign(side) * 0.04, -0.08, -0.08)), up, (1, 0, -1))
    return Scene(carrier.done(), p.motion, "ride", (frame,), closest=0.12)


def _kinds() -> dict[str, tuple[Callable[[SceneBuilder], Scene], float]]:
    table = {kind: [_read(row) for row in rows] for kind, rows in read_table("contacts.toml").items()}
    passives: dict[str, list[_Contact]] = {}
    for row in (row for rows in table.values() for row in rows if row.passive):
        passives.setdefault(row.passive.partition("+")[0], []).append(row)
    return {
        **{kind: (partial(_touch, kind, rows), rows[0].share) for kind, rows in table.items()},
        **{kind: (partial(_touched, rows), _PASSIVE_SHARE * len(rows)) for kind, rows in passives.items()},
        "sit_on_lap": (sit_on_lap, _PASSIVE_SHARE),
        "sat_on": (partial(exchanged, make=sit_on_lap, label="sat_on"), _PASSIVE_SHARE),
        "ride": (ride, _PASSIVE_SHARE),
        "carry": (partial(exchanged, make=ride, label="carry"), _PASSIVE_SHARE),
    }


KINDS = _kinds()
# What ends in a posture that no other scene begins in.
ENDINGS = ("sit_on_lap", "sat_on", "ride", "carry", "leg_massaged", "massage_leg", "massaged", "massage")
