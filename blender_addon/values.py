"""Reading and setting the properties that curves name."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import bpy


def _owner(thing: bpy.types.ID, path: str) -> tuple[Any, str, bool]:
    custom = path.endswith('"]')
    owner, _, name = path.removesuffix('"]').rpartition('["' if custom else ".")
    return thing.path_resolve(owner) if owner else thing, bpy.utils.unescape_identifier(name), custom


def read(thing: bpy.types.ID, curves: Iterable[bpy.types.FCurve]) -> dict[str, Any]:
    """The present value of each property that `curves` key, where `thing` still has it."""
    values = {}
    for path in {curve.data_path for curve in curves}:
        with suppress(ValueError, KeyError, AttributeError):
            owner, name, custom = _owner(thing, path)
            value = owner[name] if custom else getattr(owner, name)
            values[path] = value if isinstance(value, int | float | str) else list(value)
    return values


def restore(thing: bpy.types.ID, values: dict[str, Any]) -> None:
    for path, value in values.items():
        owner, name, custom = _owner(thing, path)
        if custom:
            owner[name] = value
        else:
            setattr(owner, name, value)
