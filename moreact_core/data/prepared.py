"""The prepared folder: pairs, their captions and the encoded text. Training reads nothing else."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

FORMAT_VERSION = 2
SPLITS = ("train", "val", "test")
QUATERNION_SCALE = 32767


@dataclass(frozen=True)
class Span:
    """Frames start…end (exclusive) show `label`, a key of the folder's caption table."""

    start: int
    end: int
    label: str
    peaks: tuple[int, ...] = ()  # frames on which the reaction peaks: a touch, the bottom of a duck
    manner: tuple[float, ...] = ()  # as `Manner.vector`, where it is known

    @property
    def kind(self) -> str:
        """Labels are `kind` or `kind+detail`."""
        return self.label.partition("+")[0]


@dataclass(frozen=True)
class Entry:
    """What is known of a pair besides its motion."""

    name: str
    split: str
    spans: tuple[Span, ...]
    staged: bool = False
    cued: bool = True  # whether the actor does what the reaction answers
    given: str = ""  # "start", "route" or "peaks", where the reactor's was set for it and is not to be learned


@dataclass(frozen=True)
class Packed:
    """Pairs end to end. The axis of length 2 is actor, reactor."""

    quaternions: Array  # (frames, 2, 22, 4) int16, scalar first, times QUATERNION_SCALE
    roots: Array  # (frames, 2, 3) float32
    offsets: Array  # (pairs, 2, 22, 3) float32
    lengths: Array  # (pairs,)


def pack(actor: Motion, reactor: Motion) -> Packed:
    quaternions = rot.to_quaternion(np.stack([actor.rotations, reactor.rotations], axis=1))
    return Packed(
        np.round(quaternions * QUATERNION_SCALE).astype(np.int16),
        np.stack([actor.root, reactor.root], axis=1),
        np.stack([actor.offsets, reactor.offsets])[None],
        np.array([len(actor)]),
    )


def write_pairs(
    folder: Path, pairs: Iterable[tuple[Entry, Packed]], captions: dict[str, dict[str, list[str]]], fps: float
) -> None:
    """`captions` maps split, then label, to wordings, so that a split can have wordings of its own."""
    listed = list(pairs)
    if not listed:
        raise MoReactError("No usable pair was found; check the folder and its captions.")
    for column in fields(Packed):
        np.save(folder / f"{column.name}.npy", np.concatenate([getattr(packed, column.name) for _, packed in listed]))
    index = {
        "format_version": FORMAT_VERSION,
        "fps": fps,
        "captions": captions,
        "pairs": [asdict(entry) for entry, _ in listed],
    }
    (folder / "index.json").write_text(json.dumps(index), encoding="utf-8")


def distinct_texts(captions: dict[str, dict[str, list[str]]]) -> list[str]:
    """Every wording once, in the order of the rows of `text-<encoder>.*` files."""
    return sorted({text for table in captions.values() for texts in table.values() for text in texts})


def _span(stored: dict[str, Any]) -> Span:
    values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
    return Span(**values)


class Prepared:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        try:
            index = json.loads((self.folder / "index.json").read_text(encoding="utf-8"))
            if index["format_version"] > FORMAT_VERSION:
                raise MoReactError(f"{folder} was prepared by a newer MoReact; upgrade, or prepare it again.")
            self.fps: float = index["fps"]
            self.captions: dict[str, dict[str, list[str]]] = index["captions"]
            self.entries = [Entry(**row | {"spans": tuple(map(_span, row["spans"]))}) for row in index["pairs"]]
            self.packed = Packed(*(np.load(self.folder / f"{c.name}.npy", mmap_mode="r") for c in fields(Packed)))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise MoReactError(
                f"{folder} is not a prepared folder ({error}); make one with `moreact prepare`."
            ) from error
        self.starts = np.concatenate([[0], np.cumsum(self.packed.lengths)])

    @cached_property
    def texts(self) -> list[str]:
        return distinct_texts(self.captions)

    def split(self, name: str) -> list[int]:
        return [index for index, entry in enumerate(self.entries) if entry.split == name]

    def pair(self, index: int) -> tuple[Motion, Motion]:
        """The actor and the reactor."""
        frames = slice(self.starts[index], self.starts[index + 1])
        rotations = rot.from_quaternion(self.packed.quaternions[frames].astype(np.float32))
        actor, reactor = (
            Motion(
                rotations[:, who], np.array(self.packed.roots[frames, who]), self.fps, self.packed.offsets[index, who]
            )
            for who in range(2)
        )
        return actor, reactor
