import argparse
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import torch
import yaml
from pytest import approx

from moreact_core import MoReactError
from moreact_core.data.prepared import Prepared
from moreact_core.generate.folder import SHIPPED
from moreact_core.paper.baselines.intergen_frame import InterGenFrame
from moreact_core.paper.evaluators import distribution, interclip, stgcn
from moreact_core.paper.evaluators.evaluators import Protocol
from moreact_core.paper.evaluators.protocol import evaluate
from moreact_core.paper.model import load_research_model
from moreact_core.paper.networks.pairs import Pairs
from moreact_core.paper.tables.score_tables import as_markdown
from moreact_core.rigs.examples import punches
from moreact_core.training.config import load_config

ROOT = Path(__file__).parents[2]
PROTOCOL = {"repeats": 2, "batch": 4, "diversity_pairs": 3, "multimodal_captions": 1}
PROTOCOL |= {"multimodal_samples": 3, "multimodal_pairs": 2, "split": "test"}


def test_fid_matches_the_textbook_formula():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(50, 6)), random.normal(1, 2, size=(70, 6))
    first, second = np.cov(a.T), np.cov(b.T)
    expected = np.square(a.mean(0) - b.mean(0)).sum() + np.trace(
        first + second - 2 * scipy.linalg.sqrtm(first @ second)
    )
    assert distribution.frechet_distance(a, b) == approx(expected)
    assert distribution.frechet_distance(a[:3], a[:3]) == approx(0, abs=1e-9)  # singular


def test_r_precision_ranks_within_batches():
    texts = np.array([[0.0], [0.2], [0.4], [0], [1], [2], [99]])
    motions = np.array([[0.0], [1], [2], [0], [1], [2], [0]])
    assert distribution.r_precision(texts, motions, batch=3) == approx([4 / 6, 5 / 6, 1])


def test_the_interval():
    assert distribution.summary([1, 3, 1, 3]) == approx({"mean": 2, "interval": 1.96 / 2})


def test_interclip_has_the_released_checkpoints_keys_and_shapes():
    with torch.device("meta"):
        shapes = {k: tuple(v.shape) for k, v in interclip.Network(interclip.Settings(), "", 768).state_dict().items()}
    expected = {"latent_scale": (1,), "positional_embedding": (77, 768), "token_embedding.weight": (49408, 768)}
    expected["motion_encoder.query_token"] = (1, 1024)
    layers = {"text_ln": (768,), "out": (512, 768), "motion_encoder.embed_motion": (1024, 516)}
    for name, shape in (layers | {"motion_encoder.out_ln": (1024,), "motion_encoder.out": (512, 1024)}).items():
        expected |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    for name, width in (("textTransEncoder", 768), ("motion_encoder.transformer", 1024)):
        stock = torch.nn.TransformerEncoderLayer(width, 8, 2048, device="meta").state_dict()
        expected |= {f"{name}.layers.{n}.{key}": tuple(value.shape) for n in range(8) for key, value in stock.items()}
    assert shapes == expected


