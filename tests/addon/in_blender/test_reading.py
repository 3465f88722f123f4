"""The actor is read as the viewport shows it, and the reactor stands where it was put."""

import math

import bpy
import numpy as np
import pytest
import studio
from studio import box, core_limbs, figure, generate, heads, key, limbs, walker

SMPL = limbs("smpl")
slotted = pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have slots from Blender 4.4")


@pytest.fixture(autouse=True)
def shot(scene, captured):
    scene.frame_end = 30


def keyed_frames():
    generate()
    return tuple(studio.take().frame_range)


def ground_of(rig):
    """The height of the floor under it. The captured partner starts with its lower ankle 0.11 m up."""
    return heads(rig, SMPL, [1])[0, studio.FEET, 2].min() - 0.11


def curve_of(addon, thing):
    return addon.compat.curves_of(thing.animation_data)[0]


@pytest.mark.parametrize("turn", [(-90, 0, 0), (90, 0, 90), (0, 90, 30), (180, 0, 0)])
@pytest.mark.parametrize("lift", [0, 0.6])
def test_an_actor_that_lies_or_hangs_gets_an_upright_partner_on_the_floor(addon, turn, lift):
    actor = figure()
    actor.rotation_euler = np.radians(turn)
    actor.location.z += lift + 0.08 - heads(actor, [*SMPL, "head"], [1])[0, :, 2].min()
    rig = generate()
    hip, _, ankle = heads(rig, SMPL[:3], [1])[0]
    assert (hip - ankle)[2] > 0.7
    assert abs(ground_of(rig)) < 0.07 and not addon.jobs.status.notes


def test_an_actor_that_was_imported_on_its_side_is_pointed_out(addon):
    bpy.ops.import_anim.bvh(filepath=str(studio.HANDSHAKE), axis_up="Z", axis_forward="Y", global_scale=0.01)
    hip, _, ankle = heads(generate(), SMPL[:3], [1])[0]
    assert (hip - ankle)[2] > 0.7 and any("rotate it" in note for note in addon.jobs.status.notes)


@pytest.mark.parametrize("start", ["AUTO", "REACTOR", "MARKER"])
@pytest.mark.parametrize(("actors", "reactors"), [(0.9, 0), (0, 0.45), (7.5, 7)])
def test_the_reactor_stays_on_its_own_ground(addon, scene, start, actors, reactors):
    scene.moreact.reactor = rig = figure()
    bpy.ops.moreact.add_marker()
    rig.location.z = scene.moreact.marker.location.z = reactors
    scene.moreact.start, figure().location.z = start, actors
    for _ in range(2):
        assert ground_of(generate()) == pytest.approx(reactors, abs=0.03)
        assert any("The reactor's ground is" in note for note in addon.jobs.status.notes)


@pytest.mark.parametrize(("start", "ground"), [("REACTOR", 0.5), ("AUTO", 0)])
def test_a_reactor_that_its_own_clip_lifts_stays_up_if_it_starts_there(scene, start, ground):
    scene.moreact.reactor, scene.moreact.start = rig, _ = figure(), start
    key(rig.pose.bones["pelvis"], "location", {1: (0, 0, 0.5), 90: (1, 0, 0.5)})
    figure()
    assert ground_of(generate()) == pytest.approx(ground, abs=0.03)


def test_a_reactor_left_on_another_floor_joins_the_actor(scene):
    scene.moreact.reactor = figure()
    figure().location.z = 12
    assert ground_of(generate()) == pytest.approx(12, abs=0.03)


@pytest.mark.parametrize(("width", "lies", "ground"), [(0.6, False, 0), (9, False, 0.7), (9, True, 0.7)])
def test_a_new_reactor_stands_beside_a_box_and_on_a_stage(width, lies, ground):
    box((width, width, 0.7), (0, 0, 0.35))
    actor = figure()
    actor.location.z, actor.rotation_euler.x = (0.8, -math.pi / 2) if lies else (0.7, 0)
    assert ground_of(generate()) == pytest.approx(ground, abs=0.03)


@pytest.mark.parametrize("source", ["property", "context", "frame", "through an empty"])
def test_an_actor_that_the_scene_drives(scene, captured, source):
    key(scene, '["travel"]', {1: 0.0, 40: 3.0})
    key(scene.render, "filter_size", {1: 1.0, 900: 2.0})  # moves nothing
    actor = driven = figure()
    if source == "through an empty":
        actor.parent = driven = bpy.data.objects.new("rail", None)
    driver = driven.driver_add("location", 0).driver
    variable = driver.variables.new()
    if source == "context":
        variable.type = "CONTEXT_PROP"
    else:
        variable.targets[0].id_type, variable.targets[0].id = "SCENE", scene
    variable.targets[0].data_path = "frame_current" if source == "frame" else '["travel"]'
    driver.expression = f"{variable.name} / {10 if source == 'frame' else 1}"
    head = key(actor.pose.bones["head"], "location", {1: (0, 0, 0)})
    scene.frame_set(7)
    head.location.x = 0.25  # not keyed
    first, last = keyed_frames()
    assert (first, last) == (1, 30 if source == "frame" else 40)
    assert (scene.frame_current, head.location.x) == (7, 0.25) and "MoReact probe" not in scene.objects
    shown = heads(actor, SMPL, range(1, int(last) + 1))
    assert np.ptp(shown[:, 0, 0]) > 2.8 and np.abs(core_limbs(captured.actor) - shown).max() < 0.001


