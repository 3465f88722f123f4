"""Typed settings, and those that the research models share."""

from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import dacite

from moreact_core.errors import MoReactError

T = TypeVar("T")


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if (value := getattr(settings, name)) is not None and not 0 < value < float("inf"):
            raise ValueError(f"{name} must be above 0")


def typed(kind: type[T], values: dict[str, Any], where: str) -> T:
    """Fill a dataclass, refusing unknown keys and wrong types."""
    try:
        # The hook on floats is for YAML, which reads 1e-4 as text.
        return dacite.from_dict(kind, values, dacite.Config(strict=True, cast=[tuple], type_hooks={float: float}))
    except dacite.UnexpectedDataError as error:
        keys = ", ".join(sorted(map(str, error.keys)))
        raise MoReactError(f"{where} has no setting {keys}; check the spelling in docs/training.md.") from error
    except (dacite.DaciteError, ValueError, TypeError, AttributeError) as error:
        raise MoReactError(f"{where} is not valid: {error}.") from error


@dataclass(frozen=True)
class Windowing:
    """How pairs are cut into windows, and what describes them."""

    text: Literal["clip", "minilm", "label"] = "clip"
    frames: int = 300  # a longer clip is cropped at random
    tile: bool = False  # count a long clip once for every window that fits in it

    def __post_init__(self) -> None:
        if self.frames < 4:
            raise ValueError("frames must be at least 4")


@dataclass(frozen=True)
class Sizes(Windowing):
    width: int = 1024
    blocks: int = 8
    heads: int = 8
    hidden: int = 2048
    dropout: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "width", "blocks", "heads", "hidden")
        if self.width % (2 * self.heads) or not 0 <= self.dropout < 1:
            raise ValueError("width must be a multiple of twice the heads, and dropout from 0 to below 1")


@dataclass(frozen=True)
class Diffusion(Sizes):
    drop_condition: float = 0.1
    sampling_steps: int = 50
    guidance: float = 3.5

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "sampling_steps")
