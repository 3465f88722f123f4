"""Physical measures of a reaction, alone and against the real partner. Lengths are metres and times seconds."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from moreact_core.metrics.judges.scene import TORSO
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

CONTACT, PLANTED, OVERLAP = 0.25, 0.03, 0.2
_STANDING_PERCENTILE = 10  # of an ankle's heights over the take: bodies differ in how high it stands
Tally = Mapping[str, float]


def distances(a: Motion, b: Motion, joints: list[int]) -> Array:
    """(T, n, n) from each of `a`'s joints to each of `b`'s."""
    return np.linalg.norm(a.joints[:, joints, None] - b.joints[:, None, joints], axis=-1)


def contacts(actor: Motion, reactor: Motion) -> Array:
    """(T, 2): whether each of the reactor's wrists is at one of the actor's limb joints."""
    return rot.length(reactor.joints[:, sk.WRISTS, None] - actor.joints[:, None, sk.LIMB_JOINTS]).min(2) < CONTACT


def spacing_error(actor: Motion, reactor: Motion, real: Motion) -> float:
    return float(np.abs(distances(reactor, actor, sk.LIMB_JOINTS) - distances(real, actor, sk.LIMB_JOINTS)).mean())


def planted_speeds(motion: Motion) -> Array:
    """The horizontal speed of each ankle on each frame that it spends at its standing height."""
    ankles = motion.joints[:, sk.ANKLES]
    low = ankles[..., 1] < np.percentile(ankles[..., 1], _STANDING_PERCENTILE, axis=0) + PLANTED
    return (np.linalg.norm(np.diff(ankles[..., ::2], axis=0), axis=-1) * motion.fps)[low[1:] & low[:-1]]


def accelerations(motion: Motion) -> Array:
    """(T - 2, 12). Row i belongs to frame i + 1."""
    return np.linalg.norm(np.diff(motion.joints[:, sk.LIMB_JOINTS], 2, axis=0), axis=-1) * motion.fps**2


def limb_speeds(motion: Motion) -> Array:
    """(T - 1, 12) about the pelvis, so that a frozen body earns nothing by gliding."""
    limbs = motion.joints[:, sk.LIMB_JOINTS] - motion.root[:, None]
    return np.linalg.norm(np.diff(limbs, axis=0), axis=-1) * motion.fps


def bone_change(motion: Motion) -> float:
    """The most by which any bone's length varies."""
    return float(np.ptp(rot.length(motion.joints[:, 1:] - motion.joints[:, sk.PARENTS[1:]]), axis=0).max())


def overlaps(a: Motion, b: Motion) -> Array:
    """(T,): whether any two joints of the spines, from pelvis to head, are too close."""
    return distances(a, b, TORSO).min((1, 2)) < OVERLAP


def difference(a: Motion, b: Motion) -> float:
    """The mean distance between the same joints of two takes."""
    return float(np.linalg.norm(a.joints[:, sk.LIMB_JOINTS] - b.joints[:, sk.LIMB_JOINTS], axis=-1).mean())


def tally(actor: Motion, reactor: Motion, real: Motion, hug: bool = False) -> Tally:
    """One pair's sums, for `summarise`."""
    made, true, sliding = contacts(actor, reactor), contacts(actor, real), planted_speeds(reactor)
    sums = {
        "pairs": 1,
        "shared_contacts": 2 * (made & true).sum(),
        "contacts": made.sum() + true.sum(),
        "spacing": spacing_error(actor, reactor, real),
        "sliding": sliding.sum(),
        "planted": sliding.size,
        "acceleration": accelerations(reactor).sum(),
        "real_acceleration": accelerations(real).sum(),
        "speed": limb_speeds(reactor).sum(),
        "real_speed": limb_speeds(real).sum(),
        "overlaps": 0 if hug else overlaps(actor, reactor).sum(),
        "frames": 0 if hug else len(actor),
        "bone_change": bone_change(reactor),
    }
    return {name: float(value) for name, value in sums.items()}


_RATIOS = {
    "contact_f1": ("shared_contacts", "contacts"),
    "spacing_error": ("spacing", "pairs"),
    "foot_slide": ("sliding", "planted"),
    "acceleration_ratio": ("acceleration", "real_acceleration"),
    "limb_speed_ratio": ("speed", "real_speed"),
    "torso_overlap": ("overlaps", "frames"),
}


def summarise(tallies: Sequence[Tally]) -> dict[str, float]:
    """A measure with nothing to count, such as contact where nobody touches, is left out."""
    if not tallies:
        return {}
    total = {name: sum(each[name] for each in tallies) for name in tallies[0]}
    ratios = {name: total[over] / total[under] for name, (over, under) in _RATIOS.items() if total[under]}
    return ratios | {"bone_change": max(each["bone_change"] for each in tallies)}


def physical_measures(triples: Iterable[tuple[Motion, Motion, Motion]]) -> dict[str, float]:
    """Of (actor, reactor, real reactor) triples."""
    return summarise([tally(*triple) for triple in triples])
