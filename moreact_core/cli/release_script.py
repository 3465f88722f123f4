"""Run in another checkout of MoReact, by its public names alone: answer the requests in the folder given."""

import json
import sys
from pathlib import Path

import numpy as np

from moreact_core import MoReactError, Motion, load

if __name__ == "__main__":
    folder, model = Path(sys.argv[1]), load()
    for number, (text, seed, fps) in enumerate(json.loads((folder / "requests.json").read_text(encoding="utf-8"))):
        with np.load(folder / f"actor{number}.npz") as stored:
            actor = Motion(fps=fps, **stored)
        try:
            take = model.react(actor, text, seed)
        except MoReactError:
            continue
        arrays = {name: getattr(take, name) for name in ("rotations", "root", "offsets")}
        np.savez(folder / f"take{number}.npz", notes=np.array(take.notes, dtype=str), **arrays)
