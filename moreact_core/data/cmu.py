"""CMU's captures, repaired and at the default model's rate."""

import csv
import re
import tomllib
from collections import defaultdict
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from rich.progress import track

from moreact_core.data import repair
from moreact_core.data.library import Clip, Library, Meeting
from moreact_core.data.prepared import Span
from moreact_core.errors import MoReactError
from moreact_core.features.channels import FPS
from moreact_core.files.reading import read_motion
from moreact_core.motion.motion import Motion, Space

_ANNOTATIONS = files("moreact_core.data") / "annotations"
_CENTIMETRES = Space(metres_per_unit=0.01)
_SUBJECTS_AT_60_FPS = {33, 34, 42, 60, 61, 79, 80}  # the public files all claim 120
_ENTRY = re.compile(r"(\d+)_(\d+)(?:\.\.(\d+))?(?:@([\d.]+)-([\d.]+))?")
_ON_THE_FLOOR = ("fall_back", "rise_back", "rise_front", "sit_floor")


def _subject(take: str) -> int:
    return int(take.partition("_")[0])


def _read(path: Path) -> Motion:
    motion = read_motion(path, space=_CENTIMETRES)
    if round(motion.fps) == 120 and _subject(path.stem) in _SUBJECTS_AT_60_FPS:
        motion = replace(motion, fps=60)
    return repair.without_pops(repair.within_range(motion)).resampled(FPS)


def _solo_clips(paths: dict[str, Path]) -> list[Clip]:
    catalogue = tomllib.loads((_ANNOTATIONS / "solo.toml").read_text(encoding="utf-8"))
    splits = {subject: split for split, subjects in catalogue["held_out"].items() for subject in subjects}
    wanted = [
        (pool, take, round(float(start or 0) * FPS), round(float(end) * FPS) if end else None)
        for pool, entries in catalogue["pools"].items()
        for subject, first, last, start, end in _ENTRY.findall(entries)
        for number in range(int(first), int(last or first) + 1)
        if (take := f"{subject}_{number:02}") in paths
    ]
    takes = {take: _read(paths[take]) for take in track(sorted({row[1] for row in wanted}), "Reading solo takes")}
    takes |= {take: repair.unflipped(takes[take]) for take in catalogue["backward_elbows"] if take in takes}
    by_subject = defaultdict(list)
    for take, motion in takes.items():
        by_subject[_subject(take)].append(motion)
    postures = {subject: repair.posture(motions) for subject, motions in by_subject.items()}
    clips = []
    for pool, take, start, end in wanted:
        motion = repair.on_rest_skeleton(takes[take][start:end], postures[_subject(take)])
        motion = repair.supported(motion) if pool in _ON_THE_FLOOR else repair.levelled(motion)
        clips.append(Clip(take, pool, splits.get(_subject(take), "train"), motion))
    return clips


def _meetings(paths: dict[str, Path]) -> list[Meeting]:
    rows = defaultdict(list)
    for row in csv.DictReader((_ANNOTATIONS / "pairs.csv").read_text(encoding="utf-8").splitlines()):
        if row["actor"] in paths and row["reactor"] in paths:
            rows[row["actor"], row["reactor"]].append(row)
    takes = {actor: repair.levelled(_read(paths[actor])) for actor, _ in track(rows, "Reading pairs")}
    meetings = []
    for (actor, reactor), listed in rows.items():
        frames = min(len(takes[actor]), len(takes[reactor]))
        starts = [0, *(round(float(row["start"]) * FPS) for row in listed[1:]), frames]
        spans = tuple(Span(starts[n], starts[n + 1], row["label"]) for n, row in enumerate(listed))
        meetings.append(Meeting(reactor, listed[0]["split"], spans, takes[actor][:frames], takes[reactor][:frames]))
    return meetings


def read_cmu(folder: Path) -> Library:
    """From the Daz-friendly BVH files anywhere under `folder`."""
    paths = {path.stem: path for path in sorted(folder.rglob("*.bvh"))}
    library = Library(_solo_clips(paths), _meetings(paths))
    if not library.meetings:
        raise MoReactError(f"{folder} has none of CMU's two-person takes, such as 18_01.bvh; unpack them there.")
    if np.abs(library.meetings[0].actor.size - 1) > 0.2:
        raise MoReactError(f"The files in {folder} are not in centimetres; use CMU's Daz-friendly BVH conversion.")
    return library
