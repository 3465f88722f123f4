"""Which bone of a rig is which of our joints."""

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.motion import limits
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.bone_names import limbs_by_name
from moreact_core.rigs.bone_structure import Tree, limbs_by_structure
from moreact_core.rigs.bone_torso import complete
from moreact_core.rigs.calibration import across, middle
from moreact_core.rigs.rig import BoneMap, Rig, is_end_site, lineage

_LAYERS = ("DEF-", "ORG-", "")  # Rigify holds the body several times over; the skin follows the first
_MIRRORED_RIG = -0.05  # knees and toes point this far backwards, in leg lengths, when the named sides are exchanged
_UNEVEN = 3  # no upper arm or thigh is this many times as long or short as the bone below it


def _joints(heads: Array, found: dict[int, int]) -> Array:
    """(T, 22, 3), with a missing joint at its parent."""
    return heads[:, [found.get(joint, found.get(sk.PARENTS[joint], 0)) for joint in range(sk.JOINTS)]]


def _forwardness(joints: Array) -> float:
    """How far knees and toes point to the front that left and right imply, in leg lengths."""
    legs = joints[:, sk.HIPS] - joints[:, sk.ANKLES]
    front = rot.unit(rot.cross(across(joints, sk.HIPS)[:, None], legs))
    ahead = joints[:, sk.KNEES] + joints[:, sk.TOES] - 2 * joints[:, sk.ANKLES]
    return float((front * ahead).sum(-1).mean() / rot.length(legs).mean())


def _on_all_fours(joints: Array) -> Array:
    spine = middle(joints, sk.SHOULDERS) - middle(joints, sk.HIPS)
    legs = middle(joints, sk.ANKLES) - middle(joints, sk.HIPS)
    arms = middle(joints, sk.WRISTS) - middle(joints, sk.SHOULDERS)
    square = np.abs((rot.unit(spine) * rot.unit(legs)).sum(-1)) < 0.6
    return square & ((rot.unit(arms) * rot.unit(legs)).sum(-1) > 0.7)


def _are_limbs(tree: Tree, found: dict[int, int]) -> bool:
    if not set(sk.LIMB_JOINTS) <= set(found):
        return False
    joints, ends = _joints(tree.heads, found), sk.ANKLES + sk.WRISTS
    lengths = np.median(rot.length(joints - joints[:, [0, *sk.PARENTS[1:]]]), axis=0)
    ratios = lengths[sk.KNEES + sk.ELBOWS] / lengths[ends]
    return bool((np.abs(np.log(ratios)) < np.log(_UNEVEN)).all())


def _with_end_sites(tree: Tree, found: dict[int, int]) -> dict[int, int]:
    """A forearm or shin that has no bone after it ends at the wrist or ankle."""
    ends = {}
    for end in sk.WRISTS + sk.ANKLES:
        if end not in found and sk.PARENTS[end] in found:
            last = tree.chain(found[sk.PARENTS[end]])
            if tree.end_sites[last[-1]] and tree.helpers[last[1:-1]].all():
                ends[end] = last[-1]
    return found | ends


def _guess(rig: Rig, given: dict[int, int]) -> dict[int, int]:
    """As many joints as can be found."""
    whole, most = Tree(rig, rig.parents), given
    for layer in _LAYERS:
        names = {bone: name for bone, name in enumerate(rig.names) if name.startswith(layer) and not is_end_site(name)}
        found = _with_end_sites(whole, limbs_by_name(names, rig.parents) | given)
        most = max(most, found, key=len)
        if _are_limbs(whole, found):
            witnesses, turned = [whole.heads, rig.rest_heads[None]], _MIRRORED_RIG
            break
    else:
        found, witnesses, turned = limbs_by_structure(whole), [whole.heads], 0
        # A rig that names most of its limbs lacks the others, whatever a tail or a skirt may look like.
        named = {joint: bone for joint, bone in most.items() if joint in sk.LIMB_JOINTS}
        if not found or (len(named) > 6 and not set(named.values()) & set(found.values())):
            return most
    within = [[-1, *(b for b in lineage(rig.parents, bone)[:-1] if b in names)][-1] for bone in range(len(rig.names))]
    found = complete(rig, Tree(rig, tuple(within)) if layer else whole, names, found)
    if all(_forwardness(_joints(heads, found)) < turned for heads in witnesses):
        found = {sk.MIRRORED[joint]: bone for joint, bone in found.items()}
    return found


