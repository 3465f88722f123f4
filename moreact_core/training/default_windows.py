"""Training windows for the default model, cut on the device from features that are worked out once."""

from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from moreact_core.data.encode_text import TEXT_FILE, read_words
from moreact_core.data.prepared import SPLITS, Prepared
from moreact_core.data.solo_captions import KIND as SOLO
from moreact_core.errors import MoReactError
from moreact_core.features import channels as ft
from moreact_core.models.default import Prompts
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.kinematics import forward
from moreact_core.motion.manner import DIRECTIONS, MANNER

TEXTS = 3  # the most prompts in a window
WORDS = 47  # the most tokens of those prompts together
CUT_DICE, TEXT_DICE = 6, 7 + len(DIRECTIONS)
_CHUNK = 400_000  # frames whose features are worked out together
SHORTEST = 12
_TEXT_NOISE = 0.035  # on each component of a unit vector
_WORD_NOISE, _WORD_DROPOUT = 0.08, 0.06
_UNDIRECTED, _UNSAID = 0.35, 0.45  # the share of texts with no direction at all, and of each direction in the others
_RUN_UP = {False: 5, True: 40}  # frames that a fresh window keeps before the first peak, by whether it is walked to


@dataclass(frozen=True)
class Windows:
    """Every tensor starts (B, T), except where it says."""

    actor: ft.Actor
    trajectory: ft.Trajectory
    timing: Tensor  # PEAK and awaited
    body: Tensor
    mask: Tensor
    history: Tensor  # frames that an earlier window or a kept take has settled
    due: Tensor  # (B, T, 1): whether this frame's prompt is carried out inside the window
    prompts: Prompts
    actions: Tensor  # (B,): equal where two windows begin with the same action
    given: Tensor  # (B, 3): whether the start, the route and the peaks must be told to the network


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], Tensor):
        return torch.cat(parts)
    return replace(parts[0], **{f.name: torch.cat([getattr(p, f.name) for p in parts]) for f in fields(parts[0])})


