"""What the paper's model and its baselines have in common: from actors and text to pairs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from moreact_core.generate.diffusion import guide
from moreact_core.models.blocks import Attention, FeedForward
from moreact_core.models.settings import Sizes
from moreact_core.paper.networks.pairs import Pairs, Text

Tick = Callable[[], None]  # called after each denoising step


class Method(ABC):
    def __init__(self, settings: Any, networks: dict[str, Any]) -> None:
        self.settings, self.networks = settings, networks

    @abstractmethod
    def sample(self, pairs: Pairs, text: Text, kept: Tensor | None = None, tick: Tick = lambda: None) -> Pairs:
        """`pairs` with new reactors, from the device's default generator.

        The reactors in `pairs` are not looked at, except on frames where `kept` (B, T), from 0 to 1, holds on to them.
        """


def keeping(clean: Tensor, known: Tensor, kept: Tensor | None) -> Tensor:
    """Inpaint (B, T, C) features."""
    return clean if kept is None else clean.lerp(known, kept[..., None])


def timesteps(step: int, like: Tensor) -> Tensor:
    return torch.full((len(like),), step, device=like.device)


def twice(tensor: Tensor) -> Tensor:
    return torch.cat([tensor, tensor])


def guided(both: Tensor, scale: float) -> Tensor:
    """From one pass over the conditional rows and then the unconditional ones."""
    conditional, unconditional = both.chunk(2)
    return guide(conditional, unconditional, scale)


def with_and_without(pooled: Tensor) -> Tensor:
    return torch.cat([pooled, torch.zeros_like(pooled)])


def in_float32(layer: nn.Module, x: Tensor) -> Tensor:
    """For the layers that touch positions, which half precision would round to centimetres."""
    with torch.autocast(x.device.type, enabled=False):
        return layer(x.float())


class EncoderBlock(nn.Module):
    """The original transformer's encoder layer, with the norm after each part."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.attention = Attention(sizes.width, sizes.heads, dropout=sizes.dropout)
        self.feed_forward = FeedForward(sizes.width, sizes.hidden, sizes.dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(sizes.width) for _ in range(2))
        self.dropout = nn.Dropout(sizes.dropout)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = self.norms[0](x + self.dropout(self.attention(x, mask=mask)))
        return self.norms[1](x + self.dropout(self.feed_forward(x)))


class Encoder(nn.Module):
    def __init__(self, sizes: Sizes, blocks: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(EncoderBlock(sizes) for _ in range(blocks))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        for block in self.blocks:
            x = block(x, mask)
        return x
