"""CMU's and ACCAD's captures, repaired and at the default model's rate."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich.progress import track

from moreact_core.data import repair
from moreact_core.data.episodes import find_episodes
from moreact_core.data.library import ANNOTATIONS, Library, Meeting, annotations, performer, to_rows
from moreact_core.data.prepared import Span
from moreact_core.errors import MoReactError
from moreact_core.features.channels import FPS
from moreact_core.files.reading import read_motion
from moreact_core.motion.motion import Motion, Space
from moreact_core.motion.proportions import on_body
from moreact_core.motion.skeleton import REST_OFFSETS, Array

_CENTIMETRES = Space(metres_per_unit=0.01)
_CMU, _ACCAD = re.compile(r"\d+_\d+"), re.compile(r"(Female|Male)\d_\w+")
# CMU's public files all claim 120 fps.
_AT_60_FPS = re.compile(r"(33|34|42|6[012]|7[4579]|8[04789]|93|10[367]|115|139|141|143)_\d+|82_01|82_18|90_08|90_11")
_SHORTEST = FPS // 2  # frames


def read_take(path: Path) -> Motion:
    motion = read_motion(path, space=_CENTIMETRES)
    if round(motion.fps) == 120 and _AT_60_FPS.fullmatch(path.stem):
        motion = replace(motion, fps=60)
    return repair.without_pops(repair.within_range(motion)).resampled(FPS)


def _one_performer(paths: list[Path]) -> dict[str, tuple[Array, Array]]:
    """Each take's rows, and (T,) where it cannot be used."""
    takes = {path.stem: motion for path in paths if len(motion := read_take(path)) >= _SHORTEST}
    if not takes:
        return {}
    if converted := _CMU.fullmatch(paths[0].stem):
        listed = annotations()["backward_elbows"]
        takes = {take: repair.unflipped(motion, take in listed) for take, motion in takes.items()}
    bias, done = repair.posture(list(takes.values())), {}
    for take, motion in takes.items():
        motion = repair.on_rest_skeleton(motion, bias) if converted else on_body(motion, REST_OFFSETS)
        level = repair.supported(motion) if converted and repair.starts_low(motion) else repair.levelled(motion)
        done[take] = to_rows(level), repair.unsound(motion, level)
    return done


def _meetings(paths: dict[str, Path], table: list[dict[str, str]]) -> list[Meeting]:
    rows = defaultdict(list)
    for row in table:
        if row["actor"] in paths and row["reactor"] in paths:
            rows[row["actor"], row["reactor"]].append(row)
    takes = {actor: repair.levelled(read_take(paths[actor])) for actor, _ in track(rows, "Reading pairs")}
    meetings = []
    for (actor, reactor), listed in rows.items():
        frames = min(len(takes[actor]), len(takes[reactor]))
        starts = [0, *(round(float(row["start"]) * FPS) for row in listed[1:]), frames]
        spans = tuple(Span(starts[n], starts[n + 1], row["label"]) for n, row in enumerate(listed))
        meetings.append(Meeting(reactor, listed[0]["split"], spans, takes[actor][:frames], takes[reactor][:frames]))
    return meetings


def read_captures(folders: Sequence[Path], jobs: int | None = None) -> Library:
    """From CMU's Daz-friendly BVH files, ACCAD's BVH files and HumanML3D's captions, anywhere under `folders`."""
    paths = {path.stem: path for folder in folders for path in sorted(folder.rglob("*.bvh"))}
    table = list(csv.DictReader((ANNOTATIONS / "pairs.csv").read_text(encoding="utf-8").splitlines()))
    meetings, named = _meetings(paths, table), " or ".join(map(str, folders))
    if not meetings:
        raise MoReactError(f"{named} has none of CMU's two-person takes, such as 18_01.bvh; unpack them there.")
    if np.abs(meetings[0].actor.size - 1) > 0.2:
        raise MoReactError(f"The files in {named} are not in centimetres; use CMU's Daz-friendly BVH conversion.")
    paired, groups = {performer(row["actor"]) for row in table}, defaultdict(list)
    for take, path in paths.items():
        if (_CMU.fullmatch(take) or _ACCAD.fullmatch(take)) and performer(take) not in paired:
            groups[performer(take)].append(path)
    with ProcessPoolExecutor(jobs) as pool:
        parts = track(pool.map(_one_performer, groups.values()), "Reading solo takes", total=len(groups))
        takes = {take: both for part in parts for take, both in part.items()}
    episodes = find_episodes(folders, {take: unsound for take, (_, unsound) in takes.items()})
    return Library({take: rows for take, (rows, _) in takes.items()}, episodes, meetings)
