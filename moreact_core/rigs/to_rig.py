"""A Motion on any humanoid rig's own proportions, with its feet planted and its touches kept."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import fit, smooth
from moreact_core.motion.feet import contacts, stand_on
from moreact_core.motion.ik import reach
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.skeleton import PARENTS, REST_OFFSETS, Array
from moreact_core.rigs import ground
from moreact_core.rigs.calibration import Calibration, X, Y, calibrate, ramp
from moreact_core.rigs.carriers import carriers, rest_body
from moreact_core.rigs.from_rig import axes_of, body_of, bone_offsets, with_flat_soles
from moreact_core.rigs.humanoid import bone_indices
from moreact_core.rigs.rig import BoneMap, Rig

# Lengths are metres at size 1.
_SAME_BODY = 5e-4
_TOUCH = (0.4, 0.25)  # from a wrist to the actor's nearest joint: a touch begins, and is whole
_GROUNDED = (0.12, 0.03)  # likewise for a foot above its standing height
_LONGEST_STEP_IN = 0.3  # how far the body may move up so that a short arm reaches
_STRAIGHTEST = 0.97  # the share of its length to which an arm stretches before the body moves
_SETTLING, _GRIP = 0.08, 2e3  # seconds over which a correction eases; how much more a planted foot resists it


def _legs(offsets: Array) -> float:
    return float(rot.length(offsets[sk.KNEES + sk.ANKLES]).sum())


def _measure(rig: Rig, bone_map: BoneMap, space: Space) -> tuple[Calibration, Array]:
    """The rig's calibration and its bones in metres. Its animation is consulted only if its rest pose is no guide."""
    found = bone_indices(rig, bone_map)
    calibration = calibrate(rig.at_rest(), found)
    if not calibration.from_rest:
        calibration = calibrate(rig, found)
        calibration = with_flat_soles(rig, calibration, axes_of(rig, calibration))
    return calibration, bone_offsets(*body_of(rig.at_rest(), calibration)[:2]) * space.metres_per_unit


def rig_size(rig: Rig, bone_map: BoneMap, space: Space) -> float:
    """The `Motion.size` that suits the rig: the one with its legs, so that the steps fit."""
    return _legs(_measure(rig, bone_map, space)[1]) / _legs(REST_OFFSETS)


def _without_missing_joints(motion: Motion, mapped: Array) -> Array:
    """Rotations in which the joints that a rig lacks do not turn, and the others make up for it."""
    world = motion.world_rotations.copy()
    spine = [joint for joint in sk.SPINE if mapped[joint]]
    if spine:
        world[:, spine[-1]] = world[:, sk.CHEST]
    for joint in np.flatnonzero(~mapped):
        world[:, joint] = world[:, PARENTS[joint]]
    world[:, 1:] = rot.inverse(world[:, PARENTS[1:]]) @ world[:, 1:]
    return world


def _touching(motion: Motion, actor: Motion) -> Array:
    """(T, 2) from 0 to 1."""
    gaps = rot.length(motion.joints[:, sk.WRISTS, None] - actor.joints[:, None]).min(-1) / motion.size
    return ramp(smooth(gaps, _SETTLING * motion.fps), _TOUCH)


def _step_in(body: Motion, wrists: Array, touching: Array) -> Motion:
    way = wrists - body.joints[:, sk.SHOULDERS]
    arms = rot.length(body.offsets[sk.ELBOWS]) + rot.length(body.offsets[sk.WRISTS])
    # The body moves over the floor only, so the more an arm points up or down, the further it has to go.
    level, within = way * (1, 0, 1), np.sqrt(np.maximum((_STRAIGHTEST * arms) ** 2 - way[..., 1] ** 2, (arms / 2) ** 2))
    short = np.clip(rot.length(level) - within, 0, _LONGEST_STEP_IN * body.size) * touching
    steps = (rot.unit(level) * short[..., None])[np.arange(len(body)), short.argmax(1)]
    weights = 0.05 + touching.max(1)
    eased = fit(steps, weights, np.zeros((1, 3)), np.full(1, (_SETTLING * body.fps) ** 2))
    return replace(body, root=body.root + eased)


