"""A text–motion retrieval model, after TMR. It puts a reaction and the words that describe it near one another."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from moreact_core.features.channels import CRITIC
from moreact_core.models.blocks import Attention, FeedForward, rotary
from moreact_core.models.default import ROTARY_BASE, Shape
from moreact_core.text.encoder import TEXT_WIDTH

MEANING = 96  # the width of the shared space


class _Block(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention = Attention(shape.width, shape.heads)
        self.feed_forward = FeedForward(shape.width, 3 * shape.width, shape.dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(shape.width) for _ in range(2))


class Tower(nn.Module):
    """(B, N × patch, channels) -> (B, MEANING) of unit length."""

    def __init__(self, shape: Shape, channels: int, patch: int, blocks: int) -> None:
        super().__init__()
        self.shape, self.channels, self.patch = shape, channels, patch
        self.embed = nn.Sequential(
            nn.Dropout(shape.dropout), nn.Linear(patch * channels, shape.width), nn.LayerNorm(shape.width)
        )
        self.blocks = nn.ModuleList(_Block(shape) for _ in range(blocks))
        self.norm = nn.LayerNorm(shape.width)
        self.out = nn.Linear(shape.width, MEANING)

    def forward(self, sequence: Tensor, mask: Tensor | None = None) -> Tensor:
        """`mask` (B, N) marks the tokens that count."""
        x = self.embed(sequence.reshape(sequence.shape[0], -1, self.patch * self.channels))
        positions = rotary(torch.arange(x.shape[1], device=x.device), self.shape.width // self.shape.heads, ROTARY_BASE)
        for attention, feed_forward, norms in (block.children() for block in self.blocks):
            first, second = norms.children()
            x = x + 0.5 * attention(first(x), mask=mask, positions=positions)
            x = x + 0.5 * feed_forward(second(x))
        x = self.norm(x) if mask is None else self.norm(x) * mask[..., None]
        count = x.shape[1] if mask is None else mask.sum(1, keepdim=True)
        return F.normalize(self.out(x.sum(1) / count).float(), dim=-1)


class Critic(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.motion = Tower(shape, CRITIC, shape.patch, shape.blocks)
        self.text = Tower(shape, TEXT_WIDTH, 1, shape.words)
