"""The captures that staging draws on, and a compact file of them that is easy to move to another machine."""

import json
import re
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from moreact_core.data import repair
from moreact_core.data.prepared import Span
from moreact_core.errors import MoReactError
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import REST_OFFSETS, Array

FORMAT_VERSION = 2
ANNOTATIONS = files("moreact_core.data") / "annotations"
_STEPS = 1024  # a radian or a metre is stored in this many
_COARSE = 4  # steps in one, for the joints above the legs, whose error does not reach the floor
_FINE_ROWS = [0, 1, 2, 4, 5, 22]  # pelvis, hips, knees and the root's position
_ENTRY = re.compile(r"(\w+?)(?:(\d+)\.\.(\d+))?(?:@([\d.]+)-([\d.]+))?")


@dataclass(frozen=True)
class Clip:
    """One person, on the rest skeleton."""

    take: str
    pool: str
    split: str
    motion: Motion


@dataclass(frozen=True)
class Meeting:
    """A real pair, on the captured skeleton."""

    name: str
    split: str
    spans: tuple[Span, ...]
    actor: Motion
    reactor: Motion


@dataclass(frozen=True)
class Episode:
    """Frames start…end (exclusive) of a one-person take, and what people said of them."""

    take: str
    start: int
    end: int
    captions: tuple[str, ...]
    description: str = ""  # the publisher's, of the whole take


def annotations() -> dict[str, Any]:
    """Every TOML file of annotations as one."""
    merged: dict[str, Any] = {}
    for path in sorted((path for path in ANNOTATIONS.iterdir() if path.name.endswith(".toml")), key=str):
        for key, value in tomllib.loads(path.read_text(encoding="utf-8")).items():
            merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else merged.get(key, []) + value
    return merged


def performer(take: str) -> str:
    return take.partition("_")[0].lstrip("0")


def to_rows(motion: Motion) -> Array:
    """(T, 23, 3): each joint's rotation vector, then the root's position."""
    return np.concatenate([rot.to_rotvec(motion.rotations), motion.root[:, None]], axis=1)


def _from_rows(rows: Array, offsets: Array = REST_OFFSETS) -> Motion:
    return Motion(rot.from_rotvec(rows[:, :-1]), rows[:, -1], FPS, offsets)


def listed_takes(entries: str) -> Iterator[tuple[str, slice]]:
    for entry in entries.split():
        if not (found := _ENTRY.fullmatch(entry)):
            raise MoReactError(f"The annotation {entry!r} is not a take, such as 69_20, 69_20..33 or 69_20@2-10.")
        name, first, last, start, end = found.groups()
        frames = slice(round(float(start) * FPS), round(float(end) * FPS)) if end else slice(None)
        for number in range(int(first), int(last) + 1) if last else [None]:
            yield name + (f"{number:02}" if last else ""), frames


class Library:
    def __init__(
        self, takes: dict[str, Array], episodes: list[Episode], meetings: list[Meeting], cut: list[Clip] | None = None
    ) -> None:
        """`takes` holds `to_rows` of each, on the rest skeleton. `cut` are clips that were stored without theirs."""
        self.takes, self.episodes, self.meetings, self._cut = takes, episodes, meetings, cut or []
        self._annotations = annotations()
        held_out = self._annotations["held_out"]
        self._splits = {str(subject): split for split, subjects in held_out.items() for subject in subjects}

    def split(self, take: str) -> str:
        return self._splits.get(performer(take), "train")

    def motion(self, take: str, frames: slice = slice(None)) -> Motion:
        return _from_rows(self.takes[take][frames])

    @cached_property
    def clips(self) -> list[Clip]:
        """What the annotations put in each pool."""
        clips, on_the_floor = list(self._cut), self._annotations["on_the_floor"]
        for pool, entries in self._annotations["pools"].items():
            for take, frames in (entry for entry in listed_takes(entries) if entry[0] in self.takes):
                motion = self.motion(take, frames)
                motion = repair.supported(motion) if pool in on_the_floor else motion
                clips.append(Clip(take, pool, self.split(take), motion))
        return clips

    def save(self, path: Path) -> None:
        people = [person for meeting in self.meetings for person in (meeting.actor, meeting.reactor)]
        parts = [*self.takes.values(), *map(to_rows, people)]
        grain = np.full((23, 1), _COARSE)
        grain[_FINE_ROWS] = 1
        steps = np.round(np.concatenate(parts) * (_STEPS / grain).astype(np.float32)).astype(np.int16)
        index = {
            "format_version": FORMAT_VERSION,
            "takes": list(self.takes),
            "episodes": [astuple(episode) for episode in self.episodes],
            "meetings": [(m.name, m.split, [(s.start, s.end, s.label) for s in m.spans]) for m in self.meetings],
        }
        np.savez_compressed(
            path,
            index=json.dumps(index),
            changes=np.diff(steps, axis=0, prepend=np.int16(0)).T.copy(),
            grain=grain,
            lengths=[len(part) for part in parts],
            offsets=[person.offsets for person in people],
        )

    @staticmethod
    def load(path: Path) -> "Library":
        try:
            with np.load(path) as file:
                stored = _upgraded(dict(file), path)
            index, steps = stored["index"], np.cumsum(stored["changes"], axis=-1, dtype=np.float32).T
            steps *= stored["grain"] / _STEPS
            parts = iter(np.split(steps, np.cumsum(stored["lengths"])[:-1]))
            takes = {name: next(parts) for name in index["takes"]}
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise MoReactError(f"Cannot read {path} ({error}); make it with `moreact prepare cmu --pack`.") from error
        motions = map(_from_rows, parts, stored["offsets"])
        cut = [Clip(take, pool, split, next(motions)) for take, pool, split in index.get("clips", ())]
        meetings = [
            Meeting(name, split, tuple(Span(*span) for span in spans), next(motions), next(motions))
            for name, split, spans in index["meetings"]
        ]
        episodes = [Episode(take, a, b, tuple(texts), about) for take, a, b, texts, about in index["episodes"]]
        return Library(takes, episodes, meetings, cut)


def _upgraded(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    index = json.loads(str(stored["index"]))
    if index["format_version"] > FORMAT_VERSION:
        raise MoReactError(f"{path} was written by a newer MoReact; upgrade, or pack it again.")
    if index["format_version"] == 1:  # only the pools' clips, with no captions
        return stored | {"index": index | {"takes": [], "episodes": []}, "grain": 1}
    return stored | {"index": index}
