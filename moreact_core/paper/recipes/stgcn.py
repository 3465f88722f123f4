"""Training the ST-GCN action classifier."""

import torch
from torch import Tensor
from torch.nn import functional as F

from moreact_core.paper.evaluators.stgcn import Settings, stages
from moreact_core.paper.recipes.stage import ResearchStage
from moreact_core.training.recipe import Batch

__all__ = ["Settings", "build", "stages"]


class StgcnStage(ResearchStage):
    family = "stgcn"

    def batch(self, split: str, size: int, generator: torch.Generator) -> Batch:
        cut = self.windows(split).draw(size)
        return {"joints": cut.pairs.joints, "mask": cut.pairs.mask, "label": cut.label}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        logits = self.network.classify(self.network.embed(batch["joints"], batch["mask"]))
        accuracy = (logits.argmax(1) == batch["label"]).float().mean()
        return {"loss": F.cross_entropy(logits, batch["label"]), "accuracy": accuracy}


build = StgcnStage
