"""Takes from a checkout of another release, for `moreact eval --release`."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.metrics.prompts.makers import Maker, Request
from moreact_core.motion.motion import Motion


def _read_take(path: Path, fps: float) -> Motion | None:
    if not path.exists():
        return None
    with np.load(path) as stored:
        return Motion(
            stored["rotations"], stored["root"], fps, stored["offsets"], notes=tuple(stored["notes"].tolist())
        )


def _run_release(checkout: Path, requests: Sequence[Request]) -> list[Motion | None]:
    script = (files("moreact_core.cli") / "release_script.py").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "requests.json").write_text(json.dumps([(r.text, r.seed, r.actor.fps) for r in requests]), "utf-8")
        for number, actor in enumerate(request.actor for request in requests):
            np.savez(folder / f"actor{number}.npz", rotations=actor.rotations, root=actor.root, offsets=actor.offsets)
        # With -c, Python looks for packages in the working folder first.
        run = subprocess.run([sys.executable, "-B", "-c", script, name], cwd=checkout, capture_output=True, text=True)
        if run.returncode:
            raise MoReactError(f"The release in {checkout} could not generate:\n{run.stderr.strip()}")
        return [_read_take(folder / f"take{n}.npz", request.actor.fps) for n, request in enumerate(requests)]


def from_release(checkout: Path) -> Maker:
    """With that checkout's own code and weights, in a process of its own."""
    if not (checkout / "moreact_core" / "__init__.py").is_file():
        raise MoReactError(f"{checkout} is not a checkout of MoReact; make one with `git worktree add FOLDER COMMIT`.")
    return partial(_run_release, checkout)
