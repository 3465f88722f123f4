from dataclasses import replace

import numpy as np
import pytest

from moreact_core.generate import features as ft
from moreact_core.generate.clean_up import cleaned
from moreact_core.generate.controls import Controls
from moreact_core.generate.known import Clock, known_values
from moreact_core.motion import examples
from moreact_core.motion import skeleton as sk

HAND = sk.WRISTS[sk.RIGHT]


def gap_after_clean_up(gap, passing=False):
    """Two people hold out a hand, `gap` apart. With `passing`, the actor's is there for a moment only."""
    offer = examples.handshake()
    offer = offer.scaled(1 / offer.size).resampled(ft.FPS)
    actor = offer[np.full(41, (offer.joints[:, HAND, 2] - offer.root[:, 2]).argmax())]
    wrist = actor.joints[0, HAND]
    reactor = actor.moved(np.pi, (2 * wrist[0], 0, 2 * wrist[2] + gap))
    if passing:
        actor = replace(actor, root=actor.root - np.outer(np.abs(np.arange(-20, 21)), (0, 0, 0.05)))
    seen, track = ft.Actor.of(actor.joints), ft.Track.of(reactor.joints)
    known = known_values(actor, Controls(), np.zeros((1, 384)), Clock.of(actor, Controls()), 1)
    made = cleaned(ft.body_channels(reactor.rotations, reactor.joints, track, seen), track, [actor], seen, 0, known)
    return np.linalg.norm(made.joints[20, HAND] - actor.joints[20, HAND])


def test_a_hand_that_lingers_just_short_takes_hold():
    assert gap_after_clean_up(0.29) < 0.25


@pytest.mark.parametrize(("gap", "passing"), [(0.29, True), (0.45, False), (0.1, False)])
def test_a_passing_a_far_and_a_holding_hand_stay_where_they_are(gap, passing):
    assert gap_after_clean_up(gap, passing) == pytest.approx(gap, abs=0.015)
