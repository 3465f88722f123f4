"""Messages between the Blender add-on and its worker: a line of JSON, then the bytes of the arrays that it names."""

import json
from typing import IO, Any

import numpy as np

from moreact_core.errors import MoReactError

FORMAT_VERSION = 1
OBJECT = "(object)"  # the armature object, as the bone that all others hang from

Message = dict[str, Any]


def send(stream: IO[bytes], message: Message) -> None:
    arrays: list[np.ndarray] = []

    def describe(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        arrays.append(value)
        return {"$dtype": value.dtype.str, "shape": value.shape}

    stream.write(json.dumps({"format_version": FORMAT_VERSION, **message}, default=describe).encode() + b"\n")
    for array in arrays:
        stream.write(array.tobytes())
    stream.flush()


def receive(stream: IO[bytes]) -> Message:
    """Raises EOFError when the other side has gone."""

    def fill(entry: Message) -> Any:
        if "$dtype" not in entry:
            return entry
        array = np.empty(entry["shape"], entry["$dtype"])
        data = stream.read(array.nbytes)
        if len(data) < array.nbytes:
            raise EOFError
        array.reshape(-1)[:] = np.frombuffer(data, array.dtype)
        return array

    line = stream.readline()
    while line and not line.startswith(b'{"format_version"'):  # an interpreter's start-up script may print
        line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    message = json.loads(line, object_hook=fill)
    if message["format_version"] != FORMAT_VERSION:
        raise MoReactError(
            "The add-on and its worker are different versions of MoReact; restart Blender, "
            "and upgrade MoReact in any interpreter that the preferences name."
        )
    return message
