"""CHI3D (Fieraru et al., 2020): three pairs of people have public SMPL-X parameters, and one of them is held out."""

import json
import re
from functools import partial
from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.motion.motion import Motion
from moreact_core.paper.datasets.bodies import Bodies
from moreact_core.paper.datasets.lists import read_roles
from moreact_core.paper.datasets.writing import Z_UP_TO_Y_UP, Dataset, Recording, with_axes

FPS = 50
ACTIONS = ("Grab", "Handshake", "Hit", "HoldingHands", "Hug", "Kick", "Posing", "Push")


def _read(path: Path, action: str, bodies: Bodies) -> tuple[Motion, Motion, list[str]]:
    stored = json.loads(path.read_bytes())
    root, body, places, betas = (
        np.array(stored[key], dtype=np.float32) for key in ("global_orient", "body_pose", "transl", "betas")
    )
    rotations = np.concatenate([root, body], axis=2)
    first, second = (
        with_axes(bodies.motion(rotations[who], places[who], betas[who].mean(0), "neutral", FPS), Z_UP_TO_Y_UP)
        for who in range(2)
    )
    return first, second, [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", action).lower()]


def chi3d(folder: Path, body_models: Path, roles: Path | None = None, zero_acts: int = 0, test: str = "s02") -> Dataset:
    files = [*sorted(folder.glob("train/*/smplx/*.json")), *sorted(folder.glob("*/smplx/*.json"))]
    paths = {f"{path.parents[1].name}_{path.stem}": path for path in files}
    if test not in {path.parents[1].name for path in files}:
        raise MoReactError(f"There is no train/{test}/smplx in {folder}; name CHI3D's top folder and one of its pairs.")
    actors, bodies, dataset = read_roles(roles, paths, zero_acts), Bodies(body_models), Dataset([])
    for name, path in paths.items():
        action, _, number = path.stem.partition(" ")
        if action not in ACTIONS or not number.isdigit():
            dataset.skipped[name] = "Its name is not an action and a number."
            continue
        split = "test" if path.parents[1].name == test else "train"
        dataset.clips.append(Recording(name, split, action, partial(_read, path, action, bodies), actors.get(name)))
    return dataset