def test_a_checkpoint_in_the_released_form_loads_and_runs_no_code(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    settings = interclip.Settings(width=16, blocks=1, heads=2, hidden=8, token_width=8, embedding=4)
    network = interclip.Network(settings, "", 8).eval()
    state = {f"model.{name}": value for name, value in network.state_dict().items()}
    state["model.motion_encoder.sequence_pos_encoder.pe"] = torch.zeros(2000, 16)
    path = tmp_path / "interclip.ckpt"
    torch.save({"state_dict": state, "hyper_parameters": argparse.Namespace(a=1)}, path)
    loaded = interclip.read_released(path, settings)
    features, mask = torch.randn(1, 9, 516), torch.arange(9)[None] < 5
    embedding = loaded.embed_motion(features, mask)
    torch.testing.assert_close(embedding, network.embed_motion(features[:, :5], mask[:, :5]))
    assert embedding.norm() == approx(loaded.latent_scale.item())
    torch.save({"state_dict": state, "callbacks": Touches()}, path)
    (tmp_path / "page.ckpt").write_bytes(b"<html>Quota exceeded</html>")
    for bad in (path, tmp_path / "page.ckpt"):
        with pytest.raises(MoReactError, match="download it again"):
            interclip.read_released(bad, settings)
    assert not (tmp_path / "ran").exists()


def test_the_graph_of_stgcn():
    graph = stgcn.adjacency()
    assert graph.sum((0, 1)).tolist() == approx([1] * 22)
    assert graph[:, :, 4].nonzero().tolist() == [[0, 4], [1, 1], [2, 7]]  # the knee: itself, the hip and the ankle


@pytest.mark.parametrize("form", ["features", "files"])
def test_the_real_pairs_score_as_real_when_saved_as_outputs(prepared, trained, tmp_path, form):
    data = Prepared(prepared)
    for index in data.split("test"):
        name, pair = data.entries[index].name, data.pair(index)
        if form == "features":
            values = InterGenFrame(Pairs.of(*pair, torch.device("cpu"))).features()[0].transpose(0, 1)
            np.save(tmp_path / f"{name}.npy", values.numpy())
        else:
            for role, person in zip(("actor", "reactor"), pair, strict=True):
                person.save(tmp_path / f"{name}.{role}.npz")
    result = evaluate(prepared, trained("interclip"), None, tmp_path, protocol=Protocol(**PROTOCOL))
    real, saved = (row["scores"] for row in result["rows"])
    for key in real:
        assert saved[key]["mean"] == approx(real[key]["mean"], rel=0.01)
    assert result["rows"][1]["physical"]["spacing_error"] < (0.05 if form == "features" else 1e-3)  # two floors
    result["rows"][1]["name"] = "a|b"
    assert r"| a\|b |" in as_markdown(result)
    next(tmp_path.glob("8.*")).unlink()
    with pytest.raises(MoReactError, match=r"8\."):
        evaluate(prepared, trained("interclip"), None, tmp_path, protocol=Protocol(**PROTOCOL))


def test_too_few_windows_for_the_protocol(prepared, trained, moreact):
    with pytest.raises(MoReactError, match="more than 300"):
        moreact("eval", "--data", prepared, "--evaluator", trained("interclip"), "--model", trained("paper"))


@pytest.mark.skipif(not SHIPPED.is_dir(), reason="needs the shipped model")
def test_the_default_model_is_scored_by_the_same_protocol(prepared, trained):
    protocol = Protocol(repeats=1, batch=4, diversity_pairs=3, multimodal_captions=0)
    real, default = evaluate(prepared, trained("interclip"), SHIPPED, protocol=protocol)["rows"]
    assert default["scores"].keys() == real["scores"].keys()
    assert default["physical"]["spacing_error"] > real["physical"]["spacing_error"] == 0


def shrunk(table, tiny, folder):
    evaluator = [change for change in tiny if "chi3d" not in table.stem or change.startswith("fit.")]
    evaluator += ["recipe.width=4", "recipe.frames=16"] if "chi3d" in table.stem else ["recipe.token_width=8"]
    values = {"changes": [*tiny, "recipe.sampling_steps=2"], "evaluator_changes": evaluator, "protocol": PROTOCOL}
    (folder / table.name).write_text(yaml.safe_dump({"extends": str(table), **values}))
    return folder / table.name


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


TABLES = [path for path in sorted((ROOT / "eval").glob("*.yaml")) if "figure" not in path.stem]


@pytest.mark.parametrize("table", TABLES, ids=lambda path: path.stem)
def test_every_row_is_trained_scored_and_then_skipped(table, moreact, tiny, results, request):
    actions = "chi3d" in table.stem
    data, out = request.getfixturevalue("prepared_actions" if actions else "prepared"), results / str(actions)
    arguments = ("table", shrunk(table, tiny, results), "--data", data, "--out", out)
    moreact(*arguments)
    text, rows = (out / f"{table.stem}.md").read_text(), json.loads((out / f"{table.stem}.json").read_text())["rows"]
    listed = yaml.safe_load(table.read_text())["rows"]
    assert [row["name"] for row in rows] == [row["name"] for row in listed]
    assert len({row["scores"]["fid"]["mean"] for row in rows}) == len(rows)
    for row, source in zip(rows, listed, strict=True):
        assert np.isfinite([list(score.values()) for score in row["scores"].values()]).all()
        assert all(f"{mean:.3f} ± {interval:.3f}" in text for mean, interval in source.get("published", {}).values())
    assert moreact(*arguments).count("finished earlier") == len(rows)
    if actions:
        model = load_research_model(out / "runs" / "moreact")
        assert len(model.react(punches()[:9], "holding hands")) == 9
        with pytest.raises(MoReactError, match="Handshake, HoldingHands, Push"):
            model.react(punches(), "dances")


def test_a_table_takes_the_nearest_clip_and_the_default_model_as_rows(moreact, tiny, prepared_actions, tmp_path):
    table = shrunk(ROOT / "eval" / "table1-chi3d.yaml", tiny, tmp_path)
    values = {**yaml.safe_load(table.read_text()), "rows": [{"name": "Real"}], "baselines": ["nearest", "default"]}
    table.write_text(yaml.safe_dump({**values, "protocol": {**PROTOCOL, "repeats": 1, "multimodal_captions": 0}}))
    moreact("table", table, "--data", prepared_actions, "--out", tmp_path / "out")
    rows = json.loads((tmp_path / "out" / "table1-chi3d.json").read_text())["rows"]
    assert [row["name"] for row in rows] == ["Real", "Nearest clip", "The default model"]
    assert len({row["physical"]["spacing_error"] for row in rows}) == 3


def test_every_config_is_in_a_table():
    used = set()
    for table in TABLES:
        values = yaml.safe_load(table.read_text())
        used |= {(table.parent / row.get("config", values["evaluator"])).resolve() for row in values["rows"]}
    configs = {path for dataset in ("interhuman", "chi3d") for path in (ROOT / "train" / dataset).glob("*.yaml")}
    assert configs == used
    assert len({load_config(path).as_yaml() for path in configs}) == len(configs)


def test_the_noise_figure(moreact, tiny, prepared, results):
    out = results / "False"
    moreact("noise-figure", shrunk(ROOT / "eval" / "figureC1.yaml", tiny, results), "--data", prepared, "--out", out)
    curves = json.loads((out / "figureC1.json").read_text())["fid"]
    assert all(curve[-1]["mean"] != curve[0]["mean"] for curve in curves.values())
    assert curves["both"][-1]["mean"] > curves["both"][0]["mean"]
    assert (out / "figureC1.png").stat().st_size > 5000
