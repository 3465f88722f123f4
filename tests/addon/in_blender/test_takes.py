import bpy
import numpy as np
import pytest
import studio
from studio import generate, heads, keys, limbs

FRAMES = range(1, 61)
SMPL = limbs("smpl")


def test_variations_are_flipped_kept_discarded_and_pushed(actor, scene):
    scene.moreact.variations, scene.moreact.seed = 4, 5
    rig = generate()
    made = sorted(studio.takes(), key=lambda take: take.moreact.number)
    assert [take.moreact.seed for take in made] == [5, 6, 7, 8] and scene.moreact.seed == 9
    first = heads(rig, SMPL, FRAMES)
    bpy.ops.moreact.flip(step=-1)
    assert rig.animation_data.action == made[3]
    assert np.abs(heads(rig, SMPL, FRAMES) - first).max() > 0.02
    bpy.ops.moreact.discard()
    assert rig.animation_data.action == made[2]
    made[1].moreact.kept = True
    scene.moreact.take_index = list(bpy.data.actions).index(made[0])
    bpy.ops.moreact.discard_others()
    assert set(studio.takes()) == set(made[:2])
    bpy.ops.moreact.push()
    assert rig.animation_data.action is None
    assert np.abs(heads(rig, SMPL, FRAMES) - first).max() < 1e-4
    bpy.ops.moreact.flip()
    with pytest.raises(RuntimeError, match="used in the NLA"):
        bpy.ops.moreact.discard()


def test_takes_survive_saving_and_regenerate_after_an_edit(actor, scene, tmp_path):
    scene.moreact.variations, scene.moreact.seed = 2, 3
    generate()
    actor.name, scene.moreact.prompt = "Renamed", "runs away"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    rig, actor = bpy.data.objects["Reactor"], bpy.data.objects["Renamed"]
    old = rig.animation_data.action
    assert len(studio.takes()) == 2
    assert (old.moreact.prompt, old.moreact.seed, old.moreact.actor) == ("walks up and shakes hands", 3, actor)
    before, old_keys = heads(rig, SMPL, FRAMES), keys(old)
    actor.location.x += 2
    bpy.ops.moreact.regenerate()
    assert rig.animation_data.action != old and keys(old) == old_keys
    assert np.abs(heads(rig, SMPL, FRAMES) - before - (2, 0, 0)).max() < 0.01

    rig.animation_data.action.moreact.format_version += 1
    with pytest.raises(RuntimeError, match="newer MoReact"):
        bpy.ops.moreact.regenerate()


def test_an_old_take_plays_in_its_place_after_the_reactor_was_moved(actor):
    rig = generate()
    before = heads(rig, SMPL, FRAMES)
    rig.location.x += 3
    generate()
    bpy.ops.moreact.flip(step=-1)
    assert np.abs(heads(rig, SMPL, FRAMES) - before).max() < 1e-4


def test_one_undo_step(actor, scene):
    scene.moreact.variations = 2
    bpy.ops.ed.undo_push(message="before")
    before = studio.census()
    generate()
    after = studio.census()
    bpy.ops.ed.undo()
    assert studio.census() == before
    bpy.ops.ed.redo()
    assert studio.census() == after


@pytest.mark.parametrize("name", ["mixamo_punch", "cmu_walk"])
def test_curves_do_not_flip_through_whole_turns(library, scene, seen, name):
    from dataclasses import replace

    from moreact_core.motion.rotations import from_yaw

    def spinning(actor, *_):
        rotations = actor.rotations.copy()
        rotations[:, 0] = from_yaw(np.linspace(0, 13, len(actor))) @ rotations[:, 0]
        return replace(actor, rotations=rotations, root=actor.root + np.array([2, 0, 0]))

    seen.react = spinning
    scene.moreact.reactor = library.add(name, height=1.7)
    studio.handshake()
    generate()
    steps = [
        np.abs(np.diff(np.array(points)[:, 1])).max(initial=0)
        for (path, _), points in keys(studio.take()).items()
        if "rotation" in path
    ]
    assert max(steps) < (0.5 if name == "mixamo_punch" else 2)


def test_thinning_copies_the_take_with_few_keys(captured):
    studio.handshake()
    rig, dense = generate(), studio.take()
    frames = range(1, int(dense.frame_range[1]))
    before, dense_keys = heads(rig, SMPL, frames), keys(dense)
    bpy.ops.moreact.thin()
    assert keys(dense) == dense_keys
    assert sum(map(len, keys(rig.animation_data.action).values())) < 0.4 * sum(map(len, dense_keys.values()))
    assert np.linalg.norm(heads(rig, SMPL, frames) - before, axis=-1).max() < 0.02


@pytest.mark.parametrize("name", ["smpl", "mixamo_punch", "rigify"])
def test_travel_on_the_hips_on_the_root_or_left_out(library, scene, captured, name):
    scene.moreact.reactor = None if name == "smpl" else library.add(name)
    studio.handshake(frames=60)
    scene.moreact.advance_seed = False
    rig = generate()
    on_hips = heads(rig, limbs(name), FRAMES)
    hips = on_hips[:, [0, 6], :2].mean(1)
    assert np.ptp(hips, axis=0).max() > 0.3

    scene.moreact.travel = "ROOT"
    generate()
    assert np.abs(heads(rig, limbs(name), FRAMES) - on_hips).max() < 0.001
    for frame in (1, 60):
        scene.frame_set(frame)
        root = rig.matrix_world @ rig.pose.bones["root"].head if "root" in rig.pose.bones else rig.location
        assert np.linalg.norm(root[:2] - hips[frame - 1]) < 0.08

    scene.moreact.travel = "NONE"
    generate()
    in_place = heads(rig, limbs(name), FRAMES)
    assert np.ptp(in_place[:, [0, 6], :2].mean(1), axis=0).max() < 0.05
    assert np.abs(in_place[..., 2] - on_hips[..., 2]).max() < 0.001
    for _ in range(2):
        bpy.ops.moreact.flip(step=-1)
        assert np.abs(heads(rig, limbs(name), FRAMES) - on_hips).max() < 0.001


@pytest.mark.parametrize(("suffix", "travel"), [("fbx", "HIPS"), ("fbx", "ROOT"), ("glb", "HIPS"), ("glb", "ROOT")])
def test_a_take_survives_export(actor, scene, tmp_path, suffix, travel):
    scene.moreact.travel, scene.frame_end, scene.render.fps_base = travel, 60, 1
    rig, fps, path = studio.activate(generate()), scene.render.fps, str(tmp_path / f"take.{suffix}")
    before = heads(rig, SMPL, FRAMES)
    rig.children[0].select_set(True)
    if suffix == "fbx":
        # By default the exporter drops keys, which moves joints by some millimetres whatever made them.
        only_this_take = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        bpy.ops.export_scene.fbx(filepath=path, use_selection=True, bake_anim_simplify_factor=0, **only_this_take)
    else:
        bpy.ops.export_scene.gltf(filepath=path, use_selection=True, export_animation_mode="ACTIVE_ACTIONS")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = fps
    (bpy.ops.import_scene.fbx if suffix == "fbx" else bpy.ops.import_scene.gltf)(filepath=path)
    rig = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    first = round(rig.animation_data.action.frame_range[0])
    assert np.abs(heads(rig, SMPL, range(first, first + 60)) - before).max() < 0.005
