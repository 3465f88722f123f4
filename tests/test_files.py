"""Files as people save them, damaged files, and round trips."""

import os
import re
import sys
import time
import zipfile
from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rig_factory import as_bvh, build, degrees_between, performance, proportions
from scipy.spatial.transform import Rotation

from moreact_core import MoReactError, Motion, read_motion
from moreact_core.cli import main as cli
from moreact_core.files import saving
from moreact_core.files.atomic import atomic, new_folder, replacing
from moreact_core.files.bvh import read_bvh
from moreact_core.files.preview import render
from moreact_core.files.spreadsheet import read_text
from moreact_core.motion import limits
from moreact_core.motion import skeleton as sk
from moreact_core.motion.motion import Space
from moreact_core.rigs.ground import Z_UP_AXES
from moreact_core.rigs.rig import END_SITE

SOURCE = replace(performance()[:90:2], offsets=proportions(np.random.default_rng(0), 0.05), fps=24)
RIG = build(SOURCE, unit=0.01)[0]
CLEAN = as_bvh(RIG)
seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mocap – 動作 été")


def read(folder, content, name="take one.bvh"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_motion(folder / name)


def with_t_pose(text):
    head, first, rest = re.split(r"(?<=Time: \d\.\d{6}\n)(.*\n)", text)
    pose = " ".join(first.split()[:3] + ["0"] * (len(first.split()) - 3))
    return re.sub(r"Frames: (\d+)", lambda match: f"Frames: {int(match[1]) + 1}", head) + f"{pose}\n{first}{rest}"


VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(" ", "\t"),
    "padding": "\n" + CLEAN.replace("\n", "  \n\n"),
    "no last newline": CLEAN.rstrip(),
    "braces on the line": CLEAN.replace("\n{", " {"),
    "lower case": CLEAN.lower(),
    "upper case": CLEAN.upper(),
    "prefix in another encoding": CLEAN.replace("mixamorig:", "Héros_01:").encode("cp1252"),
    "prefix with a space": CLEAN.replace("mixamorig:", "Take 2_"),
    "opening T-pose": with_t_pose(CLEAN),
    "whole positions": as_bvh(RIG, positions="whole"),
    "extra positions": as_bvh(RIG, positions="extra"),
    "z up": as_bvh(build(SOURCE, axes=Z_UP_AXES.T)[0]),
    "z up on a y-up rest pose": as_bvh(
        replace(RIG, heads=RIG.heads @ Z_UP_AXES, rotations=Z_UP_AXES.T @ RIG.rotations)
    ),
    "inches": as_bvh(build(SOURCE, unit=0.0254)[0]),
    "millimetres": as_bvh(build(SOURCE, unit=0.001)[0]),
    "raised floor": as_bvh(build(SOURCE, unit=0.01, shift=(0, 250, 0))[0]),
    "fingers and twist bones": as_bvh(build(SOURCE, unit=0.01, helpers=True)[0]),
} | {order: as_bvh(RIG, order) for order in ("XYZ", "XZY", "YXZ", "YZX", "ZYX")}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_like_the_clean_file(folder, variant):
    clean, motion = read(folder, CLEAN), read(folder, VARIANTS[variant], "TAKE.BVH")
    assert (len(motion), motion.fps) == (len(SOURCE), 24)
    assert np.abs(motion.joints - clean.joints).max() < 1e-4
    assert degrees_between(motion.rotations, SOURCE.rotations).max() < 1


def test_an_odd_unit_comes_from_the_bodys_size(folder):
    assert read(folder, as_bvh(build(SOURCE, unit=0.0564)[0])).size == pytest.approx(1, abs=1e-3)


