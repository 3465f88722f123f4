"""Moving together: copying the actor, dancing near them, and dancing hand in hand."""

import numpy as np

from moreact_core.data.staging.floor import Unusable, carry, direction, flat, solid, track
from moreact_core.data.staging.pose_layer import PoseLayer, sign
from moreact_core.data.staging.scene_builder import Scene, SceneBuilder
from moreact_core.data.staging.splice import held
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse, smooth
from moreact_core.motion.feet import contacts, plant

_FASTEST_TURN = 1.6  # radians a second that a partner can keep in front of
_STEPPING = 0.7  # m/s of one foot against the other, below which a dancer only sways


def _copy(d: SceneBuilder, pool: str, label: str) -> Scene:
    """The actor's own movement a moment later, face to face in mirror image."""
    source = d.lively(pool, d.frames(3, 9), 2)
    if d.chance(0.6):  # so that the copy cannot be recalled from the few captures
        source = plant(d.carried(source, d.between(0.5, 2.2)), contacts(source))
    if d.chance(0.2):
        source = held(source, d.frames(0.5, 2.5))
    places, headings = track(source)
    if d.start or np.abs(places - places[0]).max() > 1.5:
        raise Unusable
    source = carry(source, (places.mean(), direction(headings.mean())), (0j, 1 + 0j))
    copy = held(source, 1)[: len(source)].mirrored()
    gap = 2 * max(flat(source.joints).real.max(), 0.3) + d.between(0.3, 0.6)
    return Scene(d.actor(source), plant(copy, contacts(copy)).moved(np.pi, (0, 0, gap)), label)


def mirror(d: SceneBuilder) -> Scene:
    return _copy(d, d.pick({"exercise": 3, "other": 5, "dance": 1, "boxing": 0.5, "talk": 1, "argue": 0.5}), "mirror")


def _nearby(d: SceneBuilder, pool: str, label: str) -> Scene:
    frames, cued = d.frames(3, 8), d.chance(0.35)
    actor = d.actor(d.excerpt("dance", frames)) if cued else d.bystander(frames)
    clip = d.lively(pool, frames, 2, d.reactors)
    if np.abs(flat(clip.root) - flat(clip.root).mean()).max() > 0.9:
        raise Unusable
    return Scene(actor, d.placed(plant(clip, contacts(clip)), actor, 1.5, 2.2), label, (), cued)


def _hand_in_hand(d: SceneBuilder, label: str) -> Scene:
    """A dancing actor holds out a hand or both. The reactor takes them, and keeps as far off as the arms ask."""
    frames, pool = d.frames(3, 9), d.pick(["dance", "salsa"])
    options = [d.excerpt(pool, frames) for _ in range(6)]
    turns = [np.abs(np.diff(smooth(track(option)[1], 6.0))).max() * FPS for option in options]
    other = PoseLayer(d.actor(options[int(np.argmin(turns))]))
    if min(turns) > _FASTEST_TURN or other.joint(sk.HEAD)[:, 1].min() < 1.25:
        raise Unusable
    ways, ahead = direction(smooth(other.headings, 6.0)), np.clip(0.33 + 0.07 * d.wander(frames), 0.2, 0.46)
    goals = smooth(other.places + ways * (2 * ahead + 0.12), 4.0)
    p = PoseLayer(d.keeping_to(other.motion, goals, -ways, d.reactors.dancer, slack=0.1, travel=9))
    if rot.length(np.diff(p.ankles[:, 0] - p.ankles[:, 1], axis=0)).mean() * FPS < _STEPPING:
        raise Unusable
    holds = {side: np.ones(frames) for side in ([0, 1] if d.chance(0.55) else [d.side()])}
    for side in holds:
        if d.start or d.chance(0.4):
            holds[side] = pulse(frames, d.frames(0.8, 2), frames - d.frames(-1, 1), 11, 11)
        sway = 0.07 * d.wander(frames, 3)
        hand = solid(other.places + ways * (ahead + 1j * sign(side) * (0.2 + sway[:, 0])), 1.17 + 1.6 * sway[:, 1])
        other.hand(side, hand, holds[side])
    actor = other.done()
    p.look(actor.joints[:, sk.HEAD], np.full(frames, 0.8))
    for side, holding in holds.items():
        hand = actor.joints[:, sk.WRISTS[side]]
        p.hand(1 - side, hand + solid(ways * 0.12), holding)
        if (rot.length(p.joint(sk.WRISTS[1 - side]) - hand)[holding > 0.99] > 0.22).sum() > 0.08 * frames:
            raise Unusable
    return Scene(actor, p.done(), label)


def dance(d: SceneBuilder) -> Scene:
    how = d.pick({"copy": 3, "nearby": 5, "hand in hand": 2})
    if how == "copy":
        return _copy(d, "dance", "dance")
    return _nearby(d, d.pick(["dance", "salsa"]), "dance") if how == "nearby" else _hand_in_hand(d, "dance")


def salsa(d: SceneBuilder) -> Scene:
    return _hand_in_hand(d, "salsa") if d.chance(0.8) else _nearby(d, "salsa", "salsa")
