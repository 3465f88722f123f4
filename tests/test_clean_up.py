from dataclasses import replace

import numpy as np
import pytest

from moreact_core.features import channels as ft
from moreact_core.generate.clean_up import clean
from moreact_core.generate.conditioning import Clock, conditioning_for
from moreact_core.generate.controls import Controls
from moreact_core.generate.stages import eased_headings
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.rigs import examples

HAND = sk.WRISTS[sk.RIGHT]


def cleaned_up(reactor, actor):
    seen, trajectory = ft.Actor.of(actor.joints), ft.Trajectory.of(reactor.joints)
    known = conditioning_for(actor, Controls(), np.zeros((1, 384)), Clock.of(actor, Controls()), 1)
    return clean(
        ft.body_channels(reactor.rotations, reactor.joints, trajectory, seen), trajectory, [actor], seen, 0, known
    )


def standing():
    pose = examples.wave()[np.zeros(41, int)]
    return replace(pose.scaled(1 / pose.size), fps=ft.FPS)


def gap_after_clean_up(gap, passing=False):
    """Two people hold out a hand, `gap` apart. With `passing`, the actor's is there for a moment only."""
    offer = examples.handshake()
    offer = offer.scaled(1 / offer.size).resampled(ft.FPS)
    actor = offer[np.full(41, (offer.joints[:, HAND, 2] - offer.root[:, 2]).argmax())]
    wrist = actor.joints[0, HAND]
    reactor = actor.moved(np.pi, (2 * wrist[0], 0, 2 * wrist[2] + gap))
    if passing:
        actor = replace(actor, root=actor.root - np.outer(np.abs(np.arange(-20, 21)), (0, 0, 0.05)))
    return np.linalg.norm(cleaned_up(reactor, actor).joints[20, HAND] - actor.joints[20, HAND])


def test_a_hand_that_lingers_just_short_takes_hold():
    assert gap_after_clean_up(0.29) < 0.25


@pytest.mark.parametrize(("gap", "passing"), [(0.29, True), (0.45, False), (0.1, False)])
def test_a_passing_a_far_and_a_holding_hand_stay_where_they_are(gap, passing):
    assert gap_after_clean_up(gap, passing) == pytest.approx(gap, abs=0.015)


@pytest.mark.parametrize(("speed", "kept"), [(0.1, 0), (0.6, 1)])
def test_a_lying_body_stops_stirring_but_may_still_move(speed, kept):
    actor = standing()
    rotations, sway = actor.rotations.copy(), np.sin(np.arange(41) * np.pi / 5) * speed / 8
    rotations[:, sk.PELVIS] = rot.from_rotvec(np.array([-np.pi / 2, 0, 0]))
    lying = replace(actor, rotations=rotations, root=np.outer(sway, (1, 0, 0)) + np.array([0, 0.13, 3]))
    assert np.ptp(cleaned_up(lying, actor).root[:, 0]) / np.ptp(sway) == pytest.approx(kept, abs=0.25)


def test_a_heading_that_whips_round_is_eased_and_a_spin_is_kept():
    def turns(yaw):
        headings = eased_headings(np.stack([np.sin(yaw), np.cos(yaw)], axis=1))
        return np.diff(np.unwrap(np.arctan2(*headings.T)))

    whip = turns(3.0 * (np.arange(60) > 30))
    assert whip.max() < 0.35
    assert whip.sum() == pytest.approx(3, abs=0.01)
    assert turns(0.4 * np.arange(60)) == pytest.approx(0.4, abs=0.05)
