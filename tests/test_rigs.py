"""Mapping any humanoid, reading its motion and putting a motion on it."""

from dataclasses import replace

import numpy as np
import pytest
from rig_factory import ARM_DROPS, CONVENTIONS, anonymous, build, degrees_between, performance, proportions
from scipy.spatial.transform import Rotation

from moreact_core import MoReactError, Motion
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.feet import contacts
from moreact_core.motion.motion import Space
from moreact_core.rigs import examples
from moreact_core.rigs.from_joints import from_joints
from moreact_core.rigs.from_rig import to_motion
from moreact_core.rigs.ground import Z_UP_AXES
from moreact_core.rigs.humanoid import map_humanoid
from moreact_core.rigs.rig import Z_UP, from_matrices
from moreact_core.rigs.to_rig import rig_size, to_rig

ENDS = sk.KNEES + sk.ANKLES + sk.ELBOWS + sk.WRISTS


def reshaped(seed, spread=0.15):
    return replace(performance(), offsets=proportions(np.random.default_rng(seed), spread))


def heads_of(rig, bone_map, joints):
    return rig.heads[:, [rig.names.index(bone_map[sk.JOINT_NAMES[joint]]) for joint in joints]]


@pytest.mark.parametrize("helpers", [False, True])
@pytest.mark.parametrize("convention", CONVENTIONS)
def test_names_map_in_any_letter_case(convention, helpers):
    rig, expected = build(reshaped(0), convention, "A", helpers=helpers)
    for case in (str, str.lower, str.upper):
        renamed = replace(rig, names=tuple(map(case, rig.names)))
        assert map_humanoid(renamed) == {joint: case(bone) for joint, bone in expected.items()}


@pytest.mark.parametrize("seed", range(24))
def test_meaningless_names_map_by_structure(seed):
    rest, turn = list(ARM_DROPS)[seed % 4], Rotation.random(random_state=seed).as_matrix()
    convention = ("mixamo", "daz", "game")[seed % 3]
    rig, expected = build(reshaped(seed, 0.25), convention, rest, seed, seed % 5 > 1, turn, 10.0 ** -(seed % 3))
    hidden, names = anonymous(rig.at_rest() if convention == "mixamo" and rest != "along X" else rig, seed)
    assert {joint: names[bone] for joint, bone in map_humanoid(hidden).items()} == expected


def test_limbs_that_hang_from_the_root_still_map():
    rig, expected = build(reshaped(1), "rigify")
    loose = [rig.names.index(expected[sk.JOINT_NAMES[joint]]) for joint in sk.HIPS + sk.COLLARS + sk.SHOULDERS]
    flat = replace(rig, parents=tuple(0 if bone in loose else parent for bone, parent in enumerate(rig.parents)))
    assert map_humanoid(flat) == expected


def test_a_mirrored_object_faces_the_way_its_toes_point():
    rig, _ = build(performance())

    def mirrored(heads, rotations):
        matrices = np.concatenate([rotations * 0.01, heads[..., None]], axis=-1)
        return np.diag([-1, 1, 1]) @ matrices

    rest, pose = mirrored(rig.rest_heads, rig.rest_rotations), mirrored(rig.heads, rig.rotations)
    motion = to_motion(from_matrices(rig.names, rig.parents, rest, pose, rig.fps))
    assert degrees_between(motion.rotations, performance().mirrored().rotations).max() < 0.5


def test_overrides_correct_the_mapping():
    rig, expected = build(performance(), helpers=True)
    bone_map = map_humanoid(rig, {"neck": "", "left_wrist": "mixamorig:LeftHandIndex0"})
    expected.pop("neck")
    assert bone_map == expected | {"left_wrist": "mixamorig:LeftHandIndex0"}
    with pytest.raises(MoReactError, match="which the rig lacks"):
        map_humanoid(rig, {"head": "Skull"})
    with pytest.raises(MoReactError, match="give each its own"):
        map_humanoid(rig, {"head": "tail0", "neck": "tail0"})


