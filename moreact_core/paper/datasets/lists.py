"""The datasets' small files: splits, captions and roles."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from moreact_core.data.prepared import SPLITS
from moreact_core.errors import MoReactError
from moreact_core.files.pickles import read_pickle
from moreact_core.files.spreadsheet import ENCODINGS, read_text

_SIDES = re.compile(r"\b(?:left|right|(?:counter|anti)[- ]?clockwise|clockwise)\b", re.IGNORECASE)
_OPPOSITES = {"left": "right", "right": "left", "clockwise": "counterclockwise"}


def read_lines(path: Path) -> list[str]:
    """Those with a letter or a digit. A few of InterHuman's captions are not UTF-8, hence the Chinese code page."""
    text = read_text(path, (*ENCODINGS, "gb18030"))
    return [" ".join(line.split()) for line in text.splitlines() if re.search(r"[^\W_]", line)]


def mirrored_caption(text: str) -> str:
    def opposite(match: re.Match[str]) -> str:
        word = _OPPOSITES.get(match[0].lower(), "clockwise")
        return word.capitalize() if match[0][0].isupper() else word

    return _SIDES.sub(opposite, text)


def read_splits(folders: Iterable[Path]) -> tuple[dict[str, str], list[str]]:
    """Each clip's split, from the first of `folders` that has the lists, and notes on lists that overlap.

    A clip in several lists is held out: test beats val, and val beats train.
    """
    folders = list(folders)
    folder = next((folder for folder in folders if (folder / "train.txt").is_file()), None)
    if folder is None:
        raise MoReactError(f"There is no train.txt in {' or '.join(map(str, folders))}; name the dataset's top folder.")
    splits: dict[str, str] = {}
    notes = []
    for split in SPLITS:
        names = read_lines(folder / f"{split}.txt")
        if shared := splits.keys() & set(names):
            notes.append(
                f"{len(shared)} clips of {split}.txt are in an earlier list too; they are used for {split} only."
            )
        splits |= dict.fromkeys(names, split)
    return splits, notes


def _key(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


def _flattened(table: Any, prefix: str = "") -> dict[str, int]:
    if isinstance(table, dict):
        return {k: v for name, inner in table.items() for k, v in _flattened(inner, prefix + _key(name)).items()}
    if float(table) not in (0, 1):
        raise ValueError(f"{prefix} has the role {table}")
    return {prefix: int(table)}


def read_roles(path: Path | None, names: Iterable[str], zero_acts: int = 0) -> dict[str, int]:
    """Who acts, 0 or 1, by clip. The file maps clips, or pairs and then clips, to 0 or 1.

    `zero_acts` is the person whom its 0 stands for.
    """
    if path is None:
        return {}
    try:
        table = _flattened(read_pickle(path) if path.suffix.lower() == ".pkl" else json.loads(path.read_bytes()))
    except (MoReactError, ValueError, TypeError) as error:
        raise MoReactError(f"{path} is not a table of roles ({error}); it should map each clip to 0 or 1.") from error
    roles = {name: table[_key(name)] ^ zero_acts for name in names if _key(name) in table}
    if not roles:
        raise MoReactError(f"{path} names none of this dataset's clips; check that it belongs to it.")
    return roles
