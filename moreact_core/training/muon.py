"""Muon, with matrices of one shape orthogonalised together.

It takes the steps of `torch.optim.Muon(adjust_lr_fn="match_rms_adamw")`. That class launches some twenty kernels for
each matrix and cannot be captured in a CUDA graph, which makes it most of a small network's step on a GPU.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

from moreact_core.models.devices import has_bfloat16

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # the quintic that pushes every singular value towards 1
_ITERATIONS = 5
_ADAMW_RMS = 0.2  # the typical size of an AdamW update


def _orthogonalised(matrices: Tensor) -> Tensor:
    """(count, rows, columns)."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = (matrices.mT if tall else matrices).to(torch.bfloat16 if has_bfloat16(matrices.device) else torch.float32)
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: Tensor, weight_decay: float, momentum: float = 0.95) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": group} for group in by_shape.values()]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights, momentum = group["params"], group["momentum"]
            gradients = torch.stack([torch.zeros_like(w) if w.grad is None else w.grad for w in weights])
            state = self.state[weights[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            update = _orthogonalised(gradients.lerp(state["momentum"].lerp_(gradients, 1 - momentum), momentum))
            size = _ADAMW_RMS * max(weights[0].shape) ** 0.5
            change = (torch.stack(weights) * group["weight_decay"] + update.float() * size) * group["lr"]
            torch._foreach_sub_(weights, change.unbind())
