"""Rigs in the conventions of real programs, built around a known motion."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from moreact_core import Motion
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.rigs import examples
from moreact_core.rigs.rig import Rig, top_down

# The pelvis, three spine bones, neck and head; then hip, knee, ankle, toe, collar, shoulder, elbow and wrist.
# A dash is a bone that the rig lacks.
CONVENTIONS = {
    "mixamo": (
        "mixamorig:",
        "Hips Spine Spine1 Spine2 Neck Head",
        "Left{} Right{}",
        "UpLeg Leg Foot ToeBase Shoulder Arm ForeArm Hand",
    ),
    "unreal": (
        "",
        "pelvis spine_01 spine_02 spine_03 neck_01 head",
        "{}_l {}_r",
        "thigh calf foot ball clavicle upperarm lowerarm hand",
    ),
    "vrm": (
        "J_Bip_",
        "C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Head",
        "L_{} R_{}",
        "UpperLeg LowerLeg Foot ToeBase Shoulder UpperArm LowerArm Hand",
    ),
    "daz": ("", "hip abdomen chest - neck head", "l{} r{}", "Thigh Shin Foot - Collar Shldr ForeArm Hand"),
    "genesis": (
        "",
        "hip abdomenLower chestLower chestUpper neckLower head",
        "l{} r{}",
        "ThighBend Shin Foot Toe Collar ShldrBend ForearmBend Hand",
    ),
    "creator": (
        "CC_Base_",
        "Hip Waist Spine01 Spine02 NeckTwist01 Head",
        "L_{} R_{}",
        "Thigh Calf Foot ToeBase Clavicle Upperarm Forearm Hand",
    ),
    "biped": (
        "Bip01 ",
        "Pelvis Spine Spine1 Spine2 Neck Head",
        "L~{} R~{}",
        "Thigh Calf Foot Toe0 Clavicle UpperArm Forearm Hand",
    ),
    "xsens": (
        "",
        "Hips Chest Chest2 Chest3 Neck Head",
        "Left{} Right{}",
        "Hip Knee Ankle Toe Collar Shoulder Elbow Wrist",
    ),
    "smpl": (
        "",
        "pelvis spine1 spine2 spine3 neck head",
        "left_{} right_{}",
        "hip knee ankle foot collar shoulder elbow wrist",
    ),
    "smpl_fbx": (
        "f_avg_",
        "Pelvis Spine1 Spine2 Spine3 Neck Head",
        "L_{} R_{}",
        "Hip Knee Ankle Foot Collar Shoulder Elbow Wrist",
    ),
    "rigify": (
        "DEF-",
        "spine spine.001 spine.002 spine.003 spine.004 spine.006",
        "{}.L {}.R",
        "thigh shin foot toe shoulder upper_arm forearm hand",
    ),
    "game": ("", "Body Torso - - - Head", "{}.L {}.R", "UpperLeg LowerLeg Foot - - UpperArm LowerArm Hand"),
}
_CENTRE = [sk.PELVIS, *sk.SPINE, sk.NECK, sk.HEAD]
_PAIRS = [sk.HIPS, sk.KNEES, sk.ANKLES, sk.TOES, sk.COLLARS, sk.SHOULDERS, sk.ELBOWS, sk.WRISTS]
ARM_DROPS = {"T": 0.0, "A": 0.75, "down": 1.45, "along X": 0.0}


@cache
def performance():
    """Steps and a handshake, then punches."""
    first, second = examples.handshake()[::2], examples.punches()[::2]
    rotations, root = (
        np.concatenate([getattr(take, name) for take in (first, second)]) for name in ("rotations", "root")
    )
    return Motion(rotations, root, 15)


def names_of(convention):
    prefix, centre, sides, limbs = CONVENTIONS[convention]
    names = dict(zip(_CENTRE, centre.split(), strict=True))
    for pair, stem in zip(_PAIRS, limbs.split(), strict=True):
        names |= {joint: side.format(stem) for joint, side in zip(pair, sides.split(), strict=True) if stem != "-"}
    return {joint: prefix + name.replace("~", " ") for joint, name in sorted(names.items()) if name != "-"}


def proportions(rng, spread=0.15):
    """Our offsets, with each bone lengthened or shortened alike on both sides."""
    factors = rng.uniform(1 - spread, 1 + spread, sk.JOINTS)
    factors = np.minimum(factors, factors[sk.MIRRORED])
    factors[sk.HIPS + sk.TOES] = 1
    return sk.REST_OFFSETS * factors[:, None]


def _helpers(names, offsets, parents):
    """Twist bones, fingers, a face, hair, a tail and IK targets, as (name, parent, carrying joint, place in it)."""
    extras = []
    for joint in sk.KNEES + sk.ELBOWS + sk.WRISTS + sk.ANKLES:
        upper = sk.PARENTS[joint]
        extras.append((f"{names[upper]}_twist", names[upper], upper, offsets[joint] / 2))
        if joint not in sk.ANKLES:
            parents[names[joint]] = extras[-1][0]

    def chain(stem, joint, start, step, count):
        for index in range(count):
            parent = f"{stem}{index - 1}" if index else names[joint]
            extras.append((f"{stem}{index}", parent, joint, np.add(start, np.multiply(step, index))))

    for wrist, flip in zip(sk.WRISTS, (1, -1), strict=True):
        for finger, stem in enumerate(("Thumb", "Index", "Pinky")):
            chain(names[wrist] + stem, wrist, (0.08 * flip, 0, 0.03 - 0.03 * finger), (0.03 * flip, 0, 0), 3)
        chain(f"hair{flip}_", sk.HEAD, (0.08 * flip, 0.1, -0.05), (0.01 * flip, -0.1, -0.01), 5)
        chain(f"eye{flip}_", sk.HEAD, (0.03 * flip, 0.08, 0.08), (0, 0, 0), 1)
    chain("tail", sk.PELVIS, (0, -0.05, -0.1), (0, -0.1, -0.12), 6)
    for ankle, side in zip(sk.ANKLES, "lr", strict=True):
        extras.append((f"ik_foot_{side}", "root", ankle, np.zeros(3)))
    return extras


def build(motion, convention="mixamo", rest="T", seed=0, helpers=False, axes=None, unit=1.0, shift=(0, 0, 0)):
    """A rig that performs `motion`, and the mapping that is right for it. `axes` turns our space into the rig's."""
    names = names_of(convention)
    axes = np.eye(3) if axes is None else np.asarray(axes)
    rotations = motion.rotations.copy()
    rotations[:, [joint for joint in range(sk.JOINTS) if joint not in names]] = np.eye(3)
    motion = replace(motion, rotations=rotations)
    pose = np.tile(np.eye(3), (1, sk.JOINTS, 1, 1))
    pose[0, sk.SHOULDERS] = rot.from_rotvec(np.array([[0, 0, -1.0], [0, 0, 1.0]]) * ARM_DROPS[rest])
    standing = Motion(pose, np.zeros((1, 3)), motion.fps, motion.offsets)
    standing = standing.moved(0, (0, sk.ANKLE_HEIGHT * motion.size - standing.joints[0, sk.ANKLES[0], 1], 0))

    def above(joint):
        parent = sk.PARENTS[joint]
        return "root" if parent < 0 else names.get(parent) or above(parent)

    parents = {name: above(joint) for joint, name in names.items()}
    bones = [(name, None, joint, np.zeros(3)) for joint, name in names.items()]
    bones += _helpers(names, motion.offsets, parents) if helpers else []
    order = ["root", *(bone[0] for bone in bones)]
    parents = (-1, *(order.index(parent or parents[name]) for name, parent, _, _ in bones))
    carriers, places = [bone[2] for bone in bones], np.array([bone[3] for bone in bones])
    rolls = Rotation.random(len(bones), random_state=seed).as_matrix()

    def world(take):
        frames = take.world_rotations[:, carriers]
        heads = np.insert(take.joints[:, carriers] + rot.rotate(frames, places), 0, 0, axis=1)
        return heads @ axes.T / unit + shift, axes @ np.insert(frames @ rolls, 0, np.eye(3), axis=1)

    (rest_heads,), (rest_rotations,) = world(standing)
    if rest == "along X":
        local = [rest_rotations[p].T @ (rest_heads[b] - rest_heads[p]) for b, p in enumerate(parents)]
        for bone in top_down(parents)[1:]:
            parent = parents[bone]
            rest_heads[bone] = rest_heads[parent] + rest_rotations[parent] @ local[bone]
            if bone in parents:
                rest_rotations[bone] = rot.between(local[parents.index(bone)], np.array([1.0, 0, 0]))
    rig = Rig(tuple(order), parents, rest_heads, rest_rotations, *world(motion), motion.fps)
    return rig, {sk.JOINT_NAMES[joint]: name for joint, name in names.items()}


