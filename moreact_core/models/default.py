"""The default preset's denoiser. Actor, text and known values enter frame by frame, a few frames to a token."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from moreact_core.features.channels import BODY_PEAK, CHANNELS, CONTEXT, TILTS
from moreact_core.models.blocks import Attention, FeedForward, Rotary, TimestepEmbedding, rotary, zeroed
from moreact_core.motion.manner import MANNER
from moreact_core.text.encoder import TEXT_WIDTH

_BRANCH = 0.25  # Muon grows the blocks' outputs quickly, and unscaled they drown the input
ROTARY_BASE = 300  # a window has at most 80 tokens
_SAMPLER_GAIN = 8  # the sampler's embedding starts at zero, and has only a short run to grow in
_TAPS, _TAP_STEP, _TAPS_BEHIND = 24, 3, 16  # the clock samples the peak curve from 48 frames behind to 21 ahead


@dataclass(frozen=True)
class Shape:
    width: int
    blocks: int
    heads: int
    patch: int  # frames in a token
    clock: bool = False  # for the body: tell each token how far off the key moments are, which attention learns slowly
    words: int = 0  # blocks that attend to the prompt's words. With none, it also lacks manner, tilt and distillation
    dropout: float = 0.0

    def __post_init__(self) -> None:
        if min(self.width, self.blocks, self.heads, self.patch) < 1 or self.width % (2 * self.heads):
            raise ValueError("a network's sizes must be positive, and its width a multiple of twice its heads")


class Prompts(NamedTuple):
    texts: Tensor  # (B, S, 384) sentence vectors
    spans: Tensor  # (B, T, S): 1 where a text applies
    words: Tensor  # (B, L, 384) the texts' word states, end to end
    owners: Tensor  # (B, S, L): 1 for each text's own words
    manner: Tensor  # (B, S, MANNER)


class Block(nn.Module):
    def __init__(self, shape: Shape, reads: bool) -> None:
        super().__init__()
        self.attention = Attention(shape.width, shape.heads)
        self.feed_forward = FeedForward(shape.width, 4 * shape.width, shape.dropout)
        self.reading = Attention(shape.width, shape.heads) if reads else None
        self.tuning = nn.Parameter(torch.zeros(4, shape.width))

    def _normed(self, x: Tensor, scale: Tensor, shift: Tensor, row: int) -> Tensor:
        normed = F.layer_norm(x, (self.tuning.shape[1],))
        return normed * (1 + scale + self.tuning[row]) + (shift + self.tuning[row + 1])

    def forward(
        self,
        x: Tensor,
        modulation: list[Tensor],
        mask: Tensor | None,
        positions: Rotary,
        memory: Tensor | None,
        reads: Tensor | None,
    ) -> Tensor:
        x = x + _BRANCH * self.attention(
            self._normed(x, modulation[0], modulation[1], 0), mask=mask, positions=positions
        )
        if self.reading is not None and memory is not None:
            x = x + _BRANCH * self.reading(
                F.layer_norm(x, (self.tuning.shape[1],)), self.reading.keys_values(memory), reads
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
        self.reads_words = shape.words > 0
        if self.reads_words:
            self.manner = nn.Sequential(nn.Linear(MANNER, width), nn.GELU(), nn.Linear(width, width))
            self.words = nn.Sequential(
                nn.LayerNorm(TEXT_WIDTH),
                nn.Dropout(0.1),
                nn.Linear(TEXT_WIDTH, width),
                nn.GELU(),
                nn.Linear(width, width),
                nn.LayerNorm(width),
            )
            self.silence = nn.Parameter(torch.zeros(1, 1, width))  # a word that every token may attend to

    def meanings(self, texts: Tensor) -> Tensor:
        return self.text(texts * TEXT_WIDTH**0.5)

    def forward(
        self, context: Tensor, texts: Tensor, spans: Tensor, words: Tensor, owners: Tensor, manner: Tensor
    ) -> tuple[Tensor, ...]:
        """`context` is (B, T, C), and the rest are the fields of `Prompts`.

        Returns each token's context and prompt, then the words and which of them each token reads. A frame with no
        text has a prompt of zeros.
        """
        size = context.shape[0]
        shares = spans.reshape(size, -1, self.patch, spans.shape[2]).mean(2)
        tokens = self.context(context.reshape(size, -1, self.patch * context.shape[2]))
        if self.clock is not None:
            margins = (_TAP_STEP * _TAPS_BEHIND, _TAP_STEP * (_TAPS - 1 - _TAPS_BEHIND))
            times = self.clock(F.pad(context[:, None, :, BODY_PEAK], margins)).transpose(1, 2)
            tokens = tokens + times.reshape(size, -1, self.patch, times.shape[2]).mean(2)
        if not self.reads_words:
            return tokens, shares @ self.meanings(texts)
        memory = torch.cat([self.silence.expand(size, -1, -1), self.words(words).float()], dim=1)
        reads = F.pad(shares @ owners, (1, 0), value=1.0)
        return tokens, shares @ (self.meanings(texts) + self.manner(manner)), memory, reads


class Denoiser(nn.Module):
    def __init__(self, shape: Shape, channels: int) -> None:
        super().__init__()
        self.shape, self.channels, width = shape, channels, shape.width
        self.embed = nn.Linear(shape.patch * channels, width)
        self.time = TimestepEmbedding(width)
        self.modulation = zeroed(nn.Linear(width, 4 * width))
        self.blocks = nn.ModuleList(
            Block(shape, n * shape.words % shape.blocks < shape.words) for n in range(shape.blocks)
        )
        if shape.words:
            self.sampler = nn.Linear(3, width, bias=False)
            nn.init.zeros_(self.sampler.weight)
        self.norm = nn.LayerNorm(width)
        self.out = zeroed(nn.Linear(width, shape.patch * channels))

    def forward(
        self,
        noisy: Tensor,
        step: Tensor,
        context: Tensor,
        prompt: Tensor,
        memory: Tensor | None = None,
        reads: Tensor | None = None,
        distilled: Tensor | None = None,
        mask: Tensor | None = None,
    ) -> Tensor:
        """The clean (B, T, channels), from `noisy` at the (B,) `step`. `mask` marks the tokens that count.

        `distilled` (B, 3) is zeros, or describes the few-step sampler whose next estimate is wanted.
        """
        size, shape = noisy.shape[0], self.shape
        style = self.time(step)[:, None] + prompt
        if shape.words and distilled is not None:
            style = style + _SAMPLER_GAIN * self.sampler(distilled)[:, None]
        readable = None if reads is None else reads > 0
        modulation = list(self.modulation(F.silu(style)).split(shape.width, dim=-1))
        x = self.embed(noisy.reshape(size, -1, shape.patch * self.channels)).float() + context + 0.5 * style
        positions = rotary(torch.arange(x.shape[1], device=x.device), shape.width // shape.heads, ROTARY_BASE)
        for block in self.blocks:
            x = block(x, modulation, mask, positions, memory, readable)
        with torch.autocast(x.device.type, enabled=False):  # bfloat16 would round joints by millimetres
            return self.out(self.norm(x)).reshape(size, -1, self.channels)


class Network(nn.Module):
    def __init__(self, shape: Shape, stage: str) -> None:
        super().__init__()
        lacks = 0 if shape.words else TILTS
        channels, context = CHANNELS[stage] - lacks * (stage == "trajectory"), CONTEXT[stage] - lacks
        self.shape, self.stage, self.channels, self.context_channels = shape, stage, channels, context
        self.conditions, self.denoiser = Conditions(shape, context), Denoiser(shape, channels)