def _indices(rig: Rig, bone_map: BoneMap) -> dict[int, int]:
    for joint, bone in bone_map.items():
        if joint not in sk.JOINT_NAMES:
            raise MoReactError(f'The mapping has a joint "{joint}"; the joints are {", ".join(sk.JOINT_NAMES)}.')
        if bone and bone not in rig.names:
            raise MoReactError(f'The mapping gives {joint} the bone "{bone}", which the rig lacks; choose another.')
    return {sk.JOINT_NAMES.index(joint): rig.names.index(bone) for joint, bone in bone_map.items() if bone}


def bone_indices(rig: Rig, bone_map: BoneMap) -> dict[int, int]:
    """From our joints to the rig's bones, for a mapping that makes a body."""
    found = _indices(rig, bone_map)
    lacking = [joint for joint in sk.LIMB_JOINTS if joint not in found] or {sk.PELVIS} - found.keys()
    if missing := [sk.JOINT_NAMES[joint].replace("_", " ") for joint in lacking]:
        raise MoReactError(
            f"It is not a humanoid: no {', '.join(missing)} found; use a rig with a spine, two legs and two arms, "
            "or map its bones by hand."
        )
    bones = list(found.values())
    for joint, bone in found.items():
        if bones.count(bone) > 1:
            raise MoReactError(
                f'"{rig.names[bone]}" is mapped to {sk.JOINT_NAMES[joint]} and another joint; give each its own bone.'
            )
    joints = _joints(rig.sampled().heads, found).swapaxes(0, 1)
    ends = sk.KNEES + sk.ANKLES + sk.ELBOWS + sk.WRISTS
    for end, other in [*((end, sk.PARENTS[end]) for end in ends), sk.HIPS, sk.SHOULDERS]:
        if (joints[end] == joints[other]).all():
            raise MoReactError(
                f"It is not a humanoid: its {sk.JOINT_NAMES[other]} and {sk.JOINT_NAMES[end]} are in one place; "
                "use another rig, or map its bones by hand."
            )
    return found


def map_humanoid(rig: Rig, overrides: BoneMap | None = None) -> BoneMap:
    """By names where they tell, else by shape. `overrides` win, and an empty name leaves its joint out."""
    if len(rig.names) > limits.MAX_BONES:
        raise MoReactError(f"It has more than {limits.MAX_BONES:,} bones; use a rig with the body's bones only.")
    limits.check_numbers(rig.heads, rig.rotations)
    overrides = overrides or {}
    given = _indices(rig, overrides)
    found = _guess(rig, {joint: bone for joint, bone in given.items() if joint in sk.LIMB_JOINTS}) if rig.names else {}
    found = {joint: bone for joint, bone in found.items() if bone not in given.values()} | given
    bone_map = {
        name: rig.names[found[joint]]
        for joint, name in enumerate(sk.JOINT_NAMES)
        if joint in found and overrides.get(name) != ""
    }
    found = bone_indices(rig, bone_map)
    at_rest, posed = _joints(rig.rest_heads[None], found), _joints(rig.sampled().heads, found)
    if _on_all_fours(at_rest).all() and _on_all_fours(posed).mean() > 0.5:
        raise MoReactError(
            "It is not a humanoid: it stands on four legs, with no arms and no upright spine; use a two-legged rig."
        )
    return bone_map