def anonymous(rig, seed=0):
    """With meaningless names, in a shuffled order. Also the old name of each new one."""
    order = np.random.default_rng(seed).permutation(len(rig.names))
    place = {-1: -1} | {int(old): new for new, old in enumerate(order)}
    names = tuple(f"Bone.{index:03}" for index in range(len(order)))
    shuffled = Rig(
        names, tuple(place[rig.parents[old]] for old in order), rig.rest_heads[order], rig.rest_rotations[order],
        rig.heads[:, order], rig.rotations[:, order], rig.fps, rig.up,
    )  # fmt: skip
    return shuffled, {name: rig.names[old] for name, old in zip(names, order, strict=True)}


def as_bvh(rig, order="ZXY", positions=None):
    """The rig below its "root". `positions` on every joint are "whole", or "extra" to the offset."""
    world = rig.rotations.astype(float) @ rot.inverse(rig.rest_rotations)
    lines, columns = ["HIERARCHY"], []

    def describe(bone, top):
        parent = rig.parents[bone]
        offset = np.zeros(3) if top else rig.rest_heads[bone] - rig.rest_heads[parent]
        channels = [f"{axis}position" for axis in "XYZ"] if top or positions else []
        if channels:
            columns.append(rig.heads[:, bone] if top else np.tile(offset * (positions == "whole"), (len(rig), 1)))
        local = world[:, bone] if top else rot.inverse(world[:, parent]) @ world[:, bone]
        columns.append(Rotation.from_matrix(local).as_euler(order, degrees=True, suppress_warnings=True))
        channels += [f"{axis}rotation" for axis in order]
        lines.extend([f"{'ROOT' if top else 'JOINT'} {rig.names[bone]}", "{", "OFFSET {} {} {}".format(*offset)])
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        for child in [child for child, above in enumerate(rig.parents) if above == bone]:
            describe(child, False)
        lines.extend(["}"] if bone in rig.parents else ["End Site", "{", "OFFSET 0 0 0", "}", "}"])

    describe(1, True)
    lines += ["MOTION", f"Frames: {len(rig)}", f"Frame Time: {1 / rig.fps:.6f}"]
    lines += [" ".join(f"{value:.6f}" for value in frame) for frame in np.concatenate(columns, axis=1)]
    return "\n".join(lines) + "\n"


def degrees_between(a, b):
    """For rotations."""
    return np.degrees(rot.length(rot.to_rotvec(rot.inverse(a) @ b)))
