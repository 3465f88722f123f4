"""Typed training configs: YAML files or presets that may extend one another, and `key=value` changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import yaml

from moreact_core.errors import MoReactError
from moreact_core.models.settings import require_positive, typed
from moreact_core.training.recipe import recipe_of

FORMAT_VERSION = 2
PRESETS = Path(__file__).parent / "presets"
LENGTHS = ("steps", "epochs", "minutes")


@dataclass(frozen=True)
class Fit:
    """How one stage is optimised. Give one of `steps`, `epochs` and `minutes`."""

    steps: int | None = None
    epochs: float | None = None
    minutes: float | None = None  # of training steps, not counting compilation, validation and checkpoints
    batch: int = 32  # samples in one optimiser step, over all processes and accumulated passes
    accumulate: int = 1
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = 1e-4  # Muon's update is scaled to AdamW's size, so both use it
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = 0.0  # of matrices only
    warm_up: float = 0.0  # the share of the run
    decay: Literal["none", "linear", "cosine"] = "none"
    decay_share: float = 1.0  # the last share of the run, over which the rate falls to zero
    clip: float | None = 1.0
    ema: float = 0.999
    precision: Literal["float32", "bfloat16"] = "bfloat16"
    compile: bool = False
    cuda_graph: bool = False  # replay the whole optimiser step as one CUDA graph; for one process on CUDA
    log_every: int = 100
    validate_every: int = 2000
    validation_batches: int = 8
    preview: bool = True
    checkpoint_every: int = 2000

    def __post_init__(self) -> None:
        if sum(getattr(self, name) is not None for name in LENGTHS) != 1:
            raise ValueError("give exactly one of steps, epochs and minutes")
        counts = ("batch", "accumulate", "log_every", "validate_every", "validation_batches", "checkpoint_every")
        require_positive(self, *LENGTHS, *counts, "learning_rate", "decay_share", "clip")
        if not all(0 <= share < 1 for share in (self.warm_up, self.ema, self.weight_decay, *self.betas)):
            raise ValueError("warm_up, ema, weight_decay and betas must be at least 0 and below 1")


@dataclass(frozen=True)
class Config:
    family: str
    recipe: Any = field(default_factory=dict)  # the family's own `Settings`
    stages: dict[str, Fit] = field(default_factory=dict)  # in a file: the changes to the shared `fit` section
    seed: int = 0
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int | None = None  # PyTorch's choice when a run starts, and the same again when it resumes
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        require_positive(self, "threads")

    def as_yaml(self) -> str:
        return yaml.safe_dump(asdict(self), sort_keys=False)


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`changes` laid over `base`, section by section. A new run length replaces the old, whatever its unit."""
    result = dict(base)
    if any(changes.get(name) is not None for name in LENGTHS):
        result = {key: value for key, value in result.items() if key not in LENGTHS}
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(result.get(key, {}), dict)
        result[key] = merged(result.get(key, {}), value) if both else value
    return result


def _overlaid(base: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    """A later layer's `fit` also beats what earlier layers said of single stages, and a null stage forgets it."""
    shared, own = layer.get("fit", {}), layer.get("stages", {})
    if not (
        isinstance(shared, dict) and isinstance(own, dict) and all(isinstance(s, dict | None) for s in own.values())
    ):
        raise MoReactError("In a config, `fit` and each entry of `stages` must be sections of `key: value` lines.")
    stages = {name: merged(fit, shared) for name, fit in base.get("stages", {}).items()}
    result = merged({**base, "stages": stages}, layer)
    return {**result, "stages": {name: fit for name, fit in result["stages"].items() if fit is not None}}


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise MoReactError(f"Cannot read {path} as YAML: {' '.join(str(error).split())}") from error
    if not isinstance(values, dict):
        raise MoReactError(f"{path} is not a config; it should hold `key: value` lines.")
    if values.get("format_version", FORMAT_VERSION) not in range(FORMAT_VERSION + 1):
        raise MoReactError(f"{path} is for a newer MoReact; upgrade to use it.")
    return _upgraded(values) if values.get("format_version") == 1 else values


def _upgraded(values: dict[str, Any]) -> dict[str, Any]:
    """A run's own config from version 1, whose `default` networks read no words and had a loss on kinds."""
    recipe = values.get("recipe")
    if values.get("family") == "default" and isinstance(recipe, dict):
        recipe.get("weights", {}).pop("meaning", None)
    return values | {"format_version": FORMAT_VERSION}


def layers(source: str, beside: Path, seen: tuple[Path, ...] = ()) -> list[tuple[Path, dict[str, Any]]]:
    """The file or preset and its values, after everything that it extends."""
    path = beside / source if Path(source).suffix else PRESETS / f"{source}.yaml"
    if not path.is_file():
        presets = ", ".join(sorted(preset.stem for preset in PRESETS.glob("*.yaml")))
        raise MoReactError(f"There is no config {source}; give a YAML file or one of the presets {presets}.")
    if path.resolve() in seen:
        raise MoReactError(f"{path} extends itself; remove the loop from `extends`.")
    values = read_yaml(path)
    parents = values.pop("extends", [])
    names = parents if isinstance(parents, list) else [parents]
    earlier = [layer for name in names for layer in layers(str(name), path.parent, (*seen, path.resolve()))]
    return [*earlier, (path, values)]


def _change(text: str) -> dict[str, Any]:
    key, equals, written = text.partition("=")
    if not equals:
        raise MoReactError(f"--set {text} has no value; write it as in --set fit.steps=1000.")
    try:
        value = yaml.safe_load(written)
    except yaml.YAMLError as error:
        raise MoReactError(f"The value in --set {text} is not valid YAML; put it in quotes.") from error
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return value


def load_config(source: str | Path, changes: Sequence[str] = ()) -> Config:
    """`source` is a YAML file or a preset's name; `changes` are like "fit.steps=100"."""
    values: dict[str, Any] = {}
    for layer in [*(own for _, own in layers(str(source), Path())), *map(_change, changes)]:
        values = _overlaid(values, layer)
    shared, own = values.pop("fit", {}), values.pop("stages")
    recipe = recipe_of(values.get("family"))
    config = typed(Config, values, f"The config {source}")
    settings: Any = typed(recipe.Settings, config.recipe, f"The `recipe` section of {source}")
    names = recipe.stages(settings)
    if unknown := own.keys() - set(names):
        raise MoReactError(f"{source} has no stage {', '.join(map(str, unknown))}; its stages are {', '.join(names)}.")
    fits = {name: typed(Fit, merged(shared, own.get(name, {})), f"The `fit` of {source}") for name in names}
    return replace(config, recipe=settings, stages=fits)
