"""Prompts as word states and sentence vectors, from all-MiniLM-L6-v2 in 8-bit ONNX."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from moreact_core.errors import MoReactError
from moreact_core.motion.skeleton import Array

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the weights were trained on this revision's vectors
TOKENIZER_FILE, NETWORK_FILE = FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
FOLDER_VARIABLE = "MOREACT_TEXT_ENCODER"
TEXT_WIDTH = 384
MAX_PROMPT_LENGTH = 500  # characters: a token has at least one, and the network has 512 positions
_ONE_THREAD_EACH = 1  # a sentence is too little work to share


def normalise(text: str) -> str:
    """The words of a prompt, without case, accents or punctuation. Refuses an empty or over-long one."""
    bare = unicodedata.normalize("NFKD", re.sub("['’‘`´ʼ]", "", text)).casefold()
    bare = "".join(letter for letter in bare if unicodedata.category(letter) not in ("Mn", "Mc", "Cf"))
    words = " ".join(re.findall(r"[^\W_]+", bare))
    if not words:
        raise MoReactError('The prompt is empty; say in words what the partner does, such as "ducks under the punch".')
    if len(words) > MAX_PROMPT_LENGTH:
        raise MoReactError(
            f"The prompt has {len(text)} characters and the limit is {MAX_PROMPT_LENGTH}; "
            "describe the reaction in one sentence."
        )
    return words


def _missing(folder: Path) -> list[str]:
    return [name for name in FILES if not (folder / name).is_file()]


def _download(folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        for name in FILES:
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder)
    except Exception as error:  # the hub's HTTP client, and so its errors, differ between versions
        raise MoReactError(
            f"The text encoder {REPOSITORY} (23 MB) could not be downloaded ({type(error).__name__}); connect to the "
            f"internet once, or set {FOLDER_VARIABLE} to a folder that holds its {' and '.join(FILES)}."
        ) from error


def encoder_files() -> dict[str, Path]:
    """The encoder's files, by their names within its folder. They are downloaded on first use."""
    if named := os.environ.get(FOLDER_VARIABLE):
        folder = Path(named).expanduser()
        if missing := _missing(folder):
            raise MoReactError(
                f"{FOLDER_VARIABLE} names {folder}, which lacks {' and '.join(missing)}; "
                f"copy the files there from {REPOSITORY}, or unset it."
            )
    else:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "moreact", f"encoder-{REVISION[:8]}").expanduser()
        if _missing(folder):
            _download(folder)
    return {name: folder / name for name in FILES}


def pooled(words: Array) -> Array:
    """The (384,) sentence vector, of unit length."""
    return words.mean(0) / np.linalg.norm(words.mean(0))


class TextEncoder:
    def __init__(self, folder: Path | None = None) -> None:
        files = {name: folder / name for name in FILES} if folder else encoder_files()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _ONE_THREAD_EACH
        try:
            self.tokenizer = Tokenizer.from_file(str(files[TOKENIZER_FILE]))
            self._network = onnxruntime.InferenceSession(files[NETWORK_FILE], options, ["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise plain Exceptions
            raise MoReactError(
                f"The text encoder in {files[TOKENIZER_FILE].parent} is damaged; delete it and fetch it again."
            ) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def words(self, text: str) -> Array:
        """(tokens, 384): the state of each token, with the two that open and close the text."""
        ids = np.array([self.tokenizer.encode(normalise(text)).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._network.run(None, feed)[0][0]

    def vector(self, text: str) -> Array:
        return pooled(self.words(text))

    def encode(self, texts: Iterable[str]) -> Array:
        """(N, 384) float32. Each text runs alone, because the network scales its 8-bit values over a whole batch."""
        return np.array([self.vector(text) for text in texts], dtype=np.float32).reshape(-1, TEXT_WIDTH)
