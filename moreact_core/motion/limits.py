"""How much input is accepted. Each limit is far above real use."""

import numpy as np

from moreact_core.errors import MoReactError
from moreact_core.motion.skeleton import Array

MAX_FILE_BYTES = 1_000_000_000
TOO_LARGE = f"larger than {MAX_FILE_BYTES // 10**6:,} MB; split it into shorter takes."
MAX_BONES = 5_000
MAX_FRAMES = 1_000_000
MAX_SECONDS = 3_600
MIN_FPS, MAX_FPS = 1, 2_000
MAX_MAGNITUDE = 1e9  # of any stored number, so that squares stay within float32


def check_length(frames: int, fps: float) -> None:
    if frames < 1:
        raise MoReactError("It has no frames; export it again with its animation.")
    if not MIN_FPS <= fps <= MAX_FPS:
        raise MoReactError(f"Its rate is {fps:g} frames a second; export it at {MIN_FPS} to {MAX_FPS}.")
    if frames > MAX_FRAMES or frames / fps > MAX_SECONDS:
        raise MoReactError(
            f"It states {frames:,} frames at {fps:g} a second, past the limit of {MAX_FRAMES:,} frames "
            f"or {MAX_SECONDS // 60} minutes; split it into shorter takes."
        )


def check_numbers(*per_frame: Array) -> None:
    for values in per_frame:
        sound = (np.abs(values) < MAX_MAGNITUDE).reshape(len(values), -1).all(1)
        if not sound.all():
            raise MoReactError(
                f"Frame {int(sound.argmin())} holds NaN or an infinite value; repair that frame and export it again."
            )
