"""Reading a dataset's pickle without running code from it."""

import codecs
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from moreact_core.errors import MoReactError


def _dtype(name: str, *_: object) -> np.dtype:
    if (dtype := np.dtype(name, copy=True)).kind not in "biufSU":
        raise pickle.UnpicklingError(f"it holds arrays of {name}")
    return dtype


# What a pickle may ask for, by the last part of the module's name. NumPy's array class is named but never called.
_ALLOWED = {
    ("numpy", "ndarray"): None,
    ("numpy", "dtype"): _dtype,
    ("multiarray", "_reconstruct"): lambda *_: np.empty(0),
    ("multiarray", "scalar"): lambda dtype, data: np.frombuffer(data, dtype)[0],
    ("numeric", "_frombuffer"): lambda data, dtype, shape, order: np.frombuffer(data, dtype).reshape(
        shape, order=order
    ),
    ("_codecs", "encode"): lambda text, _: codecs.encode(text, "latin1"),
    ("collections", "OrderedDict"): OrderedDict,
}


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (key := (module.rpartition(".")[2], name)) not in _ALLOWED:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}")
        return _ALLOWED[key]


def read_pickle(path: Path) -> Any:
    """Lists, dicts, text, numbers and NumPy arrays of them. Anything else is refused."""
    with path.open("rb") as file:
        try:
            return _DataOnly(file).load()
        except Exception as error:  # a damaged pickle can raise any kind
            raise MoReactError(f"It is not a pickle of plain data ({error}); download it again.") from error
