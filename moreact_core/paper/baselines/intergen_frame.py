"""The frame in which InterGen and InterCLIP see a pair."""

import torch
from torch import Tensor

from moreact_core.features import intergen_layout as layout
from moreact_core.features.humanml3d import turned
from moreact_core.motion.skeleton import PELVIS
from moreact_core.paper.networks.pairs import Pairs


class InterGenFrame:
    """The first person starts at the origin with hips facing +Z, and each person's lowest joint is on the floor."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        heights = pairs.joints[..., 1].masked_fill(~pairs.mask[:, None, :, None], torch.inf)
        floors, first = heights.amin((2, 3)), pairs.joints[:, :1, 0]
        x, z = (first[:, :, PELVIS, axis].expand_as(floors) for axis in (0, 2))
        self.origins = torch.stack([x, floors, z], dim=-1)[:, :, None, None]
        self.yaw = layout.hip_facing(first)[..., None]

    def features(self) -> Tensor:
        """(B, 2, T, 262)."""
        joints, rotations, mask = self.pairs
        return layout.encode(turned(joints - self.origins, -self.yaw), rotations, mask[:, None])

    def restore(self, features: Tensor) -> Pairs:
        """Generated features, in the frame of the pairs. Both people stand on the first one's floor."""
        joints = turned(layout.joints_of(features), self.yaw) + self.origins[:, :1]
        return Pairs(joints, layout.rotations_of(features), self.pairs.mask)
