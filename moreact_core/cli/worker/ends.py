"""Loops and the takes of a set must meet at their ends, though fitting them to a rig treats each end differently."""

from dataclasses import replace

from moreact_core.cli.worker.target import Target
from moreact_core.generate.cycles import travel_of
from moreact_core.motion.motion import Motion
from moreact_core.rigs.rig import Rig
from moreact_core.rigs.to_rig import to_rig


def with_matching_ends(posed: Rig, motion: Motion, target: Target, actor: Motion | None) -> Rig:
    """`posed` with its first and last pose each fitted alone, to `actor` as each turn of its cycle begins."""
    heads, rotations = posed.heads.copy(), posed.rotations.copy()
    beside = (None, None) if actor is None else (actor[[0, 0]], travel_of(actor).onward(actor[[0, 0]]))
    for frame, other in zip((0, -1), beside, strict=True):
        alone = to_rig(motion[[frame, frame]], target.rig, target.body.bone_map, other, target.skinned)
        heads[frame], rotations[frame] = alone.heads[0], alone.rotations[0]
    return replace(posed, heads=heads, rotations=rotations)
