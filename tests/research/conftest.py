"""CMU's pairs, written in the research datasets' layouts, and tiny runs on them."""

import gc
import json
import pickle
import weakref
import zlib

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from moreact_core import read_motion
from moreact_core.cli.main import app
from moreact_core.motion import rotations as rot
from moreact_core.motion.skeleton import rest_joints
from moreact_core.paper.networks import clip_text

TO_Z_UP = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)], dtype=np.float32)
PAIRS = 12
SPLIT_OF = ["train"] * 6 + ["val"] + ["test"] * 5
ACTIONS = ["Handshake", "Push", "HoldingHands"]
TINY = [
    *(f"recipe.{change}" for change in ("width=16", "heads=2", "blocks=1", "hidden=32", "frames=16")),
    *(f"fit.{change}" for change in ("steps=2", "batch=4", "validation_batches=1", "preview=false")),
    "fit.precision=float32",
]


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


class StandInClip:
    """CLIP's shapes and special tokens, without its 1.7 GB."""

    def __init__(self, device=None):
        pass

    def __call__(self, texts):
        ids = torch.zeros(len(texts), 77, dtype=torch.long)
        for row, text in zip(ids, texts, strict=True):
            words = [49406, *(1 + zlib.crc32(word.encode()) % 49000 for word in text.split()[:75]), 49407]
            row[: len(words)] = torch.tensor(words)
        return ids, (ids.cumsum(1)[..., None] * torch.linspace(0, 1, 16)).sin()


@pytest.fixture(scope="session")
def moreact():
    return run


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture
def stages_alive(monkeypatch):
    """How many of the paper's stages were alive as each was built, and are now. Only reference counts free them."""
    from moreact_core.paper.recipes import paper

    alive, counts = weakref.WeakSet(), []

    def build(*arguments):
        counts.append(len(alive))
        alive.add(stage := paper.PaperStage(*arguments))
        return stage

    monkeypatch.setattr(paper, "build", build)
    gc.disable()
    yield lambda: [*counts, len(alive)]
    gc.enable()


@pytest.fixture(scope="package", autouse=True)
def stand_in_clip():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        real = clip_text.ClipText
        patch.setattr(clip_text, "ClipText", StandInClip)
        yield real
    torch.set_num_threads(threads)


@pytest.fixture(scope="package")
def captures(cmu_folder):
    """Two seconds of twelve pairs, at 30 fps."""
    found = []
    for path in sorted((cmu_folder / "pairs").rglob("[12][80]_*.bvh"))[:PAIRS]:
        actor = read_motion(path)
        reactor = read_motion(path.with_name(f"{int(path.name[:2]) + 1}{path.name[2:]}"), actor.space)
        found.append([person.resampled(30)[15:75] for person in (actor, reactor)])
    assert len(found) == PAIRS
    return found


def write_splits(folder, names):
    folder.mkdir()
    for split in set(SPLIT_OF):
        listed = [name for name, its in zip(names, SPLIT_OF, strict=True) if its == split]
        (folder / f"{split}.txt").write_bytes("\r\n".join(listed).encode())


