"""The same clip at another size or tempo, for longer, or along a bend."""

from dataclasses import astuple, replace

import numpy as np

from moreact_core.data.prepared import Span
from moreact_core.data.staging.floor import flat, solid, track, turn
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.data.staging.splice import chain, retimed
from moreact_core.features.channels import FPS, WINDOW
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.feet import contacts, plant, stand_on
from moreact_core.motion.manner import DIRECTIONS, SIZES, TEMPOS, Manner, measure_manner
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_ABOVE_THE_HIPS = [*sk.SPINE, sk.NECK, sk.HEAD, *sk.COLLARS, *sk.SHOULDERS, *sk.ELBOWS]
_SHORTEST_CYCLE, _LONGEST_CYCLE = 12, 60  # frames
_SEAM_METRES = 0.075  # the mean difference of two poses that can be joined
_SEATED, _AT_THE_HEAD = 0.62, 0.2  # metres: a pelvis height, and a wrist's distance
_APART_METRES = 0.45
_VARIED = 0.25  # the share of scenes with another tempo, and the share with another size
_RESTING = 0.22  # m/s of the joints, on average
_STRAIGHT_RADIANS = 0.5  # the most that a cycle may turn


def at_rest(motion: Motion) -> bool:
    return bool(rot.length(np.diff(motion.joints, axis=0)).mean() * FPS < _RESTING)


def resizable(motion: Motion) -> bool:
    """Not on a seat or the floor, nor with a hand that lingers on the head: a smaller move would miss them."""
    touching = rot.length(motion.joints[:, sk.WRISTS] - motion.joints[:, [sk.HEAD]]).min(1) < _AT_THE_HEAD
    return bool(motion.root[:, 1].min() > _SEATED and touching.sum() < FPS / 2)


def resized(motion: Motion, size: float, rest: Motion) -> Motion:
    """With every departure from the one-frame `rest` pose, every step and every leap `size` times as large."""
    rotations = motion.rotations.copy()
    start = np.broadcast_to(rest.rotations[:, _ABOVE_THE_HIPS], rotations[:, _ABOVE_THE_HIPS].shape)
    shares = np.full(start.shape[:2], size, np.float32)
    rotations[:, _ABOVE_THE_HIPS] = rot.slerp(start, rotations[:, _ABOVE_THE_HIPS], shares)
    origin, ankles = motion.root[0] * (1, 0, 1), motion.joints[:, sk.ANKLES]
    root = motion.root + (size - 1) * (motion.root - origin - (0, rest.root[0, 1], 0))
    ankles = ankles + (size - 1) * (ankles - (ankles[0] * (1, 0, 1) + (0, sk.ANKLE_HEIGHT, 0)))
    return stand_on(replace(motion, rotations=rotations, root=root), ankles)


def _cycle(motion: Motion) -> tuple[int, int] | None:
    """Two frames near the end between which the motion can repeat."""
    places, headings = track(motion)
    local = rot.rotate(rot.from_yaw(-np.angle(headings))[:, None], motion.joints - solid(places)[:, None])
    local = local[:, [sk.PELVIS, sk.HEAD, *sk.KNEES, *sk.ANKLES, *sk.WRISTS]]
    states = np.concatenate([local[:-2], local[2:]], axis=1)
    late, early = np.arange(max(len(states) - 24, 0), len(states))[:, None], np.arange(len(states))
    fits = (late - early >= _SHORTEST_CYCLE) & (late - early <= _LONGEST_CYCLE)
    fits &= np.abs(np.angle(headings[late] / headings[early])) < _STRAIGHT_RADIANS
    gaps = np.where(fits, rot.length(states[late] - states[early]).mean(-1), np.inf)
    row, first = np.unravel_index(gaps.argmin(), gaps.shape)
    return (int(first), int(late[row, 0])) if gaps.min() < _SEAM_METRES else None


def repeated(motion: Motion, frames: int) -> Motion:
    """Carried on to `frames` by repeating its last cycle, if it has one."""
    if len(motion) >= frames or not (cycle := _cycle(motion)):
        return motion
    first, last = cycle
    return chain(motion[:last], *[motion[first:last]] * ((frames - last) // (last - first) + 1), width=(3, 3))[:frames]


def bent(motion: Motion, curvature: float) -> Motion:
    """Along a circle of this many radians a metre, turning left, in place of its own nearly straight path."""
    places = track(motion)[0]
    steps = np.gradient(places)
    own = np.unwrap(np.angle(np.convolve(np.pad(steps, 10, "edge"), np.ones(21), "valid")))
    turns: Array = curvature * np.cumsum(np.abs(steps)) - (own - own[0])
    rotations = motion.rotations.copy()
    rotations[:, 0] = rot.from_yaw(turns) @ rotations[:, 0]
    path = places[0] + np.cumsum(steps * turn(turns)) + (flat(motion.root) - places) * turn(turns)
    return plant(replace(motion, rotations=rotations, root=solid(path, motion.root[:, 1])), contacts(motion))


def varied_manner(d: SceneBuilder) -> Manner:
    tempo, size = (np.exp(d.between(*np.log(limits))) if d.chance(_VARIED) else 1.0 for limits in (TEMPOS, SIZES))
    return Manner(tempo=float(tempo), size=float(size))


def with_manner(span: Span, manner: Manner) -> Span:
    return replace(span, manner=tuple(manner.vector().astype(float).round(3).tolist()))


def restyled(
    d: SceneBuilder, actor: Motion, reactor: Motion, spans: tuple[Span, ...]
) -> tuple[Motion, Motion, tuple[Span, ...]]:
    """A whole scene, now and then at another tempo, or at another size if the reactor stands and touches nobody."""
    manner = varied_manner(d)
    if manner.size != 1:
        larger = resized(reactor, manner.size, d.still(4, d.reactors)[:1])
        ends = [sk.PELVIS, sk.HEAD, *sk.WRISTS, *sk.ANKLES]
        gap = min(rot.length(m.joints[:, ends, None] - actor.joints[:, None, ends]).min() for m in (reactor, larger))
        if gap > _APART_METRES and resizable(reactor):
            reactor = larger
        else:
            manner = replace(manner, size=1.0)
    if manner.tempo != 1:
        actor, reactor, last = retimed(actor, manner.tempo), retimed(reactor, manner.tempo), spans[-1]

        def at(frame: int) -> int:
            return min(round(frame / manner.tempo), len(actor) - 1)

        spans = tuple(
            Span(at(s.start), len(actor) if s is last else at(s.end), s.label, tuple(map(at, s.peaks))) for s in spans
        )
    return actor, reactor, tuple(with_manner(span, manner) for span in spans)


def measured(span: Span, actor: Motion, reactor: Motion) -> Span:
    """With the directions that its frames show."""
    frames, style = slice(span.start, min(span.end, span.start + WINDOW)), span.manner[len(DIRECTIONS) :] or (0, 0)
    if span.end - span.start < 2:
        return span
    return replace(span, manner=(*astuple(measure_manner(reactor[frames], actor[frames]))[: len(DIRECTIONS)], *style))
