"""The shipped model, on the project's own example actors, which it was not trained on, and on captures."""

import json
import shutil
from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import find_peaks

import moreact_core
from moreact_core import MoReactError
from moreact_core.features.channels import WINDOW
from moreact_core.generate.controls import Controls, Hold, Pin, Prompt, Redo, Route, Start
from moreact_core.generate.folder import SHIPPED
from moreact_core.generate.windows import windows
from moreact_core.metrics.judges import carried_out
from moreact_core.metrics.timing import first_touch
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import facing
from moreact_core.rigs import examples


@pytest.fixture(scope="module")
def model():
    return moreact_core.load()


def gaps(a, b):
    return np.linalg.norm(a - b, axis=-1)


def waiting(seconds):
    return examples.wave()[np.zeros(round(seconds * examples.FPS), int)]


def check_handshake(model, actor):
    reactor = model.react(actor, "walks up and shakes hands")
    apart = gaps(reactor.root, actor.root)
    assert apart[0] - apart.min() > 0.3
    assert gaps(reactor.joints[:, sk.WRISTS[sk.RIGHT]], actor.joints[:, sk.WRISTS[sk.RIGHT]]).min() < 0.3
    assert gaps(reactor.joints[:, sk.CHEST], actor.joints[:, sk.CHEST]).min() > 0.3


def test_a_handshake_with_the_example_actor(model):
    check_handshake(model, examples.handshake())


@pytest.mark.parametrize("take", ["pairs/18_01", "solo/79_06"])
def test_a_handshake_with_a_captured_actor(model, cmu_folder, take):
    check_handshake(model, moreact_core.read_motion(cmu_folder / f"{take}.bvh"))


def test_the_prompt_decides_what_answers_the_same_punch(model):
    actor = examples.punches()
    assert model.react(actor, "is knocked down").joints[-1, sk.HEAD, 1] < 0.4
    head = model.react(actor, "ducks under the punch").joints[:, sk.HEAD, 1]
    assert head.min() < 1.25 < head[-1]
    assert gaps(model.react(actor, "runs away").root[-1], actor.root[-1]) > 3


def test_every_blow_is_ducked(model):
    actor = examples.punches()
    head = model.react(actor, "ducks under the punches").joints[:, sk.HEAD, 1]
    blows = find_peaks(actor.joints[:, sk.WRISTS, 2].max(1), prominence=0.15)[0]
    assert len(blows) == 3
    assert (head[blows] < head.max() - 0.2).all()


@pytest.mark.parametrize("kind", ["cheer", "clap", "wave"])
def test_a_repeated_gesture_keeps_its_beat(model, kind):
    assert carried_out(kind, waiting(6), model.react(waiting(6), f"{kind}s"), False)


@pytest.mark.parametrize("text", ["runs away", "kicks back"])
def test_feet_never_turn_over(model, text):
    for seed in range(3):
        assert model.react(examples.punches(), text, seed).rotations[:, sk.ANKLES, 0, 0].min() > 0.3


@pytest.mark.parametrize("text", ["ducks under the punch", "cowers", "sits down", "crouches"])
def test_knees_do_not_cross(model, text):
    for seed in range(3):
        knees = model.react(examples.punches(), text, seed).joints[:, sk.KNEES]
        assert gaps(knees[:, 0], knees[:, 1]).min() > 0.08


def test_a_fallen_body_lies_still(model):
    joints = model.react(waiting(7), "drops dead").joints
    assert gaps(joints[-2 * examples.FPS :], joints[-1]).mean(1).max() < 0.02


def test_seeds_give_different_takes(model):
    one, two = (model.react(examples.wave(), "dances", seed) for seed in (0, 1))
    assert gaps(one.joints, two.joints).mean() > 0.1


@pytest.mark.parametrize("frames", [1, 2, 15, 700])
def test_any_length(model, frames):
    reactor = model.react(waiting(30)[:frames], "talks")
    assert len(reactor) == frames
    assert np.isfinite(reactor.joints).all()


