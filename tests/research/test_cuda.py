"""Training and scoring on a GPU. These need no reference data and no download."""

import json
import weakref

import numpy as np
import pytest
import torch

from moreact_core.data.prepared import SPLITS, Entry, Prepared, Span, pack, write_pairs
from moreact_core.models.devices import pick_device, seeded
from moreact_core.paper.evaluators.evaluators import Protocol
from moreact_core.paper.evaluators.protocol import evaluate
from moreact_core.paper.model import load_research_model
from moreact_core.paper.recipes.mdm import MdmStage
from moreact_core.rigs.examples import handshake, punches, wave
from moreact_core.training.config import load_config
from moreact_core.training.trainer import train
from moreact_core.training.update import Update

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, takes = tmp_path_factory.mktemp("data"), {"shake": handshake(), "punch": punches(), "wave": wave()}
    pairs = [
        (Entry(f"{split}-{name}", split, (Span(0, 60, name),)), pack(take[:60], take[:60].moved(3, (0, 0, 1))))
        for split in SPLITS
        for name, take in takes.items()
    ]
    write_pairs(folder, pairs, {split: {name: [name] for name in takes} for split in SPLITS}, 30)
    return folder


@pytest.mark.parametrize(
    ("preset", "change"),
    [
        ("paper", "fit.optimizer=adamw"),
        ("paper", "fit.optimizer=muon"),
        ("mdm", "seed=0"),
        ("mdm", "recipe.backbone=gru"),
        ("intergen", "seed=0"),
        ("interclip", "recipe.embedding=8"),
    ],
)
def test_a_cuda_graph_trains_as_plain_steps_do(data, tiny, tmp_path, preset, change):
    changes = [*tiny, change, "recipe.text=label", "fit.steps=12", "fit.log_every=1", "fit.validate_every=6"]
    curves = []
    for graph in (True, False):
        config = load_config(preset, [*changes, "fit.learning_rate=1e-3", f"fit.cuda_graph={graph}"])
        train(config, data, tmp_path / str(graph), [stage := list(config.stages)[-1]])
        log = (tmp_path / str(graph) / "training" / stage / "log.jsonl").read_text()
        curves.append([json.loads(line)["loss"] for line in log.splitlines()])
    assert curves[0] == pytest.approx(curves[1], rel=0.01)


def test_a_finished_stage_and_its_graph_are_freed(data, tiny, tmp_path, stages_alive):
    train(load_config("paper", [*tiny, "recipe.text=label", "fit.steps=6"]), data, tmp_path / "run")
    assert stages_alive() == [0, 0, 0]


def test_every_layer_of_a_deep_gru_gets_a_gradient_in_bfloat16(data):
    config = load_config("mdm", ["recipe.text=label", "recipe.backbone=gru"])
    device = pick_device("cuda")
    stage = MdmStage(config.recipe, "body", Prepared(data), device)
    Update(stage, config.stages["body"], device)([stage.batch("train", 32, seeded(device, 0))], step=0, done=0.5)
    assert all((weight.grad != 0).float().mean() > 0.99 for weight in stage.network.backbone.parameters())


def test_a_model_trains_resumes_reacts_and_is_scored(data, tiny, tmp_path):
    changes = [*tiny, "recipe.text=label", "recipe.tile=true", "fit.precision=bfloat16", "fit.preview=true"]
    for steps in (6, 12):
        train(load_config("paper", [*changes, "recipe.sampling_steps=4", f"fit.steps={steps}"]), data, tmp_path / "m")
    model = load_research_model(tmp_path / "m")
    takes = [model.react(punches()[:12], "punch").joints for _ in range(3)]  # plain, captured and replayed
    np.testing.assert_allclose(takes[0], takes[2], atol=1e-3)
    sampler = weakref.ref(model.method)
    del model
    assert sampler() is None
    train(load_config("interclip", changes), data, tmp_path / "interclip")
    train(load_config("stgcn", ["recipe.width=4", "recipe.frames=16", "fit.steps=2"]), data, tmp_path / "stgcn")
    for evaluator in ("interclip", "stgcn"):
        result = evaluate(data, tmp_path / evaluator, tmp_path / "m", protocol=Protocol(2, 0, 4, 3, 1, 3, 2))
        assert all(row["scores"]["fid"]["mean"] > 0 for row in result["rows"])
