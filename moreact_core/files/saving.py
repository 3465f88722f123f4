"""Writing motions and previews, whole or not at all."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.files.bvh_writer import write_bvh
from moreact_core.files.smpl import write_npz
from moreact_core.motion.motion import Motion

_WRITERS = {".bvh": write_bvh, ".npz": write_npz}
PREVIEWS = (".gif", ".mp4")
SUFFIXES = (*_WRITERS, *PREVIEWS)


def check_destination(path: Path) -> None:
    if path.is_dir():
        raise MoReactError(f"{path} is a folder; name a file that ends in {', '.join(SUFFIXES)}.")
    if path.suffix.lower() not in SUFFIXES:
        raise MoReactError(f"Cannot write {path}; end its name in {', '.join(SUFFIXES)}.")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch file that replaces `path` only if the block succeeds."""
    try:
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        with tempfile.TemporaryDirectory(dir=nearest, prefix=".moreact-") as folder:
            scratch = Path(folder).resolve() / f"new{path.suffix.lower()}"
            yield scratch
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch.replace(path)
    except OSError as error:
        cause = error.strerror or str(error).partition("\n")[0]
        raise MoReactError(f"Cannot write {path} ({cause}); choose another place, or make room.") from error


def save(motion: Motion, path: str | Path, others: Sequence[Motion] = ()) -> None:
    path = Path(path).expanduser()
    check_destination(path)
    with atomic(path) as scratch:
        if scratch.suffix in PREVIEWS:
            from moreact_core.files.preview import write_preview

            write_preview([*others[:1], motion, *others[1:]], scratch)
        else:
            # The first pose is held through the actor file's opening T-pose, so that the two files overlay.
            frames = np.maximum(np.arange(-motion.space.skipped_frames, len(motion)), 0)
            _WRITERS[scratch.suffix](motion[frames], scratch)