@pytest.fixture(scope="package")
def interhuman(captures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("InterHuman")
    for part in ("motions_processed/person1", "motions_processed/person2", "motions", "annots"):
        (folder / part).mkdir(parents=True)
    for number, people in enumerate(captures, 1):
        raw = {"frames": len(people[0]), "mocap_framerate": 30.0}
        for name, person in zip(("person1", "person2"), people, strict=True):
            values = np.zeros((len(person), 492))
            values[:, :66] = (person.joints @ TO_Z_UP.T).reshape(-1, 66)
            values[:, 186:312] = person.rotations[:, 1:, :, :2].reshape(-1, 126)
            np.save(folder / "motions_processed" / name / f"{number}.npy", values)
            raw[name] = {
                "trans": person.root @ TO_Z_UP.T,
                "root_orient": rot.to_rotvec(TO_Z_UP @ person.rotations[:, 0]),
                "pose_body": rot.to_rotvec(person.rotations[:, 1:]).reshape(-1, 63),
                "betas": np.zeros(10),
                "gender": "neutral",
            }
        (folder / "motions" / f"{number}.pkl").write_bytes(pickle.dumps(raw))
        captions = f"two people meet {number}\none stands upright and lifts the left hand\nthey turn clockwise\n"
        (folder / "annots" / f"{number}.txt").write_text(captions)
    write_splits(folder / "split", [str(number + 1) for number in range(PAIRS)])
    return folder


@pytest.fixture(scope="package")
def prepared(interhuman, stand_in_clip, tmp_path_factory):
    out = tmp_path_factory.mktemp("prepared") / "interhuman"
    run("prepare", "interhuman", interhuman, "--out", out)
    return out


PELVIS_AT_REST = np.array([0.003, -0.35, 0.012], dtype=np.float32)


@pytest.fixture(scope="package")
def body_models(captures, tmp_path_factory):
    """A file with SMPL-X's keys whose mesh is just its joints: CMU's skeleton, which the first beta enlarges."""
    pytest.importorskip("smplx")
    from moreact_core.motion.skeleton import PARENTS

    joints = np.zeros((55, 3), dtype=np.float32)
    joints[:22] = rest_joints(captures[0][0].offsets)
    shapes = np.zeros((55, 3, 400), dtype=np.float32)
    shapes[..., 0] = joints / 2
    folder = tmp_path_factory.mktemp("models")
    (folder / "smplx").mkdir()
    hands = {f"hands_components{side}": np.eye(45) for side in "lr"} | {f"hands_mean{s}": np.zeros(45) for s in "lr"}
    np.savez(
        folder / "smplx" / "SMPLX_NEUTRAL.npz",
        v_template=joints / 2 + PELVIS_AT_REST,
        shapedirs=shapes,
        posedirs=np.zeros((55, 3, 486)),
        J_regressor=np.eye(55),
        weights=np.eye(55),
        kintree_table=np.array([[0, *PARENTS[1:], *[15] * 33], range(55)]),
        f=np.zeros((1, 3)),
        lmk_faces_idx=np.zeros(51),
        lmk_bary_coords=np.zeros((51, 3)),
        **hands,
    )
    return folder


@pytest.fixture(scope="package")
def chi3d(captures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chi3d")
    for number, pair in enumerate(captures):
        people = [person.resampled(50) for person in pair]
        frames = len(people[0])
        stored = {
            "transl": [person.root @ TO_Z_UP.T - PELVIS_AT_REST for person in people],
            "global_orient": [TO_Z_UP @ person.rotations[:, :1] for person in people],
            "body_pose": [person.rotations[:, 1:] for person in people],
            "betas": np.tile(np.eye(10)[0], (2, frames, 1)),
        }
        path = folder / "train" / f"s0{2 + number // 4}" / "smplx" / f"{ACTIONS[number % 3]} {number}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            json.dumps({key: np.array(value, dtype=float).round(5).tolist() for key, value in stored.items()})
        )
    return folder


@pytest.fixture(scope="package")
def prepared_actions(chi3d, body_models, tmp_path_factory):
    out = tmp_path_factory.mktemp("prepared") / "chi3d"
    run("prepare", "chi3d", chi3d, "--body-models", body_models, "--out", out)
    return out


@pytest.fixture(scope="package")
def interx(captures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("Inter-X")
    names = [f"G001T{number:03}A{number % 3:03}R000" for number in range(PAIRS)]
    for part in ("texts", "annots"):
        (folder / part).mkdir()
    for name, pair in zip(names, captures, strict=True):
        (folder / "motions" / name).mkdir(parents=True)
        for file, person in zip(("P1", "P2"), pair, strict=True):
            person = person.resampled(120)
            angles = rot.to_rotvec(person.rotations)
            np.savez(
                folder / "motions" / name / file,
                root_orient=angles[:, 0],
                pose_body=angles[:, 1:],
                trans=person.root - PELVIS_AT_REST,
                betas=np.eye(10)[:1],
                gender="neutral",
            )
        (folder / "texts" / f"{name}.txt").write_text("One waves.#one/NUM wave/VERB#0.0#0.0\n" + "They talk on. " * 50)
    (folder / "annots" / "action_setting.txt").write_text("\n".join(ACTIONS))
    (folder / "annots" / "interaction_order.pkl").write_bytes(pickle.dumps({n: i % 2 for i, n in enumerate(names)}))
    write_splits(folder / "splits", names)
    return folder


@pytest.fixture(scope="package")
def trained(prepared, tmp_path_factory):
    """Trains a preset at tiny size, once."""
    from moreact_core.training.config import load_config
    from moreact_core.training.trainer import train

    folder = tmp_path_factory.mktemp("runs")

    def model(preset):
        if not (folder / preset).exists():
            own = (
                ["recipe.token_width=16", "recipe.embedding=8"]
                if preset == "interclip"
                else ["recipe.sampling_steps=3"]
            )
            train(load_config(preset, [*TINY, *own, "fit.preview=true"]), prepared, folder / preset)
        return folder / preset

    return model
