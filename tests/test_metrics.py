import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from moreact_core import MoReactError, Motion, loading
from moreact_core.cli.main import app
from moreact_core.data.prepared import Entry, Prepared, Span, pack, write_pairs
from moreact_core.metrics import controls, physical, quality, timing
from moreact_core.metrics.judges import JUDGES, carried_out
from moreact_core.metrics.judges.scene import dip, swings
from moreact_core.metrics.nearest import NearestClip
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import pulse
from moreact_core.motion.ik import reach

FPS, FRAMES = 20, 80


def standing(z=0.0, yaw=0.0):
    rotations = np.tile(np.eye(3), (FRAMES, sk.JOINTS, 1, 1))
    rotations[:, sk.SHOULDERS] = rot.from_rotvec(np.array([[0, 0, -1.4], [0, 0, 1.4]]))
    return Motion(rotations, np.tile(sk.REST_JOINTS[sk.PELVIS], (FRAMES, 1)), FPS).moved(yaw, (0, 0, z))


def opposite():
    return standing(1.0, np.pi)


def shifted(motion, amount, way):
    return replace(motion, root=motion.root + np.outer(amount, way))


def offering(motion, frame):
    wrist = motion.joints[:, sk.WRISTS[sk.RIGHT]]
    out = pulse(FRAMES, frame, frame + 20, 6, 6)[:, None]
    return reach(motion, {sk.WRISTS[sk.RIGHT]: wrist + ((0, 1.15, 0.5) - wrist) * out})


def ducking(frame):
    return shifted(opposite(), pulse(FRAMES, frame, frame, 5, 5), (0, -0.4, 0))


def test_curves():
    assert swings(np.array([0, 1, 0.9, 1, 0, 0.1, 1]), 0.5) == 3
    assert dip(np.array([3, 1, 2, 0])) == 1


def test_standing_still_only_watches_or_refuses():
    assert {kind for kind in JUDGES if carried_out(kind, standing(), opposite())} == {"watch", "stand_firm", "refuse"}
    assert carried_out("a studio's own", standing(), opposite()) is None


def test_judges_tell_a_duck_from_a_handshake_and_ignore_place_and_size():
    scenes = {"duck": (standing(), ducking(30)), "handshake": (offering(standing(), 20), offering(opposite(), 20))}
    for name, people in scenes.items():
        elsewhere = [person.moved(1.0, (3, 0, -2)).scaled(0.6) for person in people]
        for kind in (*scenes, "fall", "high_five", "hug", "watch"):
            assert carried_out(kind, *people) == carried_out(kind, *elsewhere) == (kind == name)
    assert not carried_out("handshake", offering(standing(), 5), offering(opposite(), 50))


def test_a_retreat_must_step_and_a_fall_must_end_on_the_floor():
    assert not carried_out("step_back", standing(), shifted(opposite(), np.linspace(0, 1, FRAMES), (0, 0, 1)))
    down = pulse(FRAMES, 30, FRAMES, 10, 1)
    fallen = shifted(opposite(), down, (0, -0.8, 0.5))
    fallen.rotations[:, 0] = fallen.rotations[:, 0] @ rot.from_rotvec(np.outer(down, (-np.pi / 2, 0, 0)))
    assert carried_out("fall", standing(), fallen) and carried_out("get_up", standing(), fallen[::-1])
    assert not carried_out("fall", standing(), fallen[::-1])


def test_physical_measures_on_worked_cases():
    actor, real = offering(standing(), 20), offering(opposite(), 20)
    same = physical.physical_measures([(actor, real, real)])
    assert same == pytest.approx(
        {"contact_f1": 1, "acceleration_ratio": 1, "limb_speed_ratio": 1}
        | dict.fromkeys(("spacing_error", "foot_slide", "torso_overlap", "bone_change"), 0),
        abs=1e-5,
    )
    gliding = shifted(opposite(), np.arange(FRAMES) / FPS, (0, 0, 0.5))
    frozen = physical.physical_measures([(actor, gliding, real)])
    assert (frozen["contact_f1"], frozen["foot_slide"], frozen["limb_speed_ratio"]) == pytest.approx(
        (0, 0.5, 0), abs=1e-3
    )
    assert physical.physical_measures([(actor, real, real), (actor, gliding, real)])["contact_f1"] == pytest.approx(
        2 / 3
    )
    assert physical.spacing_error(actor, standing(100), standing(101)) == pytest.approx(1, abs=1e-3)
    assert physical.physical_measures([(actor, standing(0.15), real)])["torso_overlap"] == 1
    assert "torso_overlap" not in physical.summarise([physical.tally(actor, standing(0.15), real, hug=True)])


