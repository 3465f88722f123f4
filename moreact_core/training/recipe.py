"""What a family of models gives the trainer."""

from abc import ABC, abstractmethod
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

import torch
from torch import Tensor, nn

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.motion.motion import Motion

Batch = dict[str, Tensor]

RECIPES = {
    "default": "moreact_core.training.default_recipe",
    "paper": "moreact_core.paper.recipes.paper",
    "mdm": "moreact_core.paper.recipes.mdm",
    "intergen": "moreact_core.paper.recipes.intergen",
    "interclip": "moreact_core.paper.recipes.interclip",
    "stgcn": "moreact_core.paper.recipes.stgcn",
}


class Stage(nn.Module, ABC):
    """One network with its data and its objective.

    Every parameter that requires a gradient is trained. Keep data in plain attributes, since buffers are checkpointed.
    `preview` and `export` are called in evaluation mode, with the averaged weights in place.
    """

    samples: int | None = None  # in one epoch, where that has a meaning

    @abstractmethod
    def batch(self, split: str, size: int, generator: torch.Generator) -> Batch:
        """Tensors of fixed shapes on the device. `generator` is the device's default one, seeded for this step."""

    @abstractmethod
    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Scalars to log, of which "loss" is minimised. Runs under autocast, and may be compiled or captured."""

    @abstractmethod
    def export(self, folder: Path) -> None:
        """Write this stage's files of the model folder into the empty `folder`."""

    @abstractmethod
    def initialise(self, folder: Path) -> None:
        """Take this stage's weights from a model folder."""

    def preview(self, generator: torch.Generator) -> tuple[Motion, Motion] | None:
        """An actor and a sampled reactor, to be drawn in TensorBoard."""
        return None

    def hidden_matrices(self) -> list[nn.Parameter]:
        """The weights that suit Muon: by default, the matrices inside any `blocks`."""
        return [p for name, p in self.named_parameters() if p.ndim == 2 and "blocks" in name.split(".")]


class Recipe(Protocol):
    """A module with these three names."""

    Settings: type  # the dataclass that the config's `recipe` section fills

    def stages(self, settings: Any) -> tuple[str, ...]: ...

    def build(self, settings: Any, stage: str, data: Prepared, device: torch.device) -> Stage: ...


def recipe_of(family: object) -> Recipe:
    if not isinstance(family, str) or family not in RECIPES:
        raise MoReactError(f"The config's family is {family!r}; set it to one of {', '.join(RECIPES)}.")
    return cast(Recipe, import_module(RECIPES[family]))
