"""Real pairs, varied: the reactor on our skeleton with its touches closed, any actor's body, and other speeds."""

from dataclasses import replace

import numpy as np

from moreact_core.data import repair
from moreact_core.data.library import Meeting
from moreact_core.data.prepared import Span
from moreact_core.data.staging.director import Director
from moreact_core.data.staging.splice import on_body, retimed
from moreact_core.generate.features import FPS, SEEN
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse, smooth
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.ik import reach
from moreact_core.motion.motion import Motion

# Retargeting left a gap where hands touched: these are captured distances and what they become.
_CAPTURED, _CLOSED = (0, 0.12, 0.22, 0.3, 0.4), (0, 0.11, 0.15, 0.27, 0.4)
_SLAPS = ("high_five", "low_five")
_SLAP_GAP = 0.08
_LONGEST = 11 * FPS


def refitted(motion: Motion, offsets: sk.Array, other: Motion) -> Motion:
    """On other bones and along the same path. A hand near the other person stays where it was."""
    fitted = on_body(motion, offsets)
    fitted = replace(fitted, root=np.where([True, False, True], motion.root, fitted.root))
    wrists = motion.joints[:, sk.WRISTS]
    gaps = rot.length(wrists[:, :, None] - other.joints[:, None, SEEN]).min(-1)
    near = smooth(ease((0.55 - gaps) / 0.2), 1.5)[..., None]
    targets = fitted.joints[:, sk.WRISTS] * (1 - near) + wrists * near
    return reach(fitted, {wrist: targets[:, side] for side, wrist in enumerate(sk.WRISTS)})


def _touching(reactor: Motion, actor: Motion, slap: bool) -> Motion:
    wrists = reactor.joints[:, sk.WRISTS]
    lines = actor.joints[:, None, SEEN] - wrists[:, :, None]
    if slap:
        lines = lines[:, :, -2:]
    gaps = rot.length(lines)
    line, gap = np.take_along_axis(lines, gaps.argmin(-1)[..., None, None], 2)[:, :, 0], gaps.min(-1)
    pull = smooth(rot.unit(line) * np.maximum(gap - np.interp(gap, _CAPTURED, _CLOSED, right=9), 0)[..., None], 1.5)
    if slap:
        frame, side = np.unravel_index(gap.argmin(), gap.shape)
        pull[:, side] = pulse(len(gap), frame, frame, 6, 6)[:, None] * line[frame, side] * (1 - _SLAP_GAP / gap.min())
    return reach(reactor, {wrist: wrists[:, side] + pull[:, side] for side, wrist in enumerate(sk.WRISTS)})


def repaired(meeting: Meeting) -> Meeting:
    """Scaled so that the reactor is of size 1."""
    actor, reactor = (person.scaled(1 / meeting.reactor.size) for person in (meeting.actor, meeting.reactor))
    rotations = reactor.rotations.copy()
    tidied = [sk.NECK, sk.HEAD, *sk.WRISTS]
    rotations[:, tidied] = repair.straightened(reactor, repair.posture([reactor])).rotations[:, tidied]
    reactor = refitted(replace(reactor, rotations=rotations), sk.REST_OFFSETS, actor)
    reactor = _touching(reactor, actor, any(span.kind in _SLAPS for span in meeting.spans))
    return replace(meeting, actor=actor, reactor=plant(reactor, contacts(reactor)))


def _disturbed(d: Director, actor: Motion, reactor: Motion) -> tuple[Motion, Motion]:
    """The actor and their hands drift, and hands that touch them follow, so that a take cannot be learned by heart."""
    noise = smooth(d.rng.normal(0, 1, (len(actor) + 80, 3, 3)), 14.0)[40:-40]
    moved = replace(actor, root=actor.root + 0.25 * noise[:, 2] * (1, 0, 1))
    hands = moved.joints[:, sk.WRISTS] + d.between(0, 0.5) * noise[:, :2]
    moved = reach(moved, {wrist: hands[:, side] for side, wrist in enumerate(sk.WRISTS)})
    wrists = reactor.joints[:, sk.WRISTS]
    gaps = rot.length(wrists[:, :, None] - actor.joints[:, None, SEEN])
    nearest = np.exp((gaps.min(-1, keepdims=True) - gaps) / 0.04)
    follows = ease((0.45 - gaps.min(-1, keepdims=True)) / 0.2) * nearest / nearest.sum(-1, keepdims=True)
    wrists = wrists + smooth(follows @ (moved.joints - actor.joints)[:, SEEN], 1.5)
    return moved, reach(reactor, {wrist: wrists[:, side] for side, wrist in enumerate(sk.WRISTS)})


def varied(d: Director, meeting: Meeting) -> tuple[Motion, Motion, tuple[Span, ...]]:
    frames = len(meeting.actor)
    first = int(d.rng.integers(max(frames - _LONGEST, 0) + 1))
    speed = float(np.exp(d.spread(0.12)))
    actor, reactor = (retimed(person[first : first + _LONGEST], speed) for person in (meeting.actor, meeting.reactor))
    sided = any("left" in span.label or "right" in span.label for span in meeting.spans)
    if d.chance(0.1 if meeting.spans[0].kind == "handshake" else 0.4) and not sided:
        actor, reactor = actor.mirrored(), reactor.mirrored()
    if d.chance(0.6):
        actor = refitted(actor, d.body / sk.body_size(d.body), reactor)
    actor, reactor = _disturbed(d, actor, reactor)

    def frame(old: int) -> int:
        return min(round(max(old - first, 0) / speed), len(actor))

    spans = [Span(frame(span.start), frame(span.end), span.label) for span in meeting.spans]
    spans = [span for span in spans if span.end > span.start]
    return actor, reactor, (*spans[:-1], replace(spans[-1], end=len(actor)))
