"""Set up an environment in this checkout, then run the demo, the tests or the benchmarks in it.

python3 scripts/run.py demo|test|benchmark [options for it]
python3 scripts/run.py setup        only installs what the tests need
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)
_FOR_USE = (".venv", ["-e", "."])
_FOR_DEVELOPMENT = (".venv-dev", ["-e", ".[train,smplx,dev]", "torch==2.13.0"])
TASKS = {
    "demo": (_FOR_USE, ["-m", "moreact_core.cli.main", "demo"]),
    "test": (_FOR_DEVELOPMENT, ["-m", "pytest", "--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder"]),
    "benchmark": (_FOR_DEVELOPMENT, ["-m", "benchmarks"]),
    "setup": (_FOR_DEVELOPMENT, ["--version"]),
}


def environment(name: str, packages: list[str]) -> Path:
    """The environment's Python. It is installed once, and again when the requirements change."""
    folder = ROOT / name
    python, stamp = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), folder / "installed"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + repr((ROOT, packages)).encode()).hexdigest()
    if not (stamp.exists() and stamp.read_text() == wanted):
        print(f"Installing into {folder} ...", file=sys.stderr)
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        if subprocess.call([python, "-m", "pip", "install", "--quiet", *packages], cwd=ROOT):
            sys.exit("The installation failed; check the network and the free space, then run this again.")
        stamp.write_text(wanted)
    return python


def main() -> None:
    task, *options = sys.argv[1:] or [""]
    if task not in TASKS:
        sys.exit(__doc__)
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"MoReact needs Python {'.'.join(map(str, OLDEST_PYTHON))} or later; run this with one.")
    needs, arguments = TASKS[task]
    sys.exit(subprocess.call([environment(*needs), *arguments, *options], cwd=None if task == "demo" else ROOT))


if __name__ == "__main__":
    main()
