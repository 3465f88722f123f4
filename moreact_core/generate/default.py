"""The model that ships: a trajectory, then a body, then physics. It needs no PyTorch."""

from pathlib import Path
from typing import Any

from moreact_core.generate.controls import Controls
from moreact_core.generate.example import perform_example
from moreact_core.generate.loops import make_loop
from moreact_core.generate.model import Progress
from moreact_core.generate.networks import Networks
from moreact_core.generate.performer import Performer
from moreact_core.generate.take import Options
from moreact_core.generate.validation import checked
from moreact_core.motion.motion import Motion


class DefaultModel:
    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self.networks = Networks(folder, config)
        self.examples = self.networks.examples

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
        controls = checked(controls or Controls(), actor, seed)
        perform = Performer(self.networks, Options(seed, clean_up, progress, preview))
        if controls.example:
            return perform_example(perform, actor, text, controls, controls.example)
        if controls.loop:
            return make_loop(perform, actor, text, controls)
        return perform(actor, text, controls)
