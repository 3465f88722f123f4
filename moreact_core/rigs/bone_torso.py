"""Finding the pelvis, spine, collars, neck, head and toes, once the limbs are known."""

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import REST_JOINTS, Array
from moreact_core.rigs.bone_names import is_control, side_of, words
from moreact_core.rigs.bone_structure import Tree
from moreact_core.rigs.calibration import middle
from moreact_core.rigs.rig import Rig, fork, lineage

_PELVIS_WORDS = {"hip", "hips", "pelvis"}
_TRUNK_WORDS = {*_PELVIS_WORDS, "waist", "abdomen", "spine", "chest", "torso", "neck", "head"}
# Heights run from 0 at the hips to 1 at the shoulders, and lengths are in the same measure.
_ABOVE_CHEST, _ABOVE_NECK, _ABOVE_HEAD = 1.05, 1.17, 1.55
_NEAR_HIPS = 0.4  # a bone further from them places the body, and is no pelvis
_COINCIDENT, _SHORTEST_FOOT = 0.02, 0.1


def _heights(joints: Array, low: Array, high: Array) -> Array:
    up = high - low
    return ((joints - low[..., None, :]) * up[..., None, :]).sum(-1) / rot.length(up)[..., None] ** 2


_OUR_SPINE = _heights(REST_JOINTS[sk.SPINE], middle(REST_JOINTS, sk.HIPS), middle(REST_JOINTS, sk.SHOULDERS))


def _trunk(names: dict[int, str], heights: Array, from_hips: Array) -> list[int]:
    """From the pelvis up, by names and heights alone."""
    central = [bone for bone, name in names.items() if side_of(name) is None and not is_control(name)]
    trunk = [bone for bone in central if _TRUNK_WORDS.intersection(words(names[bone]))]
    near = [bone for bone in central if from_hips[bone] < _NEAR_HIPS]
    named = [bone for bone in near if _PELVIS_WORDS.intersection(words(names[bone]))]
    pelvis = min(named or near, key=lambda bone: from_hips[bone], default=None)
    if not trunk or pelvis is None:
        return sorted((bone for bone in trunk if heights[bone] > -_NEAR_HIPS), key=lambda bone: heights[bone])
    above = [
        bone for bone in trunk if bone != pelvis and bone not in named and heights[bone] > heights[pelvis] - _COINCIDENT
    ]
    return [pelvis, *sorted(above, key=lambda bone: heights[bone])]


def _mended(tree: Tree, trunk: list[int], limbs: dict[int, int], heights: Array) -> tuple[int, ...]:
    """A hierarchy for rigs whose parts hang from controls, from the root or from nothing."""
    if not trunk or heights[trunk[0]] > 1:
        return tree.parents
    parents = dict(zip(trunk, [-1, *trunk[:-1]], strict=True))
    chest = [bone for bone in trunk if heights[bone] <= 1][-1]
    for hip, collar, shoulder in zip(sk.HIPS, sk.COLLARS, sk.SHOULDERS, strict=True):
        parents |= {limbs[hip]: trunk[0], limbs[shoulder]: limbs.get(collar, chest)}
        if collar in limbs:
            parents[limbs[collar]] = chest
    for end, toe in zip(sk.ANKLES, sk.TOES, strict=True):
        if toe in limbs:
            parents[limbs[toe]] = limbs[end]
    return tuple(parents.get(bone, parent) for bone, parent in enumerate(tree.parents))


