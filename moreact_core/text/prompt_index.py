"""Tell the user when a prompt is beyond what a model learned. This never chooses the motion."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from moreact_core.errors import MoReactError
from moreact_core.motion import rotations as rot
from moreact_core.motion.skeleton import Array
from moreact_core.text.encoder import TextEncoder
from moreact_core.text.language import is_foreign, may_be_foreign

INDEX_VERSION = 2
INDEX_ROWS = 3000  # of 384 bytes each
FAMILIAR = 0.54  # the cosine to the nearest row below which a prompt gets a note
_LEARNED = 0.85  # a prompt this near is known whatever its language, since a studio may caption in its own
_UNDERSTOOD = 0.65  # below it, a prompt of mostly unknown words gets a note on language
_SUGGESTIONS = 3
_LARGEST_BYTE = 127


class Row(NamedTuple):
    text: str  # a training caption; version 1 kept only its vector
    example: str  # the prompt to suggest for it
    added: bool = False  # by fine-tuning, so that the critic does not know it


def _spread(vectors: Array, count: int) -> list[int]:
    """Up to `count` rows that cover the rest: the most typical, then always the farthest from those chosen."""
    chosen = [int((vectors @ vectors.mean(0)).argmax())]
    nearest = vectors @ vectors[chosen[0]]
    while len(chosen) < min(count, len(vectors)):
        chosen.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, vectors @ vectors[chosen[-1]])
    return chosen


def build_index(vectors: Array, listed: Sequence[Row]) -> dict[str, Array]:
    """Arrays for a safetensors file, from the (N, 384) training vectors and their rows."""
    names, owners = np.unique([row.example for row in listed], return_inverse=True)
    vectors = np.asarray(vectors, dtype=np.float32)
    rows: list[int] = []
    for owner in range(len(names)):
        own = np.flatnonzero(owners == owner)
        rows += own[_spread(vectors[own], INDEX_ROWS * len(own) // len(vectors))].tolist()
    kept = np.array(rows)[np.linspace(0, len(rows) - 1, min(len(rows), INDEX_ROWS)).astype(int)]
    scaled = vectors[kept] / np.abs(vectors[kept]).max(1, keepdims=True) * _LARGEST_BYTE
    return {
        "format_version": np.array([INDEX_VERSION]),
        "vectors": scaled.round().astype(np.int8),
        "rows": np.frombuffer(json.dumps([listed[row] for row in kept]).encode(), dtype=np.uint8),
    }


def read_index(path: Path) -> tuple[Array, list[Row]]:
    """Unit vectors, and their rows."""
    try:
        index = load_file(path)
        if index["format_version"][0] > INDEX_VERSION:
            raise MoReactError(f"{path} is from a newer MoReact; upgrade to use it.")
        if index["format_version"][0] == 1:
            names = json.loads(index["examples"].tobytes())
            rows = [Row("", names[owner]) for owner in index["owners"]]
        else:
            rows = [Row(*row) for row in json.loads(index["rows"].tobytes())]
        return rot.unit(index["vectors"].astype(np.float32)), rows
    except (OSError, SafetensorError, KeyError, ValueError, IndexError) as error:
        raise MoReactError(f"{path} is missing or damaged; copy the model folder again.") from error


def centres(vectors: Array, rows: list[Row]) -> tuple[Array, list[str]]:
    """The mean direction of each example's rows. It names a prompt's kind more surely than the nearest row does."""
    names, owners = np.unique([row.example for row in rows], return_inverse=True)
    return rot.unit((np.arange(len(names))[:, None] == owners).astype(np.float32) @ vectors), names.tolist()


class PromptIndex:
    """What a model's training captions covered."""

    def __init__(self, index: Path, encoder: TextEncoder) -> None:
        self._vectors, self._rows = read_index(index)
        self._centres, self._examples = centres(self._vectors, self._rows)
        self._tokenizer = encoder.tokenizer

    def was_added(self, vector: Array) -> bool:
        """Whether a prompt is nearest to a caption that fine-tuning added."""
        return self._rows[int((self._vectors @ vector).argmax())].added

    def note(self, text: str, vector: Array) -> str | None:
        """What to tell the user about `text`, whose vector is given. Refuses a prompt in another language."""
        cosines = self._vectors @ vector
        quoted = " ".join(text.split())
        if cosines.max() < _LEARNED and is_foreign(text, self._tokenizer):
            raise MoReactError(f'The model knows only English, and "{quoted}" seems not to be; write it in English.')
        if cosines.max() < _UNDERSTOOD and may_be_foreign(text, self._tokenizer):
            cause = "may be in another language or misspelt, and the model knows only English"
        elif cosines.max() < FAMILIAR:
            cause = "is far from the English prompts that the model learned"
        else:
            return None
        nearest = [self._examples[row] for row in np.argsort(-self._centres @ vector)[:_SUGGESTIONS]]
        listed = ", ".join(f'"{example}"' for example in nearest)
        return f'"{quoted}" {cause}, so the result may not match it. The nearest things it can do: {listed}.'
