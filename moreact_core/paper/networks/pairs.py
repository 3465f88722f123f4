"""Batches of pairs and of text, in the form that every research model and evaluator exchanges."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from moreact_core.features import humanml3d as features
from moreact_core.motion import ik
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import ANKLES, WRISTS

ACTOR, REACTOR = 0, 1


class Text(NamedTuple):
    tokens: Tensor  # (B, S, C)
    mask: Tensor  # (B, S)
    pooled: Tensor  # (B, C)


class Pairs(NamedTuple):
    joints: Tensor  # (B, 2, T, 22, 3)
    rotations: Tensor  # (B, 2, T, 21, 6)
    mask: Tensor  # (B, T), false on the padding

    @classmethod
    def of(cls, actor: Motion, reactor: Motion, device: torch.device) -> Pairs:
        joints = np.stack([actor.joints, reactor.joints])
        rotations = rot.to_6d(np.stack([actor.rotations, reactor.rotations])[:, :, 1:])
        return cls(
            *(torch.as_tensor(part, device=device)[None] for part in (joints, rotations, np.full(len(actor), True)))
        )

    def features(self, who: int) -> Tensor:
        """(B, T, 263)."""
        return features.encode(self.joints[:, who], self.rotations[:, who], self.mask)

    def with_reactor(self, joints: Tensor, rotations: Tensor) -> Pairs:
        return Pairs(
            torch.stack([self.joints[:, ACTOR], joints], dim=1),
            torch.stack([self.rotations[:, ACTOR], rotations], dim=1),
            self.mask,
        )

    def with_reactor_features(self, values: Tensor) -> Pairs:
        return self.with_reactor(features.joints_of(values), features.rotations_of(values))

    def swapped(self, which: Tensor) -> Pairs:
        """With the two people exchanged in the samples where `which` (B,) is true."""
        return Pairs(exchanged(self.joints, which), exchanged(self.rotations, which), self.mask)

    def motion(self, index: int, who: int, like: Motion) -> Motion:
        """One person on `like`'s body, with limbs bent so that wrists and ankles are where `joints` has them."""
        frames = int(self.mask[index].sum())
        joints, rotations = (part[index, who, :frames].cpu().numpy() for part in (self.joints, self.rotations))
        return ik.reach(features.posed(joints, rotations, like), {end: joints[:, end] for end in ANKLES + WRISTS})


def exchanged(people: Tensor, which: Tensor) -> Tensor:
    """(B, 2, ...) with its second axis reversed where `which` (B,) is true."""
    return torch.where(which.reshape(-1, *[1] * (people.ndim - 1)), people.flip(1), people)


def coins(count: int, device: torch.device, chance: float = 0.5) -> Tensor:
    return torch.rand(count, device=device) < chance


class Scaler(nn.Module):
    """Standardises features. As in HumanML3D, the channels of a group share their mean deviation."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, groups: Sequence[slice]) -> None:
        super().__init__()
        self.groups = groups
        self.register_buffer("mean", torch.zeros(groups[-1].stop))
        self.register_buffer("deviation", torch.ones(groups[-1].stop))

    def fit(self, rows: Tensor, smallest: float = 1e-3) -> None:
        self.mean.copy_(rows.mean(0))
        for group in self.groups:
            self.deviation[group] = rows[:, group].std(0).mean().clamp(min=smallest)

    def forward(self, values: Tensor) -> Tensor:
        """Takes the first channels alone, too."""
        width = values.shape[-1]
        return (values - self.mean[:width]) / self.deviation[:width]

    def restore(self, values: Tensor) -> Tensor:
        width = values.shape[-1]
        return values * self.deviation[:width] + self.mean[:width]