def _lower_heels(body: Motion, motion: Motion, grounded: Array) -> Motion:
    """A longer foot tips less for the same rise of the heel, or its toes would go through the floor."""
    shorter = np.minimum(motion.offsets[sk.TOES, 2] / np.maximum(body.offsets[sk.TOES, 2], 1e-6), 1)
    tipped = np.clip(-motion.world_rotations[:, sk.ANKLES, 1, 2], 0, 1)
    back = rot.from_rotvec(((np.arcsin(tipped * shorter) - np.arcsin(tipped)) * grounded)[..., None] * X)
    rotations = body.rotations.copy()
    rotations[:, sk.ANKLES] = rotations[:, sk.ANKLES] @ back
    rotations[:, sk.TOES] = rot.inverse(back) @ rotations[:, sk.TOES]
    return replace(body, rotations=rotations)


def _on_its_feet(body: Motion, motion: Motion, level: float) -> Motion:
    """Each foot goes where `body`'s own legs take it, except that it is still and down whenever `motion`'s is."""
    ankles, size = motion.joints[:, sk.ANKLES], motion.size
    lifted = np.minimum(ankles[..., 1] / size - sk.ANKLE_HEIGHT, motion.joints[:, sk.TOES, 1] / size - sk.TOE_HEIGHT)
    grounded, heights = ramp(lifted, _GROUNDED), ankles[..., 1] + level

    stiffness = (_SETTLING * body.fps) ** 2
    gaps, weights = heights - body.joints[:, sk.ANKLES, 1], grounded + 1e-4
    rise = fit(np.average(gaps, 1, weights)[:, None], weights.sum(1), np.zeros((1, 1)), np.full(1, stiffness / 16))
    body = replace(body, root=body.root + rise * Y)

    targets = body.joints[:, sk.ANKLES]
    down = contacts(motion)[:-1] if len(motion) > 1 else np.zeros((0, 4), dtype=bool)
    for side in range(2):
        grip = stiffness * (1 + _GRIP * down[:, side::2].any(1))
        apart = fit(targets[:, side] - ankles[:, side], np.ones(len(body)), np.zeros((1, 3)), grip)
        targets[:, side, ::2] = (ankles[:, side] + apart)[:, ::2]
    targets[..., 1] += (heights - targets[..., 1]) * grounded
    return _lower_heels(stand_on(body, targets), motion, grounded)


def _standing_level(rig: Rig, calibration: Calibration, motion: Motion) -> float:
    """How much higher the rig's planted ankles are than the motion's. A rig on the same floor keeps its level."""
    joints, frames = calibration.pose(rig.at_rest())
    level = float(motion.space.to_core(joints[0, sk.ANKLES])[:, 1].mean()) - sk.ANKLE_HEIGHT * motion.size
    upright = (motion.space.axes @ frames[0, sk.PELVIS])[1, 1] > 0.95
    return level if calibration.from_rest and upright and abs(level) < ground.SAME_FLOOR * motion.size else 0.0


def to_rig(
    motion: Motion, rig: Rig, bone_map: BoneMap, actor: Motion | None = None, skinned: Collection[int] = ()
) -> Rig:
    """`rig` as it performs `motion`, in the motion's space. Bones outside `bone_map` ride on their `carriers`.

    The motion should have the size that `rig_size` gives. Hands that touch `actor` are kept where they are.
    """
    space = motion.space
    calibration, offsets = _measure(rig, bone_map, space)
    body = replace(motion, rotations=_without_missing_joints(motion, calibration.mapped), offsets=offsets)
    if np.abs(offsets - motion.offsets).max() > _SAME_BODY or not calibration.mapped.all():
        shift = (motion.joints - body.joints)[:, sk.HIPS].mean(1)
        body = replace(body, root=body.root + shift)
        wrists = motion.joints[:, sk.WRISTS]
        touching = np.zeros((len(motion), 2)) if actor is None else _touching(motion, actor)
        body = _step_in(body, wrists, touching)
        body = _on_its_feet(body, motion, _standing_level(rig, calibration, motion))
        own = body.joints[:, sk.WRISTS]
        targets = own + (wrists - own) * touching[..., None]
        body = reach(body, {wrist: targets[:, side] for side, wrist in enumerate(sk.WRISTS)})

    rest = rest_body(rig, calibration)
    turns = space.axes.T @ body.world_rotations @ rot.inverse(rest.frames)
    places = space.from_core(body.joints)
    heads, rotations = (np.repeat(still[None], len(motion), 0) for still in (rig.rest_heads, rig.rest_rotations))
    for bone, joint in carriers(rig, rest, skinned).items():
        heads[:, bone] = places[:, joint] + turns[:, joint] @ (rig.rest_heads[bone] - rest.joints[joint])
        rotations[:, bone] = turns[:, joint] @ rig.rest_rotations[bone]
    return replace(rig, heads=heads, rotations=rotations, fps=motion.fps)
