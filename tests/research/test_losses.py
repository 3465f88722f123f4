"""Each loss on a case small enough to work out from its equation."""

from math import cos, exp, pi

import pytest
import torch
from pytest import approx

from moreact_core.data.prepared import Prepared
from moreact_core.motion.skeleton import REST_JOINTS
from moreact_core.paper.baselines import losses as baseline_losses
from moreact_core.paper.networks import losses
from moreact_core.paper.recipes.paper import PaperStage
from moreact_core.training.config import load_config


def along_x(*frames):
    """One sample: each frame lists its joints' x."""
    return torch.tensor([frames], dtype=torch.float32)[..., None] * torch.tensor([1.0, 0, 0])


def mask(*flags):
    return torch.tensor([flags]).bool()


def standing(frames):
    return torch.tensor(REST_JOINTS).repeat(1, frames, 1, 1)


def test_reconstruction_is_the_mean_over_real_frames():
    predicted = torch.tensor([[[1.0, 2], [3, 0], [99, 99]]])
    assert losses.reconstruction(predicted, 0 * predicted, mask(1, 1, 0)) == approx((1 + 4 + 9) / 4)


def test_foot_skating_equations_13_and_14():
    joints = standing(2)
    joints[0, 1, 7, 0] += 0.02  # low and slow: counts
    joints[0, 1, 10, 0] += 0.05  # too fast for equation 13
    joints[0, :, 8, 1] = 0.5  # too high
    joints[0, 1, 8, 0] += 0.01
    assert losses.foot_skating(joints, mask(1, 1)) == approx(0.02**2 / 2, rel=1e-4)  # with the still toe 11
    told = torch.tensor([[[False, True, False, False]]])
    assert losses.foot_skating(joints, mask(1, 1), told) == approx(0.05**2, rel=1e-4)
    assert losses.foot_skating(joints + 1, mask(1, 1)) == 0  # no contact is not 0/0


def test_velocity_rotation_and_trajectory_equations_15_to_17():
    predicted, true, real = (
        along_x([0, 0], [1, 2], [1, 5], [9, 9]),
        along_x([1, 0], [1, 0], [3, 0], [0, 0]),
        mask(1, 1, 1, 0),
    )
    assert losses.velocity(predicted, true, real) == approx((1 + 4 + 4 + 9) / (2 * 2))
    assert losses.trajectory(predicted, true, real) == approx((1 + 0 + 4) / 3)
    assert losses.rotation(torch.tensor([[0.5, 1, 0, 9]]), torch.zeros(1, 4), real) == approx(1.25 / 3)


@pytest.mark.parametrize("sign", [1, -1])
def test_interaction_equations_5_6_and_11(sign):
    # One reactor joint; the actor's are at 0 and 3, and only the first is within c.
    predicted, true, actor = along_x([0.8], [0.25]), along_x([0.5], [0.5]), along_x([0, 3], [0, 3])

    def sigma(near):
        return exp(sign * near) / (exp(sign * near) + exp(sign * (3 - near)))

    first = (sigma(0.8) + sigma(0.5)) * (1 / 0.8 + 1 / 0.5) * 0.3**2
    second = (sigma(0.25) + sigma(0.5)) * (1 / 0.25 + 1 / 0.5) * 0.25**2
    position, velocity = losses.interaction(predicted, true, actor, mask(1, 1), softmax_sign=sign)
    assert position == approx((first + second) / 2, rel=1e-5)
    assert velocity == approx((sigma(0.8) + sigma(0.5)) * 0.55**2, rel=1e-5)
    assert losses.interaction(predicted, true, actor, mask(1, 0), softmax_sign=sign) == (approx(first, rel=1e-5), 0)


def test_interaction_is_finite_when_joints_coincide_and_zero_when_apart():
    predicted, actor = along_x([0], [0]).requires_grad_(), along_x([0], [0])
    position, _ = losses.interaction(predicted, actor + torch.tensor([0.1, 0, 0]), actor, mask(1, 1))
    position.backward()
    assert position.item() == approx(2 * (100 + 10) * 0.1**2, rel=1e-4)
    assert predicted.grad.isfinite().all()
    assert losses.interaction(predicted, actor + 5, actor, mask(1, 1)) == (0, 0)


def test_remos_weights_namesake_joints():
    loss = baseline_losses.remos_interaction(along_x([0.7, 2]), along_x([0.5, 4]), along_x([0, 1]), mask(1))
    assert loss == approx(10 * (exp(-0.5) * 0.2 + exp(-3) * 2) / 2, rel=1e-5)


def test_intergens_losses():
    actor = along_x([0, 50, 40])
    true, predicted = (torch.stack([actor, along_x([x, 90, 80])], dim=1) for x in (0.05, 0.25))
    assert baseline_losses.intergen_interaction(predicted, true, mask(1)) == approx(3 * 0.2**2 + 3 * 0.25**2, rel=1e-4)
    about = torch.stack([actor, along_x([0.05, 80, 90])], dim=1)
    turned = 0.01 * ((1 - cos(pi / 2)) ** 2 + 1) / 2
    assert baseline_losses.intergen_interaction(about, true, mask(1)) == approx(3 * 0.05**2 + turned, rel=1e-4)
    longer = standing(2)
    longer[0, :, 20] += 0.1 * torch.nn.functional.normalize(longer[0, :, 20] - longer[0, :, 18], dim=-1)
    assert baseline_losses.intergen_geometry(longer, standing(2), mask(1, 1)) == approx(10 * 0.1**2 / 21, rel=1e-4)


def test_equation_7_applies_geometry_up_to_the_threshold(prepared, tiny):
    stage = PaperStage(load_config("paper", tiny).recipe, "body", Prepared(prepared), torch.device("cpu")).eval()
    batch = stage.batch("train", 4, torch.manual_seed(0))
    with torch.no_grad():
        at, above = (stage({**batch, "steps": torch.full((4,), step)}) for step in (700, 701))
    assert above["loss"] == above["reconstruction"] == approx(7 * batch["clean"].square().mean().item(), rel=1e-4)
    assert min(at["velocity"], at["rotation"], at["trajectory"]) > 0
    assert at["loss"] == approx(sum(value for name, value in at.items() if name != "loss"))