@pytest.mark.parametrize("owner", ["object", "parent", "pelvis"])
@pytest.mark.parametrize("sizes", [{1: 0, 5: 1}, {1: 1, 8: 1, 10: 0}, {22: 0, 23: 1}])
def test_an_actor_that_scales_in_or_away_is_read_whole(scene, captured, owner, sizes):
    actor = figure()
    whole = heads(actor, SMPL, [1])
    actor.parent = bpy.data.objects.new("holder", None)
    scaled = {"object": actor, "parent": actor.parent, "pelvis": actor.pose.bones["pelvis"]}[owner]
    key(scaled, "scale", {frame: (size,) * 3 for frame, size in sizes.items()})
    studio.set_frames(1, 30)
    generate()
    assert np.abs(core_limbs(captured.actor) - whole).max() < 0.002


def test_an_actor_that_is_never_seen_is_refused_for_its_scale():
    figure().scale = (0, 0, 0)
    with pytest.raises(RuntimeError, match=r"“figure”.*scale is 0"):
        generate()


@pytest.mark.parametrize(("old", "new", "frames"), [(100, 50, (2, 60)), (100, 150, (0, 20))])
def test_the_scenes_range_under_time_stretching(scene, old, new, frames):
    walker(last=100)
    scene.render.frame_map_old, scene.render.frame_map_new = old, new
    assert keyed_frames() == (1, 100)
    scene.moreact.range = "SCENE"
    assert keyed_frames() == frames
    scene.frame_set(15)
    bpy.ops.moreact.add_cue(kind="REACT")
    assert scene.moreact.cues[0].start == round(scene.frame_current_final)


@pytest.mark.parametrize(
    ("kind", "settings", "frames"),
    [
        ("NOISE", {}, (5, 25)),
        ("STEPPED", {}, (5, 25)),
        ("CYCLES", {}, (1, 30)),
        ("CYCLES", {"mute": True}, (5, 25)),
        ("CYCLES", {"mode_before": "NONE", "cycles_after": 2}, (5, 65)),
        ("NOISE", {"use_restricted_range": True, "frame_end": 50, "frame_start": 20}, (5, 50)),
    ],
)
def test_the_range_of_a_curve_with_a_modifier(addon, kind, settings, frames):
    modifier = curve_of(addon, walker(5, 25)).modifiers.new(kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    assert keyed_frames() == frames


def test_the_range_while_a_strip_is_edited(captured):
    actor = walker(last=30)
    animation = actor.animation_data
    animation.nla_tracks.active = track = animation.nla_tracks.new()
    strip = track.strips.new("walk", 201, animation.action)
    strip.scale, strip.select, animation.action = 2, True, None
    animation.use_tweak_mode = True
    assert keyed_frames() == (201, 259)
    assert np.ptp(captured.actor.root, axis=0).max() == pytest.approx(2, abs=0.01)


@slotted
def test_the_range_leaves_out_other_objects_slots(scene):
    actor, prop = walker(10, 40), bpy.data.objects.new("prop", None)
    prop.animation_data_create().action = shared = actor.animation_data.action
    prop.animation_data.action_slot = shared.slots.new("OBJECT", "prop")
    key(prop, "location", {-50: (0, 0, 0), 700: (1, 1, 1)})
    assert keyed_frames() == (10, 40)


def test_forearms_that_end_at_the_wrist_act_and_react(scene, captured):
    scene.moreact.reactor, actor = (figure(without=("left_wrist", "right_wrist")) for _ in range(2))
    key(actor.pose.bones["left_elbow"], "rotation_quaternion", {1: (1, 0, 0, 0), 30: (1, 0.3, 0, 0.5)})
    rig = generate()
    scene.frame_set(30)
    for body, motion in ((actor, captured.actor), (rig, captured.reactor)):
        wrist = motion.space.from_core(motion.joints[29, 20])
        assert np.linalg.norm(np.array(body.pose.bones["left_elbow"].tail) - wrist) < 0.002


def test_the_thickness_of_both_bodies_comes_from_their_meshes(scene, captured):
    rigs = scene.moreact.reactor, scene.moreact.actor = figure(), figure(unit=100)
    rigs[1].scale = (0.01,) * 3
    for rig, radius in zip(rigs, (0.11, 0.04), strict=True):
        hip, knee = heads(rig, ["left_hip", "left_knee"], [1])[0]
        for share in np.linspace(0.2, 0.7, 3):
            bpy.ops.mesh.primitive_circle_add(radius=radius, location=hip + share * (knee - hip))
            ring = bpy.context.object
            ring.vertex_groups.new(name="left_hip").add(range(32), 1, "REPLACE")
            ring.modifiers.new("Armature", "ARMATURE").object = rig
    generate()
    for measured, radius in ((captured.controls.thickness, 0.11), (captured.actor.thickness, 0.04)):
        assert measured[[4, 5]] == pytest.approx(radius, abs=0.003)
        assert np.isnan(np.delete(measured, [4, 5])).all()
