"""The checks that a drawn scene must pass, and scenes in a row."""

from dataclasses import replace

import numpy as np

from moreact_core.data.prepared import Span
from moreact_core.data.staging.contacts import ENDINGS
from moreact_core.data.staging.floor import Unusable, carry, flat, stance, track
from moreact_core.data.staging.impacts import is_placed
from moreact_core.data.staging.kinds import KINDS
from moreact_core.data.staging.rising import FROM_THE_FLOOR
from moreact_core.data.staging.scene_builder import ORIGIN, Scene, SceneBuilder
from moreact_core.data.staging.splice import chain, held
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease
from moreact_core.motion.motion import Motion
from moreact_core.physics.body import Unstable

_FOLLOWERS = {"fall": ["get_up"] * 4 + ["lie"], "lie": ["get_up"], "sit": ["stand_up"]}
_DOWN = ("fall", "lie")
_STRUCK = ("hit", "stagger", "fall")
_ONLY_FIRST = ("lie", "get_up", "stand_up", "help_up", "helped_up", "mirror")
_FIGHT = ["duck", "dodge", "block", "hit", "stagger", "fall", "fall", "punch", "kick", "spar", "step_back", "run_away"]
_TORSO = [sk.PELVIS, sk.SPINE[1], sk.NECK, sk.HEAD]
_JOINED = 0.17  # metres between torsos where two scenes join
_ALOFT = 0.25  # metres: feet above this are carried, and do not slide
_SUNK = 0.15  # metres below the floor
_JOLT = 150.0  # m/s² of a hip, shoulder or knee, above which a join has popped
_SKATE = 0.12  # m/s: the mean speed of the stiller foot


def _check(scene: Scene) -> None:
    actor, reactor = scene.actor, scene.reactor
    if len(actor) != len(reactor) or any(not 0 <= peak < len(actor) for peak in scene.peaks):
        raise Unusable
    if reactor.joints[..., 1].min() < -_SUNK:
        raise Unusable
    gap = rot.length(reactor.joints[:, _TORSO, None] - actor.joints[:, None, _TORSO]).min()
    jolt = rot.length(np.diff(reactor.joints[:, sk.HIPS + sk.SHOULDERS + sk.KNEES], 2, axis=0)).max() * FPS**2
    stiller = np.abs(np.diff(flat(reactor.joints[:, sk.ANKLES + sk.TOES]), axis=0)).min(1) * FPS
    stiller *= reactor.joints[1:, sk.ANKLES, 1].min(1) < _ALOFT
    travels = np.ptp(flat(actor.root).real) + np.ptp(flat(actor.root).imag) > 0.3
    sliding = np.median(stiller) > _SKATE and (
        travels or scene.label.partition("+")[0] not in ("follow", "walk_beside")
    )
    fast = np.abs(np.diff(flat(reactor.root))).mean() * FPS > 1.4
    if not (gap > scene.closest and jolt < _JOLT) or (sliding and not fast):
        raise Unusable


def draw(d: SceneBuilder, kind: str, tries: int = 25, lying: Motion | None = None) -> Scene:
    """`lying` is the pose in which an earlier scene left the reactor on the floor."""
    for _ in range(tries):
        try:
            scene = KINDS[kind][0](d) if lying is None else FROM_THE_FLOOR[kind](d, lying)
            _check(scene)
        except (Unusable, Unstable):
            continue
        return scene
    raise Unusable


def _next_kind(d: SceneBuilder, kind: str) -> str:
    if kind in _FOLLOWERS:
        return d.pick(_FOLLOWERS[kind])
    if kind not in _ONLY_FIRST and d.chance(0.15):
        return kind
    if kind in _FIGHT and d.chance(0.7):
        return d.pick(_FIGHT)
    return d.pick({other: share for other, (_, share) in KINDS.items() if other not in _ONLY_FIRST + ENDINGS})