def test_a_take_that_holds_a_t_pose_keeps_its_first_frame(folder):
    assert len(read(folder, with_t_pose(with_t_pose(CLEAN)))) == len(SOURCE) + 2


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "empty"),
        ("<html></html>", "not BVH"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN[:900], "cut short"),
        (CLEAN[:-3000], "cut short"),
        (CLEAN[:-40], "cut short"),
        (CLEAN.replace("}", "", 1), "brace"),
        (CLEAN.replace("}", "}}", 1), "brace"),
        (CLEAN.rsplit(" ", 1)[0] + " nan\n", f"Frame {len(SOURCE) - 1} holds NaN"),
        (CLEAN.rsplit(" ", 1)[0] + " -1.#IND\n", "damaged"),
        (CLEAN.replace("OFFSET 0.0", "OFFSET nan", 1), "NaN"),
        (re.sub(r"(\d)\.(\d)", r"\1,\2", CLEAN), "damaged"),
        (re.sub(r"Frames: \d+", "Frames: 0", CLEAN), "no frames"),
        (re.sub(r"Frames: \d+", "Frames: 1000000000", CLEAN), "limit"),
        (re.sub(r"Time: \S+", "Time: 0", CLEAN), "Frame Time is 0"),
        (re.sub(r"Time: \S+", "Time: 30", CLEAN), "rate"),
        (re.sub(r"OFFSET .*", "OFFSET 0 0 0", CLEAN), "not a humanoid"),
        (
            "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 1\nFrame Time: 0.1\n0\n",
            "not a humanoid: no left hip",
        ),
        ("HIERARCHY\n" + "JOINT a\n{\n" * 6000 + "MOTION\nFrames: 1\nFrame Time: 0.1\n0\n", "5,000 joints"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_damaged_file_gets_one_line_quickly(folder, content, cause):
    start = time.process_time()
    with pytest.raises(MoReactError, match=cause) as error:
        read(folder, content)
    assert time.process_time() - start < 2
    assert "take one.bvh" in str(error.value) and ";" in str(error.value) and "\n" not in str(error.value)


@settings(seeded, max_examples=150)
@given(
    st.integers(0, CLEAN.index("MOTION") + 200),
    st.integers(0, 60),
    st.sampled_from(["", "}", "{", "x", "-", "\n", "1e99 "]),
)
def test_any_edit_is_read_or_refused(folder, start, length, inserted):
    try:
        motion = read(folder, CLEAN[:start] + inserted + CLEAN[start + length :])
    except MoReactError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(motion.joints).all()


def test_paths_that_are_not_motion_files(folder, monkeypatch):
    with pytest.raises(MoReactError, match="check the path"):
        read_motion(folder / "absent.bvh")
    with pytest.raises(MoReactError, match=r"use \.bvh"):
        read(folder, "x", "take.fbx")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    with pytest.raises(MoReactError, match="larger than"):
        read(folder, CLEAN)


@seeded
@given(
    st.integers(0, 2**31),
    st.sampled_from([".bvh", ".npz"]),
    st.sampled_from([np.eye(3), Z_UP_AXES]),
    st.floats(1e-3, 10),
    st.floats(-5, 5),
    st.sampled_from([12, 29.97, 120]),
    st.integers(1, 12),
)
def test_any_motion_survives_saving(folder, seed, suffix, axes, unit, floor, fps, frames):
    rotations = Rotation.random(frames * sk.JOINTS, random_state=seed).as_matrix().reshape(frames, -1, 3, 3)
    rotations[0, :3] = Rotation.from_rotvec(np.eye(3) * np.pi / 2).as_matrix()  # gimbal lock in every order
    root = np.random.default_rng(seed).normal(size=(frames, 3))
    motion = Motion(rotations, root, fps, sk.REST_OFFSETS * 0.9, Space(axes, unit, floor))
    motion.save(folder / f"saved{suffix}")
    again = read_motion(folder / f"saved{suffix}", motion.space)
    assert again.fps == pytest.approx(fps)
    assert np.abs(again.joints - motion.joints).max() < 2e-4
    assert degrees_between(again.rotations, motion.rotations).max() < 0.05


@pytest.mark.parametrize("variant", ["z up", "inches", "raised floor", "opening T-pose"])
def test_a_saved_bvh_overlays_the_actors_file(folder, variant):
    actor = read(folder, VARIANTS[variant])
    actor.save(folder / "saved.bvh")
    source, saved = (read_bvh(folder / name).rig() for name in ("take one.bvh", "saved.bvh"))
    assert {name.removesuffix(END_SITE) for name in saved.names} == set(sk.JOINT_NAMES)
    assert (len(saved), saved.fps) == (len(source), source.fps)
    for theirs, ours in (("mixamorig:RightHand", "right_wrist"), ("mixamorig:LeftFoot", "left_ankle")):
        apart = source.heads[1:, source.names.index(theirs)] - saved.heads[1:, saved.names.index(ours)]
        assert np.abs(apart).max() * actor.space.metres_per_unit < 1e-4


def test_an_end_site_is_a_joint(tmp_path):
    SOURCE.save(tmp_path / "take.bvh")
    rig = read_bvh(tmp_path / "take.bvh").rig(["left_wrist" + END_SITE])
    tip = SOURCE.joints[:, 20] + SOURCE.world_rotations[:, 20] @ (0.17 * SOURCE.size, 0, 0)
    assert rig.names[-2:] == ("left_wrist", "left_wrist" + END_SITE)
    assert np.abs(rig.heads[:, -1] - tip).max() < 1e-4


REST_PELVIS = {156: (0, -0.22, 0.03), 165: (0, -0.35, 0.01)}  # SMPL-H's and SMPL-X's, which they add to `trans`


def amass(motion, values=156):
    rotations = motion.rotations.copy()
    rotations[:, 0] = Z_UP_AXES.T @ rotations[:, 0]
    poses = Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_rotvec().reshape(len(motion), -1)
    trans = motion.root @ Z_UP_AXES - REST_PELVIS[values]
    return {"poses": np.pad(poses, ((0, 0), (0, values - 66))), "trans": trans, "gender": b"male"}


@pytest.mark.parametrize("rate, values", [("mocap_framerate", 156), ("mocap_frame_rate", 165)])
def test_amass_files_are_read(folder, rate, values):
    np.savez_compressed(folder / "amass.npz", **amass(performance(), values), **{rate: 15.0})
    motion = read_motion(folder / "amass.npz")
    assert motion.fps == 15
    assert np.abs(motion.joints - performance().joints).max() < 0.002


@pytest.mark.parametrize("actor", ["crlf", "z up", "inches", "amass"])
def test_an_npz_is_amasss_whatever_the_actors_file_was(folder, actor):
    expected = amass(motion := performance() if actor == "amass" else SOURCE)
    np.savez(folder / "amass.npz", **expected, mocap_framerate=motion.fps)
    (read_motion(folder / "amass.npz") if actor == "amass" else read(folder, VARIANTS[actor])).save(folder / "out.npz")
    with np.load(folder / "out.npz") as saved:
        assert np.abs(saved["trans"] - expected["trans"]).max() < 0.005
        turns = [Rotation.from_rotvec(each["poses"][:, :3]).as_matrix() for each in (saved, expected)]
        assert degrees_between(*turns).max() < 1
        assert [saved[key].shape for key in ("poses", "betas", "dmpls")] == [
            (len(motion), 156),
            (16,),
            (len(motion), 8),
        ]


def test_an_npz_of_version_1_opens_in_its_own_space(folder):
    poses = Rotation.from_matrix(SOURCE.rotations.reshape(-1, 3, 3)).as_rotvec().reshape(len(SOURCE), -1)
    stored = {"poses": np.pad(poses, ((0, 0), (0, 90))), "trans": np.add(SOURCE.root, (0, 2, 0)), "mocap_framerate": 24}
    ours = {"offsets": SOURCE.offsets, "axes": np.eye(3), "floor": 2, "skipped_frames": 1, "moreact_format_version": 1}
    np.savez(folder / "old.npz", **stored, **ours)
    old = read_motion(folder / "old.npz")
    assert (old.space.axes[1, 1], old.space.floor, old.space.skipped_frames) == (1, 2, 1)
    old.save(folder / "new.npz")
    for motion in (old, read_motion(folder / "new.npz"), read_motion(folder / "old.npz", Space(np.eye(3), 0.01, 200))):
        assert np.abs(motion.joints - SOURCE.joints[1:]).max() < 1e-4


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"trans": np.zeros((3, 3))}, "not \\(T, 66"),
        ({"trans": np.full((len(SOURCE), 3), np.nan)}, "NaN"),
        ({"poses": np.array([{}], dtype=object)}, "AMASS-style"),
        ({"mocap_framerate": "fast"}, "AMASS-style"),
        ({"moreact_format_version": 3}, "newer MoReact"),
    ],
)
def test_a_bad_npz_is_refused(folder, change, cause):
    np.savez(folder / "bad.npz", **amass(SOURCE) | {"mocap_framerate": 30} | change)
    with pytest.raises(MoReactError, match=cause):
        read_motion(folder / "bad.npz")


