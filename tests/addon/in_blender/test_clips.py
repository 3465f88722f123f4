"""Loops, example actions, hits, manner and beats, from the panel."""

import bpy
import numpy as np
import pytest
import studio


def test_a_loop_closes_on_the_users_rig_and_is_marked_cyclic(scene, library, actor):
    scene.moreact.reactor, scene.moreact.loop = library.add("quaternius_ual"), True
    actor.animation_data.action = None
    scene.moreact.prompt = "dances along"
    reactor = studio.generate()
    first, last = studio.heads(reactor, studio.limbs("quaternius_ual"), [1, 60])
    assert np.linalg.norm(first - last, axis=-1).max() < 0.01
    assert studio.take().use_cyclic


def test_an_action_is_performed_as_an_example(scene, library, actor):
    scene.moreact.reactor = reactor = library.add("quaternius_ual")
    scene.moreact.example, scene.moreact.prompt = reactor.animation_data.action, ""
    limbs = studio.limbs("quaternius_ual")
    own = studio.heads(reactor, limbs, range(24))
    studio.set_frames(1, round(3 * scene.render.fps))
    studio.generate()
    made = studio.heads(reactor, limbs, range(1, scene.moreact.last))
    own, made = (np.linalg.norm(heads[:, None] - heads[:, :, None], axis=-1) for heads in (own, made))
    assert np.abs(own[:, None] - made).mean((2, 3)).min(1).max() < 0.02
    assert studio.take().name.startswith("like Punch_Cross")


def test_bad_examples_change_nothing(scene, library, actor):
    fox = library.add("fox").animation_data.action
    studio.set_frames(1, 200)
    empty, before = bpy.data.actions.new("Empty"), studio.census()
    for action, words in ((fox, "not a humanoid"), (empty, "moves no bones")):
        scene.moreact.example = action
        with pytest.raises(RuntimeError, match=words):
            studio.generate()
    studio.set_frames(1, 20)
    scene.moreact.example = actor.animation_data.action
    with pytest.raises(RuntimeError, match="shorten the example"):
        studio.generate()
    assert studio.census() == before


def test_a_weapons_tip_lands_the_hit(scene, actor, seen):
    scene.frame_set(30)
    bpy.ops.mesh.primitive_cube_add(size=1)
    sword, hand = (
        bpy.context.object,
        next(bone.name for bone in actor.data.bones if bone.name.lower() in ("rhand", "righthand")),
    )
    studio.activate(actor)
    bpy.ops.moreact.add_cue(kind="HIT")
    cue = scene.moreact.cues[0]
    cue.weapon, cue.target, cue.force = sword, "spine3", 2
    with pytest.raises(RuntimeError, match="parent it to a hand"):
        studio.generate()
    sword.parent, sword.parent_type, sword.parent_bone = actor, "BONE", hand
    sword.location, sword.scale = (0, 0.4, 0), (0.03, 0.8, 0.03)
    scene.moreact.tempo, scene.moreact.strength = 1.6, 0.6
    studio.generate()
    (hit,) = seen.controls.hits
    assert (hit.frame, hit.limb, hit.target, hit.force) == (29, "right_wrist", "spine3", 2)
    tip = seen.actor.joints[29, 21] + seen.actor.world_rotations[29, 21] @ hit.offset
    assert np.linalg.norm(seen.actor.space.from_core(tip) - (np.array(sword.matrix_world) @ (0, 0.5, 0, 1))[:3]) < 0.01
    assert (seen.controls.tempo, seen.controls.strength) == (1.6, 0.6)


def test_beats_become_prompt_ranges(scene, actor):
    studio.set_frames(11, round(5 * scene.render.fps))
    scene.moreact.prompt = "waves, then bows"
    studio.generate()
    bpy.ops.moreact.cues_from_beats()
    first, second = scene.moreact.cues
    assert (first.text, second.text) == ("waves", "bows")
    assert (first.start, first.end + 1, second.end) == (11, second.start, scene.moreact.last)
    studio.generate()
