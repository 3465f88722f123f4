"""Actors as animators bring them: other proportions, keyed by hand, or looping in place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from moreact_core.data.staging.floor import solid, track
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.curves import ease
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import Array

_PARTS = (sk.HIPS, sk.KNEES, sk.ANKLES, sk.SPINE, sk.COLLARS + sk.SHOULDERS, sk.ELBOWS, sk.WRISTS, [sk.NECK, sk.HEAD])


def random_body(captured: Array, rng: np.random.Generator) -> Array:
    """Offsets between ours and the `captured` skeleton's, with each part's length varied, mostly of our size."""
    share = rng.choice([0, 1, rng.uniform(-0.4, 1)])
    offsets = share * captured / sk.body_size(captured) + (1 - share) * sk.REST_OFFSETS
    sigma = rng.choice([0.02, 0.07, 0.16], p=[0.5, 0.35, 0.15])
    for part in _PARTS:
        offsets[part] *= np.exp(rng.normal(0, sigma))
    size = 1.0 if rng.random() < 0.7 else np.exp(rng.normal(0, 0.11))
    return (offsets * size / sk.body_size(offsets)).astype(np.float32)


def hand_keyed(motion: Motion, keys: Sequence[int], rng: np.random.Generator) -> Motion:
    """Pose to pose: a few keys, eased or straight in between, some of them held."""
    every = np.cumsum(rng.integers(3, rng.integers(5, 11), len(motion)))
    spaced = [frame for frame in every[every < len(motion) - 1] if all(abs(frame - key) > 2 for key in keys)]
    frames = np.unique(np.clip([0, *spaced, *keys, len(motion) - 1], 0, len(motion) - 1))
    position = np.interp(np.arange(len(motion)), frames, np.arange(len(frames)))
    before = np.minimum(position.astype(int), len(frames) - 2)
    share = position - before
    share = share if rng.random() < 0.3 else ease(1 + (share - 1) * rng.uniform(1, 1.6))
    poses = motion[frames]
    rotations = rot.slerp(poses.rotations[before], poses.rotations[before + 1], share[:, None].astype(np.float32))
    root = motion.root.copy()
    root[:, 1] = poses.root[before, 1] * (1 - share) + poses.root[before + 1, 1] * share
    return replace(motion, rotations=rotations, root=root)


def in_place(motion: Motion, like: Motion | None = None) -> Motion:
    """With the travel taken out: its own, or that of `like`."""
    return replace(motion, root=motion.root - solid(track(like or motion)[0]))
