"""A prepared folder's captions as the features that a research model reads, held on the device."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from moreact_core.data.encode_text import TEXT_FILE
from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.files.atomic import atomic
from moreact_core.paper.networks import clip_text
from moreact_core.paper.networks.pairs import Text

CLIP_FILE = "text-clip.safetensors"
_CLIP_BATCH = 64


class TextTable:
    """Rows of tokens, end to end. Indexing pads every row to the same length."""

    def __init__(self, tokens: Tensor, counts: Tensor | None = None, ids: Tensor | None = None) -> None:
        self.tokens, self.ids, self.width = tokens, ids, tokens.shape[1]
        self.counts = torch.ones(len(tokens), dtype=torch.long, device=tokens.device) if counts is None else counts
        self.starts = self.counts.cumsum(0) - self.counts
        self.places = torch.arange(int(self.counts.max()), device=tokens.device)

    def __getitem__(self, rows: Tensor) -> Text:
        counts = self.counts[rows, None]
        tokens = self.tokens[self.starts[rows, None] + self.places.minimum(counts - 1)].float()
        return Text(tokens, self.places < counts, tokens[:, -1])  # the padding repeats the end token


def action_labels(data: Prepared) -> list[str]:
    return sorted({span.kind for entry in data.entries for span in entry.spans})


def text_table(data: Prepared, kind: str, device: torch.device) -> TextTable:
    """Rows follow `data.texts`, or `action_labels` for the kind "label"."""
    if kind == "label":
        return TextTable(torch.eye(len(action_labels(data)), device=device))
    try:
        if kind == "minilm":
            vectors = torch.from_numpy(np.load(data.folder / TEXT_FILE)).to(device)
            return TextTable(unit_variance(vectors))
        stored = load_file(data.folder / CLIP_FILE, str(device))
    except (OSError, ValueError, SafetensorError) as error:
        remedy = f"run `moreact prepare clip {data.folder}`" if kind == "clip" else "prepare it again"
        raise MoReactError(f"{data.folder} has no sound {kind} text features; {remedy}.") from error
    return TextTable(stored["tokens"], clip_text.token_mask(stored["ids"]).sum(1), stored["ids"].long())


def unit_variance(vectors: Tensor) -> Tensor:
    """Sentence vectors of length 1, at the scale of CLIP's features."""
    return vectors * vectors.shape[-1] ** 0.5


def write_clip_features(folder: Path, texts: Sequence[str], encoder: clip_text.ClipText) -> None:
    ids, tokens = [], []
    for start in track(range(0, len(texts), _CLIP_BATCH), "Encoding captions with CLIP"):
        some, features = encoder(texts[start : start + _CLIP_BATCH])
        ids.append(some.int().cpu())
        tokens.append(features[clip_text.token_mask(some)].half().cpu())
    with atomic(folder / CLIP_FILE) as scratch:
        save_file({"tokens": torch.cat(tokens), "ids": torch.cat(ids)}, scratch)
