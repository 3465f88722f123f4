"""The default preset's denoiser. Actor, text and known values enter frame by frame, a few frames to a token."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from moreact_core.features.channels import BODY_PEAK
from moreact_core.models.blocks import Attention, FeedForward, Rotary, TimestepEmbedding, rotary, zeroed
from moreact_core.text.encoder import TEXT_WIDTH

_BRANCH = 0.25  # Muon grows the blocks' outputs quickly, and unscaled they drown the input
_ROTARY_BASE = 300  # a window has at most 80 tokens
_TAPS, _TAP_STEP, _TAPS_BEHIND = 24, 3, 16  # the clock samples the peak curve from 48 frames behind to 21 ahead


@dataclass(frozen=True)
class Shape:
    width: int
    blocks: int
    heads: int
    patch: int  # frames in a token
    clock: bool = False  # for the body: tell each token how far off the key moments are, which attention learns slowly


class Block(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention = Attention(shape.width, shape.heads)
        self.feed_forward = FeedForward(shape.width, 4 * shape.width)
        self.tuning = nn.Parameter(torch.zeros(4, shape.width))

    def _normed(self, x: Tensor, scale: Tensor, shift: Tensor, row: int) -> Tensor:
        normed = F.layer_norm(x, (self.tuning.shape[1],))
        return normed * (1 + scale + self.tuning[row]) + (shift + self.tuning[row + 1])

    def forward(self, x: Tensor, modulation: list[Tensor], mask: Tensor | None, positions: Rotary) -> Tensor:
        x = x + _BRANCH * self.attention(
            self._normed(x, modulation[0], modulation[1], 0), mask=mask, positions=positions
        )
        return x + _BRANCH * self.feed_forward(self._normed(x, modulation[2], modulation[3], 2))


class Conditions(nn.Module):
    """Everything that stays the same from one sampling step to the next."""

    def __init__(self, shape: Shape, context: int) -> None:
        super().__init__()
        self.patch, width = shape.patch, shape.width
        self.context = nn.Sequential(
            nn.Linear(shape.patch * context, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.text = nn.Sequential(
            nn.Linear(TEXT_WIDTH, 2 * width),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(2 * width, width),
            nn.LayerNorm(width),
        )
        self.clock = nn.Conv1d(1, width, _TAPS, dilation=_TAP_STEP, bias=False) if shape.clock else None

    def meanings(self, texts: Tensor) -> Tensor:
        return self.text(texts * TEXT_WIDTH**0.5)

    def forward(self, context: Tensor, texts: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """`context` is (B, T, C) and `texts` (B, S, 384). `spans` (B, T, S) is 1 where a text applies.

        Returns the context and the prompt of each token. A frame with no text has a prompt of zeros.
        """
        size = context.shape[0]
        shares = spans.reshape(size, -1, self.patch, spans.shape[2]).mean(2)
        tokens = self.context(context.reshape(size, -1, self.patch * context.shape[2]))
        if self.clock is not None:
            margins = (_TAP_STEP * _TAPS_BEHIND, _TAP_STEP * (_TAPS - 1 - _TAPS_BEHIND))
            times = self.clock(F.pad(context[:, None, :, BODY_PEAK], margins)).transpose(1, 2)
            tokens = tokens + times.reshape(size, -1, self.patch, times.shape[2]).mean(2)
        return tokens, shares @ self.meanings(texts)


class Denoiser(nn.Module):
    def __init__(self, shape: Shape, channels: int) -> None:
        super().__init__()
        self.shape, self.channels, width = shape, channels, shape.width
        self.embed = nn.Linear(shape.patch * channels, width)
        self.time = TimestepEmbedding(width)
        self.modulation = zeroed(nn.Linear(width, 4 * width))
        self.blocks = nn.ModuleList(Block(shape) for _ in range(shape.blocks))
        self.norm = nn.LayerNorm(width)
        self.out = zeroed(nn.Linear(width, shape.patch * channels))

    def forward(
        self, noisy: Tensor, step: Tensor, context: Tensor, prompt: Tensor, mask: Tensor | None = None
    ) -> Tensor:
        """The clean (B, T, channels), from `noisy` at the (B,) `step`. `mask` marks the tokens that count."""
        size, shape = noisy.shape[0], self.shape
        style = self.time(step)[:, None] + prompt
        modulation = list(self.modulation(F.silu(style)).split(shape.width, dim=-1))
        x = self.embed(noisy.reshape(size, -1, shape.patch * self.channels)).float() + context + 0.5 * style
        positions = rotary(torch.arange(x.shape[1], device=x.device), shape.width // shape.heads, _ROTARY_BASE)
        for block in self.blocks:
            x = block(x, modulation, mask, positions)
        with torch.autocast(x.device.type, enabled=False):  # bfloat16 would round joints by millimetres
            return self.out(self.norm(x)).reshape(size, -1, self.channels)


class Network(nn.Module):
    def __init__(self, shape: Shape, channels: int, context: int) -> None:
        super().__init__()
        self.shape, self.context_channels = shape, context
        self.conditions, self.denoiser = Conditions(shape, context), Denoiser(shape, channels)
