"""The project as a user installs it: without PyTorch, and run from another folder."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

import moreact_core
from moreact_core.rigs.examples import EXAMPLES

ROOT = Path(__file__).parents[1]
BLENDERS_NUMPY = "numpy==1.24.3"  # built for Python 3.11 only


def run(*command, cwd=None):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The tracked files as they are now, in a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=os.name != "nt")
    return folder / ("Scripts" if os.name == "nt" else "bin")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_demo(source, repository, programs, tmp_path):
    pip = (sys.executable, "-m", "pip", "--python", programs.parent)
    package = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        package = next(tmp_path.glob("*.whl"))
    run(*pip, "install", "--no-compile", package, *[BLENDERS_NUMPY] * (sys.version_info < (3, 12)))
    assert "torch" not in run(*pip, "list")

    run(programs / "moreact", "demo", cwd=tmp_path)
    perform, text = EXAMPLES["handshake"]
    expected = moreact_core.load().react(perform(), text)
    written = moreact_core.read_motion(tmp_path / "moreact-demo/reaction.bvh", expected.space)
    assert np.abs(written.joints - expected.joints).max() < 0.01
    assert (tmp_path / "moreact-demo/preview.gif").stat().st_size > 100_000

    refused = subprocess.run(
        [programs / "moreact", "train", "default", "--data", ".", "--out", "run"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1 and ".[train]" in refused.stderr
    run(*pip, "uninstall", "--yes", "moreact")
