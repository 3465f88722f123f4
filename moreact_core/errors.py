"""The one exception that users are meant to read."""

import re

OUT_OF_MEMORY = "There is not enough memory; use a shorter take or a smaller batch, or close other programs."
# How ONNX Runtime, PyTorch, MuJoCo, the loader and Python's threads say so, each with an exception of its own.
_NO_MEMORY = re.compile(
    r"bad.alloc|out of memory|(?:failed to|can'?t|cannot|could not) allocate|failed to map segment|start new thread",
    re.IGNORECASE,
)


class MoReactError(Exception):
    """Bad input or a missing piece. The message is one line that names the cause and the remedy."""


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or bool(_NO_MEMORY.search(str(error)))
