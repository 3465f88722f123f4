"""Steps timed against an actor, and what the networks are then asked for."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import moreact_core
from moreact_core import MoReactError
from moreact_core.generate.beats import peaks_of
from moreact_core.generate.controls import Controls, Hit, Prompt, Redo, Start
from moreact_core.generate.cues import ActorCues
from moreact_core.generate.performance import action_for, plan_beats
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Beat
from moreact_core.physics.blows import find_blows
from moreact_core.rigs import examples
from moreact_core.text.actions import WATCHING
from moreact_core.text.grammar import word_set

FPS = examples.FPS
BOXER = examples.punches()
BLOWS = [blow.frame for blow in find_blows(BOXER)]
BOXING = ActorCues(BOXER)


@pytest.fixture(scope="module")
def model():
    return moreact_core.load()


def waiting(seconds):
    return examples.wave()[np.zeros(round(seconds * FPS), int)]


def plan(text, actor, **controls):
    return plan_beats(text, len(actor), ActorCues(actor, controls.get("hits", ())), Controls(**controls))


def turning(at, seconds=6):
    actor = waiting(seconds)
    yaw = np.clip(np.arange(len(actor)) / FPS - at, 0, 1) * np.pi
    actor.rotations[:, sk.PELVIS] = rot.from_yaw(yaw) @ actor.rotations[:, sk.PELVIS]
    return actor


def test_one_action_is_one_beat():
    assert plan("Waves back", BOXER) == ([Beat(0, len(BOXER), "Waves back")], [])


def test_a_long_take_does_not_put_off_the_later_beats():
    (nod, run), notes = plan("nods, then runs off", waiting(30))
    assert FPS < nod.end == run.start < 3 * FPS and not notes


def test_slow_beats_get_more_frames():
    quick, slow = (plan(f"sits down {how}, then claps", waiting(9))[0][0] for how in ("quickly", "slowly"))
    assert slow.end > 1.5 * quick.end
    assert plan("sits down quickly, then claps", waiting(9), tempo=0.7)[0][0].end > quick.end


def test_each_blow_goes_to_its_beat():
    (duck, block), notes = plan("ducks the first punch, blocks the second", BOXER)
    assert [peaks_of(beat, BOXING, 1) for beat in (duck, block)] == [BLOWS[:1], BLOWS[1:2]] and not notes
    duck, block = plan("ducks, then blocks", BOXER)[0]
    assert BLOWS[0] < duck.end < BLOWS[1]


def test_the_networks_time_a_plain_answer():
    assert peaks_of(Beat(0, len(BOXER), "ducks the punch"), BOXING, 1) == []


def test_a_count_gives_peaks():
    assert len(peaks_of(Beat(0, len(BOXER), "jumps three times"), BOXING, 1)) == 3


def test_a_hit_is_a_blow():
    actor = waiting(6)
    first, second = plan("waves, then is punched", actor, hits=(Hit(140, "right_wrist"),))[0]
    assert 140 - FPS < first.end == second.start < 140


def test_the_reactor_waits_for_a_cue():
    (wait, wave), notes = plan("waves when he turns", turning(at=3))
    assert (wait.text, wave.text, notes) == (WATCHING, "waves", [])
    assert abs(wave.start / FPS - 3.2) < 0.4
    assert plan("waves after he turns", turning(at=3))[0][1].start / FPS > 3.9
    assert abs(plan("dances until he turns", turning(at=3))[0][0].end / FPS - 3) < 0.3


def test_the_actors_motion_says_whom_a_pronoun_means():
    assert plan("waves as she turns", turning(at=3))[0][-1].text == "waves"
    assert plan("waves as she turns", waiting(6)) == ([Beat(0, 6 * FPS, "waves while turning")], [])


def test_times_in_the_words():
    beats = plan("bows at frame 161, then waves for one second", waiting(9), first_frame=101)[0]
    assert [beat.text for beat in beats] == [WATCHING, "bows", "waves", WATCHING]
    assert beats[1].start == 60 and abs(beats[2].end - beats[2].start - FPS) <= 1


@pytest.mark.parametrize(
    ("text", "actor", "kept", "left_out"),
    [
        ("bows, sits down, then runs off", waiting(3.5), ["bows", "sits down"], '"runs off"'),
        ("waves at frame 900", waiting(4), ["waves"], '"at frame 900"'),
        ("waves when he turns", waiting(4), ["waves"], '"when he turns"'),
        ("laughs when he tells a joke", waiting(4), ["laughs"], '"when he tells a joke"'),
        ("ducks the first punch, blocks the sixth", BOXER, ["ducks the first punch"], '"blocks the sixth punch"'),
    ],
)
def test_words_that_are_left_out_get_a_note(text, actor, kept, left_out):
    beats, (note,) = plan(text, actor)
    assert [beat.text for beat in beats] == kept and left_out in note


def test_the_users_timing_wins():
    actor = waiting(10)
    beats = plan("walks forward, then bows", actor, react_at=(240,))[0]
    assert 240 - 2 * FPS < beats[1].start < 240
    beats = plan("claps", actor, prompts=(Prompt(60, 240, "nods, then jumps"),))[0]
    assert [beat.text for beat in beats] == ["claps", "nods", "jumps", "claps"]
    assert (beats[1].start, beats[2].end) == (60, 240)
    beats = plan("nods, then jumps", actor, redo=Redo(actor, 100, 250))[0]
    assert (len(beats), beats[0].start, beats[-1].end) == (2, 100, 250)


def test_the_sliders_multiply_the_words():
    action = action_for("claps slowly while backing away", Controls(tempo=1.2, strength=0.8))
    assert (action.manner.tempo, action.manner.size) == (1.2, 0.8)
    assert action.gesture.manner.tempo == pytest.approx(0.84)


@pytest.mark.parametrize("text", ["", "?!", "nods, then " * 60])
def test_empty_and_endless_prompts_are_refused(text):
    with pytest.raises(MoReactError):
        plan(text, BOXER)


WORDS = word_set(
    "he she the other first second last punch ducks falls sits waving walks left and then , . when after before until "
    "while but doesn't not without is hit twice for at 0 2 999 seconds frame a moment it again"
)


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(sorted(WORDS))), st.sampled_from([1, 2, 40, len(BOXER)]), st.lists(st.integers(0, 99)))
def test_beats_fill_the_take_whatever_the_words(words, frames, moments):
    controls = Controls(react_at=tuple(moment for moment in moments if moment < frames))
    beats, _ = plan_beats(" ".join(["nods", *words][::-1])[-400:], frames, BOXING, controls)
    assert (beats[0].start, beats[-1].end) == (0, frames)
    assert all(one.start < one.end == other.start for one, other in pairwise(beats))
    for beat in beats:
        assert action_for(beat.text, controls).text
        assert all(beat.start <= peak < beat.end for peak in peaks_of(beat, BOXING, 1))


@pytest.mark.parametrize(
    "text", ["ducks the first punch, blocks the second", "he swings; she claps while backing away"]
)
def test_beats_typed_back_give_the_same_take(model, text):
    take = model.react(BOXER, text)
    ranges = tuple(Prompt(beat.start, beat.end, beat.text) for beat in take.beats)
    again = model.react(BOXER, "something else", controls=Controls(prompts=ranges))
    assert again.beats == take.beats
    assert np.array_equal(again.rotations, take.rotations) and np.array_equal(again.root, take.root)


def test_a_gesture_goes_on_in_the_seat(model):
    joints = model.react(waiting(6), "sits down, then raises both arms").joints
    arms_up = joints[:, sk.WRISTS, 1].min(1) > joints[:, sk.CHEST, 1]
    assert (arms_up & (joints[:, sk.PELVIS, 1] < 0.7)).sum() > FPS / 2


@pytest.mark.parametrize("frames", [1, 3])
def test_a_gesture_fits_the_shortest_take(model, frames):
    assert np.isfinite(model.react(BOXER[:frames], "claps slowly while backing away").joints).all()


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_named_hand_does_it_and_the_start_is_kept(model, side):
    start = Start(0.7, 1.5, 2.8)
    take = model.react(waiting(4), f"salutes with the {side} hand", controls=Controls(start=start))
    assert take.joints[:, sk.WRISTS, 1].max(0).argmax() == (sk.LEFT if side == "left" else sk.RIGHT)
    np.testing.assert_allclose(take.root[0, ::2], (start.x, start.z), atol=1e-3)
    assert facing(take.joints[0]) == pytest.approx(start.facing, abs=0.05)


def test_quickly_is_faster_than_slowly(model):
    slow, quick = (model.react(waiting(5), f"bows {how}") for how in ("slowly", "quickly"))
    assert (len(slow), slow.fps) == (5 * FPS, FPS)
    slowest, fastest = (np.abs(np.diff(take.joints[:, sk.HEAD, 1])).max() for take in (slow, quick))
    assert fastest > 1.3 * slowest
