"""Which bone of a rig is which of our joints."""

from itertools import combinations

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.motion import skeleton as sk
from moreact_core.motion.bone_names import limbs_by_name, words
from moreact_core.motion.rig import BoneMap, Rig, fork, lineage


def map_humanoid(rig: Rig) -> BoneMap:
    rig = rig.sampled()
    parents = rig.parents
    found = limbs_by_name(dict(enumerate(rig.names)), parents)
    bone_map = {sk.JOINT_NAMES[joint]: rig.names[bone] for joint, bone in found.items()}
    bone_indices(rig, bone_map)
    chest = fork(parents, *(found[j] for j in sk.SHOULDERS))
    found[0] = fork(parents, chest, *(found[j] for j in sk.HIPS))
    spine = lineage(parents, chest)[len(lineage(parents, found[0])) :]
    if len(spine) > 3:
        spine = [spine[0], spine[len(spine) // 2 - 1], spine[-1]]
    found.update(zip(sk.SPINE, spine))
    for joint, word in ((sk.NECK, "neck"), (sk.HEAD, "head")):
        for bone, name in enumerate(rig.names):
            if words(name)[-1:] == [word] and np.abs(rig.rest_heads[bone] - rig.rest_heads[chest]).max() > 0:
                found.setdefault(joint, bone)
    return {sk.JOINT_NAMES[joint]: rig.names[found[joint]] for joint in sorted(found)}


def bone_indices(rig: Rig, bone_map: BoneMap) -> dict[int, int]:
    missing = [sk.JOINT_NAMES[j] for j in sk.LIMB_JOINTS if sk.JOINT_NAMES[j] not in bone_map]
    if missing:
        raise MoReactError(f"Not a humanoid: {missing}")
    return {sk.JOINT_NAMES.index(joint): rig.names.index(bone) for joint, bone in bone_map.items()}
