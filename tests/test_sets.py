"""Reaction sets and root motion, on the shipped model."""

from dataclasses import replace

import numpy as np
import pytest

import moreact_core
from moreact_core import MoReactError
from moreact_core.generate.controls import Controls, Hit, Start
from moreact_core.generate.joins import place
from moreact_core.generate.sets import ReactionSet
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing
from moreact_core.motion.root_motion import root_track
from moreact_core.rigs import examples

ACTOR = examples.punches()


@pytest.fixture(scope="module")
def model():
    return moreact_core.load()


def at_origin(motion, frame=0):
    """The joints, with the body at the origin facing +Z on that frame."""
    return place(motion, np.zeros(2), 0, frame).joints


def test_eight_hits_leave_and_regain_one_idle_pose(model):
    idle, *hits = ReactionSet(model, ACTOR).hits()
    pose, found = at_origin(idle.motion)[0], {take.name: take for take in hits}
    assert idle.loop
    assert np.abs(idle.motion.joints[0] - idle.motion.joints[-1]).max() < 0.001
    assert len(found) == 8
    for take in hits:
        assert np.abs(at_origin(take.motion)[0] - pose).max() < 0.001
        assert np.abs(at_origin(take.motion, -1)[-1] - pose).max() < 0.001
        assert np.cos(np.ptp(facing(take.motion.joints[[0, -1]]))) > 0.999
        assert abs(take.first + take.motion.impacts[0] - 47) <= 2  # the first punch
    for side, way in {"front": (0, -1), "back": (0, 1), "left": (-1, 0), "right": (1, 0)}.items():
        light, heavy = (
            ((at_origin(found[f"hit_{side}_{weight}"].motion) - pose)[:20, sk.HEAD, ::2] @ way).max()
            for weight in ("light", "heavy")
        )
        assert 0.08 < light < 0.75 * heavy, side


def test_prompts_share_the_given_idle_and_a_fall_stays_down(model):
    guard = ACTOR[:1].scaled(0.5).moved(2.0, (4, 0, 4))
    takes = ReactionSet(model, ACTOR[:70], idle=guard).prompts(["Ducks!", " ", "ducks", "is knocked down"])
    assert [take.name for take in takes] == ["idle_loop", "ducks", "ducks_2", "is_knocked_down"]
    pose = at_origin(guard.scaled(2))[0]
    for take in takes:
        assert np.abs(at_origin(take.motion)[0] - pose).max() < 0.001
    assert np.abs(at_origin(takes[1].motion, -1)[-1] - pose).max() < 0.001
    assert takes[3].motion.root[-1, 1] < 0.4


def test_what_a_set_cannot_follow_is_named(model):
    for controls, words in [
        (Controls(start=Start(0, 1), loop=True), "cannot follow start, loop"),
        (Controls(hits=(Hit(46, "right_wrist"), Hit(94, "left_wrist"))), "one blow"),
        (Controls(hits=(Hit(999, "right_wrist"),)), "outside"),
    ]:
        with pytest.raises(MoReactError, match=words):
            ReactionSet(model, ACTOR, controls=controls).hits()
    with pytest.raises(MoReactError, match="list of prompts is empty"):
        ReactionSet(model, ACTOR).prompts([""])


def test_the_root_ignores_sway_and_follows_a_detour():
    position, yaw = root_track(ACTOR[30:70])
    assert np.abs(np.diff(position, 2, axis=0)).max() < 1e-5
    assert np.abs(np.diff(yaw, 2)).max() < 1e-5
    detour = replace(ACTOR, root=ACTOR.root + np.sin(np.linspace(0, np.pi, len(ACTOR)))[:, None] * (2, 0, 0))
    assert np.abs(root_track(detour)[0] - detour.root[:, ::2]).max() < 0.15
