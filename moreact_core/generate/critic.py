"""How well a take carries out its words, by a network that was trained apart from those that make it."""

from pathlib import Path

import numpy as np

from moreact_core.features import channels as ft
from moreact_core.generate.runtime import open_graphs
from moreact_core.motion.skeleton import Array


class Critic:
    def __init__(self, folder: Path) -> None:
        (self._motion, self._text), weights = open_graphs(folder, "critic", ("motion", "text"))
        self._patch = weights["motion.embed.1.weight"].shape[1] // ft.CRITIC

    def of_motion(self, inputs: Array) -> Array:
        """The unit vector of up to a window of `critic_inputs`."""
        padded = np.minimum(np.arange(-(-len(inputs) // self._patch) * self._patch), len(inputs) - 1)
        return self._motion({"sequence": inputs[None, padded]})[0][0]

    def of_words(self, words: Array) -> Array:
        return self._text({"sequence": words[None]})[0][0]
