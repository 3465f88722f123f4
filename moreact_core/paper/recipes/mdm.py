"""Training the MDM baselines."""

import torch
from torch import Tensor

from moreact_core.paper.baselines.mdm import Settings, stages
from moreact_core.paper.networks.losses import reconstruction
from moreact_core.paper.networks.pairs import ACTOR, REACTOR
from moreact_core.paper.recipes.stage import DiffusionStage
from moreact_core.training.recipe import Batch

__all__ = ["Settings", "build", "stages"]


class MdmStage(DiffusionStage):
    family = "mdm"

    def batch(self, split: str, size: int, generator: torch.Generator) -> Batch:
        cut = self.windows(split).draw(size)
        clean = self.network.scaler(cut.pairs.features(REACTOR))
        return {**self.noised(clean, cut), "actor": cut.pairs.features(ACTOR)}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        pooled = batch["text_pooled"] * batch["has_text"][:, None]
        output = self.network(batch["noisy"], batch["steps"], batch["mask"], batch["actor"], pooled)
        return {"loss": reconstruction(output, batch["clean"], batch["mask"]).mean()}


build = MdmStage
