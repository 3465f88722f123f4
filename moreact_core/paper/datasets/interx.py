"""Inter-X (Xu et al., 2024): SMPL-X parameters, with Y up."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import JOINTS
from moreact_core.paper.datasets.bodies import Bodies
from moreact_core.paper.datasets.lists import read_lines, read_roles, read_splits
from moreact_core.paper.datasets.writing import Dataset, Recording

FPS = 120


def _person(path: Path, bodies: Bodies) -> Motion:
    with np.load(path, allow_pickle=False) as stored:
        angles = np.concatenate(
            [stored["root_orient"][:, None], stored["pose_body"].reshape(-1, JOINTS - 1, 3)], axis=1
        )
        gender = stored["gender"].astype(str).item()
        return bodies.motion(rot.from_rotvec(angles), stored["trans"], stored["betas"], gender, FPS)


def _read(folder: Path, name: str, bodies: Bodies) -> tuple[Motion, Motion, list[str]]:
    first, second = (_person(folder / "motions" / name / f"{person}.npz", bodies) for person in ("P1", "P2"))
    # The processed captions carry three more fields after a #.
    return first, second, [line.partition("#")[0] for line in read_lines(folder / "texts" / f"{name}.txt")]


def interx(folder: Path, body_models: Path, zero_acts: int = 1) -> Dataset:
    """By default a 0 in `interaction_order.pkl` means that P2 acts, as in the dataset's own script."""
    splits, notes = read_splits([folder / "splits"])
    order, settings = folder / "annots" / "interaction_order.pkl", folder / "annots" / "action_setting.txt"
    actors, bodies = read_roles(order if order.exists() else None, splits, zero_acts), Bodies(body_models)
    actions = dict(enumerate(read_lines(settings))) if settings.exists() else {}
    dataset = Dataset([], notes)
    for name, split in splits.items():
        if not (parts := re.fullmatch(r"G\d+T\d+(A(\d+))R\d+", name)):
            dataset.skipped[name] = "Its name is not like G001T000A000R000."
            continue
        label = f"{actions.get(int(parts[2]), parts[1])}+{name}"
        dataset.clips.append(Recording(name, split, label, partial(_read, folder, name, bodies), actors.get(name)))
    return dataset
