"""Transformer parts that every network shares. All of them export to ONNX with any batch size and length."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

KeysValues = tuple[Tensor, Tensor]  # each (B, heads, S, width / heads)
Rotary = tuple[Tensor, Tensor]  # cosines and sines, each (T, width / heads / 2)


def _angles(positions: Tensor, count: int, base: float) -> Tensor:
    rates = torch.exp(torch.arange(count, device=positions.device, dtype=torch.float32) * (-math.log(base) / count))
    return positions.float()[..., None] * rates


def sinusoids(positions: Tensor, width: int, base: float = 10_000) -> Tensor:
    """(...) -> (..., width), with sines on the even channels and cosines on the odd."""
    angles = _angles(positions, width // 2, base)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(-2)


def with_positions(x: Tensor) -> Tensor:
    """(B, T, width) plus the sinusoids of 0…T−1."""
    return x + sinusoids(torch.arange(x.shape[1], device=x.device), x.shape[2])


def rotary(positions: Tensor, head_width: int, base: float = 10_000) -> Rotary:
    """The table for (T,) `positions`. Make it once and give it to every `Attention`."""
    angles = _angles(positions, head_width // 2, base)
    return angles.cos(), angles.sin()


def _turned(x: Tensor, table: Rotary | None) -> Tensor:
    if table is None:
        return x
    cos, sin = table
    half = x.shape[-1] // 2
    a, b = x[..., :half], x[..., half:]
    return torch.cat([a * cos - b * sin, a * sin + b * cos], dim=-1).to(x.dtype)


def zeroed(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class Attention(nn.Module):
    """Self-attention, or cross-attention when given the `keys_values` of a memory, which can then be reused."""

    def __init__(self, width: int, heads: int, memory_width: int | None = None, dropout: float = 0.0) -> None:
        super().__init__()
        self.heads, self.head_width, self.dropout = heads, width // heads, dropout
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(memory_width or width, width)
        self.value = nn.Linear(memory_width or width, width)
        self.out = nn.Linear(width, width)

    def _split(self, x: Tensor) -> Tensor:
        return x.reshape(x.shape[0], x.shape[1], self.heads, self.head_width).transpose(1, 2)

    def keys_values(self, memory: Tensor, positions: Rotary | None = None) -> KeysValues:
        return _turned(self._split(self.key(memory)), positions), self._split(self.value(memory))

    def forward(
        self, x: Tensor, memory: KeysValues | None = None, mask: Tensor | None = None, positions: Rotary | None = None
    ) -> Tensor:
        """`x` is (B, T, width); `mask` (B, S) or (B, T, S) is true for the keys that count."""
        keys, values = self.keys_values(x, positions) if memory is None else memory
        mixed = F.scaled_dot_product_attention(
            _turned(self._split(self.query(x)), positions),
            keys,
            values,
            attn_mask=None if mask is None else mask[:, None, None] if mask.ndim == 2 else mask[:, None],
            dropout_p=self.dropout if self.training else 0.0,
        )
        return self.out(mixed.transpose(1, 2).flatten(2))


class FeedForward(nn.Sequential):
    def __init__(self, width: int, hidden: int, dropout: float = 0.0) -> None:
        super().__init__(nn.Linear(width, hidden), nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden, width))


class AdaptiveNorm(nn.Module):
    """Layer norm whose scale and shift come from a condition (B, 1 or T, C). It starts as a plain norm."""

    def __init__(self, width: int, condition_width: int | None = None) -> None:
        super().__init__()
        self.width = width
        self.modulation = zeroed(nn.Linear(condition_width or width, 2 * width))

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        both = self.modulation(F.silu(condition))
        return F.layer_norm(x, (self.width,), eps=1e-6) * (1 + both[..., : self.width]) + both[..., self.width :]


class TimestepEmbedding(nn.Module):
    """Diffusion steps (...) -> (..., width)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.layers = nn.Sequential(nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width))

    def forward(self, steps: Tensor) -> Tensor:
        return self.layers(sinusoids(steps, self.width))
