from dataclasses import replace

import numpy as np
import pytest

from moreact_core.data import repair
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.feet import FEET, stand_on
from moreact_core.motion.ik import knees_out
from moreact_core.rigs import examples


def turned_over(motion, joint, frames):
    rotations = motion.rotations.copy()
    rotations[frames, joint] = rotations[frames, joint] @ rot.from_rotvec(np.array([0, 0, 2.8]))
    return replace(motion, rotations=rotations)


def test_a_foot_that_turns_over_for_a_moment_is_turned_back():
    sound = examples.wave()
    mended = repair.within_range(turned_over(sound, sk.ANKLES[0], slice(20, 26)))
    assert mended.rotations == pytest.approx(sound.rotations, abs=0.05)


def test_a_head_that_is_always_turned_over_is_set_straight():
    mended = repair.within_range(turned_over(examples.wave(), sk.HEAD, slice(None)))
    assert (mended.world_rotations[:, sk.HEAD, 1, 1] > 0.9).all()


def test_knees_that_point_in_no_longer_cross_in_a_crouch():
    def crouched_gap(motion):
        low = stand_on(replace(motion, root=motion.root - (0, 0.3, 0)), motion.joints[:, sk.ANKLES])
        return low.joints[0, sk.KNEES[sk.LEFT], 0] - low.joints[0, sk.KNEES[sk.RIGHT], 0]

    twisted = knees_out(examples.wave()[:9], np.full((9, 2), -0.7))
    mended = repair.knees_over_toes(twisted)
    assert crouched_gap(twisted) < 0 < 0.1 < crouched_gap(mended)
    assert mended.joints[:, FEET] == pytest.approx(twisted.joints[:, FEET], abs=1e-4)
