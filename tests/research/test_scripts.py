"""The scripts in train/ and eval/, from another folder."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def script(name, *arguments, cwd):
    return subprocess.run([sys.executable, ROOT / name, *arguments], cwd=cwd, capture_output=True, text=True)


def test_the_scripts_train_an_evaluator_and_score_with_it(prepared_actions, tmp_path):
    small = [f"--set={change}" for change in ("recipe.width=4", "recipe.frames=16", "fit.steps=2", "fit.batch=4")]
    data = f"--data={prepared_actions}"
    done = script("train/train.py", ROOT / "train/chi3d/stgcn.yaml", data, "--out=judge", *small, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    done = script("eval/evaluate.py", data, "--evaluator=judge", "--repeats=1", "--out=scores", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "scores/results.json").read_text())["rows"][0]["name"] == "Real"


def test_a_script_reports_a_mistake_in_one_line(tmp_path):
    done = script("eval/evaluate.py", "--data=.", "--saved=.", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "name an --evaluator" in done.stderr
