"""Teaching a denoiser to cover in one unguided step what its former self covers in several guided ones."""

from dataclasses import dataclass

import torch
from torch import Tensor

from moreact_core.features import channels as ft
from moreact_core.generate.diffusion import LAST_SHARE, guide, shifted_steps
from moreact_core.generate.folder import Sampling
from moreact_core.generate.runtime import DISTILLED_STEPS, distilled_input, guidance_shares
from moreact_core.models.default import Network, Prompts

DISTIL_DICE = 4
_SUBSTEPS = 4  # of the teacher in each of the student's steps
_GUIDANCE = (1.0, 3.6)  # the range of scales that the student learns
_GUIDED_ABOVE = 0.15  # the share of the way to noise below which guidance only adds jitter
_CLEAN = 0.02  # the share at which the teacher's last estimate is taken
_PREVIEW_SHARE = 0.25  # of the lessons that are for the fewest steps


@dataclass(frozen=True)
class Lesson:
    noisy: Tensor
    step: Tensor
    distilled: Tensor  # what the student is told of the sampler
    target: Tensor


class Teacher:
    def __init__(self, network: Network, stage: str, how: Sampling, signal: Tensor, noise: Tensor) -> None:
        self.network, self.stage, self.signal, self.noise = network.eval().requires_grad_(False), stage, signal, noise
        self.shares = torch.tensor(guidance_shares(stage, how), device=signal.device)
        self.coolest = how.trajectory_temperature if stage == "trajectory" else 1.0

    def _level(self, share: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        step = shifted_steps(share, ft.SHIFT[self.stage]).long()
        return step, self.signal[step, None, None], self.noise[step, None, None]

    @torch.no_grad()
    def lesson(self, clean: Tensor, context: Tensor, prompts: Prompts, mask: Tensor, dice: Tensor) -> Lesson:
        """One step of the student's sampler for each window. `dice` is (B, DISTIL_DICE)."""
        steps = torch.where(dice[:, 0] < _PREVIEW_SHARE, float(min(DISTILLED_STEPS)), float(max(DISTILLED_STEPS)))
        number, stride = (dice[:, 1] * steps).floor(), (1 - LAST_SHARE / steps) / (steps - 1)
        start, last = 1 - number * stride, number == steps - 1
        end = torch.where(last, _CLEAN, start - stride)
        scale = _GUIDANCE[0] + dice[:, 2] * (_GUIDANCE[1] - _GUIDANCE[0])
        warmth = torch.where(number == 0, self.coolest + dice[:, 3] * (1 - self.coolest), 1)[:, None, None]
        step, signal, noise = self._level(start)
        noisy = signal * clean + noise * warmth * torch.randn_like(clean)

        both = Prompts(*(torch.cat([part, part]) for part in prompts))
        both = both._replace(spans=torch.cat([prompts.spans, 0 * prompts.spans]))
        conditions, x = self.network.conditions(torch.cat([context, context]), *both), noisy
        for substep in range(_SUBSTEPS):
            share = torch.lerp(start, end, substep / _SUBSTEPS)
            now, a, b = self._level(share)
            _, next_a, next_b = self._level(torch.lerp(start, end, (substep + 1) / _SUBSTEPS))
            if substep == _SUBSTEPS - 1:
                next_a, next_b = (
                    torch.where(last[:, None, None], 1, next_a),
                    torch.where(last[:, None, None], 0, next_b),
                )
            plain = clean.new_zeros(2 * len(x), 3)
            told, untold = self.network.denoiser(
                torch.cat([x, x]), torch.cat([now, now]), *conditions, plain, torch.cat([mask, mask])
            ).chunk(2)
            estimate = guide(told, untold, 1 + ((scale - 1) * (share > _GUIDED_ABOVE))[:, None, None] * self.shares)
            x = next_a * estimate + next_b / b * (x - a * estimate)
        # The estimate from which one DDIM step lands where the teacher did.
        target = (x - next_b / noise * noisy) / (next_a - next_b / noise * signal)
        return Lesson(noisy, step, torch.stack(distilled_input(steps, scale), dim=-1), target)
