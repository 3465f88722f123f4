"""Lying where a simulated fall left the body, and getting up from there by the capture that fits."""

from dataclasses import replace

import numpy as np

from moreact_core.data.staging.floor import Unusable, carry, flat, solid, stance, turn
from moreact_core.data.staging.impacts import fallen
from moreact_core.data.staging.scene_builder import ORIGIN, Scene, SceneBuilder
from moreact_core.data.staging.splice import chain, held, retimed
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.blend import above_floor, blend_in
from moreact_core.motion.curves import ease
from moreact_core.motion.motion import Motion
from moreact_core.physics.impact import Impulse

_POOLS = ("rise", "rise_back", "rise_front", "rise_to_crouch")
_TRUNK = [sk.PELVIS, sk.CHEST, sk.NECK, *sk.HIPS, *sk.SHOULDERS]
_FLAT = 0.4  # metres: the height of the head in a frame from which a rise may be joined
_ROLL = 1.5  # how far the trunk's upward direction may be from a capture's: a little over a quarter turn
_CROUCHED = 1.1  # metres: the height of the head of someone who has yet to stand
_GATHERING = 14  # frames in which the limbs go from where they lay to the capture's
_RISING = (2.3, 3.3)  # seconds from lying to standing


def _somewhere(d: SceneBuilder, actor: Motion) -> Motion:
    """One frame of someone who has fallen near the actor."""
    way = turn(d.pick({np.pi: 5, 0: 3, np.pi / 2: 1, -np.pi / 2: 1}) + d.spread(0.3))
    push = Impulse(1, sk.CHEST, solid(way * d.between(55, 95)), seconds=0.12)
    pose = fallen(d, held(d.still(6, d.reactors)[:1], 0, 4 * FPS), 1, [push])[-1:]
    return carry(pose, (stance(pose, 0)[0], ORIGIN[1]), d.viewpoint(actor, 1.9, 2.8))


def _laid_over(clip: Motion, pose: Motion) -> Motion:
    """Turned and moved so that its first frame's trunk lies along that of `pose`."""
    mine, theirs = (flat(motion[:1].joints[0, _TRUNK]) for motion in (clip, pose))
    spin = ((theirs - theirs.mean()) * (mine - mine.mean()).conj()).sum()
    return carry(clip, (mine.mean(), 1), (theirs.mean(), spin))


def _rise_from(d: SceneBuilder, pose: Motion) -> Motion:
    """A captured rise that begins with the same side down as `pose`, and with limbs as like as chance allows."""
    ups, options = pose.world_rotations[0, [sk.PELVIS, sk.CHEST], 1], {}
    for clip in (clip for pool in _POOLS for _, clip in d.reactors.pools[pool]):
        lying = clip.world_rotations[: int(np.argmax(clip.joints[:, sk.HEAD, 1] > _FLAT)), [sk.PELVIS, sk.CHEST], 1]
        rolls = rot.length(lying - ups).mean(-1)
        if len(rolls) and rolls.min() < _ROLL:
            first = int(rolls.argmin())
            unlike = 6 * rolls[first] + 20 * np.abs(clip.rotations[first, 1:] - pose.rotations[0, 1:]).mean()
            options[clip, first] = np.exp(-unlike)
    clip, first = d.pick(options)
    rise = clip[first:]
    if rise[-1:].joints[0, sk.HEAD, 1] < _CROUCHED:
        rise = chain(rise, d.reactors.clip("rise_from_crouch", d.rng))
    rise = _laid_over(retimed(rise, max(rise.seconds / d.between(*_RISING), 1.0)), pose)
    rise = held(rise, _GATHERING // 2)
    staying = 1 - ease(np.arange(_GATHERING + 1) / _GATHERING)
    return above_floor(blend_in(rise, held(pose, 0, _GATHERING), 0, staying))


def _beside(d: SceneBuilder, frames: int, pose: Motion | None) -> tuple[Motion, Motion]:
    """An actor and a lying pose. A `pose` that is given is as seen by an actor at the origin."""
    actor = d.bystander(frames)
    if pose is None:
        return actor, _somewhere(d, actor)
    return carry(actor, stance(actor, 0), ORIGIN), pose


def lie(d: SceneBuilder, pose: Motion | None = None) -> Scene:
    actor, pose = _beside(d, d.frames(2, 8), pose)
    reactor = held(pose, 0, len(actor) - 1)
    breath = 0.02 * np.sin(np.arange(len(actor)) * d.between(0.1, 0.2))
    rotations = reactor.rotations.copy()
    rotations[:, sk.CHEST] = rot.from_rotvec(breath[:, None] * (1, 0, 0)) @ rotations[:, sk.CHEST]
    return Scene(actor, replace(reactor, rotations=rotations), "lie", cued=False)


def get_up(d: SceneBuilder, pose: Motion | None = None) -> Scene:
    wait = d.frames(0.1, 0.7)
    actor, pose = _beside(d, wait + d.frames(4.4, 6), pose)
    rise = _rise_from(d, pose)
    if wait + len(rise) > len(actor) - 8:
        raise Unusable
    reactor = d.then_watching(held(rise, wait), actor, width=(7, 8))
    return Scene(actor, reactor, "get_up", (wait + len(rise) // 2,), cued=False)


FROM_THE_FLOOR = {"lie": lie, "get_up": get_up}
