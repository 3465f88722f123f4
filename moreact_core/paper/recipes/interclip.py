"""Training InterCLIP, with CLIP's symmetric loss."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from moreact_core.paper.evaluators.interclip import Settings, motion_input, read_released, stages, text_input
from moreact_core.paper.recipes.stage import ResearchStage
from moreact_core.training.recipe import Batch

__all__ = ["Settings", "build", "stages"]


class InterClipStage(ResearchStage):
    family = "interclip"

    def initialise(self, folder: Path) -> None:
        """Also from the released checkpoint."""
        if folder.is_file():
            self.network.load_state_dict(read_released(folder, self.settings).state_dict())
        else:
            super().initialise(folder)

    def batch(self, split: str, size: int, generator: torch.Generator) -> Batch:
        cut = self.windows(split).draw(size)
        features, mask = motion_input(cut.pairs)
        return {"features": features, "mask": mask, "text": text_input(cut, self.table, self.settings)}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        logits = self.network.embed_text(batch["text"]) @ self.network.embed_motion(batch["features"], batch["mask"]).T
        own = torch.arange(len(logits), device=logits.device)
        loss = (F.cross_entropy(logits, own) + F.cross_entropy(logits.T, own)) / 2
        return {"loss": loss, "top1": (logits.argmax(1) == own).float().mean()}


build = InterClipStage
