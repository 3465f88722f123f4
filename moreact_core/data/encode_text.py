"""Store the captions' sentence vectors in a prepared folder, so that training needs no encoder."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from moreact_core.data.prepared import distinct_texts
from moreact_core.text.encoder import TextEncoder

TEXT_FILE = "text-minilm.npy"


def encode_captions(folder: Path, captions: dict[str, dict[str, list[str]]]) -> None:
    """Write (texts, 384) float16, with rows in the order of `distinct_texts`."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        vectors = list(pool.map(TextEncoder().vector, distinct_texts(captions)))
    np.save(folder / TEXT_FILE, np.array(vectors, dtype=np.float16))
