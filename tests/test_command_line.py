"""`moreact generate` and `moreact demo`, on the shipped model."""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from rig_factory import as_bvh, build
from test_files import with_t_pose

import moreact_core
from moreact_core import read_motion
from moreact_core.cli import main as cli
from moreact_core.cli.control_options import ControlOptions
from moreact_core.files.bvh import read_bvh
from moreact_core.generate.controls import Hit
from moreact_core.rigs import examples
from moreact_core.rigs.ground import Z_UP_AXES

ACTOR = "l’acteur 俳優.bvh"
load = cache(moreact_core.load)


@pytest.fixture
def moreact(tmp_path, monkeypatch, capsys):
    """Runs in a folder with an actor: Z up, in centimetres, with an opening T-pose. Gives the error, or the notes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(moreact_core, "load", load)
    Path(ACTOR).write_text(with_t_pose(as_bvh(build(examples.wave()[:90], axes=Z_UP_AXES.T, unit=0.01)[0])))

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["moreact", *arguments])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        assert bool(stop.value.code) == fails, stop.value.code
        return stop.value.code or capsys.readouterr().err

    return run


def wave(moreact, *arguments, fails=False):
    return moreact("generate", ACTOR, "--text", "waves back", *arguments, fails=fails)


def test_the_command_and_python_write_the_same_file(moreact):
    wave(moreact, "--out", "new folder/a.bvh", "--out", "a.npz", "--seed", "3")
    load(None).react(read_motion(ACTOR), "waves back", seed=3).save("b.bvh")
    assert Path("new folder/a.bvh").read_bytes() == Path("b.bvh").read_bytes()
    assert np.load("a.npz")["poses"].shape == (91, 156)


def test_variations_and_lists_are_single_runs(moreact):
    wave(moreact, "--out", "take.bvh", "--seed", "4", "--variations", "2")
    Path("jobs.csv").write_text(f"Actor;Text;Seed;Name\r\n{ACTOR};waves back;5;mine\r\n{ACTOR};bows;;\r\n", "utf-8-sig")
    moreact("generate", "jobs.csv", "--out", "all")
    assert Path("all/mine.bvh").read_bytes() == Path("take-5.bvh").read_bytes() != Path("take-4.bvh").read_bytes()
    assert Path(f"all/0002-{ACTOR}").exists()


def test_controls_are_typed_in_the_files_frames_units_and_axes(moreact):
    actor = read_motion(ACTOR)
    actor.moved(np.pi, (0, 0, 2)).save("take.bvh")
    controls = ControlOptions(
        "50,-150,90", "1=0,-100  90=0, -200", ["11=take.bvh"], "31:=take.bvh", [":21=a = b"], [41],
        ["1:91=Right, head,0,0.1,0"], [Path("take.bvh")],
    ).for_actor(actor)  # fmt: skip
    assert (controls.start.x, controls.start.z, controls.start.facing) == pytest.approx((0.5, 1.5, np.pi / 2))
    assert np.allclose(controls.route.points, [(0, 1), (0, 2)]) and list(controls.route.frames) == [0, 89]
    assert np.allclose(controls.pins[0].pose.root, actor.moved(np.pi, (0, 0, 2)).root[10], atol=1e-4)
    assert (controls.redo.start, controls.redo.end, len(controls.redo.take), len(controls.avoid[0])) == (30, 90, 90, 90)
    assert (controls.prompts[0].end, controls.prompts[0].text, controls.react_at) == (20, "a = b", (40,))
    assert vars(controls.holds[0]) == {"hand": "right", "joint": "head", "start": 0, "end": 90, "offset": (0, 0.1, 0)}


def test_a_start_place_and_a_redone_range_reach_the_file(moreact):
    wave(moreact, "--out", "a.bvh", "--start", "-40,-150")
    wave(moreact, "--out", "b.bvh", "--redo", "30:60=a.bvh", "--seed", "1")
    first, second = (read_bvh(Path(name)).rig().heads for name in ("a.bvh", "b.bvh"))
    assert np.allclose(first[0, 0, :2], (-40, -150), atol=2)
    changed = np.flatnonzero(np.abs(first - second).max((1, 2)) > 0.01)
    assert 30 <= changed.min() < changed.max() < 60


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--text", " ?! "], "prompt is empty"),
        (["--text", "waves " * 1000], "limit"),
        (["--out", "x.fbx"], "end its name"),
        (["--out", "x.bvh"], "twice"),
        (["--out", ACTOR, "--overwrite"], "actor's own file"),
        (["--out", "old.bvh"], "already exists"),
        (["--out", "old.bvh/x.bvh"], "Cannot write"),
        (["--out", "old.bvh", "--overwrite", "--model", "nowhere"], "nowhere"),
        (["--start", "here"], "write it like"),
        (["--start", "nan,0"], "write it like"),
        (["--prompt", "10:500=falls"], "no frame 500"),
        (["--prompt", "20:10=falls"], "is empty"),
        (["--hold", "10:20=right,nose"], "no joint"),
        (["--pin", "10=old.bvh"], "not BVH"),
        (["--size", "nan"], "size"),
        (["--size", "0"], "size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_changes_no_file(moreact, arguments, cause):
    Path("old.bvh").write_text("precious")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    message = wave(moreact, "--out", "x.bvh", *arguments, fails=True)
    assert cause in message and "\n" not in message
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_bad_row_leaves_no_result_of_the_rows_before_it(moreact):
    Path("jobs.csv").write_text(f"actor,text\n{ACTOR},bows\ngone.bvh,bows\n", "utf-8")
    assert "line 3" in moreact("generate", "jobs.csv", "--out", "all/of/them", fails=True)
    assert not Path("all").exists()


def test_a_prompt_in_another_language_is_reported(moreact, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["moreact", "generate", ACTOR, "--text", "уклоняется от удара", "--out", "x.bvh"])
    with pytest.raises(SystemExit, match="English"):
        cli.main()


def test_a_missing_extra_is_named(moreact, monkeypatch):
    monkeypatch.setattr(cli, "app", lambda **_: __import__("torch"))
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[train]"' in moreact("train", fails=True)


def test_the_demo_never_replaces_an_earlier_one(moreact):
    Path("moreact-demo").mkdir()
    moreact("demo", "--actor", "wave")
    assert not list(Path("moreact-demo").iterdir())
    assert sorted(file.name for file in Path("moreact-demo-2").iterdir()) == [
        "actor.bvh",
        "preview.gif",
        "reaction.bvh",
    ]


def test_a_loop_of_an_example_needs_no_text(moreact):
    examples.punches()[30:65].save("clip.bvh")
    moreact("generate", ACTOR, "--example", "clip.bvh", "--loop", "--out", "r.npz")
    actor = read_motion(ACTOR)
    take = read_motion("r.npz", actor.space)
    assert np.abs(take.joints[0] - take.joints[-1]).max() < 0.01
    assert np.linalg.norm(take.joints[:, 21] - take.joints[:, 17], axis=1).min() < 0.35  # the fist is on guard
    again = ("generate", ACTOR, "--overwrite", "--out", "clip.bvh", "--example")
    assert "clip that is read" in moreact(*again, "clip.bvh", fails=True)
    Path("empty.bvh").touch()
    assert "--example: empty.bvh: It is empty" in moreact(*again, "empty.bvh", fails=True)


def test_hits_tempo_and_strength_are_read_in_the_files_frames(moreact):
    options = ControlOptions(hits=["41=Right_Wrist", "61=left_wrist,pelvis,2,0,0,0.8"], tempo=1.2, strength=0.8)
    controls = options.for_actor(read_motion(ACTOR))
    assert controls.hits == (Hit(40, "right_wrist"), Hit(60, "left_wrist", "pelvis", 2, (0, 0, 0.8)))
    assert (controls.tempo, controls.strength) == (1.2, 0.8)
    for option, words in ((["--hit", "4=fist"], 'no joint "fist"'), (["--looseness", "1"], "give one with --example")):
        assert words in moreact("generate", ACTOR, "--text", "nods", "--out", "r.bvh", *option, fails=True)


def test_a_set_of_prompts_is_written_by_name(moreact):
    Path("list.txt").write_text("Waves back\n\n../nods!\n")
    moreact("generate", ACTOR, "--set", "list.txt", "--out", "set")
    assert sorted(file.name for file in Path("set").iterdir()) == ["idle_loop.bvh", "nods.bvh", "waves_back.bvh"]
    examples.wave()[:15].save("still.bvh")
    assert "no punch or kick" in moreact("generate", "still.bvh", "--set", "hits", "--out", "none", fails=True)
    assert not Path("none").exists()
