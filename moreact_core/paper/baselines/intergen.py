"""InterGen (Liang et al., 2024): two streams with shared weights, which generate both people."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from moreact_core.features import intergen_layout as layout
from moreact_core.generate.diffusion import ddim, even_steps
from moreact_core.models.blocks import AdaptiveNorm, Attention, FeedForward, TimestepEmbedding, with_positions, zeroed
from moreact_core.models.settings import Diffusion, Sizes
from moreact_core.paper.baselines.intergen_frame import InterGenFrame
from moreact_core.paper.networks.method import (
    Encoder,
    Method,
    Tick,
    guided,
    in_float32,
    keeping,
    timesteps,
    twice,
    with_and_without,
)
from moreact_core.paper.networks.pairs import ACTOR, REACTOR, Pairs, Scaler, Text

_TEXT_BLOCKS = 2


@dataclass(frozen=True)
class Settings(Diffusion):
    inpaint: bool = True  # equation 18; without it the actor is generated too
    swap: bool = True  # whether training puts either person at the origin, or always the actor


def stages(settings: Settings) -> tuple[str, ...]:
    return ("body",)


def _attend(attention: Attention, x: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
    """With one more key and value, both zero."""
    keys, values = (nn.functional.pad(part, (0, 0, 0, 1)) for part in attention.keys_values(memory))
    return attention(x, (keys, values), nn.functional.pad(mask, (0, 1), value=True))


class Block(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.norms = nn.ModuleList(AdaptiveNorm(sizes.width) for _ in range(4))
        self.own, self.cross = (Attention(sizes.width, sizes.heads, dropout=sizes.dropout) for _ in range(2))
        self.feed_forward = FeedForward(sizes.width, sizes.hidden, sizes.dropout)
        zeroed(self.feed_forward[-1])  # type: ignore[arg-type]

    def forward(self, x: Tensor, style: Tensor, mask: Tensor) -> Tensor:
        """Rows are the first person of a pair, then the second, and so on."""
        partner = x.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)
        normed = self.norms[0](x, style)
        x = x + _attend(self.own, normed, normed, mask)
        x = x + _attend(self.cross, self.norms[1](x, style), self.norms[2](partner, style), mask)
        return x + self.feed_forward(self.norms[3](x, style))


class Network(nn.Module):
    def __init__(self, settings: Settings, stage: str, text_width: int) -> None:
        super().__init__()
        width = settings.width
        self.scaler = Scaler(layout.GROUPS)
        over_tokens = settings.text == "clip"
        self.text_encoder = Encoder(Sizes(width=text_width), _TEXT_BLOCKS) if over_tokens else None
        self.pooled = nn.Linear(text_width, width)
        self.timestep = TimestepEmbedding(width)
        self.enter = nn.Linear(layout.WIDTH, width)
        self.blocks = nn.ModuleList(Block(settings) for _ in range(settings.blocks))
        self.leave = zeroed(nn.Linear(width, layout.WIDTH))

    def summary(self, text: Text) -> Tensor:
        """(B, text width): the end token."""
        if self.text_encoder is None:
            return text.pooled
        last = (text.mask.sum(1) - 1)[:, None, None]
        return self.text_encoder(text.tokens, text.mask).take_along_dim(last, 1)[:, 0]

    def forward(self, noisy: Tensor, steps: Tensor, mask: Tensor, summary: Tensor) -> Tensor:
        """The clean, standardised pair, (B, 2, T, 262)."""
        style, mask = (
            part[:, None].expand(-1, 2, -1).flatten(0, 1)
            for part in (self.timestep(steps) + self.pooled(summary), mask)
        )
        x = with_positions(in_float32(self.enter, noisy.flatten(0, 1)))
        for block in self.blocks:
            x = block(x, style[:, None], mask)
        return in_float32(self.leave, x).view_as(noisy)


class Sampler(Method):
    settings: Settings

    @torch.no_grad()
    def sample(self, pairs: Pairs, text: Text, kept: Tensor | None = None, tick: Tick = lambda: None) -> Pairs:
        network, frame = self.networks["body"], InterGenFrame(pairs)
        given = twice(pairs.mask), with_and_without(network.summary(text))
        known = network.scaler(frame.features())

        def denoise(noisy: Tensor, step: int) -> Tensor:
            tick()
            clean = guided(network(twice(noisy), timesteps(step, given[0]), *given), self.settings.guidance)
            actor = (known if self.settings.inpaint else clean)[:, ACTOR]
            return torch.stack([actor, keeping(clean[:, REACTOR], known[:, REACTOR], kept)], dim=1)

        clean = ddim(denoise, torch.randn_like(known), even_steps(self.settings.sampling_steps))
        return frame.restore(network.scaler.restore(clean))
