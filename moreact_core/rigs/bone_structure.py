"""Finding limbs by a rig's shape, where its names say nothing."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import REST_JOINTS, Array
from moreact_core.rigs.bone_names import is_limb_helper
from moreact_core.rigs.rig import Rig, children_of, is_end_site, lineage, top_down

_POSES = 12
_LONGEST_CHAIN = 10  # collar, arm and hand, with two twist bones in each half
_IN_LINE = np.cos(np.radians(12))  # a limb that never bends further at a bone has no joint there
_DEAD_STRAIGHT = np.cos(np.radians(1))  # even at rest, few knees and elbows are straighter
_SHORTEST_LIMB = 0.12  # as a share of the longest path through the rig
_SIBLINGS, _SHORTLIST = 24, 30
_WORST_FIT = 7.0  # costs are roughly logarithms of how far each proportion is from a human's
_LEG, _ARM = np.array([sk.HIPS, sk.KNEES, sk.ANKLES]), np.array([sk.SHOULDERS, sk.ELBOWS, sk.WRISTS])


@dataclass(frozen=True, eq=False)
class _Pair:
    """Two chains that may be legs or arms."""

    bones: Array  # (3, 2): top, middle and end, on each side
    fork: int
    cost: float


class Tree:
    """A hierarchy with its lengths."""

    def __init__(self, rig: Rig, parents: tuple[int, ...]) -> None:
        self.parents, self.children = parents, children_of(parents)
        self.helpers = np.array([is_limb_helper(name) for name in rig.names])
        self.end_sites = np.array([is_end_site(name) for name in rig.names])
        self.heads = rig.heads[:: max(len(rig) // _POSES, 1)].astype(np.float64)
        above = [bone if parent < 0 else parent for bone, parent in enumerate(parents)]
        self.lengths = np.median(np.linalg.norm(self.heads - self.heads[:, above], axis=-1), axis=0)
        self.reach = np.zeros(len(parents))  # the longest path on from each bone
        for bone in reversed(top_down(parents)):
            bones = (child for child in self.children[bone] if not self.end_sites[child])
            self.reach[bone] = max(map(self.span, bones), default=0)

    def span(self, bone: int) -> float:
        return self.lengths[bone] + self.reach[bone]

    def chain(self, bone: int) -> list[int]:
        """From `bone` along its longest path."""
        chain = [bone]
        while self.children[chain[-1]] and len(chain) < _LONGEST_CHAIN:
            chain.append(max(self.children[chain[-1]], key=self.span))
        return chain


def _proportions(points: Array) -> Array:
    """The upper bones, lower bones and width of limbs (..., 3, 2, 3)."""
    bones = rot.length(np.diff(points, axis=-3)).mean(-1)
    return np.concatenate([bones, rot.length(points[..., :1, 0, :] - points[..., :1, 1, :])], axis=-1)


def _twist_costs(tree: Tree, chain: list[int], steps: Array, leading: int) -> Array:
    """For each choice of `steps` along `chain`: what speaks for its top or middle being a twist bone.

    The first `leading` bones may be in line with the limb and yet no part of it, as a collar is in a T-pose.
    """
    links = rot.unit(np.diff(tree.heads[:, chain], axis=1))
    straightness = np.pad((links[:, 1:] * links[:, :-1]).sum(-1).min(0), 1)  # at each bone, in its most bent pose
    top, middle, end = steps.T
    bends = np.cumsum(straightness < _DEAD_STRAIGHT)
    beside_a_joint = (straightness[middle] > _DEAD_STRAIGHT) & (bends[end - 1] > bends[top])
    return 2 * ((straightness[top] > _IN_LINE) & (top > leading)) + 1.5 * beside_a_joint


def _pairs(tree: Tree, ours: Array) -> list[_Pair]:
    """The mirrored chains that are most like our legs or arms."""
    upper, lower, width = _proportions(REST_JOINTS[ours])
    # A bone on the floor or at the origin is far from a body that travels, so roots are left out of the measure.
    longest = max(tree.reach[bone] for bone in range(len(tree.parents)) if len(tree.children[bone]) != 1)
    pairs = []
    for parent, children in tree.children.items():
        long = sorted((bone for bone in children if tree.reach[bone] > _SHORTEST_LIMB * longest), key=tree.span)
        for first, second in combinations(map(tree.chain, long[-_SIBLINGS:]), 2):
            steps = np.array([s for s in combinations(range(min(len(first), len(second))), 3) if s[2] - s[0] <= 6])
            if not len(steps):
                continue
            bones = np.stack([np.array(first)[steps], np.array(second)[steps]], axis=-1)
            points = tree.heads[:, bones]
            lengths = rot.length(np.diff(points, axis=-3))
            a, b, wide = np.median(_proportions(points), axis=0).T
            skipped = np.diff(steps) - 1
            # Fingers branch from a wrist, which so cannot lie within the forearm.
            branching = np.cumsum([len(tree.children[bone]) > 2 for bone in first])
            detour = np.diff(np.cumsum(tree.lengths[first])[steps]) / np.median(lengths[..., 0], axis=0) - 1
            costs = (
                10 * np.abs(detour).sum(1)  # twist bones lie on the limb's line
                + 3 * np.abs(np.log(a / b * lower / upper))
                + 0.7 * np.abs(np.log(wide / (a + b) * (upper + lower) / width))
                + 0.1 * skipped.sum(1)
                + _twist_costs(tree, first, steps, leading=int(ours is _ARM))
                + _WORST_FIT * tree.helpers[bones].any((1, 2))
                + tree.end_sites[bones[:, 2, 0]]
                + 1.5 * (branching[steps[:, 2] - 1] > branching[steps[:, 1]])
                + 0.3 * np.abs(skipped[:, 0] - skipped[:, 1])
                + 8 * np.abs(np.log(lengths[..., 0] / lengths[..., 1])).mean(0).sum(-1)
                + 20 * np.log(lengths).std(0).mean((-1, -2))
                + 2 * np.maximum(tree.reach[bones[:, 2]].mean(-1) / b - 0.9, 0)
            )
            pairs += [_Pair(bones[index], parent, costs[index]) for index in costs.argsort()[:6]]
    return sorted(pairs, key=lambda pair: pair.cost)[:_SHORTLIST]


def _figure(legs: Array, arms: Array) -> tuple[Array, Array]:
    """The legs' and arms' lengths over the torso's, and the cosine between hips and shoulders."""
    torso = rot.length(arms[..., 0, :, :].mean(-2) - legs[..., 0, :, :].mean(-2))
    lines = [rot.unit(limbs[..., 0, 0, :] - limbs[..., 0, 1, :]) for limbs in (legs, arms)]
    lengths = np.stack([_proportions(limbs)[..., :2].sum(-1) / torso for limbs in (legs, arms)], axis=-1)
    return lengths, (lines[0] * lines[1]).sum(-1)


def limbs_by_structure(tree: Tree) -> dict[int, int]:
    """From our limb joints to bones, with left and right in either order; empty if nothing is like a body."""
    best, found = _WORST_FIT, {}
    human, _ = _figure(REST_JOINTS[_LEG], REST_JOINTS[_ARM])
    for legs, arms in product(_pairs(tree, _LEG), _pairs(tree, _ARM)):
        if legs.cost + arms.cost >= best or arms.fork in [-1, *lineage(tree.parents, legs.fork)]:
            continue
        if set(legs.bones[0]) & set(lineage(tree.parents, arms.fork)):
            continue
        lengths, square = (value.mean(0) for value in _figure(tree.heads[:, legs.bones], tree.heads[:, arms.bones]))
        cost = legs.cost + arms.cost + 2 * np.abs(np.log(lengths / human)).sum() + 3 * (1 - abs(square))
        if cost < best:
            bones = np.concatenate([legs.bones, arms.bones if square > 0 else arms.bones[:, ::-1]])
            best, found = (
                cost,
                dict(zip(np.concatenate([_LEG, _ARM]).ravel().tolist(), bones.ravel().tolist(), strict=True)),
            )
    return found
