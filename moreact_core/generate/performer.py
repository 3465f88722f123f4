"""One request's networks and options, for the layers that draw several times to make one take."""

from dataclasses import dataclass, replace

from moreact_core.generate.controls import Controls
from moreact_core.generate.model import stretch
from moreact_core.generate.networks import Networks
from moreact_core.generate.performance import perform
from moreact_core.generate.take import Options
from moreact_core.motion.motion import Motion


@dataclass(frozen=True)
class Performer:
    networks: Networks
    options: Options

    def __call__(self, actor: Motion, text: str, controls: Controls) -> Motion:
        return perform(self.networks, actor, text, controls, self.options)

    def during(self, first: float, last: float) -> "Performer":
        return replace(self, options=replace(self.options, progress=stretch(self.options.progress, first, last)))
