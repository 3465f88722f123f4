"""ST-GCN (Yan et al., 2018) on the 22 joints of two people, as the action classifier for CHI3D."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from moreact_core.models.settings import Windowing, require_positive
from moreact_core.motion.skeleton import JOINTS, PARENTS

_WIDENING = (1, 1, 1, 1, 2, 2, 2, 4, 4, 4)  # of each block; time is halved where the width doubles
_PARTITIONS, _KERNEL, _PEOPLE, _AXES = 3, 9, 2, 3


@dataclass(frozen=True)
class Settings(Windowing):
    text: Literal["label"] = "label"
    frames: int = 150
    width: int = 64

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "width")


def stages(settings: Settings) -> tuple[str, ...]:
    return ("evaluator",)


def adjacency() -> Tensor:
    """(3, from, to): a joint itself, its parent and its children, so that each joint's inputs sum to 1."""
    to_child = torch.zeros(JOINTS, JOINTS)
    to_child[list(PARENTS[1:]), list(range(1, JOINTS))] = 1
    partitions = torch.stack([torch.eye(JOINTS), to_child, to_child.T])
    return partitions / partitions.sum((0, 1))


class Block(nn.Module):
    def __init__(self, before: int, width: int, first: bool) -> None:
        super().__init__()
        stride = (1 if first or before == width else 2, 1)
        self.importance = nn.Parameter(torch.ones(_PARTITIONS, JOINTS, JOINTS))
        self.spatial = nn.Conv2d(before, _PARTITIONS * width, 1)
        self.temporal = nn.Sequential(
            nn.BatchNorm2d(width),
            nn.ReLU(),
            nn.Conv2d(width, width, (_KERNEL, 1), stride, (_KERNEL // 2, 0)),
            nn.BatchNorm2d(width),
        )
        self.residual: nn.Module | None = None if first else nn.Identity()
        if stride != (1, 1):
            self.residual = nn.Sequential(nn.Conv2d(before, width, 1, stride), nn.BatchNorm2d(width))

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:
        """(N, channels, T, joints)."""
        mixed = torch.einsum(
            "nkctv,kvw->nctw", self.spatial(x).unflatten(1, (_PARTITIONS, -1)), graph * self.importance
        )
        return (self.temporal(mixed) + (0 if self.residual is None else self.residual(x))).relu()


class Network(nn.Module):
    def __init__(self, settings: Settings, stage: str, actions: int) -> None:
        super().__init__()
        widths = [_AXES, *(settings.width * factor for factor in _WIDENING)]
        self.register_buffer("graph", adjacency())
        self.norm = nn.BatchNorm1d(_PEOPLE * JOINTS * _AXES)
        self.blocks = nn.ModuleList(Block(widths[n], widths[n + 1], first=n == 0) for n in range(len(_WIDENING)))
        self.classify = nn.Linear(widths[-1], actions)

    def embed(self, joints: Tensor, mask: Tensor) -> Tensor:
        """Of (B, 2, T, 22, 3) joints. A short clip holds its last frame, whatever its padding has."""
        held = (mask.cumsum(1) - 1)[:, None, :, None, None]
        x = self.norm(joints.take_along_dim(held, 2).permute(0, 1, 3, 4, 2).flatten(1, 3))
        x = x.unflatten(1, (_PEOPLE, JOINTS, _AXES)).flatten(0, 1).permute(0, 2, 3, 1)
        for block in self.blocks:
            x = block(x, self.graph)
        return x.mean((2, 3)).unflatten(0, (-1, _PEOPLE)).mean(1)
