"""From CMU's files to a model that generates, at a tiny size."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import yaml

import moreact_core
from moreact_core.data import pack as cmu_recipe
from moreact_core.data.captions import caption_table
from moreact_core.data.captions import examples as example_prompts
from moreact_core.data.encode_text import encode_captions
from moreact_core.data.library import Library
from moreact_core.data.prepared import SPLITS, Entry, Prepared, Span, write_pairs
from moreact_core.data.prepared import pack as pack_pair
from moreact_core.data.staging.kinds import KINDS
from moreact_core.features import channels as ft
from moreact_core.generate.clean_up import decode
from moreact_core.generate.folder import PROMPT_INDEX, SHIPPED, Sampling
from moreact_core.generate.runtime import StageRunner
from moreact_core.metrics.physical import contacts
from moreact_core.models.default import Network
from moreact_core.motion import skeleton as sk
from moreact_core.rigs import examples
from moreact_core.text.prompt_index import read_index
from moreact_core.training.config import load_config
from moreact_core.training.default_recipe import DefaultStage, Settings
from moreact_core.training.default_windows import SHORTEST, TEXTS, WindowSource
from moreact_core.training.model_folder import read_network, write_graphs, write_weights
from moreact_core.training.rehearsal import Rehearsal, kept_prompts
from moreact_core.training.trainer import train


@pytest.fixture(scope="module")
def pack(cmu_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    few = {split: {label: texts[:2] for label, texts in table.items()} for split, table in caption_table().items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cmu_recipe, "caption_table", lambda: few)
        cmu_recipe.pack_sources(cmu_folder, folder)
    return folder


@pytest.fixture(scope="module")
def data(pack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    cmu_recipe.stage_folder(pack, folder, pairs=150, held_out=1, seed=0, jobs=2)
    return Prepared(folder)


def test_no_take_or_solo_performer_is_in_two_splits(pack):
    library = Library.load(pack / "clips.npz")
    for split in SPLITS:
        for rows in (
            [(c.take.split("_")[0], c.split) for c in library.clips],
            [(m.name, m.split) for m in library.meetings],
        ):
            assert not {name for name, s in rows if s == split} & {name for name, s in rows if s != split}
    assert {clip.split for clip in library.clips if clip.take == "79_06"} == {"test"}


def test_every_kind_is_staged_with_captions_and_above_the_floor(data):
    assert {entry.spans[0].kind for entry in data.entries if entry.staged} == set(KINDS)
    for index, entry in enumerate(data.entries):
        assert all(span.label in data.captions[entry.split] for span in entry.spans)
        assert data.pair(index)[1].joints[..., 1].min() > -0.15


def test_no_captured_foot_turns_over(pack):
    library = Library.load(pack / "clips.npz")
    for motion in [clip.motion for clip in library.clips] + [meeting.reactor for meeting in library.meetings]:
        assert motion.rotations[:, sk.ANKLES, 0, 0].min() > 0


def test_the_real_high_five_is_closed(data):
    actor, reactor = data.pair([entry.name for entry in data.entries].index("20_11"))
    assert np.linalg.norm(actor.joints[:, sk.WRISTS, None] - reactor.joints[:, None, sk.WRISTS], axis=-1).min() < 0.15


@pytest.mark.parametrize("take", ["18_03", "19_03"])
def test_the_real_pull_keeps_its_grip(data, take):
    assert contacts(*data.pair([entry.name for entry in data.entries].index(take))).any(1).mean() > 0.8


def test_training_sees_the_features_that_generating_decodes(data):
    source, index = WindowSource(data, torch.device("cpu"), whole_body=True), len(data.entries) - 1
    actor, reactor = data.pair(index)
    frames = slice(data.starts[index], data.starts[index + 1])
    assert source.actor.anchor[frames].numpy() == pytest.approx(ft.Actor.of(actor.joints).anchor, abs=1e-3)
    decoded = decode(source.body[frames].numpy(), ft.Trajectory.of(reactor.joints))
    assert decoded.joints == pytest.approx(reactor.joints, abs=1e-3)


@pytest.mark.parametrize("stage", ["trajectory", "body"])
def test_the_shipped_graphs_compute_what_the_networks_do(stage):
    network = Network(getattr(Settings(), stage), ft.CHANNELS[stage], ft.CONTEXT[stage]).eval()
    read_network(SHIPPED, stage, network)
    rng = np.random.default_rng(0)
    context, noisy = (
        rng.standard_normal((1, 28, n), dtype=np.float32) for n in (ft.CONTEXT[stage], ft.CHANNELS[stage])
    )
    feed = {"context": context, "texts": rng.standard_normal((1, 1, 384), dtype=np.float32) / 20}
    feed["spans"], step = np.ones((1, 28, 1), np.float32), np.float32([500])
    runner = StageRunner(SHIPPED, stage, Sampling())
    tokens, prompt = runner.conditions.run(None, feed)
    (made,) = runner.denoiser.run(None, {"noisy": noisy, "step": step, "context": tokens, "prompt": prompt})
    with torch.no_grad():
        conditions = network.conditions(*map(torch.tensor, feed.values()))
        assert made == pytest.approx(
            network.denoiser(torch.tensor(noisy), torch.tensor(step), *conditions).numpy(), abs=2e-3
        )


@pytest.mark.parametrize("stage", ["trajectory", "body"])
def test_rehearsal_leaves_out_retaught_kinds_and_pulls_the_network_back(stage, tmp_path):
    captions = {"train": {"own+0": ["shakes hands", "does the secret studio shuffle"]}}
    actor = examples.punches().resampled(ft.FPS)
    pair = Entry("own", "train", (Span(0, len(actor), "own+0"),)), pack_pair(actor, actor.moved(np.pi, (0, 0, 1.5)))
    write_pairs(tmp_path, [pair], captions, ft.FPS)
    encode_captions(tmp_path, captions)
    own, (vectors, names) = Prepared(tmp_path), read_index(SHIPPED / PROMPT_INDEX)
    kinds = kept_prompts(SHIPPED, own)
    kept = {names[(vectors @ kind[0]).argmax()] for kind in kinds}
    assert set(names) - kept == {example_prompts()["handshake"]}

    trained = DefaultStage(Settings(), stage, own, torch.device("cpu")).eval()
    trained.initialise(SHIPPED)
    trained.rehearsal = Rehearsal(SHIPPED, stage, trained.network, own, kinds[:2], takes=1)
    batch, bias = trained.batch("train", 4, torch.default_generator), trained.network.denoiser.out.bias
    assert trained(batch)["rehearsal"].item() == pytest.approx(0, abs=1e-8)
    bias.data += 0.1
    trained(batch)["rehearsal"].backward()
    assert (bias.grad > 0).all()


def test_fine_tuning_the_shipped_model_gives_a_model_that_still_reacts(data, tmp_path):
    changes = ["fit.steps=3", "fit.batch=4", "fit.validation_batches=1", "recipe.rehearsed_takes=1"]
    train(load_config("fine-tune", changes), data.folder, tmp_path / "run", init=SHIPPED)
    assert (tmp_path / "run/body.safetensors").read_bytes() != (SHIPPED / "body.safetensors").read_bytes()
    reactor = moreact_core.load(tmp_path / "run").react(examples.punches(), "is knocked down")
    assert reactor.joints[-1, sk.HEAD, 1] < 0.4


def test_a_version_1_folder_generates_and_can_be_fine_tuned(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "old")
    shape, sizes = Settings().body, (ft.BODY, ft.CONTEXT["body"])
    old, new = Network(replace(shape, clock=False), *sizes), Network(shape, *sizes)
    read_network(SHIPPED, "body", old)
    write_weights(folder, "body", old)
    write_graphs(folder, "body", old)
    sampling = {"trajectory_steps": 8, "trajectory_guidance": 3.0, "trajectory_temperature": 0.6}
    sampling |= {"body_steps": 8, "body_guidance": 2.5, "guided_steps": 5}
    (folder / "config.json").write_text(json.dumps({"format_version": 1, "family": "default", "sampling": sampling}))
    assert moreact_core.load(folder).react(examples.punches(), "is knocked down").joints[-1, sk.HEAD, 1] < 0.4
    read_network(folder, "body", new)
    inputs = torch.randn(1, 8, sizes[1]), torch.randn(1, 1, 384), torch.ones(1, 8, 1)
    assert torch.equal(new.conditions(*inputs)[0], old.conditions(*inputs)[0])


def test_a_run_from_before_a_setting_existed_resumes(data, tmp_path):
    tiny = [f"recipe.{stage}={{width: 16, blocks: 1, heads: 2, patch: 4}}" for stage in ("trajectory", "body")]
    changes = [*tiny, "fit.batch=4", "fit.validation_batches=1"]
    train(load_config("default", [*changes, "fit.steps=2"]), data.folder, tmp_path, ["trajectory"])
    path = tmp_path / "training/trajectory/config.yaml"
    saved = yaml.safe_load(path.read_text())
    del saved["recipe"]["body_lengths"], saved["recipe"]["weights"]["touch"]
    path.write_text(yaml.safe_dump(saved))
    train(load_config(path, ["fit.steps=3"]), data.folder, tmp_path, ["trajectory"])
    assert torch.load(path.with_name("checkpoint.pt"))["step"] == 3


@pytest.mark.parametrize("frames", [36, 104, ft.WINDOW])
def test_a_fresh_window_of_any_length_mostly_holds_its_reaction(data, frames):
    source = WindowSource(data, torch.device("cpu"), whole_body=False)
    pairs = source.pairs["train"][source.cues[source.pairs["train"], 0] >= 0]
    torch.manual_seed(0)
    w = source.windows(pairs, torch.rand(len(pairs), 6), torch.rand(len(pairs), TEXTS, 6), frames, vary=False)
    peaked = (w.timing[..., 0] * w.mask).amax(1) > 0.99 * ft.PEAK_SCALE
    assert peaked[~w.history[:, 0]].float().mean() > 0.8
    assert w.mask.sum(1).min() >= SHORTEST
