import json
import os
import pickle
import shutil

import numpy as np
import pytest

from moreact_core import MoReactError, read_motion
from moreact_core.data.prepared import Prepared
from moreact_core.files.dataset_files import humanml3d_joints
from moreact_core.files.pickles import read_pickle
from moreact_core.motion.skeleton import LIMB_JOINTS
from moreact_core.paper.datasets.lists import mirrored_caption


def assert_same_pair(found, true, metres=0.002):
    """Up to one floor height for both."""
    difference = np.stack([a.joints[:55] - b.joints[:55] for a, b in zip(found, true, strict=True)])
    floor = np.median(difference[..., 1])
    assert abs(min(person.joints[..., 1].min() for person in found)) < 0.1
    assert np.abs(difference - (0, floor, 0)).max() < metres


def by_name(folder):
    data = Prepared(folder)
    return data, {entry.name: index for index, entry in enumerate(data.entries)}


def test_interhuman_gives_back_the_joints_and_rotations(prepared, captures):
    data, index = by_name(prepared)
    assert [len(data.split(name)) for name in ("train", "val", "test")] == [12, 1, 5]
    for number, pair in enumerate(captures, 1):
        found = data.pair(index[str(number)])
        assert_same_pair(found, pair)
        np.testing.assert_allclose(found[0].rotations[:, 1:], pair[0].rotations[:, 1:], atol=1e-3)
    assert_same_pair(data.pair(index["1+mirrored"]), [person.mirrored() for person in captures[0]])
    assert data.captions["train"]["1+mirrored"][1:] == [
        "one stands upright and lifts the right hand",
        "they turn counterclockwise",
    ]


def test_mirrored_captions_change_whole_words():
    assert mirrored_caption("Left hand, upright, counter-clockwise") == "Right hand, upright, clockwise"


def test_a_download_with_its_known_faults(interhuman, captures, moreact, tmp_path):
    source = shutil.copytree(interhuman, tmp_path / "Inter Human é")
    (source / "split" / "train.txt").write_text("\ufeff" + "\n".join(map(str, range(1, 14))) + "\n\n")
    (source / "ignore_list.txt").write_text("2")
    (source / "annots" / "1.txt").write_bytes(b"one \xa1\xaf waves\r\n\r\n")
    (source / "annots" / "6.txt").write_bytes(b"one \xff\xfe\x81 waves")
    (source / "annots" / "1(1).txt").write_text("a stray copy")
    damaged = source / "motions_processed" / "person2" / "3.npy"
    damaged.write_bytes(damaged.read_bytes()[:500])
    for person in ("person1", "person2"):
        path = source / "motions_processed" / person / "4.npy"
        np.save(path, np.load(path)[:14])
    (tmp_path / "roles.json").write_text('{"1": 1, "5": 0}')
    out = tmp_path / "out"
    said = moreact("prepare", "interhuman", source, "--out", out, "--roles", tmp_path / "roles.json", "--no-mirror")
    data, index = by_name(out)
    report = json.loads((out / "dataset.json").read_text())
    assert "5 clips of test.txt" in said
    assert [data.entries[i].name for i in data.split("train")] == ["1", "5"]
    assert sorted(report["skipped"]) == ["13", "2", "3", "4", "6"]
    assert "6.txt is not text" in report["skipped"]["6"]
    assert "1" not in report["unordered"] and "7" in report["unordered"]
    assert data.captions["train"]["1"] == ["one ’ waves"]
    assert_same_pair(data.pair(index["1"]), captures[0][::-1])


def test_chi3d_holds_out_one_pair_of_people(prepared_actions, captures):
    data, index = by_name(prepared_actions)
    assert {data.entries[i].name[:3] for i in data.split("test")} == {"s02"}
    assert len(data.split("train")) == 16
    assert data.captions["test"]["HoldingHands"] == ["holding hands"]
    assert_same_pair(data.pair(index["s02_Handshake 0"]), captures[0], 0.02)  # through 50 fps and back


def test_chi3d_roles_and_a_missing_body(chi3d, body_models, captures, moreact, tmp_path):
    (tmp_path / "roles.pkl").write_bytes(pickle.dumps({"s02": {"Handshake 0": np.int64(1)}}))
    arguments = ("prepare", "chi3d", chi3d, "--roles", tmp_path / "roles.pkl", "--out", tmp_path / "out")
    with pytest.raises(MoReactError, match="SMPLX_NEUTRAL"):
        moreact(*arguments, "--body-models", tmp_path)
    moreact(*arguments, "--body-models", body_models)
    data, index = by_name(tmp_path / "out")
    assert_same_pair(data.pair(index["s02_Handshake 0"]), captures[0][::-1], 0.02)


@pytest.mark.parametrize(("options", "order"), [((), -1), (("--zero-acts", "first"), 1)])
def test_interx_roles(interx, body_models, captures, moreact, tmp_path, options, order):
    moreact("prepare", "interx", interx, "--body-models", body_models, "--out", tmp_path / "out", *options)
    data = Prepared(tmp_path / "out")
    assert_same_pair(data.pair(0), captures[0][::order])
    assert data.entries[0].spans[0].kind == "Handshake"
    assert "One waves." in data.texts


def test_a_folder_that_is_not_the_dataset(moreact, tmp_path):
    with pytest.raises(MoReactError, match="top folder"):
        moreact("prepare", "interhuman", tmp_path, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_humanml3d_features_give_its_own_joints(shared_data):
    folder = shared_data / "humanml3d"
    joints = np.load(folder / "012314_joints.npy")
    np.testing.assert_allclose(humanml3d_joints(np.load(folder / "012314_features.npy")), joints, atol=1e-4)
    for name in ("012314_features.npy", "012314_joints.npy"):
        motion = read_motion(folder / name)
        assert (len(motion), motion.fps) == (len(joints), 20)
        assert np.linalg.norm(motion.space.from_core(motion.joints) - joints, axis=-1)[:, LIMB_JOINTS].mean() < 0.02


def test_interhuman_files_as_actors(interhuman, captures):
    assert_same_pair([read_motion(interhuman / "motions_processed" / "person2" / "1.npy")], captures[0][1:])
    raw = read_motion(interhuman / "motions" / "1.pkl")
    np.testing.assert_allclose(raw.rotations, captures[0][0].rotations, atol=1e-3)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.zeros((9, 100)), "shape"),
        (np.full((9, 263), np.nan), "NaN"),
        (np.random.default_rng(0).normal(size=(9, 263)), "standardised"),
        (np.array([{}]), "not an array of numbers"),
    ],
)
def test_unusable_arrays(tmp_path, values, cause):
    np.save(tmp_path / "actor.npy", values)
    with pytest.raises(MoReactError, match=cause):
        read_motion(tmp_path / "actor.npy")


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_pickles_give_data_and_run_nothing(tmp_path, protocol):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = tmp_path / "clip.pkl"
    path.write_bytes(pickle.dumps({"a": np.arange(6.0).reshape(2, 3).T, "b": np.float32(2)}, protocol))
    found = read_pickle(path)
    assert (found["a"].tolist(), found["b"]) == ([[0, 3], [1, 4], [2, 5]], 2)
    path.write_bytes(pickle.dumps({"person1": MakesFolder()}, protocol))
    with pytest.raises(MoReactError, match="mkdir"):
        read_motion(path)
    assert not (tmp_path / "ran").exists()
