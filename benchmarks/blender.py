"""Click to keys in Blender, on the installed zip. MOREACT_BPY_PYTHONS names interpreters that have `bpy`."""

import json
import os
import subprocess
from pathlib import Path

from benchmarks.bench import PROMPT, WARM, Bench, Row
from moreact_core.cli import build_addon_zip as zips

WORK = "Blender, click to keys, Mixamo-style actor and reactor"


def measure(bench: Bench) -> None:
    python = os.environ.get("MOREACT_BPY_PYTHONS", "").split(os.pathsep)[-1]
    if not python:
        bench.add(Row("blender-warm", WORK, None, note="set MOREACT_BPY_PYTHONS to a Python that has bpy"))
        return
    archive, report, home = (
        zips.build(zips.target_of(python), bench.scratch),
        bench.scratch / "blender.json",
        bench.scratch / "blender",
    )
    home.mkdir()
    command: list[str | Path] = [
        python,
        "-I",
        Path(__file__).with_name("in_blender.py"),
        archive,
        bench.actor_file(),
        PROMPT,
        report,
    ]
    subprocess.run(
        command, env=os.environ | {"BLENDER_USER_RESOURCES": str(home)}, stdout=subprocess.DEVNULL, check=True
    )
    found = json.loads(report.read_text())
    bench.add(Row("blender-warm", f"{WORK}, warm", found["warm"], WARM, slower=1.5, note=f"Blender {found['version']}"))
    bench.add(
        Row(
            "blender-cold",
            f"{WORK}, with a new worker",
            found["cold"],
            WARM,
            slower=6,
            megabytes=found["megabytes"],
            most_megabytes=500,
        )
    )
