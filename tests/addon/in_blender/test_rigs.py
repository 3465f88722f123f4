"""Real rigs as actor and as reactor, measured in world space."""

import bpy
import numpy as np
import pytest
import studio
from mathutils import Euler, Matrix
from studio import core_limbs, generate, heads, limb_angles, limbs

FRAMES = range(1, 61)


def assert_read_truly(rig, bones, seen, first=1):
    actual = heads(rig, bones, range(first, first + len(seen.actor)))
    worst = limb_angles(actual, core_limbs(seen.actor)).max()
    print(f"\nread: limbs within {worst:.2f}°")
    assert worst < 5
    assert np.abs(actual - core_limbs(seen.actor)).max() * seen.actor.space.metres_per_unit < 0.03


def assert_performs(rig, bones, seen):
    """Limbs may leave the motion's directions only to keep a touch or a foothold on other proportions."""
    from moreact_core.motion.feet import contacts

    motion = seen.reactor
    actual, wanted = heads(rig, bones, range(1, len(motion) + 1)), core_limbs(motion)
    angles = limb_angles(actual, wanted)
    gaps = np.linalg.norm(motion.joints[:, [20, 21], None] - seen.actor.joints[:, None], axis=-1).min(-1)
    free, touching = gaps > 0.5 * motion.size, gaps < 0.24 * motion.size
    metres = motion.space.metres_per_unit
    assert touching.sum() >= 10, "the hands must meet for this to measure anything"
    missed = np.linalg.norm(actual - wanted, axis=-1)[:, studio.WRISTS][touching].max() * metres

    planted = contacts(motion)[:, :2]
    planted = planted[1:] & planted[:-1]
    speeds = [
        np.linalg.norm(np.diff(points[:, studio.FEET], axis=0), axis=-1)[planted].mean() * metres * motion.fps
        for points in (actual, wanted)
    ]
    arms, legs = angles[:, 1::2][free], angles[:, ::2]
    print(
        f"\nkeyed: free arms {arms.max():.1f}°, legs {legs.mean():.1f}° on average, {legs.max():.1f}° at worst, "
        f"touches within {missed:.3f} m, planted ankles {speeds[0]:.3f} m/s (the motion's own: {speeds[1]:.3f})"
    )
    assert arms.max() < 5 and legs.max() < 5
    assert missed < 0.03
    assert speeds[0] < speeds[1] + 0.01
    assert np.abs(actual - wanted)[:, studio.FEET, 2].max() * metres < 0.08


@pytest.mark.parametrize("name", studio.HUMANOIDS)
def test_as_actor(library, name, captured):
    actor = library.actor(name)
    reactor = generate()
    assert_read_truly(actor, limbs(name), captured)
    assert studio.stature(reactor, "smpl") == pytest.approx(studio.stature(actor, name), rel=0.2)
    keyed = heads(reactor, limbs("smpl"), range(1, len(captured.reactor) + 1))
    assert np.abs(keyed - core_limbs(captured.reactor)).max() * captured.actor.space.metres_per_unit < 0.001


@pytest.mark.parametrize("name", studio.HUMANOIDS)
def test_as_reactor(addon, library, name, captured, scene):
    scene.moreact.reactor = rig = library.add(name, height=1.7)
    own = rig.animation_data.action
    before, modes = studio.keys(own), [bone.rotation_mode for bone in rig.pose.bones]
    studio.handshake()
    assert generate() == rig
    assert not [note for note in addon.jobs.status.notes if "does not follow" in note]
    assert_performs(rig, limbs(name), captured)
    assert studio.keys(own) == before and [bone.rotation_mode for bone in rig.pose.bones] == modes
    assert own in [strip.action for track in rig.animation_data.nla_tracks for strip in track.strips]
    keyed = " ".join(path.lower() for path, _ in studio.keys(studio.take()))
    assert not any(part in keyed for part in ("handthumb", "index", "jaw", "eye", "def-f_", "mch-", "org-"))


def test_a_fox_is_refused_in_either_part(library, scene):
    fox = library.actor("fox")
    with pytest.raises(RuntimeError, match=f"“{fox.name}”.*not a humanoid"):
        generate()
    scene.moreact.reactor = fox
    studio.handshake(frames=30)
    with pytest.raises(RuntimeError, match=f"“{fox.name}”.*not a humanoid"):
        generate()
    assert not studio.takes()


def test_missing_parts_are_named(actor):
    bpy.ops.object.mode_set(mode="EDIT")
    arm = actor.data.edit_bones["lCollar"]
    for bone in [*arm.children_recursive, arm]:
        actor.data.edit_bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    with pytest.raises(RuntimeError, match=r"left.(arm|shoulder|elbow)"):
        generate()


