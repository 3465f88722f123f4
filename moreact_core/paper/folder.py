"""The folder of a trained research model or evaluator: `config.json`, and one safetensors file for each stage."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from moreact_core.errors import MoReactError
from moreact_core.models.settings import typed
from moreact_core.paper.networks.method import Method

FORMAT_VERSION = 1
# Each family's module has `Settings`, `stages` and `Network`.
GENERATORS = {
    "paper": "moreact_core.paper.networks.moreact",
    "mdm": "moreact_core.paper.baselines.mdm",
    "intergen": "moreact_core.paper.baselines.intergen",
}
SAMPLERS = GENERATORS | {"paper": "moreact_core.paper.networks.sampler"}  # these have `Sampler`
EVALUATORS = {name: f"moreact_core.paper.evaluators.{name}" for name in ("interclip", "stgcn")}


@dataclass(frozen=True)
class ModelConfig:
    """The contents of `config.json`."""

    family: str
    settings: Any
    fps: float
    text_width: int
    labels: tuple[str, ...]  # of a model that reads action labels
    examples: tuple[str, ...]
    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, folder: Path, families: dict[str, str], changes: dict[str, Any] | None = None) -> ModelConfig:
        """`changes` replace settings, such as the guidance."""
        path = folder / "config.json"
        try:
            values = json.loads(path.read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise MoReactError(f"{folder} was trained by a newer MoReact; upgrade to use it.")
            if values["family"] not in families:
                raise MoReactError(f"{folder} holds a {values['family']} model; name one of {', '.join(families)}.")
            settings = {**values["settings"], **(changes or {})}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise MoReactError(f"{folder} has no sound config.json; name a folder made by `moreact train`.") from error
        card = typed(cls, values, str(path))
        return replace(card, settings=typed(import_module(families[card.family]).Settings, settings, str(path)))

    def write(self, folder: Path, stage: str, network: nn.Module) -> None:
        (folder / "config.json").write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")
        weights = {name: tensor.cpu().clone() for name, tensor in network.state_dict().items()}
        (folder / f"{stage}.safetensors").write_bytes(save(weights))  # `save_file` would hide it from other users

    @property
    def module(self) -> Any:
        return import_module((GENERATORS | EVALUATORS)[self.family])

    def networks(self, folder: Path, device: torch.device) -> dict[str, nn.Module]:
        networks = {}
        for stage in self.module.stages(self.settings):
            with torch.device("meta"):
                network = self.module.Network(self.settings, stage, self.text_width)
            networks[stage] = read_weights(network.to_empty(device=device), folder, stage).eval().requires_grad_(False)
        return networks

    def method(self, folder: Path, device: torch.device) -> Method:
        return import_module(SAMPLERS[self.family]).Sampler(self.settings, self.networks(folder, device))


def read_weights(network: nn.Module, folder: Path, stage: str) -> nn.Module:
    path = folder / f"{stage}.safetensors"
    try:
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError) as error:
        raise MoReactError(
            f"{path} is missing or damaged; finish training the stage {stage}, or copy it again."
        ) from error
    except RuntimeError as error:
        raise MoReactError(
            f"{path} holds a network of another shape; use the config that it was trained with."
        ) from error
    return network
