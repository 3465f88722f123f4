"""What a reactor does from where it stands."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np

from moreact_core.data.staging.attacks import SIDES
from moreact_core.data.staging.floor import carry, solid, stance
from moreact_core.data.staging.mime import Mime, beat, play, read_mime, read_table
from moreact_core.data.staging.pose_layer import PoseLayer, sign
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.data.staging.splice import retimed
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

# Each takes the frame by which it is under way and the other person's chest, and may return a detail for its label.
Gesture = Callable[[SceneBuilder, PoseLayer, int, Array], str | None]
_RISE = 10  # frames that a gesture has in which to get under way


def _for(d: SceneBuilder, p: PoseLayer, frame: int, low: float, high: float, rise: float = 10) -> Array:
    return pulse(p.frames, frame, frame + d.frames(low, high), rise * d.between(0.8, 1.25), rise * d.between(1, 1.5))


def _wave(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> str:
    side = d.side(0.68)
    x, up, swing = sign(side), _for(d, p, frame, 1.0, 2.4), beat(d, p.frames, frame, 2.0)
    p.bend((0, 0, x * 0.07), up, head=(0, 0, -x * 0.1))
    raised = p.near(
        sk.SHOULDERS[side], (x * d.between(0.14, 0.25), d.between(0.17, 0.42), d.between(0.12, 0.22)), sk.CHEST
    )
    p.hand(side, raised + p.outward((d.between(0.09, 0.14), 0, 0)) * swing[:, None], up, (0.7, -1, 0.4), roll=1.0)
    p.twist(sk.WRISTS[side], (0, -0.3, 0), np.roll(swing, 1) * up)
    return SIDES[side]


def _bow(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    low = _for(d, p, frame + 5, 0.15, 0.7, rise=15)
    p.bend((d.between(0.65, 1.15), 0, 0), low, head=(0.3, 0, 0), hips=0.65)
    p.shift((0, -0.015, -0.1), low)
    if (style := d.pick(["plain", "plain", "courtly", "palms"])) == "courtly":
        p.hand(sk.RIGHT, p.near(sk.SPINE[0], (0.02, 0.04, 0.16)), low, (1, -0.5, 0))
    elif style == "palms":
        p.hands(sk.CHEST, (0.035, -0.02, 0.2), _for(d, p, frame - 3, 1.1, 1.3), elbow=(1, -1, 0), cock=0.6)


def _salute(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> str:
    up, side = _for(d, p, frame, 0.8, 2.0, rise=8), d.side(0.85)
    p.bend((-0.06, 0, 0), up)
    p.hand(side, p.near(sk.HEAD, (sign(side) * 0.17, 0.03, 0.11)), up, (1, -0.1, 0.3), roll=0.6)
    return SIDES[side]


def _shrug(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    up = _for(d, p, frame, 0.25, 0.8, rise=8)
    p.hunch(d.between(0.3, 0.45), up)
    p.bend((-0.05, 0, 0), up, head=(0, 0, d.spread(0.2)))
    p.hands(
        sk.CHEST, (d.between(0.3, 0.42), -d.between(0.04, 0.16), 0.22), up, elbow=(0.1, -1, -0.3), roll=-1.1, cock=0.3
    )


def _nod(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    dips = (0.5 + beat(d, p.frames, frame - 2, 1.6)) * _for(d, p, frame, 1.0, 2.2, rise=4)
    p.bend((0.05, 0, 0), dips, head=(d.between(0.24, 0.32), 0, 0))


def _shake_head(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    turns = beat(d, p.frames, frame - 2, 1.6) * _for(d, p, frame, 1.1, 2.2, rise=4)
    p.bend((0, 0.05, 0), turns, head=(0, d.between(0.38, 0.52), 0))


def _point(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> str:
    side, out = d.side(0.62), _for(d, p, frame, 0.8, 2.2, rise=8)
    p.bend((0.06, -sign(side) * 0.25, 0), out, head=(0, sign(side) * 0.25, 0))
    shoulder = p.joint(sk.SHOULDERS[side])
    p.hand(side, shoulder + rot.unit(other + solid(0j, 0.2) - shoulder) * d.between(0.48, 0.56) * p.size, out, roll=0.7)
    return SIDES[side]


def _clap(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    apart = 0.115 + 0.075 * np.clip(beat(d, p.frames, frame, 2.5), -1, 1)
    offset = np.stack([apart, 0 * apart + d.between(-0.08, 0.08), 0 * apart + d.between(0.26, 0.33)], axis=1)
    p.hands(sk.CHEST, offset, _for(d, p, frame, 2, 7), elbow=(0.7, -1, 0))


def _cheer(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    up, pump = _for(d, p, frame, 1.3, 4, rise=8), beat(d, p.frames, frame, 1.6)
    p.bend((-0.12, 0, 0), up, head=(-0.2, 0, 0))
    p.shift((0, -0.02, 0), up)  # no bounce: the body would take its beat from the trajectory's, which is too faint
    offset = np.stack([0 * pump + d.between(0.25, 0.4), d.between(0.3, 0.36) + 0.11 * pump, 0 * pump + 0.12], axis=1)
    p.hands(sk.NECK, offset, up, elbow=(1, -0.5, 0.4), roll=0.4)


def _surrender(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    up = _for(d, p, frame, 9, 9)
    if d.chance(0.4):
        p.stumble(-p.headings[frame] * d.between(0.2, 0.35), frame - 6, 8, d.side())
    p.bend((-0.08, 0, 0), up, head=(0.1, 0, 0))
    p.hands(sk.NECK, (d.between(0.3, 0.4), d.between(0.12, 0.3), 0.14), up, elbow=(0.8, -1, 0.3), roll=1.1)


def _cross_arms(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    folded, top = _for(d, p, frame + 3, 9, 9, rise=14), d.side()
    p.bend((-0.06, 0, 0), folded)
    for side in range(2):
        offset = (-sign(side) * 0.11, -0.04 if side == top else -0.11, 0.19 if side == top else 0.16)
        p.hand(side, p.near(sk.CHEST, offset), folded, (0.6, -1, 0.5))


def _crouch(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> None:
    low = _for(d, p, frame + 5, 9, 9, rise=15)
    p.shift((0, -d.between(0.42, 0.55), -0.15), low)
    p.bend((d.between(0.55, 0.8), 0, 0), low, head=(-0.5, 0, 0), hips=0.5)
    p.hands(sk.CHEST, (0.15, -0.18, 0.33), low, roll=0.8)


def _kneel(d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> str:
    side, low = d.side(), _for(d, p, frame + 12, 9, 9, rise=20)
    place = solid(p.places[frame])
    behind = place + p.outward((sign(side) * 0.1, 0.0, -0.72))[frame] - p.ankles[frame, side]
    behind[1] = 0.07
    tipped = p.step(side, behind, frame - 9, 13)
    p.soles[:, side] = p.soles[:, side] @ rot.from_rotvec(
        tipped[:, None].astype(np.float32) * np.array([1.1, 0, 0], np.float32)
    )
    p.shift((0, 0.545 - float(p.joint(sk.PELVIS)[frame, 1]) / p.size, -0.33), low)
    p.bend((d.between(0.1, 0.3), 0, 0), low, head=(d.between(-0.3, 0.3), 0, 0))
    p.hand(1 - side, p.done().joints[:, sk.KNEES[1 - side]] + p.outward((0, 0.1, -0.06)), low, roll=1.2)
    return SIDES[side]


def _captured(pool: str, d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> str | None:
    clip = retimed(d.reactors.clip(pool, d.rng), d.between(0.8, 1.1))
    lifted = clip.joints[:, sk.WRISTS, 1]
    start = frame - int(np.argmax(lifted.max(1) > lifted.max() - 0.1))
    p.overlay(clip, start, pulse(p.frames, start + 5, start + len(clip) - 8, 8, 10))
    return SIDES[int(lifted.max(0).argmax())] if pool == "wave" else None


@dataclass(frozen=True)
class _Setting:
    """How the two people stand for a gesture."""

    echo: float = 0.0  # the odds that the actor does the same first
    together: bool = False  # and then at the same time as the reactor
    near: tuple[float, float] = (1.1, 2.4)  # metres
    planted: bool = False  # whether the feet must stay where they are
    approached: bool = False  # whether the actor often walks up
    turned: float = 0.0  # the odds that the reactor's back is to the actor
    share: float = 0.5  # of the scenes


def _actor(d: SceneBuilder, kind: str, gesture: Gesture, setting: _Setting) -> tuple[Motion, int, bool]:
    """The actor, the frame by which the reactor's gesture is under way, and whether the actor cues it."""
    tail = d.frames(2.2, 5)
    if setting.approached and not d.start and d.chance(0.5):
        frame = d.frames(1.2, 3)
        return d.arriving(frame + tail, frame + 10, walks=1), frame, True
    if not d.chance(setting.echo):
        frame = d.soon()
        return d.bystander(frame + tail), frame, False
    frame = d.lead() + 4
    if d.actors.events.get(kind) and d.chance(0.3):
        actor = d.around(kind, frame + 5 * (kind == "bow"), tail)[0]
    else:
        first = PoseLayer(d.arriving(frame + tail, frame - 5, walks=0.15))
        gesture(d, first, frame, first.joint(sk.CHEST) + first.outward((0, 0, 2)))
        actor = first.done()
    return actor, frame + (0 if setting.together else d.frames(0.3, 0.5)), True