def test_missing_parts_are_named():
    rig, _ = build(performance())
    count = rig.names.index("mixamorig:LeftForeArm")
    armless = replace(
        rig, names=rig.names[:count], parents=rig.parents[:count], rest_heads=rig.rest_heads[:count],
        rest_rotations=rig.rest_rotations[:count], heads=rig.heads[:, :count], rotations=rig.rotations[:, :count],
    )  # fmt: skip
    with pytest.raises(MoReactError, match="no left elbow, right elbow, left wrist, right wrist found"):
        map_humanoid(armless)


def test_a_four_legged_rig_is_refused():
    pose = np.tile(np.eye(3), (1, sk.JOINTS, 1, 1))
    pose[0, [sk.PELVIS, *sk.HIPS]] = rot.from_rotvec(np.array([[1.5, 0, 0], [-1.5, 0, 0], [-1.5, 0, 0]]))
    pose[0, sk.SHOULDERS] = rot.from_yaw(np.array([-1.5, 1.5]))
    rig, _ = build(Motion(pose, np.zeros((1, 3)), 30))
    with pytest.raises(MoReactError, match="four legs"):
        map_humanoid(replace(rig, rest_heads=rig.heads[0], rest_rotations=rig.rotations[0]))


@pytest.mark.parametrize("rest", ARM_DROPS)
@pytest.mark.parametrize("seed", range(3))
def test_rotations_mean_the_same_on_any_rest_pose_and_roll(rest, seed):
    source = reshaped(seed)
    axes, unit = [(np.eye(3), 0.01), (Z_UP_AXES.T, 0.0254), (Z_UP_AXES, 1.0)][seed]
    rig, bone_map = build(source, "unreal", rest, seed, True, axes, unit, (3, 4, 5))
    motion = to_motion(rig)
    assert motion.space.metres_per_unit == unit
    assert np.allclose(motion.space.axes, axes.T)
    limbs = motion.space.to_core(heads_of(rig, bone_map, sk.LIMB_JOINTS))
    assert np.abs(motion.joints[:, sk.LIMB_JOINTS] - limbs).max() < 0.001
    errors = degrees_between(motion.world_rotations, source.world_rotations)
    assert errors[:, sk.LIMB_JOINTS].max() < (12 if rest == "along X" else 5)
    assert np.median(motion.joints[:10, sk.ANKLES, 1]) == pytest.approx(sk.ANKLE_HEIGHT * motion.size, abs=0.02)


def test_a_rest_pose_with_palms_forward_still_bends_at_the_elbow():
    rig, _ = build(reshaped(0))
    arms = [bone for bone, name in enumerate(rig.names) if name.endswith(("Arm", "Hand"))]
    turn, heads, rotations = (
        rot.from_rotvec(np.array([-np.pi / 2, 0, 0])),
        rig.rest_heads.copy(),
        rig.rest_rotations.copy(),
    )
    heads[arms] = (heads[arms] - heads[arms[0]]) @ turn.T + heads[arms[0]]
    rotations[arms] = turn @ rotations[arms]
    motion = to_motion(replace(rig, rest_heads=heads, rest_rotations=rotations))
    assert degrees_between(motion.rotations[:, sk.ELBOWS], performance().rotations[:, sk.ELBOWS]).max() < 4


@pytest.mark.parametrize("axes", [np.eye(3), Z_UP_AXES.T])
def test_a_take_that_only_lies_keeps_the_formats_up(axes):
    wave = examples.wave()[:15]
    rotations = wave.rotations.copy()
    rotations[:, 0] = rot.from_rotvec(np.array([-np.pi / 2, 0, 0]))
    rotations[:, sk.ANKLES] = rot.from_rotvec(np.array([0.6, 0, 0]))
    rig, _ = build(Motion(rotations, np.tile((0, 0.1, 0), (15, 1)), 30), axes=axes)
    motion = to_motion(replace(rig, up=tuple(axes[:, 1])))
    assert np.allclose(motion.space.axes, axes.T)
    assert 0.05 < motion.root[:, 1].mean() < 0.16


