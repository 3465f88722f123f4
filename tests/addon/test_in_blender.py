"""Builds the zip for each `bpy` interpreter in MOREACT_BPY_PYTHONS and runs in_blender/ there."""

import os
import subprocess
from pathlib import Path

import pytest

from moreact_core.cli import build_addon_zip as zips

PYTHONS = list(filter(None, os.environ.get("MOREACT_BPY_PYTHONS", "").split(os.pathsep)))
SUITE = Path(__file__).with_name("in_blender")


@pytest.mark.parametrize("python", PYTHONS, ids=lambda python: Path(python).parents[1].name)
def test_the_installed_zip(python, tmp_path, rigs_folder, cmu_folder):
    archive = zips.build(zips.target_of(python), tmp_path)
    (tmp_path / "Blender ü 設定").mkdir()
    environment = os.environ | {
        "BLENDER_USER_RESOURCES": str(tmp_path / "Blender ü 設定"),
        "MOREACT_ZIP": str(archive),
        "MOREACT_RIGS": str(rigs_folder),
        "MOREACT_CMU": str(cmu_folder),
        "HF_HOME": str(tmp_path / "no hub cache"),
        "HF_HUB_OFFLINE": "1",
    }
    command = [python, "-I", "-m", "pytest", SUITE, f"--confcutdir={SUITE}", "-q", "--tb=short", "-pno:cacheprovider"]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr[-2_000:]
