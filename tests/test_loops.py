"""Loops, on the shipped model."""

from dataclasses import replace

import numpy as np
import pytest

import moreact_core
from moreact_core import MoReactError
from moreact_core.generate.controls import Controls, Pin, Redo, Route, Start
from moreact_core.generate.cycles import travel_of
from moreact_core.motion import skeleton as sk
from moreact_core.rigs import examples

LOOP = Controls(loop=True)


@pytest.fixture(scope="module")
def model():
    return moreact_core.load()


def gaps(a, b):
    return np.linalg.norm(a - b, axis=-1)


def check_loop(take, travel=(0, 0, 0)):
    joints = take.joints
    assert gaps(joints[-1], joints[0] + travel).max() < 0.01
    changes = np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1).max(1)
    assert gaps(joints[1] - joints[0], joints[-1] - joints[-2]).max() <= np.percentile(changes, 95)


@pytest.mark.parametrize("fps", [24, 60])
def test_a_loop_closes_and_still_answers_the_actor(model, fps):
    actor = examples.punches().resampled(fps)
    take = model.react(actor, "ducks under the punch", controls=LOOP)
    check_loop(take)
    assert len(take) == len(actor)
    assert np.ptp(take.joints[:, sk.HEAD, 1]) > 0.2


def test_an_idle_keeps_its_feet_still(model):
    take = model.react(examples.wave()[np.zeros(90, int)], "stands and watches", controls=LOOP)
    check_loop(take)
    assert (gaps(take.joints[1:, sk.TOES], take.joints[:-1, sk.TOES]).min(1) * take.fps).mean() < 0.05


def test_a_loop_travels_with_the_actors_cycle(model):
    still = examples.wave()[np.zeros(41, int)]
    actor = replace(still, root=still.root + np.linspace(0, 1.2, 41)[:, None] * (0, 0, 1))
    check_loop(model.react(actor, "walks beside them", controls=LOOP), (0, 0, 1.2))


def test_a_cycle_may_turn_and_a_shift_of_the_feet_is_no_travel():
    pose = examples.wave()[:1]
    turned = pose.moved(0.8, (1, 0, 2))
    cycle = replace(pose, rotations=np.r_[pose.rotations, turned.rotations], root=np.r_[pose.root, turned.root])
    assert gaps(travel_of(cycle).onward(pose).joints, turned.joints).max() < 1e-4
    assert not np.any(travel_of(examples.handshake()).shift)


def test_a_start_and_a_pin_on_the_last_frame_hold(model):
    actor = examples.wave()[:60]
    take = model.react(actor, "waves back", controls=replace(LOOP, start=Start(0.4, 1.5, 3.0)))
    check_loop(take)
    assert gaps(take.root[0, ::2], (0.4, 1.5)) < 0.01
    pinned = model.react(actor, "waves back", 1, replace(LOOP, pins=(Pin(59, take[30:31]),)))
    assert gaps(pinned.joints[[0, -1]], take.joints[30]).max() < 0.01


def test_redoing_the_end_makes_a_take_loop(model):
    actor = examples.wave()
    take = model.react(actor, "waves back")
    looped = model.react(actor, "stands and watches", controls=replace(LOOP, redo=Redo(take, 110, len(actor))))
    check_loop(looped)
    assert np.array_equal(looped.rotations[:110], take.rotations[:110])
    assert (
        gaps(*model.react(actor, "claps", controls=replace(LOOP, redo=Redo(looped, 0, 50))).joints[[0, -1]]).max()
        < 0.01
    )


def test_what_cannot_loop_is_refused(model):
    actor = examples.wave()
    far = actor.moved(3.14, (0, 0, 1.5))
    for controls, words in [
        (Controls(route=Route(np.array([[0, 1], [2, 1]]))), "path's end is 2.00 m"),
        (Controls(pins=(Pin(0, far[:1]), Pin(len(actor) - 1, far[60:61]))), "first and last frame differ"),
        (Controls(redo=Redo(far[np.minimum(np.arange(len(actor)), 60)], 10, 40)), "does not loop"),
    ]:
        with pytest.raises(MoReactError, match=words):
            model.react(actor, "waves back", controls=replace(controls, loop=True))
    with pytest.raises(MoReactError, match="at least 5 frames"):
        model.react(actor[:3], "waves back", controls=LOOP)