def test_a_jump_does_not_lift_the_floor():
    wave = examples.wave()
    flight = np.maximum(np.sin(np.arange(len(wave)) / 8) + 0.6, 0) * 0.3
    rig, _ = build(replace(wave, root=wave.root + flight[:, None] * (0, 1, 0)), shift=(0, 2, 0))
    assert to_motion(rig).space.floor == pytest.approx(2, abs=0.01)


def test_positions_alone_give_the_limbs_back():
    source = performance()
    motion = from_joints(source.joints * 100, source.fps)
    assert np.abs(motion.joints - source.joints)[:, sk.LIMB_JOINTS].max() < 0.02
    bent = degrees_between(source.rotations[:, sk.ELBOWS], np.eye(3)) > 30
    assert degrees_between(motion.world_rotations, source.world_rotations)[:, sk.SHOULDERS][bent].max() < 5


def test_our_own_skeleton_takes_a_motion_exactly():
    motion = replace(performance().scaled(1.1), space=Space(Z_UP_AXES, 0.01, 7.0))
    rig, bone_map = build(motion[:1], "smpl", "A", axes=Rotation.random(random_state=1).as_matrix(), unit=0.01)
    assert rig_size(rig, bone_map, motion.space) == pytest.approx(1.1, abs=1e-4)
    posed = to_rig(motion, rig, bone_map, motion.moved(3.0, (0, 0, 1)))
    assert np.abs(motion.space.to_core(heads_of(posed, bone_map, range(sk.JOINTS))) - motion.joints).max() < 1e-4


@pytest.mark.parametrize("seed, convention", list(enumerate(CONVENTIONS)))
def test_a_motion_on_other_proportions_keeps_directions_feet_and_touches(seed, convention):
    space = Space(Z_UP_AXES, 0.01)
    rig, bone_map = build(reshaped(seed), convention, list(ARM_DROPS)[seed % 4], seed, True, Z_UP_AXES.T, 0.01)
    rig = replace(rig, up=Z_UP)
    size = rig_size(rig, bone_map, space)
    motion = replace(examples.handshake().scaled(size), space=space)
    posed = to_rig(motion, rig, bone_map)

    bones = space.to_core(heads_of(posed, bone_map, ENDS)) - space.to_core(
        heads_of(posed, bone_map, np.take(sk.PARENTS, ENDS))
    )
    wanted = motion.joints[:, ENDS] - motion.joints[:, np.take(sk.PARENTS, ENDS)]
    assert (rot.unit(bones) * rot.unit(wanted)).sum(-1).min() > np.cos(np.radians(5))
    ankles, down = space.to_core(heads_of(posed, bone_map, sk.ANKLES)), contacts(motion)[:-1, :2]
    slides = [rot.length(np.diff(feet, axis=0))[down] * motion.fps for feet in (ankles, motion.joints[:, sk.ANKLES])]
    assert slides[0].mean() < slides[1].mean() + 0.003
    assert np.abs(ankles[:10, :, 1] - sk.ANKLE_HEIGHT * size).max() < 0.015

    children = [bone for bone, parent in enumerate(rig.parents) if parent > 0]
    parents = np.take(rig.parents, children)
    now, at_rest = (
        rot.rotate(rot.inverse(each.rotations[:, parents]), each.heads[:, children] - each.heads[:, parents])
        for each in (posed, rig.at_rest())
    )
    assert np.abs(now - at_rest).max() < 0.01  # centimetres: no bone stretches

    partner = motion.moved(np.pi, 2 * motion.joints[100, sk.WRISTS[1]] * (1, 0, 1) + (0, 0, 0.1))
    wrist = space.to_core(heads_of(to_rig(motion, rig, bone_map, partner), bone_map, sk.WRISTS))[80:130, 1]
    assert rot.length(wrist - motion.joints[80:130, sk.WRISTS[1]]).max() < 0.02