def test_a_cut_npz_and_one_that_claims_a_billion_frames(folder):
    SOURCE.save(folder / "whole.npz")
    with pytest.raises(MoReactError, match="cut short"):
        read(folder, (folder / "whole.npz").read_bytes()[:5000], "cut.npz")
    np.savez(folder / "huge.npz", poses=np.zeros((1, 66)), mocap_framerate=30)
    with zipfile.ZipFile(folder / "huge.npz", "a") as archive, archive.open("trans.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f4", "fortran_order": False, "shape": (10**9, 3)})
    with pytest.raises(MoReactError, match="cut short"):
        read_motion(folder / "huge.npz")


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("a.bvh,皇瓜疙割皇瓜疙割皇瓜疙割,the café", "utf-8"),
        *(("Zoë’s café", name) for name in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_text_is_decoded_as_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "list.csv").write_text(text, encoding)
    assert read_text(tmp_path / "list.csv") == text


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(motion, path):
        path.write_text("HIERARCHY")
        raise OSError(28, "No space left on device")

    (tmp_path / "take.bvh").write_text("precious")
    monkeypatch.setitem(saving._WRITERS, ".bvh", fill_the_disk)
    with pytest.raises(MoReactError, match="No space left"):
        SOURCE.save(tmp_path / "take.bvh")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_a_film_that_does_not_fit_leaves_the_old_one(tmp_path):
    import resource

    (tmp_path / "take.mp4").write_text("precious")
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limit[1]))
    try:
        with pytest.raises(MoReactError, match=r"take\.mp4 \(FFmpeg failed"):
            SOURCE[:8].save(tmp_path / "take.mp4")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("writer", [atomic, new_folder, replacing])