@pytest.mark.parametrize("frames", [12, WINDOW, WINDOW + 1, 1000, 12_000])
@pytest.mark.parametrize("stage", ["trajectory", "body"])
def test_windows_cover_a_take_and_overlap_by_their_history(frames, stage):
    layout = windows(frames, stage)
    assert (layout[0][0].start, layout[-1][0].stop) == (0, frames)
    assert all(window.stop - window.start <= WINDOW for window, _ in layout)
    assert all(b.start + history < a.stop for (a, _), (b, history) in pairwise(layout))


@pytest.mark.parametrize("seconds", [7, 25])
def test_a_late_cue_is_waited_for(model, seconds):
    actor, wait = examples.handshake(), seconds * examples.FPS
    early = model.react(actor, "shakes hands")
    late_actor = actor[np.maximum(np.arange(-wait, len(actor)), 0)]
    late = model.react(late_actor, "shakes hands")
    assert late.joints[:wait, sk.WRISTS, 1].max() < 1.0
    assert abs(first_touch(late_actor, late) - wait - first_touch(actor, early)) <= 0.3 * actor.fps


def test_with_no_cue_a_long_take_reacts_near_its_start(model):
    head = model.react(waiting(20), "bows").joints[:, sk.HEAD, 1]
    assert head[: 6 * examples.FPS].min() < head.max() - 0.15


def test_start(model):
    reactor = model.react(waiting(4), "approaches", controls=Controls(start=Start(2.0, 2.5, 1.0)))
    assert gaps(reactor.root[0, ::2], (2.0, 2.5)) < 0.02
    assert abs(facing(reactor.joints[0]) - 1.0) < np.radians(3)


def test_a_route_is_walked(model):
    actor, line = waiting(4), np.array([[-2.0, 2.0], [2.0, 2.0]])
    reactor = model.react(actor, "walks past", controls=Controls(route=Route(line)))
    assert gaps(reactor.root[:, ::2], np.linspace(*line, len(actor))).mean() < 0.05
    stiller = gaps(reactor.joints[1:, sk.ANKLES], reactor.joints[:-1, sk.ANKLES]).min(1) * actor.fps
    assert np.median(stiller) < 0.1


def test_a_pin_is_met(model):
    actor = waiting(4)
    pose = model.react(actor, "cheers", seed=3)[60:61]
    reactor = model.react(actor, "talks", controls=Controls(pins=(Pin(50, pose),)))
    assert gaps(reactor.joints[50], pose.joints[0]).max() < 0.02


def test_redoing_a_range_keeps_the_rest(model):
    actor = waiting(8)
    take = model.react(actor, "talks")
    again = model.react(actor, "bows", 1, Controls(redo=Redo(take, 70, 170)))
    outside = np.r_[:70, 170 : len(actor)]
    assert np.array_equal(again.rotations[outside], take.rotations[outside])
    assert np.array_equal(again.root[outside], take.root[outside])
    assert again.joints[70:170, sk.HEAD, 1].min() < take.joints[:, sk.HEAD, 1].min() - 0.1


def test_prompts_over_time(model):
    prompts = (Prompt(60, 180, "falls down"), Prompt(180, 360, "gets up"))
    head = model.react(waiting(12), "stands and watches", controls=Controls(prompts=prompts)).joints[:, sk.HEAD, 1]
    assert head[:50].min() > 1.3
    assert head[175] < 0.5
    assert head[-1] > 1.3


@pytest.mark.parametrize("fall", ["is knocked down", "falls on his face"])
def test_getting_up_starts_from_how_the_fall_ended(model, fall):
    prompts = (Prompt(120, 240, "gets up"),)
    for seed in range(3):
        head = model.react(waiting(8), fall, seed, Controls(prompts=prompts)).joints[:, sk.HEAD]
        assert gaps(head[105:145], head[105]).max() < 0.7


