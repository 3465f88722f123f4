"""What every model offers, whatever its networks are."""

from collections.abc import Callable
from typing import Protocol

from moreact_core.generate.controls import Controls
from moreact_core.motion.motion import Motion

Progress = Callable[[float], None]  # told the share that is done, from 0 to 1


def stretch(progress: Progress | None, first: float, last: float) -> Progress | None:
    """For one part of the work, which fills that stretch of the whole."""
    return progress and (lambda share: progress(first + share * (last - first)))


class Model(Protocol):
    examples: tuple[str, ...]  # prompts that it was trained to carry out

    def react(
        self,
        actor: Motion,
        text: str,
        seed: int = 0,
        controls: Controls | None = None,
        clean_up: bool = True,
        progress: Progress | None = None,
        preview: bool = False,
    ) -> Motion:
        """The partner, with the actor's rate, frame count and space. Its `notes` are for the user.

        With `preview` it is a quick look: one unchecked draw, without physics.
        """
        ...