def test_a_hidden_actor_picked_by_its_mesh(library, captured):
    actor = library.actor("mixamo_punch")
    mesh = bpy.data.objects.new("skin", bpy.data.meshes.new("skin"))
    bpy.context.scene.collection.objects.link(mesh)
    mesh.modifiers.new("Armature", "ARMATURE").object = actor
    studio.activate(mesh)
    actor.hide_viewport = True
    generate()
    assert actor.hide_viewport
    actor.hide_viewport = False
    assert_read_truly(actor, limbs("mixamo_punch"), captured)


def test_an_actor_on_a_raised_turned_and_moving_parent_at_a_late_frame(library, captured, scene):
    actor = library.actor("mixamo_punch")
    animation = actor.animation_data
    animation.nla_tracks.new().strips.new("punch", 1001, animation.action)
    animation.action, scene.moreact.range = None, "ACTOR"
    scene.render.fps, scene.render.fps_base = 30, 1.001
    actor.parent = stage = bpy.data.objects.new("stage", None)
    scene.collection.objects.link(stage)
    stage.rotation_euler.z, stage.scale = 2, (3, 3, 3)
    for frame, x in ((1001, 40), (1031, 41)):
        stage.location = (x, -7, 12)
        stage.keyframe_insert("location", frame=frame)
    reactor = generate()
    assert_read_truly(actor, limbs("mixamo_punch"), captured, first=1001)
    assert tuple(studio.take().frame_range) == (1001, 1031)
    assert captured.actor.fps == pytest.approx(29.97, abs=0.001)
    assert reactor.location.z == pytest.approx(12, abs=0.15)


def test_an_actor_that_only_constraints_move(library, captured, scene):
    source, actor = library.add("mixamo_punch"), library.actor("mixamo_punch")
    actor.animation_data_clear()
    for bone in actor.pose.bones:
        link = bone.constraints.new("COPY_TRANSFORMS")
        link.target, link.subtarget = source, bone.name
    scene.moreact.range = "ACTOR"
    generate()
    assert len(captured.actor) == 31
    assert_read_truly(source, limbs("mixamo_punch"), captured)


def test_an_awkward_reactor(addon, library, captured, scene):
    """Odd bone flags and rotation modes, IK constraints, a scaled root and a moving parent."""
    scene.moreact.reactor = rig = studio.activate(library.add("quaternius_ual", height=0.85))
    rig.animation_data_clear()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    bones["DEF-hips"].use_local_location = False
    bones["DEF-upper_arm.L"].use_inherit_rotation = bones["DEF-thigh.R"].use_inherit_rotation = False
    for index, bone in enumerate(bones):
        bone.roll += index
    bpy.ops.object.mode_set(mode="OBJECT")
    for index, bone in enumerate(rig.pose.bones):
        bone.rotation_mode, bone.matrix_basis = ("AXIS_ANGLE", "ZXY", "QUATERNION")[index % 3], Matrix()
    rig.pose.bones["root"].matrix_basis = Matrix.LocRotScale((1, 2, 0), Euler((0, 0, 1)), (2, 2, 2))
    reach = rig.pose.bones["DEF-shin.L"].constraints.new("IK")
    reach.target, reach.chain_count = rig.parent, 2
    for frame in (1, 60):
        rig.parent.location.x, rig.parent.rotation_euler.z = frame / 30, frame / 50
        for name in ("location", "rotation_euler"):
            rig.parent.keyframe_insert(name, frame=frame)
    studio.handshake(frames=60)
    generate()
    assert_performs(rig, limbs("quaternius_ual"), captured)
    assert any("switches off the constraints on DEF-shin.L" in note for note in addon.jobs.status.notes)
    bpy.ops.moreact.discard()
    assert reach.enabled and rig.pose.bones["DEF-hips"].matrix_basis == Matrix()


def test_an_smplx_style_rig_whose_bones_all_point_up(actor, captured, scene):
    rig = studio.activate(generate())
    bpy.ops.moreact.discard()
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.tail, bone.roll = bone.head + Matrix.Identity(3)[2] / 10, 0
    bpy.ops.object.mode_set(mode="OBJECT")
    scene.moreact.reactor = rig
    generate()
    assert np.abs(heads(rig, limbs("smpl"), FRAMES) - core_limbs(captured.reactor)).max() < 0.001


