"""Each control, from the panel to the keyed rig."""

import math

import bpy
import numpy as np
import pytest
import studio
from mathutils import Euler
from studio import generate, heads, keys, limbs

SMPL = limbs("smpl")
FRAMES = range(1, 91)
POP = 0.04  # metres a frame squared, 23 m/s² at 24 fps: a joint that is jolted harder in calm motion is seen to pop


@pytest.fixture
def actor():
    return studio.handshake(frames=90)


def start_of(rig):
    """The pelvis over the floor, and the facing's angle from -Y."""
    pelvis, *sides = heads(rig, ["pelvis", "left_hip", "left_shoulder", "right_hip", "right_shoulder"], [1])[0]
    across = sides[0] + sides[1] - sides[2] - sides[3]
    return pelvis[:2], math.atan2(across[1], across[0])


def assert_starts(rig, place, angle):
    found, facing = start_of(rig)
    assert np.linalg.norm(found - place) < 0.02
    assert abs(math.remainder(facing - angle, math.tau)) < math.radians(3)


def jerks(points):
    """Row n is the largest joint acceleration on frame n + 2, in metres a frame squared."""
    return np.linalg.norm(np.diff(points, 2, axis=0), axis=-1).max(1)


def cue(kind, start, **values):
    bpy.context.scene.frame_current = start
    bpy.ops.moreact.add_cue(kind=kind)
    made = bpy.context.scene.moreact.cues[-1]
    for name, value in values.items():
        setattr(made, name, value)
    return made


@pytest.mark.parametrize("plain_empty", [False, True])
def test_start_at_a_marker(actor, scene, plain_empty):
    bpy.ops.moreact.add_marker()
    marker = scene.moreact.marker
    marker.location, marker.rotation_euler.z = (1.5, -1, 0), 2
    if plain_empty:
        marker.rotation_euler.x = 0
    assert_starts(generate(), (1.5, -1), 2)


def test_start_at_the_moved_reactor(actor, scene):
    rig = studio.activate(generate())
    rig.location.x += 0.8
    rig.rotation_euler.z += 0.7
    wanted, scene.moreact.start = start_of(rig), "REACTOR"
    scene.frame_set(40)
    assert generate() == rig
    assert_starts(rig, *wanted)


def test_the_path_is_shown_edited_and_followed(actor, scene):
    scene.moreact.prompt = "walks away"
    rig = generate()
    before = heads(rig, ["pelvis"], FRAMES)[:, 0, :2]
    bpy.ops.moreact.show_path()
    scene.moreact.path.location.x += 0.5
    scene.moreact.path.data.bevel_depth = 0.2
    generate()
    assert np.linalg.norm(heads(rig, ["pelvis"], FRAMES)[:, 0, :2] - before - (0.5, 0), axis=1).mean() < 0.05


def test_a_drawn_path(actor, scene):
    scene.moreact.actor, scene.moreact.prompt = actor, "walks"
    bpy.ops.curve.primitive_nurbs_path_add(radius=0.6, location=(0, 2, 0))
    scene.moreact.path = bpy.context.object
    walked = heads(generate(), ["pelvis"], FRAMES)[:, 0]
    assert np.abs(walked[:, 1] - 2).mean() < 0.05
    assert walked[[0, -1], 0] == pytest.approx((-1.2, 1.2), abs=0.1)


@pytest.mark.parametrize(("name", "arm"), [("smpl", "left_shoulder"), ("mixamo_punch", "mixamorig:LeftArm")])
def test_a_pinned_pose(library, actor, scene, name, arm):
    scene.moreact.reactor = None if name == "smpl" else library.add(name)
    rig = studio.activate(generate())
    scene.frame_set(45)
    rig.pose.bones[arm].rotation_quaternion @= Euler((0, 0, 0.7)).to_quaternion()
    bpy.context.view_layer.update()
    posed = np.array([rig.matrix_world @ rig.pose.bones[bone].head for bone in limbs(name)])
    bpy.ops.moreact.add_cue(kind="PIN")
    generate()
    moved = heads(rig, limbs(name), FRAMES)
    assert np.linalg.norm(moved[44] - posed, axis=-1).max() < 0.02
    assert jerks(moved[:, :9])[38:49].max() < POP  # all but the arm that shakes hands


@pytest.mark.parametrize("name", ["smpl", "cmu_walk", "rigify"])
def test_redo_keeps_every_other_key(library, actor, scene, name):
    scene.moreact.reactor = None if name == "smpl" else library.add(name, height=1.7)
    rig, old = generate(), studio.take()
    before, old_keys = heads(rig, limbs(name), FRAMES), keys(old)
    scene.moreact.redo_first, scene.moreact.redo_last, scene.moreact.prompt = 25, 70, "waves"
    bpy.ops.moreact.redo()

    def outside(found):
        return {path: [key for key in points if not 25 <= key[0] <= 70] for path, points in found.items()}

    assert keys(old) == old_keys and outside(keys(studio.take())) == outside(old_keys)
    after = heads(rig, limbs(name), FRAMES)
    assert np.abs(after - before).max() > 0.05
    assert jerks(after - before)[[22, 23, 68, 69]].max() < POP  # the seam's own, apart from a footfall there


def test_cues_reach_the_model_in_its_own_frames(actor, scene, seen):
    studio.set_frames(11, 90)
    for frame, name in ((11, "blocks"), (50, "is hit and falls"), (70, "F_70")):
        scene.timeline_markers.new(name, frame=frame)
    bpy.ops.moreact.cues_from_markers()
    cue("REACT", 31)
    cue("REACT", 80, use=False)
    scene.moreact.prompt, scene.moreact.clearance = "", 0.25
    generate()
    controls = seen.controls
    assert [(p.start, p.end, p.text) for p in controls.prompts] == [(0, 39, "blocks"), (39, 80, "is hit and falls")]
    assert (controls.react_at, controls.clearance, seen.text) == ((20,), 0.25, "blocks")


@pytest.mark.parametrize("name", ["smpl", "mixamo_punch"])
def test_a_held_contact(library, actor, scene, name):
    scene.moreact.reactor = None if name == "smpl" else library.add(name)
    cue("HOLD", 35, end=50, bone="rForeArm")
    hand = heads(generate(), limbs(name)[-1:], range(35, 51))
    assert np.linalg.norm(hand - heads(actor, ["rForeArm"], range(35, 51)), axis=-1).max() < 0.03


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        ("REACT", {"start": 500}, "“React now” on frame 500 is outside the take's frames, 1 to 90"),
        ("PROMPT", {"end": 2}, "ends before it starts"),
        ("PROMPT", {}, "has no words"),
        ("HOLD", {}, "has no bone"),
        ("HOLD", {"bone": "Tail"}, "“Tail”"),
    ],
)
def test_a_faulty_cue_is_named(actor, kind, values, message):
    made = cue(kind, 10)
    for name, value in values.items():
        setattr(made, name, value)
    with pytest.raises(RuntimeError, match=message):
        generate()


def test_several_reactors_and_back_and_forth(actor, scene, seen):
    first, second = generate(), generate(another=True)
    assert first != second and len(seen.controls.avoid) == 1
    chests = [heads(rig, ["spine3"], FRAMES) for rig in (first, second)]
    assert np.linalg.norm(chests[0] - chests[1], axis=-1).min() > 0.25

    bpy.ops.moreact.use_as_actor()
    third = generate()
    assert third not in (first, second) and studio.take().moreact.actor == second
    assert np.abs(studio.core_limbs(seen.actor) - heads(second, SMPL, FRAMES)).max() < 0.01
