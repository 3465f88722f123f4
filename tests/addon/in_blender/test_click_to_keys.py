import os
import subprocess
import sys
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
import studio
from studio import generate, heads


def test_the_zip_is_valid_small_and_complete():
    archive = Path(os.environ["MOREACT_ZIP"])
    tool = Path(bpy.utils.resource_path("LOCAL"), "scripts/addons_core/bl_pkg/cli/blender_ext.py")
    subprocess.run([sys.executable, tool, "validate", archive], check=True)
    assert archive.stat().st_size < 150e6
    assert {"LICENSE", "NOTICE", "text_encoder/tokenizer.json"} <= set(zipfile.ZipFile(archive).namelist())


def test_the_keyed_rig_is_within_a_millimetre_of_the_core(scene, model):
    import moreact_core
    from moreact_core.motion.skeleton import JOINT_NAMES

    studio.handshake()
    reactor = generate()
    expected = model.react(moreact_core.read_motion(studio.HANDSHAKE), scene.moreact.prompt, seed=0)
    frames = range(1, len(expected) + 1)
    x, y, z = expected.space.from_core(expected.joints).T * 0.01
    keyed = heads(reactor, JOINT_NAMES, frames)
    assert np.linalg.norm(keyed - np.array([x, -z, y]).T, axis=-1).max() < 0.001
    assert tuple(studio.take().frame_range) == (1, len(expected))


def test_the_partner_shakes_hands():
    actor = studio.handshake()
    ours, theirs = (
        heads(generate(), ["right_wrist", "spine3"], range(1, 61)),
        heads(actor, ["rHand", "chest"], range(1, 61)),
    )
    wrists, chests = np.linalg.norm(ours - theirs, axis=-1).min(0)
    assert wrists < 0.3 and chests > 0.25


def test_a_second_take_on_the_made_rig_is_as_exact(actor, seen):
    reactor = generate()
    assert generate() == reactor
    assert np.abs(heads(reactor, studio.limbs("smpl"), range(1, 61)) - studio.core_limbs(seen.reactor)).max() < 0.001


def test_the_body_is_skinned_and_stands_on_the_floor(actor, scene):
    from moreact_core.motion.skeleton import JOINT_NAMES

    reactor = generate()
    scene.frame_set(30)
    (body,) = reactor.children
    posed = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
    skin = np.array([posed.matrix_world @ vertex.co for vertex in posed.data.vertices])
    joints = heads(reactor, JOINT_NAMES, [30])[0]
    assert np.linalg.norm(skin[:, None] - joints, axis=-1).min(1).max() < 0.25
    assert np.ptp(skin[:, 2]) == pytest.approx(studio.stature(reactor, "smpl"), rel=0.08)
    assert abs(skin[:, 2].min() - reactor.location.z) < 0.04


def test_the_actor_and_the_scene_are_unchanged(scene):
    actor = studio.handshake(frames=60)
    scene.frame_set(7)
    bpy.ops.object.mode_set(mode="POSE")
    actor.pose.bones["head"].rotation_euler.x = 1  # not keyed

    def state():
        pose = [tuple(bone.rotation_euler) for bone in actor.pose.bones]
        timing = (scene.frame_current, scene.frame_start, scene.frame_end, scene.render.fps, scene.render.fps_base)
        editing = (bpy.context.mode, bpy.context.object, bpy.context.selected_objects, len(bpy.data.scenes))
        return pose, timing, editing, studio.keys(actor.animation_data.action), list(actor.keys())

    before = state()
    assert generate().mode == "OBJECT"
    assert state() == before


def test_a_button_job_never_holds_the_interface(addon, scene):
    import time

    studio.handshake()
    studio.set_frames(1, 1500)
    addon.client.stop()
    addon.jobs.start("Generate", addon.operators.generating.Generate.steps(_Button(), bpy.context))
    pauses, shares, working = [], [], True
    while working:
        began = time.thread_time()
        working = addon.jobs.poll()
        pauses.append(time.thread_time() - began)
        shares.append(addon.jobs.status.share)
        time.sleep(0.01)
    assert not addon.jobs.status.error
    assert max(pauses) < 0.5
    assert shares == sorted(shares) and len(shares) > 2


class _Button:
    another = False


def test_the_examples_come_from_the_model(addon, actor, model):
    generate()
    assert addon.client.running.examples == list(model.examples) != []


@pytest.mark.parametrize("selected", [None, "cube", "rest", "edit", "blank"])
def test_what_to_do_next_is_said(scene, selected):
    if selected == "cube":
        bpy.ops.mesh.primitive_cube_add()
    elif selected:
        studio.handshake().data.pose_position = "REST" if selected == "rest" else "POSE"
    if selected == "edit":
        bpy.ops.object.mode_set(mode="EDIT")
    if selected == "blank":
        scene.moreact.prompt = "  "
    advice = {"rest": "Pose Position", "edit": "Leave Edit Mode", "blank": "prompt is empty"}
    before = studio.census()
    with pytest.raises(RuntimeError, match=advice.get(selected, "Select the animated character")):
        generate()
    assert studio.census() == before
