"""Takes for a list of requests, from a model or from whatever stands in for one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from moreact_core.errors import MoReactError
from moreact_core.generate.model import Model
from moreact_core.metrics.quality import Tracker
from moreact_core.motion.motion import Motion


@dataclass(frozen=True)
class Request:
    actor: Motion
    text: str
    seed: int


Maker = Callable[[Sequence[Request]], Iterable[Motion | None]]  # None where a prompt was refused with a message


def _react(model: Model, request: Request) -> Motion | None:
    try:
        return model.react(request.actor, request.text, request.seed)
    except MoReactError:
        return None


def from_model(model: Model, track: Tracker = iter) -> Maker:
    return lambda requests: (_react(model, request) for request in track(requests))
