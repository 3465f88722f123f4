"""Windows of a prepared split, cut, captioned and put in the actor's frame on the device."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.features.humanml3d import on_floor, turned
from moreact_core.motion import rotations as rot
from moreact_core.motion.kinematics import facing, forward
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import JOINTS, PELVIS
from moreact_core.paper.datasets.text_tables import TextTable, action_labels
from moreact_core.paper.datasets.writing import MIN_FRAMES, unordered_names
from moreact_core.paper.networks.pairs import ACTOR, Pairs, Text, coins, exchanged


class Cut(NamedTuple):
    """Windows and where they came from. All but `pairs` and `offsets` are (B,)."""

    pairs: Pairs
    offsets: Tensor  # (B, 2, 22, 3)
    caption: Tensor  # a row of `Prepared.texts`
    label: Tensor  # a row of `action_labels`
    entry: Tensor
    start: Tensor

    def repeated(self, times: int) -> "Cut":
        """With each window `times` in a row."""
        pairs = Pairs(*(part.repeat_interleave(times, 0) for part in self.pairs))
        return Cut(pairs, *(part.repeat_interleave(times, 0) for part in self[1:]))  # type: ignore[attr-defined]

    def text(self, table: TextTable, kind: str) -> Text:
        return table[self.label if kind == "label" else self.caption]

    def motions(self, pairs: Pairs, index: int, fps: float) -> tuple[Motion, Motion]:
        """One of `pairs`, on the bodies of this cut."""
        still = np.tile(np.eye(3), (1, JOINTS, 1, 1)), np.zeros((1, 3))
        actor, reactor = (
            pairs.motion(index, who, Motion(*still, fps, offsets))
            for who, offsets in enumerate(self.offsets[index].cpu().numpy())
        )
        return actor, reactor


def in_actor_frame(joints: Tensor) -> Tensor:
    """(B, 2, T, 22, 3), moved so that each actor starts at the origin and faces +Z."""
    first = joints[:, ACTOR : ACTOR + 1, :1]
    return turned(joints - on_floor(first[..., PELVIS, :]), -facing(first))


class PairBatches:
    """One window for each captioned span, or with `tile` as many as fit in it."""

    def __init__(self, data: Prepared, split: str, frames: int, tile: bool, device: torch.device) -> None:
        self.device, self.frames, self.fps = device, frames, data.fps
        self.swaps = True  # whether either person may act in a pair that has no roles
        entries = data.split(split)
        texts = {text: row for row, text in enumerate(data.texts)}
        labels = {label: row for row, label in enumerate(action_labels(data))}
        table = data.captions.get("train", {}) | data.captions.get(split, {})
        unordered = unordered_names(data.folder)
        captions: list[int] = []
        rows, first_frame = [], 0
        for place, index in enumerate(entries):
            entry = data.entries[index]
            for span in entry.spans:
                length, wordings = span.end - span.start, table.get(span.label)
                if length < MIN_FRAMES or not wordings:
                    continue
                count = max(length // frames, 1) if tile else 1
                bounds = np.linspace(span.start, max(span.end - frames, span.start), count + 1).astype(int)
                fixed = (index, place, first_frame, span.end, len(captions), len(wordings), labels[span.kind])
                rows += [(*fixed, entry.name in unordered, *bounds[n : n + 2]) for n in range(count)]
                captions += [texts[text] for text in wordings]
            first_frame += int(data.packed.lengths[index])
        if not rows:
            raise MoReactError(f"{data.folder} has no captioned {split} pairs; prepare it with a {split} split.")
        self.rows, self.captions = torch.tensor(np.array(rows), device=device), torch.tensor(captions, device=device)
        self.quaternions, self.roots = (
            torch.from_numpy(np.concatenate([part[data.starts[i] : data.starts[i + 1]] for i in entries])).to(device)
            for part in (data.packed.quaternions, data.packed.roots)
        )
        self.offsets = torch.from_numpy(data.packed.offsets[entries]).to(device)

    def __len__(self) -> int:
        return len(self.rows)

    def _below(self, limits: Tensor) -> Tensor:
        return (torch.rand(len(limits), device=self.device) * limits).long().minimum((limits - 1).clamp(min=0))

    def cut(self, chosen: Tensor) -> Cut:
        """The crop, the caption, and the roles where the data has none, are drawn from the default generator."""
        entry, place, first_frame, end, first_caption, wordings, label, unordered, low, high = self.rows[chosen].T
        start = low + self._below(high - low)
        frames = start[:, None] + torch.arange(self.frames, device=self.device)
        held = first_frame[:, None] + frames.minimum(end[:, None] - 1)
        swap = coins(len(chosen), self.device) & unordered.bool() & self.swaps
        quaternions, roots = (exchanged(part[held].transpose(1, 2), swap) for part in (self.quaternions, self.roots))
        offsets, rotations = exchanged(self.offsets[place], swap), rot.from_quaternion(quaternions.float())
        joints, _ = forward(rotations, roots, offsets[:, :, None])
        pairs = Pairs(in_actor_frame(joints), rot.to_6d(rotations[..., 1:, :, :]), frames < end[:, None])
        return Cut(pairs, offsets, self.captions[first_caption + self._below(wordings)], label, entry, start)

    def draw(self, size: int) -> Cut:
        return self.cut(torch.randint(len(self), (size,), device=self.device))

    def shuffled(self, size: int, limit: int | None = None) -> Iterator[Cut]:
        """Every window once, or the first `limit` of them, in a random order."""
        return map(self.cut, torch.randperm(len(self), device=self.device)[:limit].split(size))