def test_timing_follows_the_delay():
    late, due = timing.delayed(standing()), timing.moments("duck", standing(), ducking(20), (20,))
    assert (len(late), due) == (FRAMES + 30, [50])
    assert timing.timing_error("duck", late, timing.delayed(ducking(22)), due) == pytest.approx(0.1)
    assert timing.timing_error("duck", late, timing.delayed(opposite()), due) == np.inf


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, pairs = tmp_path_factory.mktemp("prepared"), []
    for split, frame in (("train", 10), ("train", 30), ("test", 30)):
        shake = offering(standing(), frame), offering(opposite(), frame)
        pairs.append((Entry(f"shake-{frame}", split, (Span(0, FRAMES, "handshake"),)), pack(*shake)))
        pairs.append(
            (Entry("duck", split, (Span(0, FRAMES, "duck", (frame,)),), True), pack(standing(), ducking(frame)))
        )
    pairs.append((Entry("talk", "test", (Span(0, FRAMES, "talk"),)), pack(standing(), offering(opposite(), 10))))
    pairs.append((Entry("watch", "test", (Span(0, FRAMES, "watch"),), True), pack(standing(), opposite())))
    table = {"handshake": ["shakes hands"], "duck": ["ducks", "gets beneath the incoming blow"], "talk": ["talks"]}
    table["watch"] = ["watches"]
    write_pairs(folder, pairs, {"train": table, "test": table}, FPS)
    return folder


def test_the_nearest_clip_is_found_and_placed(data):
    actor, real = (offering(person, 30).moved(2.0, (5, 0, 1)) for person in (standing(), opposite()))
    assert physical.difference(NearestClip(Prepared(data), "handshake", False).react(actor), real) < 1e-3


class Statue:
    """Ignores the prompt and every control."""

    def react(self, actor, *_, **__):
        return opposite()[np.zeros(len(actor), dtype=int)]


def test_eval_fails_a_model_that_does_nothing(data, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "load", lambda _: Statue())
    arguments = ["eval", "--data", str(data), "--model", "statue", "--out", str(tmp_path / "out")]
    page = CliRunner().invoke(app, arguments, catch_exceptions=False).output
    sets = json.loads((tmp_path / "out" / "results.json").read_text("utf-8"))["sets"]
    assert "| Plain prompts carried out | 100% | 100% | 50% | 50% | 90% |" in page
    duck = sets["staged"]["kinds"]["duck"]["model"]
    assert {"plain": 0, "reworded": 0, "never": 1, "seeds_differ": 0}.items() <= duck.items()
    shake = sets["real"]["kinds"]["handshake"]
    assert (shake["model"]["contact_f1"], shake["real"]["contact_f1"], shake["real"]["timing_error"]) == (0, 1, 0)
    with pytest.raises(MoReactError, match="already exists"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
    with pytest.raises(MoReactError, match="no captioned val"):
        quality.evaluate(data, loading.load, split="val")


def test_controls_that_are_ignored_do_not_hold(data):
    holds = {
        row["measure"]: row.get("holds") for row in controls.evaluate_controls(data, Statue(), longest=5)["controls"]
    }
    assert holds["place (m)"] == holds["worst distance otherwise (m)"] == holds["error (s)"] == 0
    assert holds["share of frames with two of three reactors overlapping"] == 0
    assert holds["largest change of a key outside"] == 1


def test_the_shipped_model_is_scored_alike_by_several_processes(data):
    assert quality.evaluate(data, loading.load, jobs=2) == quality.evaluate(data, loading.load)
