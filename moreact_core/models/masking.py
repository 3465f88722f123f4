"""Means over the frames that count. `mask` is (B, T)."""

from torch import Tensor


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """The mean of (B, ...) `values` where `mask`, which has their leading axes, is true."""
    weights = mask.reshape(*mask.shape, *[1] * (values.ndim - mask.ndim)).expand_as(values).float()
    return (values * weights).flatten(1).sum(1) / weights.flatten(1).sum(1).clamp(min=1)


def velocities(joints: Tensor) -> Tensor:
    return joints[:, 1:] - joints[:, :-1]


def moving(mask: Tensor) -> Tensor:
    """The mask of `velocities`."""
    return mask[:, 1:] & mask[:, :-1]