def beats(d: SceneBuilder, kind: str) -> int:
    """How many scenes a training story has. What ends on the floor or on a seat more often goes on."""
    if kind in ENDINGS:
        return 1
    return d.pick({1: 0.35, 2: 0.55, 3: 0.1} if kind in _FOLLOWERS else {1: 0.8, 2: 0.1, 3: 0.1})


def story(d: SceneBuilder, kind: str, scenes: int) -> tuple[Motion, Motion, tuple[Span, ...], bool]:
    """Up to so many `scenes`, each taking up where the last left off, and whether the first is cued."""
    scene = draw(d, kind)
    actor, reactor, spans = scene.actor, scene.reactor, [Span(0, len(scene.actor), scene.label, scene.peaks)]
    for _ in range(scenes - 1):
        last = spans[-1]
        settling = 30 if last.kind == "fall" else 20 * (last.kind in _FOLLOWERS)
        end = min(len(actor), max((*last.peaks, last.start + 10)) + d.frames(1.5, 3.5) + settling)
        (place, heading), here = stance(actor, end - 1), stance(reactor, end - 1)
        posture = next((span.label for span in spans[::-1] if span.kind != "lie"), "")
        then = replace(d, routed=False, start=((here[0] - place) / heading, here[1] / heading), after=posture)
        try:
            kind, down = _next_kind(d, last.kind), last.kind in _DOWN
            lying = carry(reactor[end - 1 : end], (place, heading), ORIGIN) if down else None
            beat = draw(then, kind, tries=4, lying=lying)
            first, second = (carry(m, stance(beat.actor, 0), (place, heading)) for m in (beat.actor, beat.reactor))
            rolls_over = abs(second.rotations[0, sk.PELVIS, 1, 2] - reactor.rotations[end - 1, sk.PELVIS, 1, 2]) > 1.2
            if rolls_over or abs(stance(second, 0)[0] - here[0]) > 0.7:
                continue
            joined = Scene(
                chain(actor[:end], first, width=(7, 5)),
                chain(reactor[:end], second, width=(7, 7), align=not down),
                kind,
                closest=_JOINED,
            )
            _check(joined)
        except Unusable:
            continue
        actor, reactor, peaks = joined.actor, joined.reactor, tuple(peak + end for peak in beat.peaks)
        if beat.label == last.label:
            spans[-1] = replace(last, end=len(actor), peaks=last.peaks + peaks)
        else:
            spans[-1:] = [replace(last, end=end - 4), Span(end - 4, len(actor), beat.label, peaks)]
    return actor, reactor, tuple(spans), scene.cued


def given(actor: Motion, reactor: Motion, spans: tuple[Span, ...]) -> str:
    """What the network must be told of a story, as `Entry.given`."""
    return "start" if spans[0].kind in _STRUCK and is_placed(actor, reactor) else ""


def _waiting(d: SceneBuilder, reactor: Motion, frames: int) -> Motion:
    """With a lead-in: standing, and then setting off if the motion begins under way."""
    places = track(reactor[:8])[0]
    pace = (places[3] - places[0]) / 3
    run_up = ease((np.arange(frames) - frames + 12) / 12)
    path = places[0] - pace * np.cumsum(run_up[::-1])[::-1]
    lead = d.reactors.walker.follow(path, np.full(frames, stance(reactor, 0)[1]), d.rng)
    return chain(lead, reactor, width=(9, 2), anchor=1)


def after_a_hold(
    d: SceneBuilder, actor: Motion, reactor: Motion, spans: tuple[Span, ...]
) -> tuple[Motion, Motion, tuple[Span, ...]]:
    """The actor holds the first pose for a while, as a first key does, and the reactor waits."""
    wait = d.frames(0.5, 2.5)
    reactor = _waiting(d, reactor, wait) if reactor.root[0, 1] > 0.8 else held(reactor, wait)
    later = (Span(s.start and s.start + wait, s.end + wait, s.label, tuple(p + wait for p in s.peaks)) for s in spans)
    return held(actor, wait), reactor, tuple(later)