def test_every_output_is_on_the_disk_before_it_has_its_name(tmp_path, monkeypatch, writer):
    target, synced = tmp_path / "deep" / "out", []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_size, target.exists())))
    with writer(target) as scratch:
        (scratch if writer is atomic else scratch / "file").write_text("whole")
    assert synced == [(5, False)]
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["whole"]
    assert [path.name for path in tmp_path.iterdir()] == ["deep"]


@pytest.mark.skipif(sys.platform == "win32", reason="makes a link")
def test_saving_to_a_link_writes_the_linked_file(tmp_path):
    (tmp_path / "latest.bvh").symlink_to(tmp_path / "version 3")
    SOURCE.save(tmp_path / "latest.bvh")
    assert (tmp_path / "latest.bvh").is_symlink() and len(read_motion(tmp_path / "latest.bvh")) == len(SOURCE)


@pytest.mark.parametrize(
    "exhaust", [lambda: np.ones(2**58), lambda: pytest.importorskip("torch").ones(2**58)], ids=["numpy", "torch"]
)
def test_running_out_of_memory_is_one_line(monkeypatch, exhaust):
    monkeypatch.setattr(cli, "app", lambda **_: exhaust())
    with pytest.raises(SystemExit, match=r"^Error: There is not enough memory; [^\n]+$"):
        cli.main()


def test_previews_show_both_people_for_the_whole_take(folder):
    actor = SOURCE[10:34]
    partner = actor.moved(np.pi, (0, 0, 4))
    for suffix in (".gif", ".mp4"):
        partner.save(folder / f"-both{suffix}", actor)
    assert imageio_ffmpeg.count_frames_and_secs(folder / "-both.mp4")[0] == 30
    with Image.open(folder / "-both.gif") as gif:
        assert gif.n_frames * gif.info["duration"] == 1000
        pictures = [gif.convert("RGB"), *render([actor, partner], [23])]
    for picture in pictures:
        warmth = np.asarray(picture, dtype=int) @ (1, 0, -1)
        for person in (warmth < -25, warmth > 80):
            assert person.sum() > 1500 and person.sum() == person[2:-2, 2:-2].sum()


@pytest.mark.parametrize(
    "name, fps, skipped", [("cmu_walk", 120, 1), ("xsens_100style", 30, 0), ("momask_smpl22", 60, 0)]
)
def test_real_files(rigs_folder, name, fps, skipped):
    motion = read_motion(rigs_folder / f"{name}.bvh")
    assert (motion.fps, motion.space.skipped_frames, motion.space.axes[1, 1]) == (fps, skipped, 1)
    assert motion.size == pytest.approx(1, abs=0.05)
    assert 0.06 < np.quantile(motion.joints[:, sk.ANKLES, 1].min(1), 0.15) < 0.12
    knees = Rotation.from_matrix(motion.rotations[:, sk.KNEES[0]]).as_rotvec().mean(0)
    assert knees[0] > 3 * np.abs(knees[1:]).max()


def test_a_real_pair_shares_one_space(cmu_folder):
    actor = read_motion(cmu_folder / "pairs/18_01.bvh")
    partner = read_motion(cmu_folder / "pairs/19_01.bvh", actor.space)
    gap = np.linalg.norm(actor.joints[:, sk.WRISTS[1]] - partner.joints[:, sk.WRISTS[1]], axis=-1).min()
    assert gap == pytest.approx(0.19, abs=0.02)
