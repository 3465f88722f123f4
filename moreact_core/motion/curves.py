"""Smoothing, easing and fitting of values over time."""

import math

import numpy as np
from array_api_compat import array_namespace, device

from moreact_core.motion.skeleton import Array


def smooth(values: Array, sigma: float, bounds: tuple[Array, Array] | None = None) -> Array:
    """A Gaussian filter along the first axis that keeps a steady slope at the ends. On the array API.

    Where several takes lie end to end, `bounds` gives the first and last frame of each frame's take.
    """
    xp = array_namespace(values)
    radius, count = math.ceil(2.5 * sigma), values.shape[0]
    weights = [math.exp(-0.5 * (lag / sigma) ** 2) for lag in range(-radius, radius + 1)]

    def extended(frames: Array, first: Array, last: Array) -> Array:
        edge = xp.minimum(xp.maximum(frames, first), last)
        return 2 * values[edge] - values[xp.minimum(xp.maximum(2 * edge - frames, first), last)]

    frames, total = xp.arange(-radius, count + radius, device=device(values)), xp.zeros_like(values)
    whole: Array = None if bounds else extended(frames, frames * 0, frames * 0 + count - 1)
    for start, weight in enumerate(weights):
        shifted = slice(start, start + count)
        total += weight * (extended(frames[shifted], *bounds) if bounds else whole[shifted])
    return total / sum(weights)


def envelope(values: Array, sigma: float) -> Array:
    """A smooth curve along the first axis that stays at or above `values`, which are not negative."""
    radius = math.ceil(2.5 * sigma)
    padded = np.pad(values, [(2 * radius, 2 * radius)] + [(0, 0)] * (values.ndim - 1))
    widened = np.lib.stride_tricks.sliding_window_view(padded, 2 * radius + 1, axis=0).max(-1)
    return smooth(widened, sigma)[radius:-radius]


def ease(share: Array) -> Array:
    """From 0 to 1 as `share` goes from 0 to 1, starting and ending at rest."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def pulse(frames: int, start: float, end: float, rise: float, fall: float) -> Array:
    """1 from frame `start` to frame `end`, eased in over the `rise` frames before and out over the `fall` after."""
    time = np.arange(frames, dtype=np.float32)
    return ease((time - start) / rise + 1) * ease((end - time) / fall + 1)


def runs(mask: Array) -> list[tuple[int, int]]:
    """The start and exclusive end of each stretch of true values."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], mask, [0]]).astype(np.int8)))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def _solve_tridiagonal(diagonal: Array, coupling: Array, right: Array) -> Array:
    """By parallel cyclic reduction, with −`coupling` beside the diagonal. SciPy's would add 40 MB to the add-on."""
    lag = 1
    while len(coupling):  # it ties each row to the one `lag` on
        down, up, before = coupling / diagonal[:-lag], coupling / diagonal[lag:], right
        diagonal, right = diagonal.copy(), right.copy()
        diagonal[lag:] -= down * coupling
        diagonal[:-lag] -= up * coupling
        right[lag:] += down * before[:-lag]
        right[:-lag] += up * before[lag:]
        coupling, lag = up[:-lag] * coupling[lag:], 2 * lag
    return right / diagonal


def fit(values: Array, value_weights: Array, steps: Array, step_weights: Array) -> Array:
    """The (T, n) curve nearest, by weighted least squares, to `values` and to the T − 1 `steps` between frames."""
    if len(values) == 1:
        return values
    coupling = np.zeros(len(values) - 1) + step_weights
    diagonal = np.zeros(len(values)) + value_weights
    diagonal[1:] += coupling
    diagonal[:-1] += coupling
    pull = values * np.asarray(value_weights, dtype=float)[..., None]
    push = steps * np.asarray(step_weights)[..., None]
    pull[1:] += push
    pull[:-1] -= push
    return _solve_tridiagonal(diagonal[:, None], coupling[:, None], pull).astype(np.float32)
