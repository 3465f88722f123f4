"""A take moves the whole body, and changes only its own channels on its own frames."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
import studio
from mathutils import Euler
from studio import core_limbs, figure, generate, heads, key, limbs, walker

SMPL = limbs("smpl")
FRAMES = range(1, 31)
JAW = [("jaw", "head", (0, -0.05, 1.57))]


@pytest.fixture(autouse=True)
def shot(scene, writhing):
    scene.frame_end = 30


def react(rig, first=1, last=30):
    settings = bpy.context.scene.moreact
    settings.reactor, settings.actor = rig, walker(first, last)
    return generate()


def assert_follows(rig, seen, first=1):
    assert np.abs(heads(rig, SMPL, range(first, first + len(seen.reactor))) - core_limbs(seen.reactor)).max() < 0.002


def assert_rigid(rig, carried):
    """Each bone stays where it rests in the frame of the bone that should carry it."""
    bpy.context.scene.frame_set(30)
    posed, resting = rig.pose.bones, rig.data.bones
    strays = {}
    for bone, carrier in carried.items():
        now = posed[carrier].matrix.inverted() @ posed[bone].head
        gap = (now - resting[carrier].matrix_local.inverted() @ resting[bone].head_local).length
        strays |= {bone: round(gap, 3)} if gap > 0.002 else {}
    assert not strays


@pytest.mark.parametrize("only_deforming", [True, False])
@pytest.mark.parametrize("suffix", ["fbx", "glb"])
def test_an_exported_rigify_character_stays_whole(addon, library, tmp_path, suffix, only_deforming):
    source, path = studio.activate(library.add("rigify")), str(tmp_path / f"hero.{suffix}")
    names = [bone.name for bone in source.data.bones if bone.use_deform]
    if suffix == "fbx":
        options = {"use_armature_deform_only": only_deforming, "add_leaf_bones": only_deforming, "bake_anim": False}
        bpy.ops.export_scene.fbx(filepath=path, use_selection=True, **options)
    else:
        options = {"export_def_bones": only_deforming, "export_animations": False}
        bpy.ops.export_scene.gltf(filepath=path, use_selection=True, **options)
    bpy.data.objects.remove(source)
    (bpy.ops.import_scene.fbx if suffix == "fbx" else bpy.ops.import_scene.gltf)(filepath=path)
    rig = react(next(thing for thing in bpy.context.scene.objects if thing.type == "ARMATURE"))
    assert not addon.jobs.status.notes

    def carrier(name):
        stem, *rest = name.removeprefix("DEF-").split(".")
        side = "L" if "L" in rest else "R"
        if stem in ("thigh", "shin", "foot", "toe", "shoulder", "upper_arm", "forearm", "hand"):
            return f"DEF-{stem}.{side}"
        if stem.startswith(("f_", "thumb", "palm")):
            return f"DEF-hand.{side}"
        return {"spine": name, "breast": "DEF-spine.003", "pelvis": "DEF-spine"}.get(stem, "DEF-spine.006")

    joined = {"DEF-thigh.L": "DEF-spine", "DEF-upper_arm.R": "DEF-shoulder.R", "DEF-shoulder.L": "DEF-spine.003"}
    assert_rigid(rig, {name: carrier(name) for name in names} | joined)
    assert np.linalg.norm(heads(rig, ["DEF-spine"], [30])) > 3


@pytest.mark.parametrize("hub", ["", "root", "pelvis"])
def test_a_flat_hierarchy_stays_whole(writhing, hub):
    from moreact_core.motion.skeleton import JOINT_NAMES

    carried = {
        "left_thigh_twist": ("left_hip", (0.085, 0, 0.7)),
        "right_arm_roll": ("right_shoulder", (-0.165, 0.02, 1.4)),
        "left_finger": ("left_wrist", (0.8, 0, 1.4)),
        "eye": ("head", (0.03, -0.09, 1.63)),
        "belt": ("pelvis", (0, -0.12, 0.97)),
    }
    extra = [("root", "", (0, 0, 0)), *((name, hub, head) for name, (_, head) in carried.items())]
    extra += [("hair", "eye", (0, 0.12, 1.6)), ("hair.001", "hair", (0, 0.13, 1.3))]
    rig = react(figure(dict.fromkeys(JOINT_NAMES, hub) | {"pelvis": "root"}, extra))
    assert_follows(rig, writhing)
    assert_rigid(
        rig, {name: joint for name, (joint, _) in carried.items()} | {"hair.001": "head", "left_hip": "pelvis"}
    )


def test_a_bone_that_a_constraint_places_keeps_it_and_its_control_follows(addon):
    rig = figure(extra=[("thumb_ctrl", "", (0.72, -0.03, 1.4)), ("thumb", "", (0.72, -0.03, 1.4))])
    link = rig.pose.bones["thumb"].constraints.new("COPY_TRANSFORMS")
    link.target, link.subtarget = rig, "thumb_ctrl"
    assert_rigid(react(rig), {"thumb": "left_wrist"})
    assert link.enabled and not addon.jobs.status.notes


@pytest.mark.parametrize("name", ["pelvis", "object", "rigify"])
@pytest.mark.parametrize("travel", ["HIPS", "ROOT"])
def test_own_animation_plays_before_and_after_a_take(library, scene, writhing, name, travel):
    scene.moreact.travel = travel
    rig, bones = (library.add(name), limbs(name)) if name == "rigify" else (figure(), SMPL)
    rig.rotation_euler.z = 1
    if name != "rigify":
        rig.location.y = 3
        rig.pose.bones["left_shoulder"].rotation_quaternion = Euler((0, 1, 0)).to_quaternion()  # not keyed
        key(rig if name == "object" else rig.pose.bones[name], "location", {1: 4, 60: -3}, index=0)
    outside = [1, 10, 14, 36, 39, 70]
    before = heads(rig, bones, outside)
    react(rig, 15, 35)
    during = heads(rig, bones, range(15, 36))
    assert np.abs(during - core_limbs(writhing.reactor)).max() < (0.25 if name == "rigify" else 0.002)
    for step in (bpy.ops.moreact.generate, bpy.ops.moreact.push):
        assert np.abs(heads(rig, bones, outside) - before).max() < 1e-4
        step()
    assert np.abs(heads(rig, bones, outside) - before).max() < 1e-4
    assert np.abs(heads(rig, bones, range(15, 36)) - during).max() < 0.002


def test_discarding_the_last_take_leaves_only_the_rigs_own_animation():
    rig = key(figure(), "location", {1: 0, 60: 2}, index=0)
    rig.pose.bones["head"].rotation_quaternion = tilted = Euler((0.5, 0, 0)).to_quaternion()
    own = rig.animation_data.action
    react(rig, 15, 35)
    bpy.ops.moreact.discard()
    assert [strip.action for track in rig.animation_data.nla_tracks for strip in track.strips] == [own]
    assert rig.pose.bones["head"].rotation_quaternion == tilted


def test_a_later_take_leaves_an_earlier_one_playing_and_holds_its_last_pose():
    rig = react(figure())
    first = heads(rig, SMPL, FRAMES)
    bpy.ops.moreact.push()
    react(rig, 50, 70)
    assert np.abs(heads(rig, SMPL, FRAMES) - first).max() < 1e-4
    assert np.ptp(heads(rig, SMPL, [70, 99]), axis=0).max() < 1e-4


@pytest.mark.parametrize("how", ["cycles", "noise", "linear", "NLA off", "solo", "shared", "unused settings"])
def test_a_face_plays_on_beneath_a_take(addon, scene, writhing, how):
    if how == "shared" and not addon.compat.SLOTTED:
        pytest.skip("actions have slots from Blender 4.4")
    rig = figure(extra=JAW)
    animation = rig.animation_data_create()
    if how == "shared":
        animation.action = walker(-20, 500).animation_data.action
        animation.action_slot = animation.action.slots.new("OBJECT", "someone else")
    key(rig.pose.bones["jaw"], "location", {3: 0, 8: 0.04, 14: 0.01}, index=2)
    (curve,) = addon.compat.curves_of(animation)
    if how in ("cycles", "noise"):
        curve.modifiers.new(how.upper())
    elif how == "linear":
        curve.extrapolation = "LINEAR"
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    elif how == "unused settings":
        animation.action_influence, animation.action_extrapolation = 0.5, "NOTHING"
    elif how != "shared":
        track = animation.nla_tracks.new()
        track.strips.new("other", 1, animation.action if how == "solo" else walker().animation_data.action)
        track.is_solo, animation.use_nla = how == "solo", how == "solo"

    def jaw():
        rows = []
        for frame in range(1, 100, 3):
            scene.frame_set(frame)
            rows.append(rig.pose.bones["jaw"].location.z)
        return rows

    before = jaw()
    react(rig)
    assert np.ptp(before) > 0.02 and jaw() == pytest.approx(before, abs=1e-4)
    assert_follows(rig, writhing)
    bpy.ops.moreact.use_as_actor()
    assert addon.timing.animated_frames(rig, scene) == (1, 30)


@pytest.mark.parametrize("inherited", ["FULL", "NONE"])
def test_pose_scale_is_kept_and_allowed_for(addon, scene, inherited):
    rig = figure()
    bones = rig.pose.bones
    for side in ("left", "right"):
        bones[f"{side}_hip"].scale, rig.data.bones[f"{side}_knee"].inherit_scale = (1.2,) * 3, inherited
    key(bones["head"], "scale", {1: (1, 1, 1), 30: (2, 2, 2)})
    react(rig)
    scene.frame_set(30)
    assert (bones["head"].scale.x, bones["left_hip"].scale.x) == pytest.approx((2, 1.2))
    assert not any(path.endswith("scale") for path, _ in studio.keys(studio.take()))
    assert not any("does not follow" in note for note in addon.jobs.status.notes)


def test_a_reactor_that_scales_in_goes_on_doing_so(scene, writhing):
    rig = key(figure(), "scale", {1: (0, 0, 0), 4: (1, 1, 1)})
    scene.frame_set(1)
    react(rig)
    assert np.ptp(heads(rig, SMPL, [1])[0], axis=0).max() == 0
    assert np.abs(heads(rig, SMPL, FRAMES[3:]) - core_limbs(writhing.reactor)[3:]).max() < 0.002


@pytest.mark.parametrize("travel", ["HIPS", "ROOT"])
@pytest.mark.parametrize("mode", ["ZXY", "QUATERNION"])
def test_delta_transforms_count_once(scene, writhing, travel, mode):
    scene.moreact.travel, rig = travel, figure(unit=50)
    rig.rotation_mode, turn = mode, Euler((0, 0, 1.2))
    rig.delta_scale, rig.delta_rotation_euler, rig.delta_rotation_quaternion = (0.02,) * 3, turn, turn.to_quaternion()
    key(rig, "delta_location", {1: (2, 1, 0), 30: (3, 1, 0)})
    for name in ("location", "rotation_euler", "rotation_quaternion", "scale"):
        rig.keyframe_insert(name, frame=1)
    react(rig)
    assert_follows(rig, writhing)
    generate()
    bpy.ops.moreact.flip(step=-1)
    assert_follows(rig, writhing)


@pytest.mark.parametrize("pole_targets", [False, True])
@pytest.mark.parametrize("capture", ["18_01", "20_06"])
def test_rigify_switches_to_ik_without_a_pop(addon, library, scene, seen, pole_targets, capture):
    from moreact_core import read_motion

    motion = read_motion(studio.CMU / "pairs" / f"{capture}.bvh")
    seen.react = lambda actor, *_: replace(motion.at(np.linspace(0, len(motion) - 1, 30)), space=actor.space)
    rig, bones = library.add("rigify"), [bone.replace("DEF", "ORG") for bone in limbs("rigify")] + ["ORG-toe.L"]
    for bone in rig.pose.bones:
        if "pole_vector" in bone:
            bone["pole_vector"] = pole_targets
    in_fk = heads(react(rig), bones, FRAMES)
    for (path, _), curve in studio.curves(studio.take()).items():
        if "IK_FK" in path:
            curve.keyframe_points[0].co.y = 0
    pops = np.linalg.norm(heads(rig, bones, FRAMES) - in_fk, axis=-1)
    print(f"\nswitching to IK moves joints by {pops.max():.3f} m at most")
    assert rig.pose.bones["thigh_parent.L"]["IK_FK"] == 0
    # IK cannot straighten a limb beyond its rest pose without stretching it, with Rigify's own snapping either.
    upper, lower = np.diff(in_fk[:, :12].reshape(-1, 4, 3, 3), axis=2).transpose(2, 0, 1, 3)
    bent = np.linalg.norm(np.cross(upper, lower), axis=-1) > 0.2 * np.prod(np.linalg.norm([upper, lower], axis=-1), 0)
    assert pops[:, 1:12:3][bent].max() < 0.01 and pops.max() < 0.02


def test_a_take_keeps_its_impacts_its_beats_and_its_loop(addon, scene, writhing):
    from moreact_core.motion.motion import Beat

    def beats():
        return [tuple(beat.values()) for beat in addon.takes.beats(studio.take())]

    def markers():
        return sorted(marker.frame for marker in studio.take().pose_markers)

    plain, told = writhing.react, {"impacts": (4, 20), "beats": (Beat(0, 10, "waits"), Beat(10, 30, "falls"))}
    writhing.react = lambda *given: replace(plain(*given), **told)
    react(figure(), 101, 130)
    assert markers() == [105, 121] and beats() == [(101, 110, "waits"), (111, 130, "falls")]
    assert not studio.take().use_cyclic

    told = {"impacts": (1, 24), "beats": (Beat(0, 30, "ducks"),)}
    scene.moreact.redo_first, scene.moreact.redo_last = 115, 130
    bpy.ops.moreact.redo()
    assert markers() == [105, 125] and beats() == [(101, 110, "waits"), (111, 114, "falls"), (115, 130, "ducks")]

    pair = addon.selection.selected(bpy.context)
    order = addon.request.from_panel(scene, pair) | {"loop": True}
    addon.jobs.start("Loop", addon.generation.run(addon.generation.Job(scene, pair, order, [0])))
    addon.jobs.wait()
    assert studio.take().use_cyclic and tuple(studio.take().frame_range) == (101, 130)
