"""Reading BVH files, as the many programs that export them write them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.motion import limits
from moreact_core.motion.skeleton import Array
from moreact_core.rigs.rig import END_SITE, Rig, lineage

_MOTION = re.compile(r"\bMOTION\s+Frames\s*:?\s*(\d{1,30})\s+Frame\s*Time\s*:?\s*(\S+)", re.IGNORECASE)
_STATEMENT = re.compile(
    r"(?:ROOT|JOINT)[ \t]+(?P<name>[^{\n]+)|(?P<end>End\s+Site)[^{\n]*|(?P<brace>[{}])"
    r"|OFFSET(?P<offset>(?:\s+[^\s{}]+){3})|CHANNELS\s+\d+(?P<channels>(?:\s+[XYZ](?:position|rotation|scale))*)",
    re.IGNORECASE,
)
_RATE_ROUNDING = 5e-4  # frame times are printed short; this is still finer than 29.97 against 30
_AGAIN = "export it again."


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Array = field(default_factory=lambda: np.zeros(3, dtype=np.float32))
    columns: dict[str, int] = field(default_factory=dict)  # from "xrotation" and the like, in the file's order

    @property
    def positions(self) -> dict[int, int]:
        """The columns of its position channels, by axis."""
        return {"xyz".index(name[0]): column for name, column in self.columns.items() if name.endswith("position")}


@dataclass(frozen=True, eq=False)
class Bvh:
    joints: list[_Joint]
    values: Array  # (T, channels)
    fps: float
    additive: bool

    def __getitem__(self, frames: slice | Array) -> Bvh:
        return replace(self, values=self.values[frames])

    def rig(self, only: Iterable[str] | None = None) -> Rig:
        """With `only`, just those joints and their ancestors."""
        parents = tuple(joint.parent for joint in self.joints)
        wanted = None if only is None else set(only)
        named = [index for index, joint in enumerate(self.joints) if wanted is None or joint.name in wanted]
        kept = named if wanted is None else sorted({bone for index in named for bone in lineage(parents, index)})
        place = {-1: -1} | {index: position for position, index in enumerate(kept)}
        rest = np.zeros((len(kept), 3), dtype=np.float32)
        heads = np.empty((len(kept), len(self.values), 3), dtype=np.float32)
        rotations = np.empty((*heads.shape, 3), dtype=np.float32)
        for bone, index in enumerate(kept):
            joint = self.joints[index]
            parent = place[joint.parent]
            rest[bone], heads[bone], rotations[bone] = joint.offset, self._translation(joint), np.eye(3)
            if parent >= 0:
                rest[bone] += rest[parent]
                heads[bone] = heads[parent] + np.einsum("tij,tj->ti", rotations[parent], heads[bone])
                rotations[bone] = rotations[parent]
            for channel, column in joint.columns.items():
                if channel.endswith("rotation"):
                    _turn(rotations[bone], "xyz".index(channel[0]), np.radians(self.values[:, column]))
        return Rig(
            tuple(self.joints[index].name for index in kept),
            tuple(place[parents[index]] for index in kept),
            rest,
            np.broadcast_to(np.eye(3), (len(kept), 3, 3)),
            heads.swapaxes(0, 1),
            rotations.swapaxes(0, 1),
            self.fps,
        )

    def _translation(self, joint: _Joint) -> Array:
        if not joint.positions:
            return joint.offset
        translation = np.tile(joint.offset, (len(self.values), 1))
        axes, columns = list(joint.positions), list(joint.positions.values())
        translation[:, axes] = self.values[:, columns] + joint.offset[axes] * (self.additive and joint.parent >= 0)
        return translation


def _is_additive(joints: list[_Joint], frame: Array) -> bool:
    """Position channels usually stand in for the offset, but some programs write the difference from it."""
    votes = []
    for joint in joints:
        if joint.parent >= 0 and len(joint.positions) == 3 and joint.offset.any():
            given = frame[[joint.positions[axis] for axis in range(3)]]
            votes.append(np.linalg.norm(given) < np.linalg.norm(given - joint.offset))
    return len(votes) > 1 and sum(votes) > len(votes) / 2


def _turn(rotations: Array, axis: int, angles: Array) -> None:
    """Follow (T, 3, 3) `rotations`, in place, by a turn about one of their own axes."""
    cos, sin = np.cos(angles)[:, None], np.sin(angles)[:, None]
    first, second = rotations[..., (axis + 1) % 3], rotations[..., (axis + 2) % 3]
    first[:], second[:] = cos * first + sin * second, cos * second - sin * first


def _hierarchy(text: str) -> tuple[list[_Joint], int]:
    """The joints, with each end site that lies away from its parent, and the number of channels."""
    joints: list[_Joint] = []
    ends: dict[int, _Joint] = {}  # by parent
    names: set[str] = set()
    opened: list[int] = []  # -1 stands for an end site
    pending, width = -1, 0
    for statement in _STATEMENT.finditer(text):
        if statement["name"]:
            name = statement["name"].strip()
            pending = len(joints)
            joints.append(_Joint(f"{name}.{pending:03}" if name in names else name, opened[-1] if opened else -1))
            names.add(name)
            if len(joints) > limits.MAX_BONES:
                raise MoReactError(f"It has more than {limits.MAX_BONES:,} joints; export the body's bones only.")
        elif statement["end"]:
            pending = -1
        elif statement["brace"] == "{":
            opened.append(pending)
        elif statement["brace"]:
            opened.pop()
        elif statement["offset"]:
            offset = np.array([float(word) for word in statement["offset"].split()])
            if opened[-1] >= 0:
                joints[opened[-1]].offset = offset
            elif offset.any() and np.isfinite(offset).all():
                ends[opened[-2]] = _Joint(joints[opened[-2]].name + END_SITE, opened[-2], offset)
        elif statement["channels"]:
            channels = statement["channels"].lower().split()
            joints[opened[-1]].columns = {channel: width + index for index, channel in enumerate(channels)}
            width += len(channels)
    joints += ends.values()
    if opened or not width:
        raise ValueError("a brace is left open" if opened else "no joint has channels")
    if not all((np.abs(joint.offset) < limits.MAX_MAGNITUDE).all() for joint in joints):
        raise ValueError("an OFFSET is NaN or infinite")
    return joints, width


def _values(text: str, frames: int, width: int) -> Array:
    lines = [line for line in text.splitlines() if line.strip(" \t\0\x1a")]
    if len(lines) < frames or len(lines[frames - 1].split()) < width:
        raise MoReactError(f"It is cut short: it states {frames:,} frames and holds fewer; copy or {_AGAIN}")
    try:
        values = np.loadtxt(lines[:frames], dtype=np.float32, comments=None, ndmin=2)
    except ValueError as error:
        raise MoReactError(f"Its frames are damaged ({str(error).split(';')[0].rstrip('.')}); {_AGAIN}") from error
    if values.shape != (frames, width):
        raise MoReactError(f"Its frames hold {values.shape[1]} numbers for {width} channels; {_AGAIN}")
    limits.check_numbers(values)
    return values


def read_bvh(path: Path) -> Bvh:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "HIERARCHY" not in text[:4096].upper():
        raise MoReactError("It is not BVH text in UTF-8, which opens with HIERARCHY; export it as BVH.")
    header = _MOTION.search(text)
    if header is None:
        raise MoReactError(f"It is cut short or damaged: MOTION, Frames or Frame Time is missing; copy or {_AGAIN}")
    try:
        joints, width = _hierarchy(text[: header.start()])
        fps = 1 / float(header[2])
    except IndexError as error:
        raise MoReactError(f"Its hierarchy is damaged (the braces do not match); {_AGAIN}") from error
    except ZeroDivisionError as error:
        raise MoReactError("Its Frame Time is 0; set it to the seconds between frames.") from error
    except ValueError as error:
        raise MoReactError(f"Its header is damaged ({error}); {_AGAIN}") from error
    frames = int(header[1])
    limits.check_length(frames, fps)
    if abs(fps - round(fps)) < _RATE_ROUNDING * fps:
        fps = float(round(fps))
    values = _values(text[header.end() :], frames, width)
    return Bvh(joints, values, fps, _is_additive(joints, values[0]))
