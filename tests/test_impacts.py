"""Blows that land on a generated reaction."""

import math
from functools import cache

import numpy as np
import pytest

import moreact_core
from moreact_core.generate import impacts, take
from moreact_core.generate.blow_words import read_blow
from moreact_core.generate.clean_up import FLIP, floor_turn
from moreact_core.generate.conditioning import Action
from moreact_core.generate.controls import Controls, Hit, Pin, Redo, Start
from moreact_core.generate.impact_plan import plan_impacts, stretches_of, with_strays
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing
from moreact_core.physics.body import Unstable
from moreact_core.rigs import examples

model = cache(moreact_core.load)
FIST, BLOW = sk.WRISTS[sk.RIGHT], 47


@cache
def puncher(seconds=5.0):
    """One right cross towards +Z."""
    return examples.punches()[np.minimum(np.arange(round(seconds * examples.FPS)), 70)]


@cache
def knocked_down():
    return model().react(puncher(), "is knocked down")


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("is punched in the jaw", sk.HEAD),
        ("She gets kicked hard in the stomach!", sk.SPINE[0]),
        ("takes a blow to the chest", sk.CHEST),
        ("is hit and falls on his face", None),
        ("staggers back from the shove", None),
    ],
)
def test_words_that_say_a_blow_lands(text, target):
    assert (read_blow(text).lands, read_blow(text).target) == (True, target)


@pytest.mark.parametrize(
    "text",
    [
        "punches him in the jaw",
        "ducks to avoid being hit",
        "almost gets punched",
        "takes a swing at him",
        "takes the kick on her raised arm",
        "knocks him down",
        "doubles over with laughter",
        "faints",
    ],
)
def test_words_that_do_not(text):
    assert not (read_blow(text).lands or read_blow(text).yields)


def test_a_punch_lands_on_the_jaw_and_nothing_gives_way_before():
    actor = puncher()
    reactor = model().react(actor, "is punched in the jaw")
    (frame,) = reactor.impacts
    head = reactor.joints[:, sk.HEAD]
    assert abs(frame - BLOW) <= 2
    assert rot.length(reactor.joints[frame, [sk.NECK, sk.HEAD]] - actor.joints[frame, FIST]).min() < 0.22
    assert head[frame, 2] - head[frame - 10, 2] < 0.06 < 0.12 < head[frame + 8, 2] - head[frame, 2]


def test_a_blow_in_the_belly_doubles_the_body_over():
    hit = Hit(BLOW, "right_wrist", "spine1")
    reactor = model().react(puncher(), "takes the hit", controls=Controls(hits=(hit,)))
    assert reactor.joints[BLOW, sk.HEAD, 1] - reactor.joints[BLOW + 15, sk.HEAD, 1] > 0.15


def test_a_set_place_and_facing_hold_until_the_blow():
    start = Start(0.0, 0.95, facing=0.0)
    reactor = model().react(puncher(), "is hit and staggers", controls=Controls(start=start))
    (frame,) = reactor.impacts
    assert np.abs(facing(reactor.joints[: frame + 1])).max() < 0.35
    assert np.abs(reactor.root[: frame + 1, ::2] - (start.x, start.z)).max() < 0.2
    assert reactor.root[frame + 30, 2] > start.z + 0.3


def test_a_blow_that_cannot_reach_is_reported():
    reactor = model().react(puncher(), "is punched", controls=Controls(start=Start(0.0, 1.7, math.pi)))
    assert any("misses the partner's" in note for note in reactor.notes)


def test_a_hit_set_by_hand_lands_with_a_weapon_and_by_its_force():
    actor, tip = puncher(), (-0.5, 0.0, 0.0)
    point = actor.joints[BLOW, FIST] + actor.world_rotations[BLOW, FIST] @ tip
    travels = []
    for force in (0.5, 2.0):
        hit = Hit(BLOW, "right_wrist", "head", force, tip)
        reactor = model().react(actor, "takes the hit", controls=Controls(hits=(hit,)))
        assert reactor.impacts == (BLOW,)
        assert rot.length(reactor.joints[BLOW, sk.HEAD] - point) < 0.2
        travels.append(reactor.root[BLOW + 30, 2] - reactor.root[BLOW, 2])
    assert 0 < 2 * travels[0] < travels[1]


def test_a_knocked_down_body_lies_along_the_blow_wherever_and_however_tall_the_actor_is():
    fallen = knocked_down()
    assert fallen.joints[-1, :, 1].max() < 0.5 and fallen.joints[..., 1].min() > 0
    assert rot.unit((fallen.joints[-1, sk.CHEST] - fallen.root[BLOW])[::2])[1] > 0.5
    moved = model().react(puncher().moved(2.0, (30, 0, -12)), "is knocked down")
    assert rot.length(moved.joints - fallen.moved(2.0, (30, 0, -12)).joints).max() < 0.02
    taller = model().react(puncher().scaled(1.3), "is knocked down")
    assert rot.length(taller.joints - fallen.scaled(1.3).joints).max() < 0.02


def test_getting_up_begins_where_the_body_lies():
    reactor = model().react(puncher(10.0), "is knocked down, then gets up")
    assert reactor.root[:, 1].min() < 0.25 < 0.8 < reactor.root[-1, 1]
    assert floor_turn(reactor[BLOW + 45 :]) < FLIP
    assert rot.length(np.diff(reactor.root, axis=0)).max() < 0.15


def test_a_pin_after_the_fall_and_the_kept_frames_of_a_redo_hold():
    fallen = knocked_down()
    pinned = model().react(puncher(), "is knocked down", 1, Controls(pins=(Pin(140, fallen[140:141]),)))
    assert np.abs(pinned.joints[140] - fallen.joints[140]).max() < 1e-3
    redone = model().react(puncher(), "is knocked down", 1, Controls(redo=Redo(fallen, 100, 150)))
    assert np.array_equal(redone.rotations[:100], fallen.rotations[:100])
    assert redone.impacts == fallen.impacts


def test_an_unstable_simulation_is_left_out_with_a_note(monkeypatch):
    def blow_up(*_):
        raise Unstable

    monkeypatch.setattr(impacts, "recoil", blow_up)
    monkeypatch.setattr(take, "separate", blow_up)
    reactor = model().react(puncher(), "is punched")
    assert sum("unstable" in note for note in reactor.notes) == 2
    assert np.isfinite(reactor.joints).all()


def test_a_later_blow_that_finds_the_reactor_lands_too():
    actor = examples.punches()
    stretches = stretches_of([Action("is punched")], Controls(), len(actor))
    (planned,) = plan_impacts(actor, stretches, Controls(), 1.0)
    near = examples.wave()[np.zeros(len(actor), int)].moved(np.pi, np.insert(planned.place, 1, 0))
    assert len(with_strays([planned], actor, near, Controls())) > 1
    assert with_strays([planned], actor, near.moved(shift=(0, 0, 1)), Controls()) == [planned]


@pytest.mark.parametrize(
    "text", ["is punched from behind and falls on his face", "falls on his face", "trips and falls"]
)
def test_a_fall_that_is_said_to_go_forward_ends_face_down(text):
    fronts = [model().react(examples.punches(), text, seed).rotations[-1, sk.PELVIS, 1, 2] for seed in range(4)]
    assert sum(front < -0.8 for front in fronts) >= 3
