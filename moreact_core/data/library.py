"""The captures that staging draws on, and a compact file of them that is easy to move to another machine."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from moreact_core.data.prepared import Span
from moreact_core.errors import MoReactError
from moreact_core.features.channels import FPS
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion

FORMAT_VERSION = 1
_STEPS = 1024  # a radian or a metre is stored in this many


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
class Library:
    clips: list[Clip]
    meetings: list[Meeting]

    def save(self, path: Path) -> None:
        motions = [clip.motion for clip in self.clips]
        motions += [person for meeting in self.meetings for person in (meeting.actor, meeting.reactor)]
        rows = np.concatenate([np.concatenate([rot.to_rotvec(m.rotations), m.root[:, None]], axis=1) for m in motions])
        index = {
            "format_version": FORMAT_VERSION,
            "clips": [(clip.take, clip.pool, clip.split) for clip in self.clips],
            "meetings": [(m.name, m.split, [(s.start, s.end, s.label) for s in m.spans]) for m in self.meetings],
        }
        np.savez_compressed(
            path,
            index=json.dumps(index),
            changes=np.diff(np.round(rows * _STEPS), axis=0, prepend=0).astype(np.int16).T.copy(),
            lengths=[len(motion) for motion in motions],
            offsets=[motion.offsets for motion in motions],
        )

    @staticmethod
    def load(path: Path) -> "Library":
        try:
            with np.load(path) as stored:
                index = json.loads(str(stored["index"]))
                if index["format_version"] > FORMAT_VERSION:
                    raise MoReactError(f"{path} was written by a newer MoReact; upgrade, or pack it again.")
                rows = np.cumsum(stored["changes"].T, axis=0, dtype=np.float32) / _STEPS
                parts = zip(np.split(rows, np.cumsum(stored["lengths"])[:-1]), stored["offsets"], strict=True)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise MoReactError(f"Cannot read {path} ({error}); make it with `moreact prepare cmu --pack`.") from error
        motions = (Motion(rot.from_rotvec(part[:, :-1]), part[:, -1], FPS, offsets) for part, offsets in parts)
        clips = [Clip(take, pool, split, next(motions)) for take, pool, split in index["clips"]]
        return Library(
            clips,
            [
                Meeting(name, split, tuple(Span(*span) for span in spans), next(motions), next(motions))
                for name, split, spans in index["meetings"]
            ],
        )
