"""Real pairs, varied: the reactor on our skeleton with its touches closed, and any actor's body, bearing and pace."""

from dataclasses import replace

import numpy as np

from moreact_core.data import repair
from moreact_core.data.library import Meeting
from moreact_core.data.prepared import Span
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.data.staging.styles import hand_keyed
from moreact_core.features.channels import FPS, SEEN
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse, smooth
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.ik import with_wrists
from moreact_core.motion.motion import Motion
from moreact_core.motion.proportions import on_body

# Retargeting left a gap where hands touched: these are captured distances and what they become.
_CAPTURED, _CLOSED = (0, 0.12, 0.22, 0.3, 0.4), (0, 0.11, 0.15, 0.27, 0.4)
# In these kinds a hand that stays fairly near has hold throughout, though the gap is wider still.
_GRIPS = ("pull", "resist", "guide", "massage", "arm_wrestle")
_GRIP_CAPTURED, _GRIP_CLOSED = (0, 0.12, 0.22, 0.47, 0.6), (0, 0.11, 0.15, 0.2, 0.6)
_SLAPS = ("high_five", "low_five")
_SLAP_GAP = 0.08
_LONGEST = 11 * FPS
_REVERSIBLE = ("salsa", "ring")  # the two hold each other in the same ways when played backwards
_ASTRAY = 0.11, 0.2  # metres and radians: about how far a generated trajectory is from the real partner's


def _in_touch(changed: Motion, motion: Motion, other: Motion) -> Motion:
    """`changed`, with any hand that `motion` has near the other person back where it was."""
    wrists = motion.joints[:, sk.WRISTS]
    gaps = rot.length(wrists[:, :, None] - other.joints[:, None, SEEN]).min(-1)
    near = smooth(ease((0.55 - gaps) / 0.2), 1.5)[..., None]
    return with_wrists(changed, changed.joints[:, sk.WRISTS] * (1 - near) + wrists * near)


def refitted(motion: Motion, offsets: sk.Array, other: Motion) -> Motion:
    """On other bones, along the same path and with the same touches."""
    fitted = on_body(motion, offsets)
    return _in_touch(replace(fitted, root=np.where([True, False, True], motion.root, fitted.root)), motion, other)


def _touching(reactor: Motion, actor: Motion, kind: str) -> Motion:
    wrists, slap = reactor.joints[:, sk.WRISTS], kind in _SLAPS
    lines = actor.joints[:, None, SEEN] - wrists[:, :, None]
    if slap:
        lines = lines[:, :, -2:]
    gaps = rot.length(lines)
    line, gap = np.take_along_axis(lines, gaps.argmin(-1)[..., None, None], 2)[:, :, 0], gaps.min(-1)
    grips = (np.median(gap, axis=0) < _GRIP_CAPTURED[-2]) & (kind in _GRIPS)
    closed = np.where(
        grips, np.interp(gap, _GRIP_CAPTURED, _GRIP_CLOSED, right=9), np.interp(gap, _CAPTURED, _CLOSED, right=9)
    )
    pull = smooth(rot.unit(line) * np.maximum(gap - closed, 0)[..., None], 1.5)
    if slap:
        frame, side = np.unravel_index(gap.argmin(), gap.shape)
        pull[:, side] = pulse(len(gap), frame, frame, 6, 6)[:, None] * line[frame, side] * (1 - _SLAP_GAP / gap.min())
    if grips.any():  # the body comes nearer by what the arm lacks
        lack = (wrists + pull - with_wrists(reactor, wrists + pull).joints[:, sk.WRISTS])[:, grips].mean(1)
        reactor = replace(reactor, root=reactor.root + smooth(lack * (1, 0, 1), 5.0))
    return with_wrists(reactor, wrists + pull)


def repaired(meeting: Meeting) -> Meeting:
    """Scaled so that the reactor is of size 1."""
    actor, reactor = (person.scaled(1 / meeting.reactor.size) for person in (meeting.actor, meeting.reactor))
    rotations = reactor.rotations.copy()
    tidied = [sk.NECK, sk.HEAD, *sk.WRISTS]
    rotations[:, tidied] = repair.straightened(reactor, repair.posture([reactor])).rotations[:, tidied]
    reactor = refitted(repair.knees_over_toes(replace(reactor, rotations=rotations)), sk.REST_OFFSETS, actor)
    reactor = _touching(reactor, actor, meeting.spans[0].kind)
    return replace(meeting, actor=actor, reactor=plant(reactor, contacts(reactor)))