def test_no_prompt_of_several_is_skipped(model):
    actor, prompts = waiting(12), (Prompt(120, 240, "bows"), Prompt(240, 360, "walks away"))
    for seed in range(3):
        reactor = model.react(actor, "waves", seed, Controls(prompts=prompts))
        assert reactor.joints[:120, sk.WRISTS, 1].max() > 1.3
        assert np.ptp(reactor.joints[120:240, sk.HEAD, 1]) > 0.15
        assert gaps(reactor.root[-1], reactor.root[240]) > 1


@pytest.mark.parametrize("frame", [40, 130])
def test_react_now(model, frame):
    reactor = model.react(waiting(6), "ducks", controls=Controls(react_at=(frame,)))
    assert abs(reactor.joints[:, sk.HEAD, 1].argmin() - frame) <= 0.2 * reactor.fps


def test_a_contact_is_held_or_reported(model):
    actor, hold = waiting(5), Hold("right", "left_shoulder", 60, 110)
    reactor = model.react(actor, "comforts him", controls=Controls(holds=(hold,)))
    assert gaps(reactor.joints[60:110, sk.WRISTS[sk.RIGHT]], actor.joints[60:110, sk.SHOULDERS[sk.LEFT]]).max() < 0.03
    far = model.react(actor, "waits", controls=Controls(holds=(hold,), route=Route(np.array([[3.0, 3.0]]))))
    assert "out of the right hand's reach" in far.notes[-1]


def test_reactors_keep_clear_of_each_other_and_by_the_clearance(model):
    actor = waiting(6)
    first = model.react(actor, "walks up to him")
    second = model.react(actor, "walks up to him", controls=Controls(avoid=(first,)))
    assert gaps(first.root, second.root).min() > 0.45
    hug = model.react(actor, "hugs him", controls=Controls(clearance=0.3))
    assert gaps(hug.joints[:, sk.CHEST], actor.joints[:, sk.CHEST]).min() > 0.5


@pytest.mark.parametrize(
    ("controls", "named"),
    [
        (Controls(start=Start(0, 2), route=Route(np.array([[3.0, 3], [3, 4]]))), "start place and the path"),
        (Controls(prompts=(Prompt(0, 20, "ducks"), Prompt(10, 30, "waves"))), '"ducks" and the prompt "waves"'),
        (Controls(holds=(Hold("left", "head", 0, 9), Hold("left", "neck", 5, 20))), "head and that on neck"),
        (Controls(react_at=(999,), first_frame=1), "frame 1000 is outside"),
        (Controls(route=Route(np.array([[0.0, 2], [90, 2]]))), "sprint"),
        (Controls(size=float("nan")), "size"),
    ],
)
def test_controls_that_cannot_be_met_are_named(model, controls, named):
    with pytest.raises(MoReactError, match=named):
        model.react(waiting(2), "waves", controls=controls)


def test_a_newer_or_damaged_folder_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / "body.safetensors").write_bytes(b"cut short")
    with pytest.raises(MoReactError, match=r"body files .* damaged"):
        moreact_core.load(folder)
    (folder / "config.json").write_text(json.dumps({"format_version": 99, "family": "default"}))
    with pytest.raises(MoReactError, match="newer"):
        moreact_core.load(folder)


def test_a_preview_shows_the_action(model):
    head = model.react(examples.punches(), "ducks under the punch", preview=True).joints[:, sk.HEAD, 1]
    assert head.min() < 1.25 < head[0]


def test_words_that_the_take_does_not_show_get_a_note(model, monkeypatch):
    assert not model.react(waiting(5), "bows").notes
    bowing = model.networks.encoder.words("bows")
    monkeypatch.setattr(model.networks.critic, "of_words", lambda _, of=model.networks.critic.of_words: of(bowing))
    assert '"runs away" does not seem to be carried out' in model.react(waiting(5), "runs away").notes[0]


@pytest.mark.parametrize("text", ["is punched hard in the face", "is knocked out cold"])
def test_a_blow_that_is_simulated_gets_no_note_on_the_networks(model, text):
    assert not model.react(examples.punches(), text).notes
