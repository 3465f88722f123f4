"""Training the critic, which tells whether a take carries out its words."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from moreact_core.data.prepared import Prepared
from moreact_core.features import channels as ft
from moreact_core.models.critic import Critic
from moreact_core.models.default import Shape
from moreact_core.training.default_windows import CUT_DICE, TEXT_DICE, TEXTS, WindowSource
from moreact_core.training.model_folder import read_weights, write_critic
from moreact_core.training.recipe import Batch, Stage

_TEMPERATURE = 0.08
_SYNONYMOUS = 0.85  # the cosine between two sentences above which neither is a wrong answer for the other's motion
_POSE_NOISE = 0.12  # of each channel, fixed over a window, so that a performer's bearing does not name the take


class CriticStage(Stage):
    def __init__(self, shape: Shape, data: Prepared, device: torch.device) -> None:
        super().__init__()
        self.critic, self.source = Critic(shape), WindowSource(data, device, whole_body=True)
        self.samples = len(self.source.pairs["train"])

    def batch(self, split: str, size: int, generator: torch.Generator) -> Batch:
        pairs = self.source.pairs[split]
        return {
            "pairs": pairs[torch.randint(len(pairs), (size,), device=pairs.device)],
            "cut": torch.rand(size, CUT_DICE, device=pairs.device),
            "text": torch.rand(size, TEXTS, TEXT_DICE, device=pairs.device),
        }

    def _meanings(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Of each window's first beat and of its words, and (B, B) which other words fit it as well."""
        with torch.no_grad(), torch.autocast(batch["pairs"].device.type, enabled=False):
            w = self.source.windows(batch["pairs"], batch["cut"], batch["text"], ft.WINDOW, self.training, fresh=True)
            inputs = ft.critic_inputs(w.trajectory, w.actor, w.body)
            if self.training:
                inputs = inputs + _POSE_NOISE * (torch.randn_like(inputs[:, :1]) + 0.3 * torch.randn_like(inputs))
            frames = (w.mask & (w.prompts.spans[..., 0] > 0))[:, :: self.critic.shape.patch]
            sentences = w.prompts.texts[:, 0]
            alike = (sentences @ sentences.T > _SYNONYMOUS) | (w.actions[:, None] == w.actions)
        words = self.critic.text(w.prompts.words, w.prompts.owners[:, 0] > 0)
        return self.critic.motion(inputs, frames), words, alike

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        motions, words, alike = self._meanings(batch)
        with torch.autocast(motions.device.type, enabled=False):
            own = torch.arange(len(alike), device=alike.device)
            odds = motions @ words.T / _TEMPERATURE - 1e4 * (alike & (own[:, None] != own))
            loss = (F.cross_entropy(odds, own) + F.cross_entropy(odds.T, own)) / 2
            return {"loss": loss, "top1": (odds.argmax(1) == own).float().mean()}

    def export(self, folder: Path) -> None:
        write_critic(folder, self.critic)

    def initialise(self, folder: Path) -> None:
        if (folder / "critic.safetensors").exists():  # formats 1 and 2 have none
            read_weights(folder, "critic", self.critic)
