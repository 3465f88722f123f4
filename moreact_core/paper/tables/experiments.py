"""A table of the paper: train each row that is not yet trained, score it, and write the results."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial, reduce
from pathlib import Path
from typing import Any, Literal

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.files.atomic import replacing, write_text
from moreact_core.generate.folder import SHIPPED
from moreact_core.models.devices import pick_device
from moreact_core.models.settings import typed
from moreact_core.paper.evaluators import protocol
from moreact_core.paper.evaluators.evaluators import Evaluator, Protocol, Source, load_evaluator
from moreact_core.paper.tables.score_tables import as_markdown, write_json
from moreact_core.training.config import FORMAT_VERSION, Config, layers, load_config, merged
from moreact_core.training.run_folder import fingerprint
from moreact_core.training.trainer import train


@dataclass(frozen=True)
class Row:
    name: str
    config: str | None = None  # none for the real pairs
    borrow: dict[str, str] = field(default_factory=dict)  # stages that another config trains identically
    sampling: dict[str, Any] = field(default_factory=dict)  # settings that change for scoring
    published: dict[str, tuple[float, float]] = field(default_factory=dict)  # mean and interval


@dataclass(frozen=True)
class Table:
    title: str
    evaluator: str  # the config that trains one, if none is given
    rows: list[Row] = field(default_factory=list)
    baselines: list[Literal["nearest", "default"]] = field(default_factory=list)  # further rows, which need no training
    changes: list[str] = field(default_factory=list)  # to every row's config, as for --set
    evaluator_changes: list[str] = field(default_factory=list)
    protocol: Protocol = field(default_factory=Protocol)
    format_version: int = FORMAT_VERSION


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _contents(path: Path) -> list[str]:
    """Of a model's or an evaluator's weights."""
    files = [path] if path.is_file() else sorted(path.glob("*.safetensors"))
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


def _load_configs(home: Path, names: list[str], changes: list[str]) -> dict[str, Config]:
    """A change to one stage passes over the configs without that stage, unless none has it."""
    stages = {name: {f"stages.{stage}." for stage in load_config(home / name).stages} for name in names}
    known = set().union(*stages.values())
    return {
        name: load_config(home / name, [change for change in changes if not change.startswith(tuple(known - own))])
        for name, own in stages.items()
    }


class Experiment:
    """`out` holds `runs/<config>` and `rows/<digest>.json`, which tables that share it also share."""

    def __init__(
        self, source: Path, data: Path, out: Path, evaluator: Path | None = None, changes: Sequence[str] = ()
    ) -> None:
        found = layers(str(source), Path())
        self.table = typed(Table, reduce(merged, (values for _, values in found)), f"The table {source}")
        self.home = found[0][0].parent  # configs are named from the file that the others extend
        self.stem, self.data, self.out = source.stem, Prepared(data), out
        named = [name for row in self.table.rows for name in (row.config, *row.borrow.values()) if name]
        self.configs = _load_configs(self.home, named, [*self.table.changes, *changes])
        if len({Path(name).stem for name in self.configs}) < len(self.configs):
            raise MoReactError(f"Two configs of {source} have one file name, so their runs would collide; rename one.")
        self.evaluator_path = evaluator or self._trained(
            self.table.evaluator, load_config(self.home / self.table.evaluator, self.table.evaluator_changes)
        )
        self.evaluator: Evaluator = load_evaluator(self.evaluator_path, self.data, self.table.protocol, pick_device())

    def _trained(self, name: str, config: Config, stages: Sequence[str] = ()) -> Path:
        run = self.out / "runs" / Path(name).stem
        train(config, self.data.folder, run, stages)
        return run

    def _model(self, row: Row) -> Path:
        assert row.config is not None
        config = self.configs[row.config]
        run = self._trained(row.config, config, [stage for stage in config.stages if stage not in row.borrow])
        for stage, lender in row.borrow.items():
            with replacing(run) as scratch:
                shutil.copy(self._trained(lender, self.configs[lender], [stage]) / f"{stage}.safetensors", scratch)
        return run

    def _scored(self, name: str, source: Callable[[], Source], *identity: object) -> dict[str, Any]:
        """Scores are kept under a digest of `identity`, which is all that decides them."""
        path = self.out / "rows" / f"{_digest(*identity)}.json"
        print(f"{name}: {'finished earlier' if path.exists() else 'running'}", flush=True)
        if not path.exists():
            write_json(path, protocol.score(self.evaluator, source(), name))
        return {**json.loads(path.read_bytes()), "name": name}

    def _row(self, row: Row, shared: str) -> dict[str, Any]:
        def source() -> Source:
            return (
                protocol.model_source(self._model(row), self.evaluator, row.sampling) if row.config else protocol.real
            )

        configs = [self.configs[name].as_yaml() for name in (row.config, *row.borrow.values()) if name]
        published = {key: {"mean": mean, "interval": interval} for key, (mean, interval) in row.published.items()}
        return {**self._scored(row.name, source, shared, configs, row.sampling), "published": published}

    def _baseline(self, kind: str, shared: str) -> dict[str, Any]:
        if kind == "nearest":
            return self._scored("Nearest clip", partial(protocol.nearest_source, self.data), shared, kind)
        source = partial(protocol.model_source, SHIPPED, self.evaluator)
        return self._scored("The default model", source, shared, _contents(SHIPPED))

    def heading(self) -> dict[str, Any]:
        return protocol.heading(self.table.title, self.evaluator, self.evaluator_path)

    def run_table(self) -> str:
        """Writes `<table>.json` and `<table>.md`, and returns the Markdown."""
        if not self.table.rows:
            raise MoReactError(f"{self.stem} has no rows; if it is the figure, run `moreact noise-figure`.")
        for name, config in self.configs.items():
            protocol.check_frames(config.recipe.frames, self.evaluator.windows.frames, name)
        shared = _digest(
            FORMAT_VERSION, fingerprint(self.data), _contents(self.evaluator_path), asdict(self.table.protocol)
        )
        rows = [self._row(row, shared) for row in self.table.rows]
        result = {**self.heading(), "rows": rows + [self._baseline(kind, shared) for kind in self.table.baselines]}
        write_json(self.out / f"{self.stem}.json", result)
        write_text(self.out / f"{self.stem}.md", text := as_markdown(result))
        return text

    def run_figure(self) -> Path:
        """Writes `<figure>.json` and `<figure>.png`."""
        from moreact_core.paper.tables.noise_figure import draw, noise_curves

        curves = noise_curves(self.evaluator)
        write_json(self.out / f"{self.stem}.json", {**self.heading(), **curves})
        draw(curves, path := self.out / f"{self.stem}.png")
        return path