def _answer(kind: str, gesture: Gesture, setting: _Setting, d: SceneBuilder) -> Scene:
    actor, frame, cued = _actor(d, kind, gesture, setting)
    if cued and setting.approached:
        place, heading = stance(actor, -1)
        p = d.attentive(d.on_mark(actor, (place + heading * d.between(1.0, 1.5), -heading), frame, walks=0), actor)
    elif not d.start and not d.routed and d.chance(setting.turned):
        base, (place, heading) = d.still(len(actor), d.reactors), d.viewpoint(actor, *setting.near)
        p = PoseLayer(carry(base, stance(base, 0), (place, -heading)))
    elif setting.planted:
        p = d.attentive(d.placed(d.still(len(actor), d.reactors), actor, 1.3, 2.4), actor)
    else:
        p = d.watching(actor, *setting.near)
    if kind in ("wave", "shrug") and d.chance(0.2):
        gesture = partial(_captured, kind)
    detail = gesture(d, p, frame, actor.joints[:, sk.CHEST])
    return Scene(actor, p.done(), f"{kind}+{detail}" if detail else kind, (frame,), cued)


@dataclass(frozen=True)
class _Row:
    mime: Mime
    detail: str = ""  # of the label; "{side}" is the side on which it is played
    right_handed: float = 0.62  # the odds that it is mirrored
    odds: float = 1.0  # against the kind's other rows


