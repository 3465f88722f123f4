"""A progress bar that shows on a terminal only, and leaves nothing behind."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def track(items: Sequence[Item]) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich import console, progress

    return progress.track(items, "", console=console.Console(stderr=True), transient=True)
