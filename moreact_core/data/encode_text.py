"""The captions' word states and sentence vectors, stored in a prepared folder so that training needs no encoder."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from moreact_core.data.prepared import Prepared, distinct_texts
from moreact_core.motion.skeleton import Array
from moreact_core.text.encoder import TextEncoder, pooled

TEXT_FILE, WORDS_FILE = "text-minilm.npy", "text-minilm-words.npz"


def encode_words(texts: Sequence[str], encoder: TextEncoder) -> list[Array]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(encoder.words, texts))


def _end_to_end(words: list[Array]) -> dict[str, Array]:
    return {"states": np.concatenate(words, dtype=np.float16), "counts": np.array([len(each) for each in words])}


def encode_captions(
    folder: Path, captions: dict[str, dict[str, list[str]]], encoder: TextEncoder | None = None
) -> None:
    """Write (texts, 384) float16 vectors and the texts' word states, in the order of `distinct_texts`."""
    words = encode_words(distinct_texts(captions), encoder or TextEncoder())
    np.save(folder / TEXT_FILE, np.array([pooled(each) for each in words], dtype=np.float16))
    np.savez(folder / WORDS_FILE, **_end_to_end(words))


def read_words(data: Prepared) -> tuple[Array, Array]:
    """Every text's (words, 384) states end to end, and how many each has. A folder of version 1 stores none."""
    path = data.folder / WORDS_FILE
    stored = dict(np.load(path)) if path.is_file() else _end_to_end(encode_words(data.texts, TextEncoder()))
    return stored["states"], stored["counts"]
