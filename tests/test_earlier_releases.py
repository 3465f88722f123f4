"""What earlier releases stored still opens. Each release's own code and weights are taken from git."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import torch

import moreact_core
from moreact_core.data.library import Library
from moreact_core.data.prepared import Prepared
from moreact_core.generate.folder import SHIPPED
from moreact_core.motion import skeleton as sk
from moreact_core.rigs import examples
from moreact_core.training.config import load_config
from moreact_core.training.model_folder import read_network
from moreact_core.training.trainer import train

FORMAT_1, FORMAT_2 = "5df23a7", "3709770"
STORE = """
from pathlib import Path
import numpy as np
from moreact_core.data.library import Clip, Library, Meeting
from moreact_core.data.prepared import Entry, Span, pack, write_pairs
from moreact_core.motion import examples
from moreact_core.training.config import load_config
from moreact_core.training.trainer import train

actor = examples.punches().resampled(20)
partner, spans = actor.moved(np.pi, (0, 0, 1.5)), (Span(0, len(actor), "own+0", (9,)),)
library = Library([Clip("1_01", "boxing", "train", actor)], [Meeting("2_01", "val", spans, actor, partner)])
library.save(Path("clips.npz"))
Path("data").mkdir()
write_pairs(Path("data"), [(Entry("own", "train", spans), pack(actor, partner))], {"train": {"own+0": ["boxes"]}}, 20)
np.save("data/text-minilm.npy", np.full((1, 384), 384**-0.5, np.float16))
tiny = [f"recipe.{stage}={{width: 16, blocks: 1, heads: 2, patch: 4}}" for stage in ("trajectory", "body")]
train(load_config("default", [*tiny, "fit.batch=4", "fit.steps=2"]), Path("data"), Path("run"), ["trajectory"])
"""


def release(commit, folder):
    done = subprocess.run(
        ["git", "archive", commit, "moreact_core"], cwd=Path(__file__).parents[1], capture_output=True
    )
    if done.returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = release(FORMAT_2, tmp_path_factory.mktemp("release"))
    subprocess.run([sys.executable, "-c", STORE], cwd=folder, check=True)
    return folder


def falls(folder):
    return moreact_core.load(folder).react(examples.punches(), "falls down").joints[-1, sk.HEAD, 1] < 0.4


@pytest.mark.parametrize("commit", [FORMAT_1, FORMAT_2])
def test_a_model_folder_generates_and_is_fine_tuned(commit, stored, tmp_path):
    old = release(commit, tmp_path) / "moreact_core/weights/default"
    assert falls(old)
    changes = ["fit.steps=2", "fit.batch=4", "recipe.rehearsed_takes=0"]
    train(load_config("fine-tune", changes), stored / "data", tmp_path / "run", init=old)
    assert falls(tmp_path / "run")


def test_a_run_resumes_even_if_its_base_model_has_been_replaced(stored):
    path = stored / "run/training/trajectory/checkpoint.pt"
    torch.save(torch.load(path) | {"init": str(SHIPPED)}, path)
    config = load_config(path.with_name("config.yaml"), ["fit.steps=3"])
    train(config, stored / "data", stored / "run", ["trajectory"])
    assert torch.load(path)["step"] == 3


def test_prepared_data_and_a_pack_open(stored):
    actor, data, library = (
        examples.punches().resampled(20),
        Prepared(stored / "data"),
        Library.load(stored / "clips.npz"),
    )
    assert data.entries[0].spans[0].peaks == (9,)
    for motion in (data.pair(0)[0], library.clips[0].motion, library.meetings[0].actor):
        assert motion.joints == pytest.approx(actor.joints, abs=5e-3)


@pytest.mark.parametrize("stage", ["trajectory", "body"])
def test_a_network_that_grows_to_read_words_first_computes_what_it_did(stage, stored):
    folder = stored / "moreact_core/weights/default"
    old, new = (read_network(folder, stage, getattr(load_config(n).recipe, stage)).eval() for n in ("default", "grow"))
    assert new.shape.words > old.shape.words == 0
    context, noisy = torch.randn(1, 8, new.context_channels), torch.randn(1, 8, new.channels)
    told = (
        torch.randn(1, 1, 384) / 20,
        torch.ones(1, 8, 1),
        torch.randn(1, 3, 384),
        torch.ones(1, 1, 3),
        torch.ones(1, 1, 9),
    )
    before, after = (
        n.denoiser(
            noisy[..., : n.channels], torch.tensor([500]), *n.conditions(context[..., : n.context_channels], *told)
        )
        for n in (old, new)
    )
    torch.testing.assert_close(after[..., : old.channels], before, atol=1e-4, rtol=1e-4)