def test_a_linked_rig_needs_an_override_and_keeps_its_take(library, captured, scene, tmp_path):
    linked = library.collection("rigify", link=True)
    scene.collection.children.link(linked)
    studio.handshake(frames=60).scale = (1.2,) * 3  # Rigify's human is 2 m tall
    scene.moreact.reactor = linked.objects["rig"]
    with pytest.raises(RuntimeError, match="Library Override"):
        generate()
    scene.moreact.reactor = None
    scene.moreact.reactor = linked.override_hierarchy_create(scene, bpy.context.view_layer).objects["rig"]
    generate()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert_performs(bpy.context.scene.moreact.reactor, limbs("rigify"), captured)


def test_fingers_play_on_beneath_a_take(library, scene):
    scene.moreact.reactor = rig = library.add("mixamo_punch")
    finger = rig.pose.bones["mixamorig:LeftHandIndex2"]
    finger.rotation_quaternion = curled = Euler((0.7, 0, 0)).to_quaternion()
    finger.keyframe_insert("rotation_quaternion", frame=10)
    studio.handshake(frames=30)
    generate()
    scene.frame_set(10)
    assert finger.rotation_quaternion.rotation_difference(curled).angle < 0.01


def test_a_reactor_in_other_units_still_moves_and_the_user_is_told(addon, library, actor, scene, captured):
    scene.moreact.reactor = rig = library.add("xsens_100style")
    generate()
    assert any("scale it by" in note for note in addon.jobs.status.notes)
    assert limb_angles(heads(rig, limbs("xsens_100style"), FRAMES), core_limbs(captured.reactor)).mean() < 5


def test_a_mapping_is_shown_corrected_saved_and_loaded(library, scene, tmp_path):
    library.actor("xsens_100style")
    bpy.ops.moreact.detect_mapping()
    rows = scene.moreact.rigs[0].mapping
    assert (rows["left_shoulder"].bone, rows["left_collar"].bone) == ("LeftShoulder", "LeftCollar")
    rows["left_collar"].bone = ""
    path = tmp_path / "ксенс map.json"
    bpy.ops.moreact.save_mapping(filepath=str(path))
    rows["left_wrist"].bone = "Nothing"
    with pytest.raises(RuntimeError, match="Nothing"):
        generate()

    path.write_text(path.read_text("utf-8").replace("\n", "\r\n"), "utf-8-sig")  # as Notepad saves it
    bpy.ops.moreact.load_mapping(filepath=str(path))
    assert (rows["left_collar"].bone, rows["left_wrist"].bone) == ("", "LeftWrist")
    generate()
    for text, cause in (
        ('{"format_version": 2}', "newer"),
        ("[]", "not a bone mapping"),
        ('{"format_version": 1, "bones": {"head": "Skull"}}', "no bones named Skull"),
    ):
        path.write_text(text)
        with pytest.raises(RuntimeError, match=cause):
            bpy.ops.moreact.load_mapping(filepath=str(path))
        assert rows["left_wrist"].bone == "LeftWrist"


@pytest.mark.parametrize("kind", ["metarig", "basic", "unnamed", "connected", "two roots"])
def test_other_kinds_of_rig_react_and_then_act(addon, library, scene, captured, kind):
    if kind in ("metarig", "basic"):
        studio.addon_utils.enable("rigify", default_set=True)
        bpy.ops.object.armature_basic_human_metarig_add()
        bones = [bone.removeprefix("DEF-") for bone in limbs("rigify")]
        if kind == "basic":
            bpy.ops.pose.rigify_generate()
            bones = limbs("rigify")
        rig = bpy.context.object
    else:
        rig, bones = studio.activate(library.add("quaternius_ual")), limbs("quaternius_ual")
        rig.animation_data_clear()
        bpy.ops.object.mode_set(mode="EDIT")
        edited = rig.data.edit_bones
        if kind == "connected":
            edited["root"].tail, edited["DEF-hips"].use_connect = edited["DEF-hips"].head, True
        if kind == "two roots":
            for top in ("DEF-thigh.L", "DEF-thigh.R"):
                edited[top].parent = None
        bpy.ops.object.mode_set(mode="OBJECT")
    if kind == "unnamed":
        followed = [rig.data.bones[bone] for bone in bones]
        for number, bone in enumerate(rig.data.bones):
            bone.name = f'Bone "{number * 37 % 101}"]'
        bones = [bone.name for bone in followed]
    scene.moreact.reactor = rig
    studio.handshake().scale = (1.2 if kind in ("metarig", "basic") else 1,) * 3
    generate()
    assert not [note for note in addon.jobs.status.notes if "does not follow" in note]
    assert_performs(rig, bones, captured)
    bpy.ops.moreact.use_as_actor()
    generate()
    assert_read_truly(rig, bones, captured)
