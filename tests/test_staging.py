"""Scenes are staged here over people who only stand, so these tests need no capture."""

from dataclasses import replace

import numpy as np
import pytest
from test_metrics import standing

from moreact_core.data.captions import caption_table
from moreact_core.data.library import Library, to_rows
from moreact_core.data.staging import contacts, gestures, touch
from moreact_core.data.staging.attacks import Attack, in_range
from moreact_core.data.staging.clip_pool import ClipPool
from moreact_core.data.staging.events import Event
from moreact_core.data.staging.mime import read_table
from moreact_core.data.staging.pose_layer import PoseLayer
from moreact_core.data.staging.scene_builder import SceneBuilder
from moreact_core.data.staging.scenes import draw
from moreact_core.metrics.judges import carried_out
from moreact_core.metrics.prompts.expectation import is_met
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse

LABELS = set(caption_table()["train"])


@pytest.fixture(scope="module")
def pool():
    return ClipPool(Library({"69_16": to_rows(standing())}, [], []), "train")


def builder(pool, seed=0, **how):
    return SceneBuilder(np.random.default_rng(seed), pool, pool, sk.REST_OFFSETS, **how)


@pytest.mark.parametrize("kind", [*read_table("gestures.toml"), *contacts.KINDS])
def test_a_tabled_scene_has_wordings_and_satisfies_its_judge(pool, kind):
    scenes = [draw(builder(pool, seed), kind) for seed in range(2)]
    assert {scene.label for scene in scenes} <= LABELS
    assert any(carried_out(kind, scene.actor, scene.reactor, scene.cued) for scene in scenes)


@pytest.mark.parametrize(
    ("kind", "deed"), [("raise_hand", "hand_up"), ("point_aside", "point_to"), ("raise_leg", "foot_up")]
)
def test_a_label_names_the_side_that_is_played(pool, kind, deed):
    scenes = [gestures.KINDS[kind][0](builder(pool, seed)) for seed in range(8)]
    sides = [scene.label.partition("+")[2] for scene in scenes]
    assert set(sides) == {"left", "right"}
    assert all(is_met(f"{deed}:{side}", scene.actor, scene.reactor) for side, scene in zip(sides, scenes, strict=True))


def test_a_hug_is_offered_before_it_is_answered(pool):
    def opens(person):
        return np.argmax(person.joints[:, sk.WRISTS, 1].min(1) > 1.05)

    cued = [scene for scene in (touch.hug(builder(pool, seed)) for seed in range(8)) if scene.cued]
    assert cued and all(opens(scene.reactor) > opens(scene.actor) + 5 for scene in cued)


def test_every_blow_is_answered_unless_one_is_asked_for(pool):
    puncher, frames = PoseLayer(standing()), (15, 40, 65)
    for frame in frames:
        puncher.hand(sk.RIGHT, np.array([0, 1.4, 0.6]), pulse(puncher.frames, frame, frame, 5, 5))
    blows = Attack(puncher.done(), [Event(frame, sk.WRISTS[sk.RIGHT]) for frame in frames], frames[0])

    def answered(d):
        return tuple(event.frame for event in in_range(d, blows, 0.4)[1])

    assert answered(builder(pool)) == frames
    assert {answered(replace(builder(pool, seed), selective=True)) for seed in range(12)} == {(15,), (40,), (65,)}
