"""The losses of InterGen and ReMoS, for the baseline and for table E.2. Arguments are as in `losses`."""

import torch
from torch import Tensor

from moreact_core.features.intergen_layout import hip_facing
from moreact_core.models.masking import masked_mean
from moreact_core.motion.rotations import length
from moreact_core.motion.skeleton import PARENTS
from moreact_core.paper.networks import losses
from moreact_core.paper.networks.losses import distances

# InterGen's weights, and the metres below which its two distance terms apply.
_VELOCITY, _BONES, _FEET, _DISTANCE_MAP, _AFFINITY, _ORIENTATION = 30, 10, 30, 3, 3, 0.01
_NEAR, _TOUCHING = 1.0, 0.1
_REMOS = 10
_AXES = 3  # InterGen averages over x, y and z where the paper's equations sum


def _frame_by_frame(values: Tensor, chosen: Tensor, mask: Tensor) -> Tensor:
    """The mean over each frame's `chosen` joint pairs, then over the frames."""
    return masked_mean(masked_mean(values.flatten(0, 1), chosen.flatten(0, 1)).view_as(mask), mask)


def intergen_interaction(predicted: Tensor, true: Tensor, mask: Tensor) -> Tensor:
    """The distance map, joint affinity and relative orientation of (B, 2, T, 22, 3) pairs."""
    made, real = distances(*predicted.unbind(1)), distances(*true.unbind(1))
    turn = (hip_facing(predicted) - hip_facing(true)).diff(dim=1)[:, 0]
    return (
        _DISTANCE_MAP * _frame_by_frame((made - real).square(), made < _NEAR, mask)
        + _AFFINITY * _frame_by_frame(made.square(), real < _TOUCHING, mask)
        # The mean squared difference of the two turning quaternions' w and y, taken the short way round.
        + _ORIENTATION * masked_mean(1 - (turn / 2).cos().abs(), mask)
    )


def _bone_lengths(joints: Tensor) -> Tensor:
    parents = torch.stack([joints[:, :, parent] for parent in PARENTS[1:]], dim=2)
    return length(joints[:, :, 1:] - parents)


def intergen_geometry(predicted: Tensor, true: Tensor, mask: Tensor) -> Tensor:
    """Velocity, bone length and foot contact of one person."""
    return (
        _VELOCITY / _AXES * losses.velocity(predicted, true, mask)
        + _BONES * losses.reconstruction(_bone_lengths(predicted), _bone_lengths(true), mask)
        + _FEET / _AXES * losses.foot_skating(predicted, mask)
    )


def remos_interaction(predicted: Tensor, true: Tensor, actor: Tensor, mask: Tensor) -> Tensor:
    """The error in the distance between namesake joints, weighted by exp(−true distance)."""
    real = length(true - actor)
    return _REMOS * masked_mean((-real).exp() * (length(predicted - actor) - real).abs(), mask)
