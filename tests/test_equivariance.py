"""What is done to the actor is done to the reaction, and one seed gives one result."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import moreact_core
from moreact_core.rigs.examples import EXAMPLES

seeded = settings(max_examples=6, derandomize=True, deadline=None, database=None)
scenes = st.tuples(st.sampled_from(list(EXAMPLES)), st.integers(0, 1))
model = cache(moreact_core.load)


def react(scene, change=lambda actor: actor, reword=str):
    (perform, text), seed = EXAMPLES[scene[0]], scene[1]
    return model().react(change(perform()[:121]), reword(text), seed=seed)


plain = cache(react)


def apart(a, b):
    return np.linalg.norm(a.joints - b.joints, axis=-1)


@seeded
@given(scenes, st.floats(-np.pi, np.pi), st.floats(-100, 100), st.floats(-100, 100))
def test_moving_and_turning(scene, yaw, x, z):
    moved = react(scene, lambda actor: actor.moved(yaw, (x, 0, z)))
    assert apart(moved, plain(scene).moved(yaw, (x, 0, z))).max() < 0.01


@seeded
@given(scenes, st.floats(0.6, 1.35))
def test_scaling(scene, factor):
    assert apart(react(scene, lambda actor: actor.scaled(factor)), plain(scene).scaled(factor)).max() < 0.01


@seeded
@given(scenes, st.sampled_from([24, 25, 50, 59.94, 120]))
def test_resampling(scene, fps):
    reaction = react(scene, lambda actor: actor.resampled(fps))
    expected = plain(scene).resampled(fps)
    assert (reaction.fps, len(reaction)) == (fps, len(expected))
    assert apart(reaction, expected).mean() < 0.02


@pytest.mark.parametrize("reword", [str, str.upper, lambda text: f"  {text.replace('a', 'á')}!\n"])
def test_one_seed_gives_one_result_however_the_prompt_is_typed(reword):
    assert np.array_equal(react(("punches", 0), reword=reword).joints, plain(("punches", 0)).joints)
    assert apart(plain(("punches", 0)), plain(("punches", 1))).mean() > 0.02