def _neck_and_head(tree: Tree, names: dict[int, str], top: int, arms: set[int], heights: Array) -> list[int]:
    """The bones from above `top`, which carries the arms, to the head."""
    above = [bone for bone in names if top in lineage(tree.parents, bone)[:-1]]
    above = [bone for bone in above if not arms.intersection(lineage(tree.parents, bone))]
    named = [bone for bone in above if words(names[bone])[-1:] == ["head"]]
    if not above or not (named or heights[above].max() > 1):
        return []
    tip = min(named, key=lambda bone: len(lineage(tree.parents, bone))) if named else above[heights[above].argmax()]
    path = lineage(tree.parents, tip)[len(lineage(tree.parents, top)) :]
    if named:
        return path
    most_children = np.where(heights[path] > _ABOVE_NECK, 1, 2)  # the face and hair branch from the head
    branches = [
        index for index, bone in enumerate(path) if len(names.keys() & tree.children[bone]) > most_children[index]
    ]
    path = path[: min(branches, default=len(path)) + 1]
    return path[:1] + [bone for bone in path[1:] if heights[bone] < _ABOVE_HEAD]


def complete(rig: Rig, tree: Tree, names: dict[int, str], limbs: dict[int, int]) -> dict[int, int]:
    """`limbs` with every other joint that the bones in `names` offer."""
    hips, shoulders = [limbs[joint] for joint in sk.HIPS], [limbs[joint] for joint in sk.SHOULDERS]
    low, high = middle(tree.heads, hips), middle(tree.heads, shoulders)
    heights, torso = np.median(_heights(tree.heads, low, high), axis=0), np.median(rot.length(high - low))
    base, top = fork(tree.parents, *hips, *shoulders), fork(tree.parents, *shoulders)
    thigh = np.median(rot.length(tree.heads[:, limbs[sk.KNEES[0]]] - tree.heads[:, hips[0]]))
    from_hips = np.median(rot.length(tree.heads - low[:, None]), axis=0) / max(torso, thigh)  # a curled torso is short
    trunk = _trunk(names, heights, from_hips)
    heads = [bone for bone in trunk if heights[bone] > _ABOVE_CHEST]
    headless = heads and not any(top in lineage(tree.parents, bone) for bone in heads)
    if base < 0 or base == top or from_hips[base] > _NEAR_HIPS or headless:
        tree = Tree(rig, _mended(tree, trunk, limbs, heights))
        base, top = fork(tree.parents, *hips, *shoulders), fork(tree.parents, *shoulders)
    if base < 0:
        return limbs

    # A Biped's legs hang from its spine, and its collars from its neck. Neither bone can be turned on its own.
    parent = tree.parents[base]
    found = {sk.PELVIS: parent if parent >= 0 and from_hips[parent] < from_hips[base] / 3 else base}
    if "pelvis" in words(rig.names[base]) or "hips" in words(rig.names[base]):
        found[sk.PELVIS] = base
    spine = lineage(tree.parents, top)[len(lineage(tree.parents, base)) :]
    neck = _neck_and_head(
        tree, names, top, {lineage(tree.parents, b)[len(lineage(tree.parents, top))] for b in shoulders}, heights
    )
    if len(spine) > 1 and heights[top] > _ABOVE_CHEST:
        spine.pop()
    if len(spine) > len(sk.SPINE):
        spine = [spine[0], min(spine[1:-1], key=lambda bone: abs(heights[bone] - _OUR_SPINE[1])), spine[-1]]
    found |= zip(sk.SPINE, spine, strict=False)

    if neck:
        found[sk.HEAD] = neck[-1]
        apart = [bone for bone in neck[:-1] if tree.lengths[bone] > _COINCIDENT * torso] or neck[:-1]
        if apart:
            found[sk.NECK] = apart[0]
    for collar, shoulder, toe, ankle in zip(sk.COLLARS, shoulders, sk.TOES, sk.ANKLES, strict=True):
        if between := lineage(tree.parents, shoulder)[len(lineage(tree.parents, top)) : -1]:
            found[collar] = between[0]
        beyond = [bone for bone in tree.chain(limbs[ankle])[1:] if bone in names]
        if ahead := [bone for bone in beyond if tree.lengths[bone] > _SHORTEST_FOOT * torso]:
            found[toe] = ahead[0]
    return {joint: bone for joint, bone in found.items() if bone not in limbs.values()} | limbs