class WindowSource:
    def __init__(self, data: Prepared, device: torch.device, whole_body: bool) -> None:
        if data.fps != ft.FPS or not (data.folder / TEXT_FILE).is_file():
            raise MoReactError(f"The default model needs pairs at {ft.FPS} fps with MiniLM text; prepare them again.")
        self.device = device
        self.pairs = {split: self._tensor(data.split(split)) for split in SPLITS}
        self.starts, self.lengths = self._tensor(data.starts[:-1]), self._tensor(data.packed.lengths)
        cuts = np.unique([*np.searchsorted(data.starts, np.arange(0, data.starts[-1], _CHUNK)), len(data.entries)])
        parts = [self._features(data, first, last, whole_body) for first, last in pairwise(cuts)]
        self.actor: ft.Actor
        self.trajectory: ft.Trajectory
        self.body: Tensor
        self.actor, self.trajectory, self.body = (_joined(list(column)) for column in zip(*parts, strict=True))
        self._read_spans(data)

    def _tensor(self, values: sk.Array) -> Tensor:
        return torch.tensor(np.asarray(values), device=self.device)

    def _features(
        self, data: Prepared, first: int, last: int, whole_body: bool
    ) -> tuple[ft.Actor, ft.Trajectory, Tensor]:
        frames, lengths = slice(data.starts[first], data.starts[last]), self.lengths[first:last]
        rotations = rot.from_quaternion(self._tensor(data.packed.quaternions[frames]).float())
        # The networks see a reactor of size 1 on the rest skeleton.
        sizes = self._tensor([sk.body_size(body) for body in data.packed.offsets[first:last, 1]]).float()
        offsets = self._tensor(data.packed.offsets[first:last]) / sizes[:, None, None, None]
        offsets[:, 1] = self._tensor(sk.REST_OFFSETS)
        roots = self._tensor(data.packed.roots[frames]) / sizes.repeat_interleave(lengths)[:, None, None]
        joints = forward(rotations, roots, offsets.repeat_interleave(lengths, 0))[0]
        starts = (self.starts[first:last] - self.starts[first]).repeat_interleave(lengths)
        bounds = starts, starts + lengths.repeat_interleave(lengths) - 1
        actor, trajectory = ft.Actor.of(joints[:, 0], bounds), ft.Trajectory.of(joints[:, 1], bounds)
        if whole_body:
            return actor, trajectory, ft.body_channels(rotations[:, 1], joints[:, 1], trajectory, actor, bounds)
        return (
            actor,
            trajectory,
            torch.cat([joints[:, 1, sk.WRISTS].flatten(1), ft.wrist_gaps(joints[:, 1], actor)], dim=1),
        )

    def _read_spans(self, data: Prepared) -> None:
        rows = {text: row for row, text in enumerate(data.texts)}
        timing, span_of = np.zeros((data.starts[-1], 2), np.float32), np.zeros(data.starts[-1], int)
        wordings: list[int] = []
        tables: dict[tuple[str, str], tuple[int, int]] = {}
        kinds: dict[str, int] = {}
        spans: list[tuple[int, ...]] = []
        cues, manners = [], []
        for entry, start, length in zip(data.entries, data.starts, data.packed.lengths, strict=False):
            peaks = [peak for span in entry.spans for peak in span.peaks]
            timing[start : start + length, :1] = ft.peak_curve(length, peaks)
            for number, span in enumerate(entry.spans):
                if (key := (entry.split, span.label)) not in tables:
                    texts = data.captions.get(entry.split, {}).get(span.label) or data.captions["train"][span.label]
                    tables[key] = (len(wordings), len(texts))
                    wordings += [rows[text] for text in texts]
                span_of[start + (span.start if number else 0) : start + length] = len(spans)
                timing[start + span.start : start + min(span.peaks, default=span.start), 1] = 1
                kind = span.kind if span.kind not in ("own", SOLO) else span.label
                spans.append((*tables[key], kinds.setdefault(kind, len(kinds)), not span.peaks))
                manners.append(span.manner or (0,) * MANNER)
            first = entry.spans[0]
            cues.append(
                (
                    min(first.peaks, default=-1),
                    _RUN_UP["approach" in first.label],
                    entry.given == "start",
                    entry.given == "route",
                    entry.given == "peaks",
                )
            )
        self.timing, self.span_of, self.spans, self.cues = map(self._tensor, (timing, span_of, spans, cues))
        self.manners, self.wordings = self._tensor(manners).float(), self._tensor(wordings)
        self.vectors = self._tensor(np.load(data.folder / TEXT_FILE)).float()
        self.states, self.counts = map(self._tensor, read_words(data))
        self.first_word = self.counts.cumsum(0) - self.counts
        self.taught = self._tensor(
            [row for (split, _), (at, n) in tables.items() if split == "train" for row in range(at, at + n)]
        )

    def by_length(self, pairs: Tensor) -> Tensor:
        """Roughly from short to long, so that long windows are cut from pairs that fill them."""
        return pairs[(self.lengths[pairs] * (0.3 + torch.rand(len(pairs), device=self.device))).argsort()]

    def _cut(self, pairs: Tensor, dice: Tensor, frames: int, may_continue: bool) -> tuple[Tensor, Tensor, Tensor]:
        """Each window's first frame, its length, and how many of its frames are history."""
        total, (peak, run_up) = self.lengths[pairs], self.cues[pairs][:, :2].unbind(1)
        shortest = max(SHORTEST, frames // 4)
        length = torch.where(dice[:, 0] < 0.8, frames, shortest + (dice[:, 1] * (frames - shortest)).long())
        # Without history, a window starts before the reaction does, and mostly goes on until after it.
        whole = (dice[:, 2] < 0.9) & (peak >= 0)
        latest = torch.where(peak < 0, total - length, peak - run_up.clamp(max=frames // 2))
        earliest = torch.where(whole, peak + 12 - length, -length // 2).minimum(latest)
        fresh = (earliest + (latest - earliest) * dice[:, 3]).long().clamp(min=0)
        length = torch.where(whole, length.maximum(peak + 12 - fresh).clamp(max=frames), length)
        continues = dice[:, 4] < 0.27 * may_continue
        first = torch.where(continues, (dice[:, 3] * (total - 30).clamp(min=0)).long(), fresh)
        length = length.minimum(total - first)
        return first, length, continues * (2 + dice[:, 5] * (length / 2).clamp(max=36)).long()

    def _vectors(self, rows: Tensor, dice: Tensor, vary: bool) -> Tensor:
        """In training, a wording is nudged towards a sibling and by the gap between two strangers."""
        own, sibling = self.vectors[rows].unbind(2)
        if not vary:
            return own
        a, b = self.vectors[self.wordings[self.taught[(dice[..., 2:4] * (len(self.taught) - 1)).long()]]].unbind(2)
        mix, nudge = (1.4 * dice[..., 4:6, None] - 0.4).clamp(min=0).unbind(2)
        noise = _TEXT_NOISE * (1 - nudge) * torch.randn_like(own)
        return F.normalize(own + 0.5 * mix * (sibling - own) + 0.4 * nudge * (a - b) + noise, dim=-1)

    def _words(self, rows: Tensor, used: Tensor, vary: bool) -> tuple[Tensor, Tensor]:
        """The states (B, WORDS, 384) of the `used` texts end to end, and which text owns each."""
        counts, place = self.counts[rows] * used, torch.arange(WORDS, device=self.device)
        within = place - (counts.cumsum(1) - counts)[..., None]
        owners = (within >= 0) & (within < counts[..., None])
        words = self.states[((self.first_word[rows, None] + within) * owners).sum(1)].float()
        if vary:
            words = words + _WORD_NOISE * torch.randn_like(words)
            owners = owners & ((torch.rand_like(words[:, None, :, 0]) > _WORD_DROPOUT) | (within == 0))
        return words, owners.float()

    def _prompts(self, listed: Tensor, spans: Tensor, dice: Tensor, vary: bool) -> Prompts:
        """A wording for each of the `listed` spans, and some of the directions that it shows."""
        at, count = self.spans[listed][..., :1], self.spans[listed][..., 1:2]
        rows = self.wordings[at + (dice[..., :2] * count).long().minimum(count - 1)]
        said = (dice[..., 7:] > _UNSAID) & (dice[..., 6:7] > _UNDIRECTED)
        manner = self.manners[listed] * F.pad(said.float(), (0, MANNER - len(DIRECTIONS)), value=1)
        words = self._words(rows[..., 0], spans.amax(1) > 0, vary)
        return Prompts(self._vectors(rows, dice, vary), spans, *words, manner)

    def windows(
        self, pairs: Tensor, dice: Tensor, text_dice: Tensor, frames: int, vary: bool, fresh: bool = False
    ) -> Windows:
        """`dice` is (B, CUT_DICE) and `text_dice` (B, TEXTS, TEXT_DICE). A `fresh` window has no history."""
        first, length, history = self._cut(pairs, dice, frames, not fresh)
        time = torch.arange(frames, device=self.device)
        index = (self.starts[pairs] + first)[:, None] + time.minimum(length[:, None] - 1)
        mask, timing, span_of = time < length[:, None], self.timing[index], self.span_of[index]
        slots = torch.arange(TEXTS, device=self.device)
        spans = ((span_of - span_of[:, :1]).clamp(max=TEXTS - 1)[..., None] == slots).float()
        listed = (span_of[:, :1] + slots).minimum(span_of[:, -1:])
        peaked = (spans * (timing[..., :1] > 0.99 * ft.PEAK_SCALE)).amax(1)
        due = (spans * peaked.maximum(self.spans[listed][..., 3])[:, None]).sum(-1, keepdim=True)
        return Windows(
            self.actor[index],
            self.trajectory[index],
            timing,
            self.body[index],
            mask,
            time < history[:, None],
            due,
            self._prompts(listed, spans, text_dice, vary),
            self.spans[listed[:, 0], 2],
            self.cues[pairs][:, 2:] > 0,
        )
