"""Sets of reactions, and export. Each file is checked by importing it into an empty scene."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
import studio

HITS = [f"hit_{side}_{weight}" for side in ("front", "back", "left", "right") for weight in ("light", "heavy")]


def play(rig, action):
    """The action alone; gives its frames."""
    animation = rig.animation_data
    animation.use_nla, animation.action = False, action
    if hasattr(animation, "action_slot"):
        animation.action_slot = action.slots[0]
    return range(round(action.frame_range[0]), round(action.frame_range[1]) + 1)


def imported(path, fps):
    """The rig, and its clips by name."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = fps
    (bpy.ops.import_scene.gltf if path.suffix == ".glb" else bpy.ops.import_scene.fbx)(filepath=str(path))
    (rig,) = (thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    return rig, {action.name.rpartition("|")[2].removesuffix(f"_{rig.name}"): action for action in bpy.data.actions}


def miss(source, clip):
    """The worst joint's distance, once the clip is moved to where the source starts."""
    a, b = (points[..., 0] + 1j * points[..., 1] for points in (source, clip))
    a, b = a - a[0].mean(), b - b[0].mean()
    turn = (a[0] * b[0].conj()).sum()
    rise = source[..., 2] - clip[..., 2]
    assert abs(rise[0].mean()) < 0.03  # the scene's floor is about 0, and the clip's is 0
    return np.hypot(np.abs(a - b * turn / abs(turn)), rise - rise[0].mean()).max()


def root_of(rig, frame):
    """Its place, and its turn from rest in degrees."""
    bpy.context.scene.frame_set(frame)
    (bone,) = (bone for bone in rig.pose.bones if not bone.parent)
    turn = (bone.matrix @ bone.bone.matrix_local.inverted()).to_quaternion().angle
    return np.array(rig.matrix_world @ bone.head), np.degrees(min(turn, 2 * np.pi - turn))


def test_one_attack_becomes_eight_hits_and_an_idle_in_a_gltf(scene, library, tmp_path):
    limbs, fps = studio.limbs("quaternius_ual"), library.fps["quaternius_ual"]
    scene.moreact.reactor = reactor = library.add("quaternius_ual")
    library.actor("quaternius_ual")
    assert bpy.ops.moreact.make_set(kind="HITS") == {"FINISHED"}
    assert {take.name: take.use_cyclic for take in studio.takes()} == dict.fromkeys(HITS, False) | {"idle_loop": True}
    bpy.data.scenes.new("Other")
    before = studio.census()
    assert bpy.ops.moreact.export(filepath=str(tmp_path / "set.glb"), choice="SET") == {"FINISHED"}
    assert (studio.census(), bpy.context.scene) == (before, scene)
    sources = {take.name: studio.heads(reactor, limbs, play(reactor, take)) for take in studio.takes()}

    rig, clips = imported(tmp_path / "set.glb", fps)
    assert set(clips) == set(sources)
    assert any(thing.find_armature() == rig for thing in bpy.data.objects)
    found = {name: studio.heads(rig, limbs, play(rig, clip)) for name, clip in clips.items()}
    idle = found["idle_loop"][:1]
    for name, clip in found.items():
        assert miss(sources[name], clip) < 0.01, name
        assert np.linalg.norm(clip[0] - idle, axis=-1).max() < 0.01, name
        assert miss(idle, clip[-1:]) < 0.01 or clip[-1, :, 2].max() < 0.6, name
    # The character faces -Y, so a blow from its left, at +X, drives it towards -X.
    for side, way in {"front": (0, 1), "back": (0, -1), "left": (-1, 0), "right": (1, 0)}.items():
        light, heavy = ((found[f"hit_{side}_{w}"] - idle)[:, [3, 9], :2].mean(1) @ way for w in ("light", "heavy"))
        assert 0.03 < light.max() < heavy.max(), side


@pytest.mark.parametrize(
    ("name", "engine"), [("mixamo_punch", "UNITY"), ("mixamo_punch", "UNREAL"), ("rigify", "GODOT"), ("smpl", "UNITY")]
)
def test_root_motion_carries_travel_and_turning(scene, library, actor, seen, monkeypatch, tmp_path, name, engine):
    from moreact_core.motion import rotations as rot
    from moreact_core.rigs.examples import wave

    def veer(actor, *_):
        still, share = wave()[: len(actor)], np.linspace(0, 1, len(actor))
        rotations = still.rotations.copy()
        rotations[:, 0] = rot.from_yaw(1 + share * np.pi / 2) @ rotations[:, 0]
        root = still.root + (1, 0, 2) + share[:, None] * (1, 0, 0)
        return replace(still, rotations=rotations, root=root, fps=actor.fps, space=actor.space)

    seen.react, fps, limbs = veer, scene.render.fps, studio.limbs(name)
    scene.moreact.reactor = None if name == "smpl" else library.add(name)
    reactor = studio.generate()
    monkeypatch.undo()
    source = studio.heads(reactor, limbs, range(1, 61))
    moving, fixed = (tmp_path / f"{stem}{'.glb' if engine == 'GODOT' else '.fbx'}" for stem in ("moving", "fixed"))
    bpy.ops.moreact.export(filepath=str(moving), engine=engine)
    bpy.ops.moreact.export(filepath=str(fixed), engine=engine, in_place=True)

    rig, clips = imported(moving, fps)
    assert list(clips) == ["1 walks up and shakes hands"]
    assert name != "rigify" or all(bone.name.startswith(("DEF-", "root")) for bone in rig.data.bones)
    frames = play(rig, *clips.values())
    assert miss(source, studio.heads(rig, limbs, frames)) < 0.01
    (start, straight), (end, turned) = root_of(rig, frames[0]), root_of(rig, frames[-1])
    assert np.linalg.norm(start) < 0.001
    assert straight < 0.1
    assert 0.8 < np.linalg.norm(end) < 1.3
    assert 80 < turned < 100

    rig, clips = imported(fixed, fps)
    hips = studio.heads(rig, limbs, play(rig, *clips.values()))[:, [0, 6], :2]
    assert np.abs(hips - hips[0]).max() < 0.1


def test_a_list_of_prompts_starts_from_the_animators_idle(scene, library):
    scene.moreact.reactor = reactor = library.add("quaternius_ual")
    scene.moreact.idle = idle = reactor.animation_data.action
    limbs = studio.limbs("quaternius_ual")
    pose = studio.heads(reactor, limbs, [round(idle.frame_range[0])])
    library.actor("quaternius_ual")
    with pytest.raises(RuntimeError, match="no list of prompts"):
        bpy.ops.moreact.make_set(kind="PROMPTS")
    scene.moreact.lines = bpy.data.texts.new("List")
    scene.moreact.lines.write("Ducks!\n\n")
    bpy.ops.moreact.make_set(kind="PROMPTS")
    bpy.ops.moreact.flip()
    bpy.ops.moreact.regenerate()
    assert sorted(take.name for take in studio.takes()) == ["ducks", "ducks.001", "idle_loop"]
    for take in studio.takes():
        assert miss(pose, studio.heads(reactor, limbs, play(reactor, take)[:1])) < 0.03


def test_a_refused_export_or_set_changes_nothing(addon, scene, actor, tmp_path):
    with pytest.raises(RuntimeError, match="no take to export"):
        bpy.ops.moreact.export(filepath=str(tmp_path / "a.glb"))
    studio.generate()
    before = studio.census()
    (tmp_path / "file").write_text("mine")
    for path, words in (("a.fbx", "end the file's name in .glb"), ("file/a.glb", "Cannot write")):
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.moreact.export(filepath=str(tmp_path / path))
    assert addon.operators.shipping.export_command([str(tmp_path / "file")]) == 1
    assert addon.operators.shipping.export_command([str(tmp_path / "b.fbx"), "--in-place"]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.fbx", "file"]
    scene.moreact.example = actor.animation_data.action
    with pytest.raises(RuntimeError, match="cannot follow example"):
        bpy.ops.moreact.make_set(kind="HITS")
    assert studio.census() == before


def test_export_survives_a_deleted_scene_that_the_context_last_read(scene, actor, tmp_path):
    studio.generate()
    other = bpy.data.scenes.new("Other")
    with bpy.context.temp_override(scene=other):
        assert bpy.context.tool_settings == other.tool_settings
    bpy.data.scenes.remove(other)
    assert bpy.ops.moreact.export(filepath=str(tmp_path / "take.glb")) == {"FINISHED"}
    assert bpy.context.window.id_data in (scene, bpy.context.window_manager)
