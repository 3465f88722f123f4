"""The paper's losses. Joints are (B, T, J, 3) world positions in metres, and `mask` (B, T) marks the frames that count.

Every loss is a value for each sample, (B,), and is 0 where nothing counts. Velocities are per frame.
Nothing here indexes with a list or waits for the device, so all of it can be compiled and captured in a CUDA graph.
"""

import torch
from torch import Tensor

from moreact_core.features.humanml3d import CONTACT_HEIGHTS, CONTACT_SPEED, FEET
from moreact_core.models.masking import masked_mean, moving, velocities
from moreact_core.motion.rotations import length

NEAREST = 0.01  # metres: 1/D in equation 6 is unbounded, so D counts as at least this


def reconstruction(predicted: Tensor, true: Tensor, mask: Tensor) -> Tensor:
    """Equation 1 and L_R: the mean squared error of (B, T, ...) features."""
    return masked_mean((predicted - true).square(), mask)


def foot_skating(predicted: Tensor, mask: Tensor, contacts: Tensor | None = None) -> Tensor:
    """Equations 13 and 14. `contacts` (B, T − 1, 4), in the order of `FEET`, replaces equation 13."""
    feet = torch.stack([predicted[:, :, joint] for joint in FEET], dim=2)
    squared_speed = velocities(feet).square().sum(-1)
    if contacts is None:
        low = torch.stack([feet[:, :-1, index, 1] <= height for index, height in enumerate(CONTACT_HEIGHTS)], dim=2)
        contacts = low & (squared_speed <= CONTACT_SPEED**2)
    return masked_mean(squared_speed, contacts & moving(mask)[..., None])


def velocity(predicted: Tensor, true: Tensor, mask: Tensor) -> Tensor:
    """Equation 15."""
    return masked_mean(velocities(predicted - true).square().sum(-1), moving(mask))


def rotation(predicted_yaw: Tensor, true_yaw: Tensor, mask: Tensor) -> Tensor:
    """Equation 16, on (B, T) radians."""
    return reconstruction(predicted_yaw, true_yaw, mask)


def trajectory(predicted: Tensor, true: Tensor, mask: Tensor) -> Tensor:
    """Equation 17."""
    return masked_mean((predicted[:, :, 0] - true[:, :, 0]).square().sum(-1), mask)


def distances(reactor: Tensor, actor: Tensor) -> Tensor:
    """The distance graph D, (B, T, reactor's J, actor's J)."""
    return length(actor[:, :, None] - reactor[:, :, :, None])


def interaction(
    predicted: Tensor, true: Tensor, actor: Tensor, mask: Tensor, within: float = 1.0, softmax_sign: float = 1.0
) -> tuple[Tensor, Tensor]:
    """The position loss (equations 5 and 6) and the velocity loss (equation 11).

    `within` is the threshold c. A `softmax_sign` of 1 is as printed; −1 favours near pairs, as the text intends.
    The weights carry no gradient: otherwise the loss could be lowered by moving away from the actor.
    """
    made, real = distances(predicted.detach(), actor), distances(true, actor)
    close = (real <= within) & mask[..., None, None]
    sigma = sum((softmax_sign * graph).flatten(2).softmax(-1).view_as(graph) for graph in (made, real))
    phi = 1 / made.clamp(min=NEAREST) + 1 / real.clamp(min=NEAREST)
    # The actor cancels in M̃ − M, which leaves the error of the reactor's joint i for every j.
    error = predicted - true
    position = masked_mean(sigma * phi * error.square().sum(-1)[..., None], close)
    speed_error = velocities(error).square().sum(-1)[..., None]
    return position, masked_mean(sigma[:, :-1] * speed_error, close[:, :-1] & moving(mask)[..., None, None])  # type: ignore[index]
