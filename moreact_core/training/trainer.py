"""The training loop that every family shares. A step's randomness follows from the seed and its number alone."""

import gc
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module
from pathlib import Path

import torch
import torch.distributed as dist

from moreact_core.data.prepared import Prepared
from moreact_core.errors import MoReactError
from moreact_core.files.atomic import replacing
from moreact_core.models.devices import pick_device, seeded
from moreact_core.training.config import Config
from moreact_core.training.recipe import recipe_of
from moreact_core.training.report import Report
from moreact_core.training.run_folder import StageFolder
from moreact_core.training.update import SETTLING_STEPS, Update


@contextmanager
def _processes(device: torch.device) -> Iterator[None]:
    if not dist.is_torchelastic_launched():
        yield
        return
    # A group that is still referred to keeps its threads, and they can abort the exit. This module would keep the
    # group as a default argument, were PyTorch to import it later; a trainer keeps it until it is collected.
    import_module("torch.distributed.nn")
    dist.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield
    finally:
        gc.collect()
        dist.destroy_process_group()


def train(
    config: Config, data: Path, out: Path, stages: Sequence[str] = (), init: Path | None = None, stop: bool = False
) -> None:
    """Train or resume `stages` (all by default) and leave a model folder in `out`.

    With `stop`, no step is taken: the model is written from the latest checkpoints.
    """
    if unknown := set(stages) - config.stages.keys():
        raise MoReactError(f"There is no stage {', '.join(unknown)}; choose from {', '.join(config.stages)}.")
    prepared, device = Prepared(data), pick_device(config.device)
    if not prepared.split("train"):
        raise MoReactError(f"{data} has no training pairs; prepare it again with more takes.")
    with _processes(device):
        for name in stages or config.stages:
            StageTrainer(config, name, prepared, out, device, init).run(stop)


class StageTrainer:
    def __init__(
        self, config: Config, name: str, data: Prepared, out: Path, device: torch.device, init: Path | None
    ) -> None:
        self.seed, self.name, self.fit, self.device = config.seed, name, config.stages[name], device
        self.rank, self.processes = (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
        self.size, left_over = divmod(self.fit.batch, self.processes * self.fit.accumulate)
        if left_over:
            raise MoReactError(
                f"A batch of {self.fit.batch} does not divide into {self.processes} processes × "
                f"{self.fit.accumulate} accumulated passes; change fit.batch."
            )
        self.folder = StageFolder(out, name, config, data)
        saved = self.folder.read()
        torch.set_num_threads(config.threads or (saved["threads"] if saved else torch.get_num_threads()))
        torch.manual_seed(config.seed)
        self.stage = recipe_of(config.family).build(config.recipe, name, data, device).to(device).train()
        if saved:  # a stage may keep more of its base than the weights, which the checkpoint then replaces
            init = (init or Path(saved["init"])) if saved.get("init") else None
        self.init = str(init.resolve()) if init else None
        try:
            if init:
                self.stage.initialise(init)
        except MoReactError as error:
            if not saved:
                raise
            print(f"Resuming from the checkpoint alone, without its base model: {error}")
        self.update = Update(self.stage, self.fit, device)
        self.step, self.seconds = 0, 0.0
        if saved:
            self.step, self.seconds = saved["step"], saved["seconds"]
            self.update.load_state_dict(saved)
        self.validates = bool(data.split("val"))
        if not self.validates and self.rank == 0:
            print(f"{data.folder} has no val split, so nothing is validated.")
        self.steps = self.fit.steps
        if self.fit.epochs:
            if self.stage.samples is None:
                raise MoReactError(f"The family {config.family} has no epochs; set fit.steps or fit.minutes.")
            self.steps = math.ceil(self.fit.epochs * self.stage.samples / self.fit.batch)

    def done(self, ahead: float = 0) -> float:
        """The share of the run that is over."""
        return (self.step + ahead) / self.steps if self.steps else self.seconds / (60 * (self.fit.minutes or 1))

    def run(self, stop: bool = False) -> None:
        if stop and not self.step:
            raise MoReactError(f"{self.folder.path} has no checkpoint yet; train it first.")
        if not stop and self.steps and self.step > self.steps:
            raise MoReactError(
                f"{self.folder.path} already has {self.step} steps; ask for more, or choose another --out."
            )
        with ExitStack() as stack:
            report = None
            if self.rank == 0:
                stack.enter_context(self.folder.claimed())
                self.folder.write_config()
                report = stack.enter_context(closing(Report(self.folder.path, self.step)))
            if not stop:
                self._loop(report)
            if self.rank == 0:
                with self.update.averaged(), replacing(self.folder.run) as scratch:
                    self.stage.export(scratch)
        if self.processes > 1:
            dist.all_reduce(torch.zeros(1))  # the others wait for the files

    def _loop(self, report: Report | None) -> None:
        fit = self.fit
        logged = (self.step, self.seconds)
        while self.done() < 1:
            began = time.perf_counter()
            passes = range(self.rank * fit.accumulate, (self.rank + 1) * fit.accumulate)
            batches = [
                self.stage.batch("train", self.size, seeded(self.device, self.seed, self.name, self.step, index))
                for index in passes
            ]
            losses = self.update(batches, self.step, self.done(ahead=0.5))
            self.step += 1
            log, validate, save = (
                self.step % every == 0 for every in (fit.log_every, fit.validate_every, fit.checkpoint_every)
            )
            values = self._read(losses) if log or validate or save else None
            if not ((fit.compile or self.update.captures) and self.update.calls <= SETTLING_STEPS + 1):
                self._count(time.perf_counter() - began)
            last = self.done() >= 1
            if last:
                values = self._read(losses)
            if report is None or values is None:
                continue
            if log or last:
                speed = (self.step - logged[0]) * fit.batch / (self.seconds - logged[1] or math.inf)
                report.figures("train", self.step, self.done(), {**values, "samples_per_second": speed})
                logged = (self.step, self.seconds)
            if save or last:
                state = {"step": self.step, "seconds": self.seconds, "threads": torch.get_num_threads()}
                self.folder.write({**state, "init": self.init, **self.update.state_dict()})
            if (validate or last) and self.validates:
                self._validate(report)

    def _count(self, seconds: float) -> None:
        if self.fit.minutes and self.processes > 1:  # every process must reach the end on the same step
            agreed = torch.tensor(seconds)
            dist.broadcast(agreed, 0)
            seconds = float(agreed)
        self.seconds += seconds

    def _read(self, losses: dict[str, torch.Tensor]) -> dict[str, float]:
        values = dict(zip(losses, torch.stack(list(losses.values())).tolist(), strict=True))
        if not math.isfinite(values["loss"] + values["gradient"]):
            raise MoReactError(
                f"Training of {self.name} diverged by step {self.step}; start a run with a lower fit.learning_rate. "
                "The last checkpoint is unharmed."
            )
        return values

    def _validate(self, report: Report) -> None:
        """The same held-out batches and noise each time, through the averaged weights."""
        with self.update.averaged():
            totals: dict[str, float] = {}
            for index in range(self.fit.validation_batches):
                batch = self.stage.batch("val", self.size, seeded(self.device, self.seed, "val", index))
                with self.update.autocast():
                    for name, value in self.stage(batch).items():
                        totals[name] = totals.get(name, 0) + float(value) / self.fit.validation_batches
            report.figures("val", self.step, self.done(), totals)
            if self.fit.preview and (pair := self.stage.preview(seeded(self.device, self.seed, "preview"))):
                report.preview(self.step, *pair)
