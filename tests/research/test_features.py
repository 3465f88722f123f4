import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from moreact_core.data.prepared import Prepared
from moreact_core.features import humanml3d as features
from moreact_core.features import intergen_layout
from moreact_core.features.humanml3d import Origin
from moreact_core.files.dataset_files import humanml3d_joints
from moreact_core.motion import rotations as rot
from moreact_core.motion.kinematics import facing
from moreact_core.motion.motion import Motion
from moreact_core.paper.baselines.intergen_frame import InterGenFrame
from moreact_core.paper.datasets.batches import PairBatches
from moreact_core.paper.networks.pairs import Pairs
from moreact_core.rigs.examples import punches

CPU = torch.device("cpu")
seeded = settings(derandomize=True, max_examples=15, deadline=None)


def encoded(motion):
    return features.encode(motion.joints, rot.to_6d(motion.rotations[:, 1:]))


@seeded
@given(seed=st.integers(0, 10**6), frames=st.integers(1, 20))
def test_any_motion_survives_the_round_trip(seed, frames):
    random = np.random.default_rng(seed)
    motion = Motion(rot.from_quaternion(random.normal(size=(frames, 22, 4))), random.normal(size=(frames, 3)), 30)
    values = encoded(motion)
    back = features.to_motion(values, motion)
    assert values.shape == (frames, 263)
    np.testing.assert_allclose(features.joints_of(values), motion.joints, atol=1e-4)
    np.testing.assert_allclose(back.rotations, motion.rotations, atol=1e-3)
    np.testing.assert_allclose(back.joints, motion.joints, atol=1e-3)


@seeded
@given(yaw=st.floats(-7, 7), x=st.floats(-50, 50), z=st.floats(-50, 50))
def test_only_the_first_four_know_the_place_and_normalising_undoes_it(yaw, x, z):
    here = punches()[::4]
    there = here.moved(yaw, (x, 0, z))
    local = slice(4, features.CONTACTS.start)
    np.testing.assert_allclose(encoded(there)[:, local], encoded(here)[:, local], atol=1e-3)
    origin = Origin.of(there)
    normal = origin.normalise(there)
    np.testing.assert_allclose([*normal.root[0, [0, 2]], facing(normal.joints[0])], 0, atol=1e-3)
    np.testing.assert_allclose(origin.restore(normal).joints, there.joints, atol=1e-3)


def test_yaw_runs_on_through_full_turns():
    yaw = np.linspace(0, 15, 40)
    rotations = np.tile(np.eye(3), (40, 22, 1, 1))
    rotations[:, 0] = rot.from_yaw(yaw)
    np.testing.assert_allclose(encoded(Motion(rotations, np.zeros((40, 3)), 30))[:, 0], yaw, atol=1e-4)


def test_the_local_part_is_laid_out_as_in_humanml3d(shared_data):
    theirs = np.load(shared_data / "humanml3d" / "012314_features.npy")
    ours = features.encode(humanml3d_joints(theirs), features.rotations_of(theirs))
    for part in (features.POSITIONS, features.VELOCITIES):  # up to the facing, which HumanML3D smooths
        a, b = (values[:-1, part].reshape(len(values) - 1, -1, 3) for values in (ours, theirs))
        np.testing.assert_allclose(a[..., 1], b[..., 1], atol=1e-4)
        np.testing.assert_allclose(rot.length(a), rot.length(b), atol=1e-4)


def test_a_padded_window_has_the_features_of_the_clip_alone(prepared):
    data = Prepared(prepared)
    windows = PairBatches(data, "test", 70, False, CPU)
    windows.swaps = False
    pairs = windows.cut(torch.tensor([2])).pairs
    actor, reactor = data.pair(data.split("test")[2])
    expected = encoded(Origin.of(actor).normalise(reactor))
    assert pairs.mask.sum() == len(actor) < 70
    np.testing.assert_allclose(pairs.features(1)[pairs.mask], expected, atol=1e-4)


def test_pairs_without_roles_come_in_both_orders(prepared):
    torch.manual_seed(0)
    cut = PairBatches(Prepared(prepared), "test", 70, False, CPU).cut(torch.zeros(20, dtype=torch.long))
    assert len(cut.pairs.joints[:, 0, 0, 20, 1].round(decimals=4).unique()) == 2


def test_intergens_frame_and_layout(captures):
    actor, reactor = captures[0]
    pairs = Pairs.of(actor.moved(2, (3, 0.5, 1)), reactor.moved(2, (3, 0.7, 1)), CPU)
    frame = InterGenFrame(pairs)
    values = frame.features()
    joints = intergen_layout.joints_of(values)[0]
    assert joints[..., 1].amin((1, 2)).tolist() == pytest.approx([0, 0], abs=1e-6)
    first = joints[0, 0]
    assert [first[0, 0], first[0, 2], first[1, 2] - first[2, 2]] == pytest.approx([0, 0, 0], abs=1e-5)
    assert first[1, 0] > first[2, 0]  # the left is +X
    np.testing.assert_allclose(values[0, 0, :-1, 66:132], joints[0].diff(dim=0).flatten(1), atol=1e-6)
    np.testing.assert_allclose(values[0, 0, :, 132:258], actor.rotations[:, 1:, :, :2].reshape(-1, 126))
    torch.testing.assert_close(frame.restore(values).joints[:, 0], pairs.joints[:, 0])
    torch.testing.assert_close(frame.restore(values).rotations, pairs.rotations)
