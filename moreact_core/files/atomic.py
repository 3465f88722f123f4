"""Writing whole or not at all: under another name, then to the disk, then into place."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from moreact_core.errors import MoReactError

PARTIAL = ".partial-"  # how scratch folders' names start; only a killed process leaves one


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """A scratch folder whose entries each replace their namesake in `folder` at once, if the block succeeds."""
    folder = folder.resolve()
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    with tempfile.TemporaryDirectory(dir=nearest, prefix=PARTIAL) as name:
        yield (scratch := Path(name))
        for path in filter(Path.is_file, scratch.rglob("*")):
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        folder.mkdir(parents=True, exist_ok=True)
        for path in scratch.iterdir():
            path.replace(folder / path.name)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch file that replaces `path`, or what it links to, only if the block succeeds."""
    target = path.resolve()
    try:
        with replacing(target.parent) as scratch:
            yield (written := scratch / path.name)
            written.replace(scratch / target.name)
    except OSError as error:
        cause = error.strerror or str(error).partition("\n")[0]
        raise MoReactError(f"Cannot write {path} ({cause}); choose another place, or make room.") from error


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A scratch folder that becomes `folder` only if the block succeeds."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise MoReactError(f"{folder} already exists; choose another --out or delete it first.")
    folder = folder.resolve()
    with replacing(folder.parent) as scratch:
        (scratch / folder.name).mkdir()
        yield scratch / folder.name
        if folder.exists():
            folder.rmdir()


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
