"""Which stretch of which take each caption describes, from HumanML3D's files and the publishers' own descriptions."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path, PurePosixPath

import numpy as np

from moreact_core.data.library import Episode
from moreact_core.features.channels import FPS
from moreact_core.motion.curves import runs
from moreact_core.motion.skeleton import Array

_LONGEST, _SHORTEST = 10 * FPS, FPS  # frames
_SOUND_SHARE = 0.6  # of a caption's frames that must be usable, in one stretch
_OVERRUN = 0.3  # the share by which HumanML3D's copy of an ACCAD take may differ in length
# Subjects whose takes CMU also lists, with the same numbers, under another.
_REPEATS = {
    "64": "63",
    "73": "70",
    "123": "70",
    "84": "74",
    "139": "77",
    "122": "83",
    "105": "91",
    "103": "93",
    "106": "141",
}
_ACCAD_CODE = re.compile(r"\b([A-G])0?(\d+)\b")


def _found(folders: Sequence[Path], name: str) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.rglob(name))]


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def _words(name: str) -> str:
    """ "Walk2Hop_T2" -> "walk to hop"."""
    name = re.sub(r"(?<=[a-z])2(?=[A-Z])", "To", re.sub(r"\(.*?\)|CleanedGRS|T\d$|_Take.*|_Working", "", name))
    return " ".join(re.findall(r"[A-Z]?[a-z']+|,", name)).lower().replace(" ,", ",")


def _descriptions(folders: Sequence[Path], takes: Sequence[str]) -> dict[str, str]:
    said = {take: take.split("_", 2)[2] for take in takes if take.count("_") > 1}  # ACCAD names a take by its action
    for path in _found(folders, "cmu-mocap-index-text.txt"):
        said |= dict(re.findall(r"(?m)^(\d+_\d+)\s+(.+)$", path.read_text(encoding="latin-1")))
    for path in _found(folders, "takes.csv"):
        said |= {row["take"]: row["description"] for row in _rows(path)}
    return {take: words for take, text in said.items() if (words := _words(text)) != "unknown"}


def _accad_take(source: PurePosixPath, takes: Sequence[str]) -> str | None:
    """AMASS spells ACCAD's names its own way, but keeps the performer and the take's code."""
    person = next(iter(re.findall(r"^(?:Female|Male)\d", source.parent.name)), "Male2")
    name = source.name.removesuffix("_poses.npy")
    codes = _ACCAD_CODE.findall(name)
    own = {
        _words(take.partition("_")[2]): take
        for take in reversed(takes)
        if take.startswith(person) and _ACCAD_CODE.findall(take.replace("_", " ")) == codes[:1]
    }
    return next((own[match] for match in get_close_matches(_words(name), own, 1) if codes), None)


def _captions(folders: Sequence[Path], lengths: dict[str, int]) -> Iterator[tuple[str, int, int, str]]:
    """HumanML3D's frames are at our rate."""
    for index in (path for path in _found(folders, "index.csv") if path.with_name("texts").is_dir()):
        for row in _rows(index):
            source, first, last = PurePosixPath(row["source_path"]), int(row["start_frame"]), int(row["end_frame"])
            accad = "ACCAD" in source.parts
            take = _accad_take(source, list(lengths)) if accad else source.name.removesuffix("_poses.npy")
            subject, _, number = (take or "").partition("_")
            take = f"{_REPEATS[subject]}_{number}" if take not in lengths and subject in _REPEATS else take
            path = index.with_name("texts") / Path(row["new_name"]).with_suffix(".txt")
            if take not in lengths or not (accad or "CMU" in source.parts) or not path.is_file():
                continue
            if accad and last - first < _LONGEST:
                if abs(last / lengths[take] - 1) > _OVERRUN:
                    continue
                last = lengths[take]
            for line in path.read_text(encoding="utf-8").splitlines():
                if len(fields := line.split("#")) == 4:
                    start, end = (round(float(value) * FPS) if value != "nan" else 0 for value in fields[2:])
                    yield take, first + start, min(first + end, last) if end > start else last, fields[0].strip()


def find_episodes(folders: Sequence[Path], unsound: dict[str, Array]) -> list[Episode]:
    """`unsound` marks, for each take, the frames that cannot be used."""
    lengths = {take: len(frames) for take, frames in unsound.items()}
    descriptions = _descriptions(folders, list(lengths))
    captions: dict[tuple[str, int, int], list[str]] = defaultdict(list)
    for take, start, end, text in _captions(folders, lengths):
        captions[take, start, min(end, lengths[take])].append(text)
    captioned = {take for take, _, _ in captions}
    for take in lengths.keys() - captioned:
        edges = np.linspace(0, lengths[take], math.ceil(lengths[take] / _LONGEST) + 1).astype(int).tolist()
        captions |= {(take, start, end): [] for start, end in pairwise(edges)}
    episodes = []
    for (take, start, end), texts in sorted(captions.items()):
        first, last = max(runs(~unsound[take][start:end]), key=lambda run: run[1] - run[0], default=(0, 0))
        about = descriptions.get(take, "")
        # A list of actions says little about one part of a long take.
        about = about if "," not in about or end - start > _SOUND_SHARE * lengths[take] else ""
        if last - first >= max(_SHORTEST, _SOUND_SHARE * (end - start)) and (texts or about):
            episodes.append(Episode(take, start + first, start + last, tuple(texts), about))
    return episodes
