"""How a take is cut into windows, and what each one is told."""

from itertools import pairwise

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.conditioning import Conditioning
from moreact_core.motion.skeleton import Array

HISTORY = 16  # frames of the last window that the next one is given
# Frames at a window's end that are made again, with more of the actor in view. Walking to a mark takes a while.
_LOOK_AHEAD = {"trajectory": 44, "body": 12}


def windows(frames: int, stage: str) -> list[tuple[slice, int]]:
    """Equal windows over a take, and how many frames of each are history."""
    overlap = HISTORY + _LOOK_AHEAD[stage]
    count = max(-(-(frames - overlap) // (ft.WINDOW - overlap)), 1)
    starts = np.linspace(0, frames - overlap, count + 1).round().astype(int).tolist()
    return [(slice(start, end + overlap), HISTORY if start else 0) for start, end in pairwise(starts)]


def prompts(known: Conditioning, window: slice) -> dict[str, Array]:
    """The texts that a window reads."""
    used, which = np.unique(known.prompt[window], return_inverse=True)
    texts, slots = [known.texts[number] for number in used], np.eye(len(used))
    return {
        "texts": np.stack([text.vector for text in texts]),
        "spans": slots[[texts.index(text) for text in texts]][which],
        "words": np.concatenate([text.words for text in texts]),
        "owners": np.repeat(slots, [len(text.words) for text in texts], axis=1),
        "manner": np.stack([text.action.manner.vector() for text in texts]),
    }


def trajectory_inputs(
    actor: ft.Actor, known: Conditioning, due: Array, window: slice, groups: Array
) -> tuple[Array, Array]:
    """A window's context, and its channels as far as they are known."""
    seen = actor[window]
    view = seen.heading[:1]
    values = ft.trajectory_channels(known.trajectory[window], seen, view, known.timing[window])
    hands = ft.around_actor(known.wrists[window], seen, view)
    return ft.trajectory_inputs(seen, view, values, hands, groups, due[window, None]), values