def _restyled(d: SceneBuilder, actor: Motion, reactor: Motion) -> Motion:
    """As another take might go: the same action with another bearing, or keyed by hand."""
    styled = _in_touch(d.carried(actor, d.between(0, 1.3)), actor, reactor)
    drift = d.wander(len(actor), 3, 3)
    styled = replace(styled, root=styled.root + 0.03 * drift[:, 2] * (1, 0, 1))
    styled = with_wrists(styled, styled.joints[:, sk.WRISTS] + d.between(0, 0.08) * drift[:, :2])
    return hand_keyed(styled, (), d.rng) if d.keyed and d.chance(0.5) else styled


def _following(reactor: Motion, actor: Motion, changed: Motion) -> Motion:
    """With the hands that touched `actor` on the same places of `changed`."""
    wrists = reactor.joints[:, sk.WRISTS]
    gaps = rot.length(wrists[:, :, None] - actor.joints[:, None, SEEN])
    nearest = np.exp((gaps.min(-1, keepdims=True) - gaps) / 0.04)
    follows = ease((0.45 - gaps.min(-1, keepdims=True)) / 0.2) * nearest / nearest.sum(-1, keepdims=True)
    return with_wrists(reactor, wrists + smooth(follows @ (changed.joints - actor.joints)[:, SEEN], 1.5))


def astray(d: SceneBuilder, reactor: Motion, actor: Motion) -> Motion:
    """Off the real path and heading, with the same touches. A body must keep hold on a path that is not exact."""
    drift, away = d.wander(len(reactor), 3), rot.unit((reactor.root - actor.root) * (1, 0, 1))
    # The path strays only where it steps, so that standing feet stay put.
    stepped = np.cumsum(ease(smooth(rot.length(np.gradient(reactor.root, axis=0)), 4.0) * FPS / 0.3))
    drift = drift[np.minimum(stepped.round().astype(int), len(drift) - 1)]
    shift = _ASTRAY[0] * drift * (1, 0, 1)
    crowded = ease((0.75 - rot.length((reactor.root - actor.root)[:, ::2])) / 0.25)
    shift -= away * (crowded * (shift * away).sum(1).clip(max=0))[:, None]
    rotations = reactor.rotations.copy()
    rotations[:, 0] = rot.from_yaw(_ASTRAY[1] * smooth(drift[:, 1], 2.0)) @ rotations[:, 0]
    moved = plant(replace(reactor, rotations=rotations, root=reactor.root + smooth(shift, 2.0)), contacts(reactor))
    return _in_touch(moved, reactor, actor)


def _times(d: SceneBuilder, frames: int) -> sk.Array:
    """A part of a take, as frames between frames, at a pace that wanders."""
    first, last = 0.0, frames - 1.0
    if frames > _LONGEST:
        first = d.between(0, frames - _LONGEST)
        last = first + _LONGEST - 1
    elif d.chance(0.6):
        first, last = d.between(0, min(0.22 * frames, FPS)), last - d.between(0, min(0.15 * frames, FPS))
    times = first + np.cumsum(np.exp(0.16 * d.wander(3 * min(frames, _LONGEST))))
    return times[times <= last]


def varied(d: SceneBuilder, meeting: Meeting) -> tuple[Motion, Motion, tuple[Span, ...]]:
    """Changed enough that a network cannot tell the take by anything but what the two people do."""
    times, kind = _times(d, len(meeting.actor)), meeting.spans[0].kind
    order = -1 if kind in _REVERSIBLE and d.chance(0.25) else 1
    actor, reactor = (person.at(times[::order]) for person in (meeting.actor, meeting.reactor))
    sided = any("left" in span.label or "right" in span.label for span in meeting.spans)
    if d.chance(0.1 if kind == "handshake" else 0.35) and not sided:
        actor, reactor = actor.mirrored(), reactor.mirrored()
    if d.chance(0.6):
        actor = refitted(actor, d.body / sk.body_size(d.body), reactor)
    styled = _restyled(d, actor, reactor)
    spans = [Span(int(times.searchsorted(s.start)), int(times.searchsorted(s.end)), s.label) for s in meeting.spans]
    spans = [span for span in spans if span.end > span.start]
    return styled, _following(reactor, actor, styled), (*spans[:-1], replace(spans[-1], end=len(actor)))
