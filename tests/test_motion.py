import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from moreact_core.motion import curves
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.motion.feet import contacts, plant
from moreact_core.motion.ik import reach
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.rigs import examples


def standing(frames):
    return Motion(np.tile(np.eye(3), (frames, 22, 1, 1)), np.tile(sk.REST_JOINTS[0], (frames, 1)), 20)


def test_rotations_agree_with_scipy_up_to_half_turns():
    vectors = np.concatenate([Rotation.random(200, 0).as_rotvec(), 3.1415 * np.eye(3), np.zeros((1, 3))])
    matrices = Rotation.from_rotvec(vectors).as_matrix()
    assert rot.from_rotvec(vectors) == pytest.approx(matrices, abs=1e-6)
    assert rot.to_rotvec(matrices) == pytest.approx(vectors, abs=1e-5)
    assert rot.from_6d(rot.to_6d(matrices)) == pytest.approx(matrices, abs=1e-6)


def test_the_rest_pose_faces_forward_and_turns_left():
    motion = standing(1)
    assert motion.joints[0] == pytest.approx(sk.REST_JOINTS, abs=1e-6)
    assert facing(motion.moved(0.7).joints) == pytest.approx([0.7], abs=1e-5)
    assert motion.scaled(1.5).size == pytest.approx(1.5)


def test_mirroring_exchanges_the_sides():
    motion = examples.wave()
    assert motion.mirrored().joints == pytest.approx(motion.joints[:, sk.MIRRORED] * (-1, 1, 1), abs=1e-5)


def test_resampling_up_and_back_returns_the_frames():
    motion = examples.punches()
    assert motion.resampled(120).resampled(30).joints == pytest.approx(motion.joints, abs=1e-4)


@pytest.mark.parametrize("end", sk.WRISTS + sk.ANKLES)
def test_a_limb_reaches_its_target_and_stays_put_when_there(end):
    motion = examples.punches()
    top = motion.joints[:, sk.PARENTS[sk.PARENTS[end]]]
    target = top + 0.8 * (motion.joints[:, end] - top) + (0.02, 0, 0.03)
    assert reach(motion, {end: target}).joints[:, end] == pytest.approx(target, abs=1e-3)
    assert reach(motion, {end: motion.joints[:, end]}).joints == pytest.approx(motion.joints, abs=1e-4)


def test_a_straight_leg_folds_with_the_knee_forward():
    motion = standing(1)
    bent = reach(motion, {sk.ANKLES[0]: motion.joints[:, sk.ANKLES[0]] + (0, 0.2, 0)})
    assert bent.joints[0, sk.KNEES[0], 2] > 0.15


def test_planting_stops_a_slide():
    still = standing(20)
    sliding = Motion(still.rotations, still.root + np.arange(20)[:, None] * (0, 0, 0.01), 20)
    assert contacts(sliding).all()
    travel = np.ptp(plant(sliding, contacts(sliding)).joints[:, sk.ANKLES, 2], axis=0)
    assert travel.max() < 0.01


def test_smoothing_keeps_a_slope_and_does_not_cross_takes():
    values = np.concatenate([np.arange(12.0), 100 - 2 * np.arange(15.0)])
    bounds = np.repeat([0, 12], [12, 15]), np.repeat([11, 26], [12, 15])
    assert curves.smooth(values, 2.0, bounds) == pytest.approx(values)


def test_an_envelope_covers_a_spike():
    spike = np.eye(41)[20]
    covered = curves.envelope(spike, 2.0)
    assert (covered >= spike - 1e-9).all()
    assert np.abs(np.diff(covered)).max() < 0.25
    assert covered[0] == pytest.approx(0)