def _mimed(rows: list[_Row], d: SceneBuilder, p: PoseLayer, frame: int, other: Array) -> str:
    row = rows[d.pick({number: row.odds for number, row in enumerate(rows)})]
    side, frame = d.side(row.right_handed), frame + max(round(row.mime.rise * FPS) - _RISE, 0)
    play(d, p, p, row.mime, (frame, frame + d.frames(*row.mime.hold)), side)
    return row.detail.format(side=SIDES[side])


def _taken(row: dict[str, Any], owner: type) -> dict[str, Any]:
    """Remove from a row, and return, the entries that are fields of a dataclass."""
    return {field.name: row.pop(field.name) for field in fields(owner) if field.name in row}


def _tabled(table: list[dict[str, Any]]) -> tuple[Gesture, _Setting]:
    setting: dict[str, Any] = {}
    rows = []
    for row in table:
        setting |= _taken(row, _Setting)
        rows.append(_Row(**_taken(row, _Row), mime=read_mime(row)))
    return partial(_mimed, rows), _Setting(planted=any(row.mime.foot for row in rows), **setting)


_SUBTLE, _PLAIN = 1.2, 0.65  # shares of the scenes: a subtle gesture takes more examples to learn
GESTURES: dict[str, tuple[Gesture, _Setting]] = {
    "wave": (_wave, _Setting(0.55, near=(1.5, 4.0), share=_SUBTLE)),
    "bow": (_bow, _Setting(0.5, near=(1.55, 2.5), share=_SUBTLE)),
    "salute": (_salute, _Setting(0.4, share=_PLAIN)),
    "shrug": (_shrug, _Setting(share=_PLAIN)),
    "nod": (_nod, _Setting(share=_SUBTLE)),
    "shake_head": (_shake_head, _Setting(share=_SUBTLE)),
    "point": (_point, _Setting(0.1, near=(1.55, 2.5), share=_SUBTLE)),
    "clap": (_clap, _Setting(0.1, share=_SUBTLE)),
    "cheer": (_cheer, _Setting(0.25, share=_SUBTLE)),
    "surrender": (_surrender, _Setting(share=_PLAIN)),
    "cross_arms": (_cross_arms, _Setting(share=_PLAIN)),
    "crouch": (_crouch, _Setting(0.2, planted=True, share=_PLAIN)),
    "kneel": (_kneel, _Setting(0.1, planted=True, share=_PLAIN)),
    **{kind: _tabled(table) for kind, table in read_table("gestures.toml").items()},
}
KINDS = {
    kind: (partial(_answer, kind, gesture, setting), setting.share) for kind, (gesture, setting) in GESTURES.items()
}
