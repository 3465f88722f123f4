import numpy as np
import pytest

from moreact_core.motion.curves import fit


@pytest.mark.parametrize("frames", [2, 3, 8, 9, 141])
def test_a_fit_is_the_weighted_least_squares_curve(frames):
    rng = np.random.default_rng(frames)
    values, steps = rng.normal(size=(frames, 3)), rng.normal(size=(frames - 1, 3))
    value_weights, step_weights = 10 ** rng.uniform(-6, 3, frames), 10 ** rng.uniform(-2, 4, frames - 1)
    value_weights[1::3] = 0
    rows = np.concatenate([np.eye(frames), np.diff(np.eye(frames), axis=0)])
    scale = np.concatenate([value_weights, step_weights])[:, None] ** 0.5
    expected = np.linalg.lstsq(rows * scale, np.concatenate([values, steps]) * scale, rcond=None)[0]
    np.testing.assert_allclose(fit(values, value_weights, steps, step_weights), expected, atol=1e-4)
