"""A studio's own pairs: motion files, and a list that says who acts, who reacts and how."""

import hashlib
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from moreact_core.data.encode_text import encode_captions
from moreact_core.data.prepared import SPLITS, Entry, Packed, Span, pack, write_pairs
from moreact_core.errors import MoReactError
from moreact_core.files import spreadsheet
from moreact_core.files.atomic import new_folder
from moreact_core.files.reading import read_motion
from moreact_core.files.spreadsheet import Row
from moreact_core.motion import limits
from moreact_core.motion.motion import Motion
from moreact_core.text.encoder import normalise

DEFAULT_FPS = 20.0
_COLUMNS = {
    "actor": (),
    "reactor": ("partner", "reaction"),
    "caption": ("captions", "text", "prompt", "description"),
    "start": ("from", "begin"),
    "end": ("to", "stop"),
    "split": (),
}
_SPLIT_NAMES = {name: name for name in SPLITS} | {"training": "train", "validation": "val", "valid": "val"}
_VALIDATION_SHARE = 0.1
_SLACK = 0.25  # seconds by which the two files' lengths, or a caption's end and the take's, may differ
_SHORTEST = 0.5  # seconds
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?) ?(?:s|sec)?", re.IGNORECASE)

Take = frozenset[Path]  # its two files, whichever acts


def _caption_list(source: Path) -> Path:
    if source.is_file():
        return source
    tables = [file for file in sorted(source.iterdir()) if file.suffix.lower() in spreadsheet.SUFFIXES]
    named = [file for file in tables if file.stem.lower() == "captions"] or tables
    if len(named) != 1:
        raise MoReactError(
            f"{source} needs one caption list, with the columns actor, reactor and caption; save it as captions.csv."
        )
    return named[0]


def _seconds(cell: str, default: float) -> float:
    if not cell:
        return default
    time = _TIME.fullmatch(cell)
    if time is None:
        raise MoReactError(f'"{cell}" is not a time; write seconds, as in 2.5, or minutes and seconds, as in 1:02.5.')
    return 3600 * float(time[1] or 0) + 60 * float(time[2] or 0) + float(time[3].replace(",", "."))


def _files(row: Row) -> tuple[Path, Path]:
    return row.file("actor").resolve(), row.file("reactor").resolve()


def _splits(takes: dict[Take, list[Row]]) -> dict[Take, str]:
    """As the list says. If it names no validation take, a tenth are chosen by their names alone."""
    splits: dict[Take, str] = {}
    by_file: dict[Path, str] = {}
    for take, rows in takes.items():
        for row in (row for row in rows if row.cells["split"]):
            with row.blamed():
                split = _SPLIT_NAMES.get(row.cells["split"].lower())
                if split is None:
                    raise MoReactError(f'"{row.cells["split"]}" is not a split; write {", ".join(SPLITS)} or nothing.')
                if any(by_file.setdefault(file, split) != split for file in take):
                    raise MoReactError("An earlier line puts this take in another split; keep each take in one.")
                splits[take] = split
    free = [take for take in takes if not take & by_file.keys()]
    if "val" not in splits.values():
        free.sort(key=lambda take: hashlib.sha256(min(file.name for file in take).encode(errors="replace")).digest())
        wanted = min(max(round(_VALIDATION_SHARE * len(takes)), 1), len(free) - ("train" not in splits.values()))
        for take in free[: max(wanted, 0)]:
            by_file |= dict.fromkeys(take, "val")
    return {take: next((by_file[file] for file in sorted(take) if file in by_file), "train") for take in takes}


def _read_pair(files: tuple[Path, Path], fps: float) -> tuple[Motion, Motion, float]:
    """Both people at `fps`, and the time in the files of their first frame."""
    if files[0] == files[1]:
        raise MoReactError("The actor and the reactor are one file; export each person to a file of their own.")
    actor = read_motion(files[0])
    reactor = read_motion(files[1], actor.space)
    if abs(actor.seconds - reactor.seconds) > _SLACK:
        raise MoReactError(
            f"The actor lasts {actor.seconds:.2f} s and the reactor {reactor.seconds:.2f} s; export the same range."
        )
    if not 0.4 < reactor.size / actor.size < 2.5:
        raise MoReactError("The two files seem to be in different units; export both in the same.")
    opening = actor.space.skipped_frames / actor.fps
    actor, reactor = actor.resampled(fps), reactor.resampled(fps)
    frames = min(len(actor), len(reactor))
    return actor[:frames], reactor[:frames], opening


def _range(row: Row, take: Motion, opening: float) -> tuple[int, int]:
    start = _seconds(row.cells["start"], opening) - opening
    end = _seconds(row.cells["end"], take.seconds + opening) - opening
    if end > take.seconds + _SLACK:
        raise MoReactError(f"The end is past the take's {take.seconds:.2f} s; give times in seconds, not frames.")
    if min(end, take.seconds) - start < _SHORTEST - 1e-6:
        raise MoReactError(f"The caption covers less than {_SHORTEST} s of the take; correct its start and end.")
    return max(round(start * take.fps), 0), min(round(end * take.fps), len(take))


def prepare_folder(
    source: Path, out: Path, fps: float = DEFAULT_FPS, track: Callable[[list], Iterable] = iter
) -> list[Entry]:
    """`source` is a folder with a caption list, or the list itself. Rows of one range are wordings of one caption."""
    if not limits.MIN_FPS <= fps <= limits.MAX_FPS:
        raise MoReactError(f"--fps is {fps:g}; choose from {limits.MIN_FPS} to {limits.MAX_FPS}.")
    pairs: dict[tuple[Path, Path], list[Row]] = {}
    takes: dict[Take, list[Row]] = {}
    for row in spreadsheet.read_rows(_caption_list(source), _COLUMNS, ("actor", "reactor", "caption")):
        with row.blamed():
            normalise(row.cells["caption"])
        pairs.setdefault(files := _files(row), []).append(row)
        takes.setdefault(frozenset(files), []).append(row)
    splits = _splits(takes)
    captions: dict[str, dict[str, list[str]]] = {split: {} for split in SPLITS}
    written: list[tuple[Entry, Packed]] = []
    with new_folder(out) as folder:
        for files, rows in track(list(pairs.items())):
            with rows[0].blamed():
                actor, reactor, opening = _read_pair(files, fps)
            wordings: dict[tuple[int, int], list[str]] = {}
            for row in rows:
                with row.blamed():
                    wordings.setdefault(_range(row, actor, opening), []).append(row.cells["caption"])
            split = splits[frozenset(files)]
            spans: list[Span] = []
            for (start, end), texts in sorted(wordings.items()):
                label = f"own+{len(written)}-{len(spans)}"
                captions[split][label] = texts
                spans.append(Span(start, end, label))
            written.append((Entry(f"{files[0].stem}+{files[1].stem}", split, tuple(spans)), pack(actor, reactor)))
        write_pairs(folder, written, captions, fps)
        encode_captions(folder, captions)
    return [entry for entry, _ in written]
