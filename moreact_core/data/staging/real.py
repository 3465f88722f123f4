"""Real pairs, varied: the reactor on our skeleton with its touches closed, any actor's body, other speeds and waits."""

from dataclasses import replace

import numpy as np

from moreact_core.data import repair
from moreact_core.data.library import Meeting
from moreact_core.data.prepared import Span
from moreact_core.data.staging.director import Director
from moreact_core.data.staging.floor import stance, track
from moreact_core.data.staging.splice import chain, held, on_body, retimed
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


def _waiting(d: Director, reactor: Motion, frames: int) -> Motion:
    """With a lead-in: standing, and then setting off if the capture begins under way."""
    places = track(reactor[:8])[0]
    pace = (places[3] - places[0]) / 3
    run_up = ease((np.arange(frames) - frames + 12) / 12)
    path = places[0] - pace * np.cumsum(run_up[::-1])[::-1]
    lead = d.stock.walker.follow(path, np.full(frames, stance(reactor, 0)[1]), d.rng)
    return chain(lead, reactor, width=(9, 2), anchor=1)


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
    # A little drift between the two, which the reactor's hands follow, keeps a take from being learned by heart.
    drift = smooth(d.rng.normal(0, 0.22, (len(actor) + 80, 3)), 14.0)[40:-40] * (1, 0, 1)
    wrists = reactor.joints[:, sk.WRISTS]
    near = smooth(ease((0.45 - rot.length(wrists[:, :, None] - actor.joints[:, None, SEEN]).min(-1)) / 0.2), 2.0)
    reactor = reach(reactor, {w: wrists[:, side] + drift * near[:, side, None] for side, w in enumerate(sk.WRISTS)})
    actor = replace(actor, root=actor.root + drift)
    wait = d.frames(0.5, 2.5) if d.chance(0.3) else 0
    if wait:
        upright = reactor.root[0, 1] > 0.8
        actor, reactor = held(actor, wait), _waiting(d, reactor, wait) if upright else held(reactor, wait)

    def frame(old: int) -> int:
        return 0 if old <= first else min(round((old - first) / speed) + wait, len(actor))

    spans = [Span(frame(span.start), frame(span.end), span.label) for span in meeting.spans]
    spans = [span for span in spans if span.end > span.start]
    return actor, reactor, (*spans[:-1], replace(spans[-1], end=len(actor)))
