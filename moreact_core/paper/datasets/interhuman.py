"""InterHuman (Liang et al., 2024). Its processed files hold joints and rotations, so no body model is needed."""

from functools import partial
from pathlib import Path

from moreact_core.files.dataset_files import interhuman_person, read_array
from moreact_core.motion.motion import Motion
from moreact_core.paper.datasets.lists import read_lines, read_roles, read_splits
from moreact_core.paper.datasets.writing import Z_UP_TO_Y_UP, Dataset, Recording, with_axes


def _read(folder: Path, name: str) -> tuple[Motion, Motion, list[str]]:
    first, second = (
        with_axes(interhuman_person(read_array(folder / "motions_processed" / person / f"{name}.npy")), Z_UP_TO_Y_UP)
        for person in ("person1", "person2")
    )
    return first, second, read_lines(folder / "annots" / f"{name}.txt")


def interhuman(folder: Path, roles: Path | None = None, zero_acts: int = 0) -> Dataset:
    places = (folder / "split", folder)
    splits, notes = read_splits(places)
    lists = [place / "ignore_list.txt" for place in places]
    ignored = {name for path in lists if path.is_file() for name in read_lines(path)}
    actors = read_roles(roles, splits, zero_acts)
    clips = [
        Recording(name, split, name, partial(_read, folder, name), actors.get(name))
        for name, split in splits.items()
        if name not in ignored
    ]
    return Dataset(clips, notes, {name: "It is in ignore_list.txt." for name in splits if name in ignored})
