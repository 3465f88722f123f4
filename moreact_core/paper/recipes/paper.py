"""Training the paper's two stages (section 3.3)."""

import torch
from torch import Tensor

from moreact_core.features.humanml3d import TRAJECTORY, YAW, joints_of
from moreact_core.motion.motion import Motion
from moreact_core.paper.baselines import losses as baseline_losses
from moreact_core.paper.networks import losses
from moreact_core.paper.networks.moreact import Losses, Settings, stages
from moreact_core.paper.networks.pairs import ACTOR, REACTOR
from moreact_core.paper.networks.sampler import PlainSampler
from moreact_core.paper.recipes.stage import DiffusionStage
from moreact_core.training.recipe import Batch

__all__ = ["Settings", "build", "stages"]
_CONDITIONS = ("text", "actor", "trajectory")


def geometric_losses(
    weights: Losses, predicted: Tensor, true: Tensor, actor: Tensor, mask: Tensor
) -> dict[str, Tensor]:
    """The weighted terms of L_K and L_I for each sample, from (B, T, 263) features in their own units."""
    made, real, other = joints_of(predicted), joints_of(true), joints_of(actor)
    terms = {}
    if kinematic := weights.kinematic:
        terms["foot"] = kinematic * weights.foot * losses.foot_skating(made, mask)
        terms["velocity"] = kinematic * weights.velocity * losses.velocity(made, real, mask)
        terms["rotation"] = kinematic * weights.rotation * losses.rotation(predicted[..., YAW], true[..., YAW], mask)
        terms["trajectory"] = kinematic * weights.trajectory * losses.trajectory(made, real, mask)
    if not weights.interaction:
        return terms
    if weights.interaction_kind == "weighted":
        position, velocity = losses.interaction(made, real, other, mask, weights.within, weights.softmax_sign)
        interaction = weights.interaction_position * position + weights.interaction_velocity * velocity
    elif weights.interaction_kind == "intergen":
        interaction = baseline_losses.intergen_interaction(
            torch.stack([other, made], dim=1), torch.stack([other, real], dim=1), mask
        )
    else:
        interaction = baseline_losses.remos_interaction(made, real, other, mask)
    return {**terms, "interaction": weights.interaction * interaction}


class PaperStage(DiffusionStage):
    family = "paper"
    settings: Settings

    def batch(self, split: str, size: int, generator: torch.Generator) -> Batch:
        cut = self.windows(split).draw(size)
        actor, reactor = cut.pairs.features(ACTOR), cut.pairs.features(REACTOR)
        clean = self.network.scaler(reactor[..., : self.network.channels])
        return {**self.noised(clean, cut, _CONDITIONS), "actor": actor, "reactor": reactor}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        network, weights, mask = self.network, self.settings.losses, batch["mask"]
        present = {name: batch[f"has_{name}"] for name in _CONDITIONS}
        context = network.encode(self.text_of(batch), batch["actor"], batch["reactor"][..., TRAJECTORY], mask, present)
        output = network(batch["noisy"], batch["steps"], mask, context)
        error = losses.reconstruction(output, batch["noise" if network.predicts_noise else "clean"], mask).mean()
        if self.stage == "trajectory":
            return {"loss": error}
        geometric = geometric_losses(weights, network.scaler.restore(output), batch["reactor"], batch["actor"], mask)
        late = batch["steps"] <= weights.threshold  # equation 7
        terms = {name: (value * late).mean() for name, value in geometric.items()}
        terms["reconstruction"] = weights.reconstruction * error
        return {"loss": torch.stack(list(terms.values())).sum(), **terms}

    def preview(self, generator: torch.Generator) -> tuple[Motion, Motion]:
        """The real poses on a sampled trajectory, or sampled poses on the real trajectory."""
        cut = self.windows("val").draw(1)
        sampler = PlainSampler(self.settings, {self.stage: self.network})
        reactor = cut.pairs.features(REACTOR)
        path = reactor[..., TRAJECTORY] if "trajectory" in self.network.conditions else None
        noise = {self.stage: torch.randn_like(reactor[..., : self.network.channels])}
        reactor[..., : self.network.channels] = sampler.reactor(cut.pairs, self.text(cut), noise, path=path)
        return cut.motions(cut.pairs.with_reactor_features(reactor), 0, self.data.fps)


build = PaperStage
