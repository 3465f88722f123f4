"""Writing motions and previews."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.files.atomic import atomic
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


def write(motion: Motion, path: Path, others: Sequence[Motion] = ()) -> None:
    """Straight into `path`, which should come from `atomic`."""
    if (suffix := path.suffix.lower()) in PREVIEWS:
        from moreact_core.files.preview import write_preview

        write_preview([*others[:1], motion, *others[1:]], path)
    else:
        # The first pose is held through the actor file's opening T-pose, so that the two files overlay.
        frames = np.maximum(np.arange(-motion.space.skipped_frames, len(motion)), 0)
        _WRITERS[suffix](motion[frames], path)


def save(motion: Motion, path: str | Path, others: Sequence[Motion] = ()) -> None:
    path = Path(path).expanduser()
    check_destination(path)
    with atomic(path) as scratch:
        write(motion, scratch, others)
