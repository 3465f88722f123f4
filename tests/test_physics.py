"""The simulated body by itself: no network is run."""

from dataclasses import replace

import numpy as np
import pytest

from moreact_core.metrics.overlap import overlap
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.ik import reach
from moreact_core.physics.anatomy import MASS, THICKNESS
from moreact_core.physics.blows import find_blows
from moreact_core.physics.body import Unstable
from moreact_core.physics.contact import separate
from moreact_core.physics.fall import fall, lies_well
from moreact_core.physics.impact import Impulse, recoil
from moreact_core.rigs import examples

HAND = sk.WRISTS[sk.RIGHT]


def standing(seconds=4.0):
    pose = examples.wave()[np.zeros(round(seconds * examples.FPS), int)]
    return pose.scaled(1 / pose.size)


def way(degrees):
    return np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])


def pushed_over(degrees, seed=0, body=None):
    push = Impulse(5, sk.CHEST, 80 * way(degrees), seconds=0.12)
    return fall(body or standing(), 5, [push], np.random.default_rng(seed))


def test_a_body_weighs_what_an_adult_does():
    assert pytest.approx(70, abs=1) == MASS


@pytest.mark.parametrize("fps", [12, 30, 120])
def test_blows_are_found_at_any_rate(fps):
    blows = find_blows(examples.punches().resampled(fps))
    assert [blow.limb for blow in blows] == [HAND, sk.WRISTS[sk.LEFT], HAND]
    assert [blow.frame / fps for blow in blows] == pytest.approx([1.6, 3.2, 4.8], abs=0.1)
    assert all(blow.heading[2] > 0.8 for blow in blows)


def test_a_wave_and_standing_are_no_blows():
    assert find_blows(examples.wave()) == find_blows(standing()) == find_blows(standing()[:1]) == []


@pytest.mark.parametrize("degrees", [0, 90, 180, -135])
def test_a_fall_follows_the_push_and_comes_to_rest(degrees):
    fallen = pushed_over(degrees)
    assert np.array_equal(fallen.root[:6], standing().root[:6])
    assert lies_well(fallen)
    assert rot.unit((fallen.joints[-1, sk.CHEST] - fallen.root[0]) * (1, 0, 1)) @ way(degrees) > 0.8
    assert fallen.joints[..., 1].min() > 0
    assert np.abs(fallen.joints[-1] - fallen.joints[-5]).max() < 1e-3


def test_knees_and_elbows_never_bend_backwards():
    angles = rot.to_rotvec(pushed_over(0).rotations)
    assert angles[:, sk.KNEES, 0].min() > -0.2
    assert (angles[:, sk.ELBOWS, 1] * (-1, 1)).min() > -0.2


def test_a_fall_is_the_same_anywhere_and_differs_by_seed():
    fallen = pushed_over(180)
    elsewhere = pushed_over(180 + np.degrees(1.0), body=standing().moved(1.0, (40, 0, -7)))
    assert np.abs(elsewhere.joints - fallen.moved(1.0, (40, 0, -7)).joints).max() < 0.01
    assert np.abs(pushed_over(180, seed=1).joints[-1] - fallen.joints[-1]).max() > 0.15


def test_a_body_of_other_proportions_falls_too():
    body = standing()
    offsets = body.offsets.copy()
    offsets[sk.ELBOWS + sk.WRISTS] *= 1.3
    assert lies_well(pushed_over(180, body=replace(body, offsets=offsets, thickness=THICKNESS * 1.15)))


def test_a_recoil_grows_with_the_blow_keeps_the_feet_and_ends():
    body = standing()
    light, heavy = (recoil(body, [Impulse(10, sk.HEAD, size * way(90))]) for size in (8, 24))
    moved = [(each.joints - body.joints)[:, sk.HEAD, 0].max() for each in (light, heavy)]
    assert 0.03 < moved[0] < 0.6 * moved[1]
    assert np.abs(heavy.joints - body.joints)[:11].max() < 1e-5
    assert np.abs(heavy.joints - body.joints)[:, sk.ANKLES].max() < 0.02
    assert np.abs(heavy.joints - body.joints)[70:].max() < 1e-5


def test_a_simulation_that_blows_up_says_so():
    with pytest.raises(Unstable):
        recoil(standing(), [Impulse(10, sk.HEAD, 1e5 * way(0))])


@pytest.mark.parametrize("own", [False, True])
def test_a_hand_inside_a_chest_is_brought_out(own):
    actor = standing(1)
    reactor = actor.moved(np.pi, (0, 0, 0.5))
    chest = (reactor if own else actor).joints[:, sk.CHEST]
    reactor = reach(reactor, {HAND: chest + np.array([0, 0, -0.07 if own else 0.07])})
    assert rot.length(reactor.joints[:, HAND] - chest).max() < 0.11
    separated = separate(reactor, [actor])
    assert rot.length(separated.joints[:, HAND] - chest).min() > 0.12
    assert np.abs(separated.joints - reactor.joints)[:, sk.ANKLES].max() < 0.03


def test_a_stout_actor_is_given_more_room():
    actor = standing(1)
    stout, reactor = replace(actor, thickness=THICKNESS * 1.7), actor.moved(np.pi, (0, 0, -0.26))
    assert overlap(actor, reactor).max() < 0.03 < overlap(stout, reactor).min()
    assert overlap(stout, separate(reactor, [stout])).max() < 0.03


def test_a_body_that_touches_nothing_is_left_alone():
    reactor = replace(standing(1), rotations=np.tile(np.eye(3), (30, sk.JOINTS, 1, 1)))
    assert separate(reactor, [standing(1).moved(shift=(0, 0, 3))]) is reactor
