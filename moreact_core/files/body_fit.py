"""A body and its root rotation, from files that hold joint positions and every rotation but the root's."""

import numpy as np

from moreact_core.features import humanml3d as features
from moreact_core.motion import rotations as rot
from moreact_core.motion.motion import Motion
from moreact_core.motion.skeleton import JOINTS, PARENTS, Array

_FRAMES = 100  # evenly spaced, to fit on
_PRIOR = 1e-5  # square metres per square radian: where a clip leaves the root's rotation open, the rest pose decides


def fitted(joints: Array, rotations: Array, fps: float) -> Motion:
    """`joints` (T, 22, 3) and 6D `rotations` (T, 21, 6) of one rigid skeleton, as a Motion that reproduces both."""
    from scipy.optimize import least_squares

    guess = features.posed(joints, rotations, Motion(np.empty((0, JOINTS, 3, 3)), np.empty((0, 3)), fps))
    chosen = np.unique(np.linspace(0, len(joints) - 1, _FRAMES).astype(int))
    some, parents = guess[chosen], list(PARENTS[1:])
    chains = rot.inverse(some.rotations[:, :1]) @ some.world_rotations[:, parents]
    # The pelvis's three children give a frame that differs from the root's by one unknown, constant turn.
    bones = (joints[chosen, 1:] - joints[chosen][:, parents]).astype(np.float64)
    pelvis = rot.from_6d(np.concatenate([bones[:, 0] - bones[:, 1], 2 * bones[:, 2] - bones[:, 0] - bones[:, 1]], -1))
    u, _, vt = np.linalg.svd((rot.inverse(some.rotations[:, 0]) @ pelvis).mean(0))
    start = u @ vt
    # Each frame's idea of each bone is linear in that turn. The right turn makes all frames agree.
    linear = np.einsum("tjab,tjc->tjbac", chains, bones @ pelvis).reshape(len(chosen), JOINTS - 1, 3, 9)
    spread = np.linalg.qr((linear - linear.mean(0)).reshape(-1, 9) / len(chosen) ** 0.5, mode="r")

    def turn(correction: Array) -> Array:
        return (rot.from_rotvec(correction) @ start).ravel()

    best = least_squares(lambda x: np.append(spread @ turn(x), _PRIOR**0.5 * x), np.zeros(3), method="lm").x
    offsets = np.concatenate([np.zeros((1, 3)), linear.mean(0) @ turn(best)])
    return features.posed(joints, rotations, Motion(guess.rotations, guess.root, fps, offsets))
