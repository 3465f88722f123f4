"""Each feature in Blender, on the installed zip. MOREACT_BPY_PYTHONS names interpreters that have `bpy`."""

import json
import os
import subprocess
import time
from pathlib import Path

from benchmarks.bench import CLIP_SECONDS, OLD_WARM, PROMPT, Bench, Row, length_of
from benchmarks.features import BLOW, LISTED
from moreact_core.cli import build_addon_zip as zips

WORK = "Blender, click to keys, Mixamo-style actor and reactor"


def measure(bench: Bench) -> None:
    python = os.environ.get("MOREACT_BPY_PYTHONS", "").split(os.pathsep)[-1]
    if not python:
        bench.add(Row("blender-warm", WORK, None, note="set MOREACT_BPY_PYTHONS to a Python that has bpy"))
        return
    start, report, home = time.perf_counter(), bench.scratch / "blender.json", bench.scratch / "blender"
    archive = zips.build(zips.target_of(python), bench.scratch)
    seconds, size = time.perf_counter() - start, archive.stat().st_size / 1e6
    bench.add(Row("zip", "Building the add-on's zip", seconds, megabytes=size, most_megabytes=150, note="its size"))
    home.mkdir()
    asked = {
        "archive": archive,
        "actors": {length_of(length): bench.actor_file(length) for length in bench.lengths},
        "usual": length_of(CLIP_SECONDS),
        "example": bench.example_file(),
        "prompt": PROMPT,
        "blow": BLOW,
        "listed": LISTED,
        "report": report,
    }
    command = [python, "-I", str(Path(__file__).with_name("in_blender.py")), json.dumps(asked, default=str)]
    subprocess.run(
        command, env=os.environ | {"BLENDER_USER_RESOURCES": str(home)}, stdout=subprocess.DEVNULL, check=True
    )
    found = json.loads(report.read_text())
    bench.add(
        Row("blender-warm", f"{WORK}, warm", found["warm"], "new-warm", slower=1.5, note=f"Blender {found['version']}")
    )
    work = f"{WORK}, with a new worker"
    bench.add(
        Row("blender-cold", work, found["cold"], "new-warm", slower=6, megabytes=found["megabytes"], most_megabytes=500)
    )
    for work, seconds in found["features"].items():
        bench.add(Row(f"{work} panel", f"{work}, panel", seconds, OLD_WARM))
