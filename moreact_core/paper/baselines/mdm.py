"""MDM (Tevet et al., 2023) as the paper adapts it: the actor's features are joined to the reactor's on every frame."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from moreact_core.features import humanml3d as features
from moreact_core.generate.diffusion import ALPHA_BAR, NOISE, SIGNAL, TRAINING_STEPS
from moreact_core.models.blocks import TimestepEmbedding, with_positions
from moreact_core.models.settings import Diffusion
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


@dataclass(frozen=True)
class Settings(Diffusion):
    backbone: Literal["transformer", "gru"] = "transformer"
    hidden: int = 1024
    sampling_steps: int = TRAINING_STEPS
    guidance: float = 2.5


def stages(settings: Settings) -> tuple[str, ...]:
    return ("body",)


class Network(nn.Module):
    def __init__(self, settings: Settings, stage: str, text_width: int) -> None:
        super().__init__()
        width, self.recurrent = settings.width, settings.backbone == "gru"
        self.scaler, self.actor_scaler = Scaler(features.GROUPS), Scaler(features.GROUPS)
        self.timestep = TimestepEmbedding(width)
        self.pooled = nn.Linear(text_width, width)
        self.enter = nn.Linear(2 * features.WIDTH + width * self.recurrent, width)
        self.backbone = (
            nn.GRU(width, width, settings.blocks, batch_first=True)
            if self.recurrent
            else Encoder(settings, settings.blocks)
        )
        self.leave = nn.Linear(width, features.WIDTH)

    def forward(self, noisy: Tensor, steps: Tensor, mask: Tensor, actor: Tensor, pooled: Tensor) -> Tensor:
        """The clean, standardised reactor."""
        token = (self.timestep(steps) + self.pooled(pooled)).float()[:, None]
        frames = torch.cat([self.actor_scaler(actor), noisy], dim=-1)
        if self.recurrent:
            frames = torch.cat([frames, token.expand(-1, noisy.shape[1], -1)], dim=-1)
            # Autocast runs cuDNN's GRU in float16, even for bfloat16, and the lower layers' gradients vanish.
            x, _ = in_float32(self.backbone, with_positions(in_float32(self.enter, frames)))
        else:
            x = with_positions(torch.cat([token, in_float32(self.enter, frames)], dim=1))
            x = self.backbone(x, nn.functional.pad(mask, (1, 0), value=True))[:, 1:]
        return in_float32(self.leave, x)


def ancestral_step(noisy: Tensor, clean: Tensor, step: int, following: int) -> Tensor:
    """A draw from q(x_following | x_step, x_0)."""
    alpha = ALPHA_BAR[step] / ALPHA_BAR[following]
    share = (1 - alpha) / NOISE[step] ** 2
    mean = float(SIGNAL[following] * share) * clean + float(alpha**0.5 * (NOISE[following] / NOISE[step]) ** 2) * noisy
    return mean + float(NOISE[following] * share**0.5) * torch.randn_like(noisy)


class Sampler(Method):
    settings: Settings

    @torch.no_grad()
    def sample(self, pairs: Pairs, text: Text, kept: Tensor | None = None, tick: Tick = lambda: None) -> Pairs:
        network = self.networks["body"]
        given = twice(pairs.mask), twice(pairs.features(ACTOR)), with_and_without(text.pooled)
        known = network.scaler(pairs.features(REACTOR))

        def denoise(noisy: Tensor, step: int) -> Tensor:
            tick()
            output = network(twice(noisy), timesteps(step, given[0]), *given)
            return keeping(guided(output, self.settings.guidance), known, kept)

        steps = np.linspace(TRAINING_STEPS - 1, 0, self.settings.sampling_steps).round().astype(int).tolist()
        noisy = torch.randn_like(known)
        for step, following in pairwise(steps):
            noisy = ancestral_step(noisy, denoise(noisy, step), step, following)
        return pairs.with_reactor_features(network.scaler.restore(denoise(noisy, steps[-1])))
