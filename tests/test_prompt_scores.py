import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from test_metrics import FPS, FRAMES, Statue, opposite, shifted, standing
from typer.testing import CliRunner

import moreact_core
from moreact_core import MoReactError, loading
from moreact_core.cli.main import app
from moreact_core.cli.release import from_release
from moreact_core.data.library import Library, to_rows
from moreact_core.metrics.judges.deeds import DEEDS, MEASURES, SIDED
from moreact_core.metrics.prompts import makers, scoring
from moreact_core.metrics.prompts.expectation import is_met
from moreact_core.metrics.prompts.trials import Trial, read_table
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease, pulse

TIME = np.arange(FRAMES)


def turned(motion, joint, angles, amount):
    rotations = motion.rotations.copy()
    rotations[:, joint] = rot.from_rotvec(np.outer(amount, angles)) @ rotations[:, joint]
    return replace(motion, rotations=rotations)


def raising_left_hand(motion, frame):
    return turned(motion, sk.SHOULDERS[sk.LEFT], (0, 0, 2.8), pulse(FRAMES, frame, frame + 10, 6, 6))


def backing_off(motion, frame, frames=15):
    return shifted(motion, ease((TIME - frame) / frames), (0, 0, 1.2))


def rows(split):
    table = read_table(split)
    return {
        text: wanted
        for group in table
        if group != "actors"
        for rows in table[group].values()
        for text, wanted in rows.items()
    }


def test_the_two_sets_share_no_prompt_or_actor_and_name_known_judges():
    assert not set(rows("val")) & set(rows("test"))
    actors = [
        {take for listed in read_table(split)["actors"].values() for take, _ in listed} for split in ("val", "test")
    ]
    assert not actors[0] & actors[1]
    assert {Library({}, [], []).split(take) for take in actors[1]} == {"test"}
    names = {name for wanted in (rows("val") | rows("test")).values() for name in re.findall(r"\w+", wanted)}
    assert names - {"left", "right", "by"} <= {*DEEDS, *SIDED, *MEASURES}


def test_standing_still_meets_only_refusals():
    for split in ("val", "test"):
        met = {wanted for wanted in rows(split).values() if is_met(wanted.partition(" by ")[0], standing(), opposite())}
        assert met and all(wanted.startswith("!") for wanted in met)


def test_a_side_must_be_the_right_one_and_the_only_one():
    left = raising_left_hand(opposite(), 20)
    both = turned(left, sk.SHOULDERS[sk.RIGHT], (0, 0, -2.8), pulse(FRAMES, 20, 30, 6, 6))
    met = [
        [is_met(f"hand_up:{side}", standing(), take) for side in ("left", "right")]
        for take in (left, left.mirrored(), both)
    ]
    assert met == [[True, False], [False, True], [False, False]]


def test_order_and_simultaneity_are_told_apart():
    wanted = ("hand_up > away", "away > hand_up", "hand_up & away")
    takes = [backing_off(raising_left_hand(opposite(), hand), step) for hand, step in ((10, 55), (60, 5))]
    assert [[is_met(each, standing(), take) for each in wanted] for take in takes] == [
        [True, False, False],
        [False, True, False],
    ]
    assert is_met(wanted[2], standing(), backing_off(raising_left_hand(opposite(), 35), 30))


def test_manner_needs_the_ratio_and_a_note_excuses_only_silence():
    takes = {"slowly": backing_off(opposite(), 10, 40), "fast": backing_off(opposite(), 10), "still": opposite()}
    takes |= {"noted": replace(opposite(), notes=("Left out",)), "refused": None}
    listed = [
        Trial("manner", pair, "away", "travel_speed", "", standing()) for pair in (("slowly", "fast"), ("fast", "fast"))
    ]
    listed += [Trial("everyday", (text,), "away", "", "", standing()) for text in ("still", "noted", "refused", "fast")]
    rates = scoring.score(listed, lambda requests: [takes[request.text] for request in requests], 0)["rates"]
    assert (rates["manner"], rates["everyday"]) == ((1, 2), (1, 4))
    assert (rates["wrong_unnoted"], rates["good_noted"]) == ((2, 6), (0, 2))


def test_a_release_runs_its_own_code(tmp_path):
    (tmp_path / "moreact_core").mkdir()
    (tmp_path / "moreact_core" / "__init__.py").write_text(
        "from types import SimpleNamespace as Motion\n"
        "class MoReactError(Exception): ...\n"
        "def react(actor, text, seed):\n"
        "    if not text: raise MoReactError\n"
        "    return Motion(**vars(actor), notes=[f'{text} {seed}'])\n"
        "load = lambda: Motion(react=react)\n"
    )
    take, refused = from_release(tmp_path)([makers.Request(opposite(), text, 3) for text in ("waves", "")])
    assert (take.notes, take.fps, refused) == (("waves 3",), FPS, None) and np.array_equal(take.root, opposite().root)
    with pytest.raises(MoReactError, match="not a checkout"):
        from_release(Path(moreact_core.__file__).parent)


def test_the_command_writes_its_results(tmp_path, monkeypatch):
    takes = {take for listed in read_table("test")["actors"].values() for take, _ in listed}
    Library(dict.fromkeys(takes, to_rows(standing())), [], []).save(tmp_path / "clips.npz")
    monkeypatch.setattr(loading, "load", lambda _: Statue())
    arguments = ["eval", "--prompts", "--data", str(tmp_path), "--limit", "2", "--out", str(tmp_path / "out")]
    page = CliRunner().invoke(app, arguments, catch_exceptions=False).output
    rates = json.loads((tmp_path / "out" / "results.json").read_text("utf-8"))["models"]["Model"]["rates"]
    assert (rates["everyday"], rates["refusals"], rates["wrong_unnoted"]) == ([0, 2], [2, 2], [8, 10])
    assert "| Side and direction | 0% (0 of 2) | 90% |" in page
    with pytest.raises(MoReactError, match="lacks take"):
        scoring.evaluate_prompts(tmp_path, {}, "val", 1, 0)
