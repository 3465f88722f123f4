"""Example clips, and the checks on hits, tempo and strength."""

from dataclasses import replace

import numpy as np
import pytest

import moreact_core
from moreact_core import MoReactError
from moreact_core.generate.controls import Controls, Example, Hit, Pin, Redo, Route, Start
from moreact_core.generate.key_pose import key_frame, onset
from moreact_core.motion import skeleton as sk
from moreact_core.motion.proportions import on_body
from moreact_core.physics.blows import find_blows
from moreact_core.rigs import examples

ACTOR = examples.punches()
# Other proportions, another size and rate, and far from the actor.
CLIP = on_body(examples.wave()[10:60], sk.REST_OFFSETS * np.linspace(0.7, 1.3, sk.JOINTS)[:, None])
CLIP = CLIP.scaled(0.8).resampled(60).moved(1.0, (5, 0, -3))


@pytest.fixture(scope="module")
def model():
    return moreact_core.load()


def misses(take, clip=CLIP):
    """(T,): the mean difference of joint-to-joint distances from the clip's key pose, at the take's size."""

    def distances(joints):
        return np.linalg.norm(joints[..., None, :] - joints[..., None, :, :], axis=-1)

    return np.abs(distances(take.joints) - distances(clip.joints[key_frame(clip)] * take.size / clip.size)).mean((1, 2))


def test_the_key_pose_meets_the_blow_facing_the_actor_without_a_pop(model):
    take, blow = model.react(ACTOR, "", controls=Controls(example=Example(CLIP))), find_blows(ACTOR)[0]
    assert misses(take)[blow.frame] < 0.01
    assert take.size == pytest.approx(ACTOR.size, rel=0.01)
    way = (ACTOR.root - take.root)[blow.frame, ::2]
    assert 0.4 < np.linalg.norm(way) < 1.5
    assert take.world_rotations[blow.frame, sk.HEAD, ::2, 2] @ way > 0.9 * np.linalg.norm(way)
    assert np.linalg.norm(np.diff(take.joints, 2, axis=0), axis=-1).max() * take.fps**2 < 50


def test_a_moment_and_a_start_decide_when_and_where_and_looseness_lets_go(model):
    controls = Controls(react_at=(100,), start=Start(1.0, 1.0))
    takes = [model.react(ACTOR, "nods", 0, replace(controls, example=Example(CLIP, share))) for share in (0, 0.5, 1)]
    tight, middling, loose = (misses(take)[100] for take in takes)
    assert tight < 0.01 < middling < loose
    assert np.linalg.norm(takes[0].root[[0, 100], ::2] - (1, 1), axis=1).max() < 0.1


def test_a_clip_sets_off_when_a_hit_lands(model):
    take = model.react(ACTOR, "", controls=Controls(example=Example(CLIP), hits=(Hit(94, "left_wrist"),)))
    assert take.impacts == (94,)
    clip = CLIP.resampled(30)
    assert misses(take, clip)[94 + key_frame(clip) - onset(clip)] < 0.001


def test_an_offered_hand_meets_the_actors(model):
    actor = examples.handshake()
    take = model.react(actor, "", controls=Controls(example=Example(actor[40:165])))
    assert np.linalg.norm(take.joints[:, sk.WRISTS[1]] - actor.joints[:, sk.WRISTS[1]], axis=1).min() < 0.25


def test_an_example_can_loop_or_go_into_a_redone_range(model):
    looped = model.react(ACTOR, "", controls=Controls(example=Example(CLIP), loop=True))
    assert np.abs(looped.joints[0] - looped.joints[-1]).max() < 0.005
    assert misses(looped).min() < 0.01
    old = model.react(ACTOR, "stands and watches")
    redone = model.react(ACTOR, "", controls=Controls(example=Example(CLIP), redo=Redo(old, 60, 140)))
    assert 60 < misses(redone).argmin() < 140
    assert misses(redone).min() < 0.01
    assert np.abs(redone.joints[:60, sk.ANKLES] - old.joints[:60, sk.ANKLES]).max() < 0.05


@pytest.mark.parametrize(
    ("controls", "words"),
    [
        (Controls(example=Example(CLIP[:0])), "no movement"),
        (Controls(example=Example(ACTOR.resampled(20)[np.zeros(200, int)])), "lasts 9.97 s and the take 6.00 s"),
        (Controls(example=Example("clip.bvh")), "no Motion"),
        (Controls(example=Example(replace(CLIP, root=CLIP.root * np.nan))), "not a number"),
        (Controls(example=Example(CLIP, 2)), "looseness is 2"),
        (Controls(example=Example(CLIP), react_at=(30, 90)), "performed once"),
        (Controls(example=Example(CLIP), tempo=1.2), "as it is keyed"),
        (Controls(example=Example(CLIP), route=Route(np.array([[0, 1], [1, 1]]))), "path and the example"),
        (Controls(example=Example(CLIP), pins=(Pin(46, ACTOR[:1].moved(3, (0, 0, 1))),)), "46 and the example"),
        (Controls(hits=(Hit(999, "left_wrist"),)), "hit on frame 999 is outside"),
        (Controls(hits=(Hit(9, "fist"),)), "no joint 'fist'"),
        (Controls(hits=(Hit(9, "left_wrist", force=0),)), "force 0"),
        (Controls(hits=(Hit(9, "left_wrist", offset=(0, np.nan, 0)),)), "offset of three numbers"),
        (Controls(hits=(Hit(9, "left_wrist"), Hit(9, "right_wrist"))), "given twice"),
        (Controls(hits=(Hit(9, "left_wrist"),), pins=(Pin(9, ACTOR[:1]),)), "share that frame"),
        (Controls(tempo=9), "tempo is 9"),
        (Controls(strength=float("nan")), "strength is nan"),
    ],
)
def test_bad_examples_and_contradictions_are_named(model, controls, words):
    with pytest.raises(MoReactError, match=words):
        model.react(ACTOR, "", controls=controls)
