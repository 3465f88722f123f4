"""The noise schedule and the DDIM sampler that every model shares, on the array API."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from array_api_compat import array_namespace

from moreact_core.motion.skeleton import Array

TRAINING_STEPS = 1000
LAST_SHARE = 0.4  # of one step's share of the way to noise, at which the default model makes its last estimate


def _cosine_schedule(offset: float = 0.008, largest_beta: float = 0.999) -> Array:
    curve = np.cos((np.arange(TRAINING_STEPS + 1) / TRAINING_STEPS + offset) / (1 + offset) * np.pi / 2) ** 2
    return np.cumprod(np.maximum(curve[1:] / curve[:-1], 1 - largest_beta))


ALPHA_BAR = _cosine_schedule()
SIGNAL, NOISE = np.sqrt(ALPHA_BAR), np.sqrt(1 - ALPHA_BAR)  # x_t = SIGNAL[t] x_0 + NOISE[t] ε


def even_steps(count: int, first: int = 980) -> list[int]:
    """`count` timesteps from `first` down. Fifty give 980, 960, …, 0."""
    last = max(first // count - 20, 0)
    return [round(step) for step in np.linspace(first, last, count)]


def shifted_steps(shares: Array, shift: float) -> Array:
    """Timesteps for `shares` from 0 (clean) to 1 (noise), crowded towards noise by `shift`. On the array API.

    Neighbouring frames say nearly the same, so what a motion is gets settled at much higher noise than in an image.
    """
    xp, angles = array_namespace(shares), shares * (np.pi / 2)
    return xp.round(xp.atan2(shift * xp.sin(angles), xp.cos(angles)) * (2 / np.pi * (TRAINING_STEPS - 1)))


def clean_from_noise(noisy: Array, noise: Array, step: int) -> Array:
    """The x_0 that a prediction of ε implies."""
    return (noisy - float(NOISE[step]) * noise) / float(SIGNAL[step])


def guide(conditional: Array, unconditional: Array, scale: float | Array) -> Array:
    """Classifier-free guidance, by one scale or by one for each channel."""
    return unconditional + scale * (conditional - unconditional)


def ddim(
    denoise: Callable[[Array, int], Array],
    noise: Array,
    steps: Sequence[int],
    eta: float = 0.0,
    draws: Iterable[Array] = (),
) -> Array:
    """`denoise(x_t, t)` returns x_0, with any guidance and inpainting applied.

    With `eta` above 0, each step swaps part of its noise for the next of `draws`; at 1 that is ancestral sampling.
    """
    noisy, fresh = noise, iter(draws)
    for step, following in pairwise(steps):
        clean = denoise(noisy, step)
        swapped = eta**2 * (1 - (SIGNAL[step] * NOISE[following] / SIGNAL[following] / NOISE[step]) ** 2)
        kept = float(NOISE[following] / NOISE[step] * (1 - swapped) ** 0.5)
        noisy = kept * noisy + float(SIGNAL[following] - kept * SIGNAL[step]) * clean
        if eta:
            noisy = noisy + float(NOISE[following] * swapped**0.5) * next(fresh)
    return denoise(noisy, steps[-1])
