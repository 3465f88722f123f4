"""A run folder: the model's files at the top, and each stage's config, checkpoint and logs in `training/<stage>`."""

import hashlib
import json
import pickle
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.files.atomic import PARTIAL, replacing
from moreact_core.models.settings import typed
from moreact_core.training.config import LENGTHS, Config, read_yaml

FORMAT_VERSION = 1
# Settings that may change when a run resumes.
_FREE = (
    *LENGTHS, "accumulate", "compile", "cuda_graph", "log_every", "validate_every", "validation_batches", "preview",
    "checkpoint_every", "guided",
)  # fmt: skip


def fingerprint(data: Prepared) -> str:
    """Tells prepared folders apart, wherever they lie."""
    return hashlib.sha256((data.folder / "index.json").read_bytes() + data.packed.roots.tobytes()).hexdigest()[:16]


class StageFolder:
    def __init__(self, run: Path, stage: str, config: Config, data: Prepared) -> None:
        self.run, self.config, self.path = run, config, run / "training" / stage
        if run.is_file() or (any(run.glob("*")) and not (run / "training").is_dir()):
            raise MoReactError(f"{run} exists and is not a training run; choose another --out.")
        recipe = asdict(config.recipe)
        for path in run.glob("training/*/config.yaml"):
            other = read_yaml(path)
            if other.get("family") != config.family:
                raise MoReactError(f"{run} holds a run of another family; choose another --out.")
            # The stages share one config.json, so they must agree on it.
            theirs = asdict(typed(type(config.recipe), other["recipe"], f"The `recipe` section of {path}"))
            changed = [key for key, value in recipe.items() if theirs[key] != value and key not in _FREE]
            if changed and path.with_name("checkpoint.pt").exists():
                raise self._changed(changed, path)
        fit = {key: value for key, value in asdict(config.stages[stage]).items() if key not in _FREE}
        fixed = {"data": fingerprint(data), "seed": config.seed, **fit}
        self.identity = json.loads(json.dumps(fixed))

    def _changed(self, keys: list[str], config: Path) -> MoReactError:
        return MoReactError(
            f"{self.run} was started with other {', '.join(keys)}; resume it with the same data and {config}, "
            "or choose another --out."
        )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / "lock", timeout=0):
                for left_by_a_kill in self.path.glob(f"{PARTIAL}*"):
                    shutil.rmtree(left_by_a_kill)
                yield
        except Timeout as error:
            raise MoReactError(f"Another process is training {self.path}; wait for it, or stop it.") from error

    def read(self) -> dict[str, Any] | None:
        """The checkpoint, if there is one and it belongs to this config and data."""
        path = self.path / "checkpoint.pt"
        if not path.exists():
            return None
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise MoReactError(f"{path} is damaged; restore it, or delete it to train this stage again.") from error
        if state["format_version"] > FORMAT_VERSION:
            raise MoReactError(f"{path} was written by a newer MoReact; upgrade to resume it.")
        if changed := [key for key, value in self.identity.items() if state["identity"].get(key) != value]:
            raise self._changed(changed, self.path / "config.yaml")
        return state

    def write_config(self) -> None:
        with replacing(self.path) as scratch:
            (scratch / "config.yaml").write_text(self.config.as_yaml(), encoding="utf-8")

    def write(self, state: dict[str, Any]) -> None:
        with replacing(self.path) as scratch:
            torch.save(
                {"format_version": FORMAT_VERSION, "identity": self.identity, **state}, scratch / "checkpoint.pt"
            )
