"""One optimiser step: forward, backward, clipping, the optimisers and the average of the weights."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
import torch._dynamo  # else the first optimiser imports it, which ties its callers, and their stage, in a cycle
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.parallel import DistributedDataParallel

from moreact_core.models.cuda_graph import Replayed
from moreact_core.models.devices import has_bfloat16
from moreact_core.training.config import Fit
from moreact_core.training.muon import Muon
from moreact_core.training.recipe import Batch, Stage

SETTLING_STEPS = 3  # run before a CUDA graph is captured, so that compilation and optimiser state are behind us


def rate_factor(fit: Fit, done: float) -> float:
    """The share of the learning rate that applies when the share `done` of the run is over."""
    rising = min(done / fit.warm_up, 1) if fit.warm_up else 1
    left = min(max(1 - done, 0) / fit.decay_share, 1)
    return rising * {"none": 1, "linear": left, "cosine": (1 - math.cos(math.pi * left)) / 2}[fit.decay]


class Update:
    """Call it with one step's batches. It never waits for the device."""

    def __init__(self, stage: Stage, fit: Fit, device: torch.device) -> None:
        self.stage, self.fit, self.device = stage, fit, device
        self.weights: list[Tensor] = [p for p in stage.parameters() if p.requires_grad]
        self.average = [p.detach().clone() for p in self.weights]
        self.forgetting = torch.zeros((), device=device)
        self.parallel = DistributedDataParallel(stage) if torch.distributed.is_initialized() else None
        module: nn.Module = stage if self.parallel is None else self.parallel
        self.objective = torch.compile(module, dynamic=False) if fit.compile else module
        self.captures = fit.cuda_graph and device.type == "cuda" and self.parallel is None
        self.replayed = Replayed(SETTLING_STEPS) if self.captures else None
        self.calls = 0
        self.optimizers = self._optimizers()

    def _optimizers(self) -> list[torch.optim.Optimizer]:
        fit = self.fit
        rate = torch.tensor(fit.learning_rate, device=self.device)
        hidden = [p for p in self.stage.hidden_matrices() if p.requires_grad] if fit.optimizer == "muon" else []
        taken = set(map(id, hidden))
        others = [p for p in self.weights if id(p) not in taken]
        groups: list[dict[str, Any]] = [
            {"params": [p for p in others if p.ndim > 1], "weight_decay": fit.weight_decay},
            {"params": [p for p in others if p.ndim <= 1], "weight_decay": 0.0},
        ]
        adamw = torch.optim.AdamW(groups, rate, fit.betas, fused=True, capturable=self.captures)
        return [adamw, Muon(hidden, rate, fit.weight_decay)] if hidden else [adamw]

    @contextmanager
    def autocast(self) -> Iterator[None]:
        mixed = self.fit.precision == "bfloat16" and has_bfloat16(self.device)
        # On a CPU, the fused attention kernel's bfloat16 backward pass is far slower than plain products.
        kernel = sdpa_kernel(SDPBackend.MATH) if mixed and self.device.type == "cpu" else nullcontext()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=mixed, cache_enabled=False), kernel:
            yield

    def __call__(self, batches: Sequence[Batch], step: int, done: float) -> dict[str, Tensor]:
        """The step's losses, valid until the next call. `step` counts from 0."""
        rate = self.fit.learning_rate * rate_factor(self.fit, done)
        for tensor in {id(g["lr"]): g["lr"] for o in self.optimizers for g in o.param_groups}.values():
            tensor.fill_(rate)
        # Early on the average is short, so that it soon forgets the initial weights.
        self.forgetting.fill_(1 - min(self.fit.ema, (1 + step) / (10 + step)))
        self.calls += 1
        return self.replayed(self._run, batches) if self.replayed else self._run(batches)

    def _run(self, batches: Sequence[Batch]) -> dict[str, Tensor]:
        self.stage.zero_grad()
        passes = []
        for index, batch in enumerate(batches, 1):
            with self.parallel.no_sync() if self.parallel is not None and index < len(batches) else nullcontext():
                with self.autocast():
                    losses = self.objective(batch)
                (losses["loss"] / len(batches)).backward()
            passes.append(torch.stack([value.detach().float() for value in losses.values()]))
        norm = nn.utils.clip_grad_norm_(self.weights, self.fit.clip or math.inf)
        for optimizer in self.optimizers:
            optimizer.step()
        with torch.no_grad():
            change = torch._foreach_sub(self.weights, self.average)
            torch._foreach_mul_(change, self.forgetting)
            torch._foreach_add_(self.average, change)
        return {**dict(zip(losses, torch.stack(passes).mean(0), strict=True)), "gradient": norm}

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """The stage in evaluation mode with the averaged weights, and without gradients."""
        with torch.no_grad():
            latest = [p.clone() for p in self.weights]
            torch._foreach_copy_(self.weights, self.average)
            self.stage.eval()
            try:
                yield
            finally:
                torch._foreach_copy_(self.weights, latest)
                self.stage.train()

    def state_dict(self) -> dict[str, Any]:
        moments = [optimizer.state_dict()["state"] for optimizer in self.optimizers]
        return {"weights": self.stage.state_dict(), "average": self.average, "moments": moments}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.stage.load_state_dict(state["weights"])
        for mine, saved in zip(self.average, state["average"], strict=True):
            mine.copy_(saved)
        for optimizer, moments in zip(self.optimizers, state["moments"], strict=True):
            optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
