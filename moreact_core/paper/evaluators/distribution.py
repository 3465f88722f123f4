"""Scores of sets of embeddings, each (N, width)."""

import numpy as np

from moreact_core.motion.skeleton import Array

_Z_95 = 1.96


def _root(rows: Array) -> Array:
    """R, such that RᵀR is the covariance."""
    return np.linalg.qr((rows - rows.mean(0)) / np.sqrt(len(rows) - 1.0), mode="r")


def frechet_distance(a: Array, b: Array) -> float:
    """FID, with unbiased covariances."""
    # The trace of √(C₁C₂) is the sum of R₁R₂ᵀ's singular values, at any rank.
    first, second = _root(a), _root(b)
    shared = np.linalg.norm(first @ second.T, "nuc")
    return float(np.square(a.mean(0) - b.mean(0)).sum() + np.square(first).sum() + np.square(second).sum() - 2 * shared)


def r_precision(texts: Array, motions: Array, batch: int, top: int = 3) -> list[float]:
    """How often a text's own motion is among its nearest 1, 2, … `top` of `batch`."""
    ranks = []
    for start in range(0, len(texts) - batch + 1, batch):
        distances = np.linalg.norm(texts[start : start + batch, None] - motions[start : start + batch], axis=-1)
        ranks.append((distances.argsort(1) == np.arange(batch)[:, None]).argmax(1))
    return [float((np.concatenate(ranks) <= rank).mean()) for rank in range(top)]


def mean_distance(a: Array, b: Array) -> float:
    return float(np.linalg.norm(a - b, axis=-1).mean())


def diversity(embeddings: Array, pairs: int, random: np.random.Generator, replace: bool = False) -> float:
    """The mean distance between two independent draws of `pairs` rows."""
    first, second = (embeddings[random.choice(len(embeddings), pairs, replace)] for _ in range(2))
    return mean_distance(first, second)


def summary(values: list[float]) -> dict[str, float]:
    """The mean over repeats, and the half-width of its 95% interval as InterGen computes it."""
    return {"mean": float(np.mean(values)), "interval": float(_Z_95 * np.std(values) / np.sqrt(len(values)))}
