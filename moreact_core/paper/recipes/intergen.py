"""Training the InterGen baseline."""

import torch
from torch import Tensor

from moreact_core.features.intergen_layout import joints_of
from moreact_core.paper.baselines.intergen import Settings, stages
from moreact_core.paper.baselines.intergen_frame import InterGenFrame
from moreact_core.paper.baselines.losses import intergen_geometry, intergen_interaction
from moreact_core.paper.networks.losses import reconstruction
from moreact_core.paper.networks.pairs import Pairs, coins
from moreact_core.paper.recipes.stage import DiffusionStage
from moreact_core.training.recipe import Batch

__all__ = ["Settings", "build", "stages"]
_THRESHOLD = 700  # the last diffusion step at which the losses in metres apply


class InterGenStage(DiffusionStage):
    family = "intergen"

    def _features(self, pairs: Pairs) -> Tensor:
        """Either person may be at the origin. The streams share their weights, so the slots need no shuffling."""
        return InterGenFrame(pairs.swapped(coins(len(pairs.mask), self.device) & self.settings.swap)).features()

    def fit_scalers(self, some: list[Pairs]) -> None:
        rows = [self._features(pairs).transpose(1, 2)[pairs.mask].flatten(0, 1) for pairs in some]
        self.network.scaler.fit(torch.cat(rows))

    def batch(self, split: str, size: int, generator: torch.Generator) -> Batch:
        cut = self.windows(split).draw(size)
        return self.noised(self.network.scaler(self._features(cut.pairs)), cut)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        network, mask = self.network, batch["mask"]
        summary = network.summary(self.text_of(batch)) * batch["has_text"][:, None]
        output = network(batch["noisy"], batch["steps"], mask, summary)
        made, real = (joints_of(network.scaler.restore(part)) for part in (output, batch["clean"]))
        late = batch["steps"] <= _THRESHOLD
        share = late / late.sum().clamp(min=1)
        geometry = sum(intergen_geometry(made[:, who], real[:, who], mask) for who in range(2))
        terms = {
            "reconstruction": reconstruction(output.transpose(1, 2), batch["clean"].transpose(1, 2), mask).mean(),
            "geometry": (geometry * share).sum(),
            "interaction": (intergen_interaction(made, real, mask) * share).sum(),
        }
        return {"loss": torch.stack(list(terms.values())).sum(), **terms}


build = InterGenStage
