import json
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from moreact_core import MoReactError
from moreact_core.data.prepared import Prepared
from moreact_core.paper.recipes.mdm import MdmStage
from moreact_core.paper.recipes.paper import PaperStage
from moreact_core.training.config import Fit, load_config
from moreact_core.training.muon import Muon
from moreact_core.training.run_folder import StageFolder
from moreact_core.training.trainer import train
from moreact_core.training.update import Update, rate_factor

CPU = torch.device("cpu")
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]


def weights(run, stage="body"):
    return load_file(run / f"{stage}.safetensors")


def log(run, split, stage="body"):
    lines = map(json.loads, (run / "training" / stage / "log.jsonl").read_text().splitlines())
    return [line for line in lines if line["split"] == split]


def command(changes, data, out):
    options = ["--stage", "body", "--data", str(data), "--out", str(out), *(f"--set={change}" for change in changes)]
    return ["-m", "moreact_core.cli.main", "train", "paper", *options]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("fit.step=3", "no setting step"),
        ("recipe.losses.feet=1", "no setting feet"),
        ("recipie.width=1", "no setting recipie"),
        ("stages.legs.steps=1", "no stage legs"),
        ("fit.batch=many", "batch"),
        ("fit.batch=0", "above 0"),
        ("fit.optimizer=sgd", "optimizer"),
        ("fit=3", "sections"),
        ("family=gan", "one of default"),
        ("steps", "no value"),
    ],
)
def test_a_mistake_in_a_config_fails_at_once(change, cause):
    with pytest.raises(MoReactError, match=cause):
        load_config("paper", [change])


def test_configs_extend_one_another_and_survive_saving(tmp_path):
    (tmp_path / "a.yaml").write_text("extends: paper\nfit: {minutes: 2, learning_rate: 3e-4}", encoding="utf-8-sig")
    (tmp_path / "b.yaml").write_text("extends: a.yaml\r\nstages: {body: {steps: 7}}\r\n", encoding="utf-16")
    config = load_config(tmp_path / "b.yaml", ["recipe.guided=[text]"])
    assert [(fit.steps, fit.epochs, fit.minutes) for fit in config.stages.values()] == [
        (None, None, 2),
        (7, None, None),
    ]
    assert (config.stages["body"].learning_rate, config.recipe.guided) == (3e-4, ("text",))
    (tmp_path / "saved.yaml").write_text(config.as_yaml())
    assert load_config(tmp_path / "saved.yaml") == config
    for text, cause in (("extends: b.yaml", "extends itself"), ("format_version: 99", "newer"), ("a: [", "as YAML")):
        (tmp_path / "a.yaml").write_text(text)
        with pytest.raises(MoReactError, match=cause):
            load_config(tmp_path / "b.yaml")


def test_the_learning_rate_warms_up_holds_and_decays():
    fit = Fit(steps=1, warm_up=0.1, decay="linear", decay_share=0.5)
    assert [rate_factor(fit, done) for done in (0.05, 0.3, 0.75, 1)] == pytest.approx([0.5, 1, 0.5, 0])


def test_muon_takes_pytorchs_steps():
    torch.manual_seed(0)
    ours = [torch.nn.Parameter(torch.randn(shape)) for shape in ((8, 16), (8, 16), (16, 8))]
    theirs = [torch.nn.Parameter(matrix.detach().clone()) for matrix in ours]
    optimizers = Muon(ours, torch.tensor(0.1), 0.1), torch.optim.Muon(theirs, 0.1, 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        for a, b in zip(ours, theirs, strict=True):
            a.grad = torch.randn_like(a)
            b.grad = a.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, atol=3e-3, rtol=0)


def test_a_killed_run_resumes_to_the_same_weights(prepared, tiny, tmp_path):
    changes = [*tiny, "threads=1", "fit.steps=60", "fit.checkpoint_every=5", "fit.validate_every=20", "fit.log_every=1"]
    changes += ["fit.optimizer=muon", "fit.decay=cosine", "fit.accumulate=2", "fit.precision=bfloat16", "device=cpu"]
    changes += ["fit.learning_rate=3e-3"]
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    with subprocess.Popen([sys.executable, *command(changes, prepared, killed)], stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if b"step 7 " in line)
        process.kill()
    assert not (killed / "body.safetensors").exists()
    for run in (whole, killed):
        train(load_config("paper", changes), prepared, run, ["body"])
    torch.testing.assert_close(weights(killed), weights(whole), atol=0, rtol=0)
    assert [line["loss"] for line in log(killed, "train")] == [line["loss"] for line in log(whole, "train")]
    assert log(whole, "val")[-1]["loss"] < log(whole, "val")[0]["loss"]


def test_two_processes_train_as_one_that_accumulates(prepared, tiny, tmp_path):
    changes = [*tiny, "threads=1", "fit.steps=4", "device=cpu", "recipe.dropout=0"]
    subprocess.run(
        [*TORCHRUN, "--nproc-per-node=2", *command(changes, prepared, tmp_path / "two")], check=True, timeout=200
    )
    train(load_config("paper", [*changes, "fit.accumulate=2"]), prepared, tmp_path / "one", ["body"])
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-6, rtol=0)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_thread_of_the_process_group_is_left_to_abort_the_exit(prepared, tiny, tmp_path):
    script = tmp_path / "train.py"
    script.write_text(
        "import sys; from pathlib import Path\n"
        "from moreact_core.training import config, trainer\n"
        "trainer.train(config.load_config('paper', sys.argv[3:]), *map(Path, sys.argv[1:3]), ['body'])\n"
        "assert not [t for t in Path('/proc/self/task').glob('*/comm') if 'gloo' in t.read_text()]\n"
    )
    arguments = [script, prepared, tmp_path / "run", *tiny, "threads=1", "fit.steps=1", "device=cpu"]
    assert subprocess.run([*TORCHRUN, "--nproc-per-node=1", *arguments], timeout=200).returncode == 0


def test_a_run_by_the_clock_and_fine_tuning(prepared, trained, tiny, tmp_path):
    began = time.perf_counter()
    config = load_config("paper", [*tiny, "fit.minutes=0.005", "fit.learning_rate=1e-12", "seed=5"])
    train(config, prepared, tmp_path, ["body"], init=trained("paper"))
    assert time.perf_counter() - began > 0.3
    torch.testing.assert_close(weights(tmp_path), weights(trained("paper")))


def test_a_resumed_run_remembers_its_base(prepared, trained, tiny, tmp_path, monkeypatch):
    base, seen = trained("paper"), []
    monkeypatch.setattr(PaperStage, "initialise", lambda _, folder: seen.append(folder))
    for steps, init in ((1, base), (2, None)):
        train(load_config("paper", [*tiny, f"fit.steps={steps}"]), prepared, tmp_path, ["body"], init)
    assert seen == [base, base]


def test_tensorboard_gets_curves_and_previews(trained):
    tags = EventAccumulator(str(trained("paper") / "training" / "body")).Reload().Tags()
    assert {"train/loss", "val/interaction"} <= set(tags["scalars"])
    assert tags["images"] == ["sample"]


def test_existing_work_is_never_damaged(prepared, tiny, tmp_path):
    config, run = load_config("paper", tiny), tmp_path / "run"
    train(config, prepared, run, ["body"])
    before = {path: path.read_bytes() for path in run.rglob("*.*")}
    with pytest.raises(MoReactError, match="other width"):
        train(load_config("paper", [*tiny, "recipe.width=32"]), prepared, run)
    with pytest.raises(MoReactError, match="another family"):
        train(load_config("mdm", tiny), prepared, run)
    with pytest.raises(MoReactError, match="not a training run"):
        train(config, prepared, tmp_path)
    with StageFolder(run, "body", config, Prepared(prepared)).claimed(), pytest.raises(MoReactError, match="Another"):
        train(config, prepared, run, ["body"])
    assert {path: path.read_bytes() for path in run.rglob("*.*")} == before
    (run / "body.safetensors").unlink()
    train(load_config("paper", [*tiny, "fit.steps=99"]), prepared, run, ["body"], stop=True)
    assert (run / "body.safetensors").read_bytes() == before[run / "body.safetensors"]


def test_a_finished_stage_is_freed_before_the_next_is_built(prepared, tiny, tmp_path, stages_alive):
    train(load_config("paper", tiny), prepared, tmp_path / "run")
    assert stages_alive() == [0, 0, 0]


def test_the_gru_runs_in_float32_under_autocast(prepared, tiny):
    config = load_config("mdm", [*tiny, "recipe.backbone=gru", "fit.precision=bfloat16"])
    stage, seen = MdmStage(config.recipe, "body", Prepared(prepared), CPU), []
    stage.network.backbone.register_forward_hook(lambda *_: seen.append(torch.is_autocast_enabled("cpu")))
    Update(stage, config.stages["body"], CPU)([stage.batch("train", 4, torch.default_generator)], step=0, done=0.5)
    assert seen == [False]


def test_divergence_stops_the_run(prepared, tiny, tmp_path):
    with pytest.raises(MoReactError, match="diverged"):
        train(load_config("paper", [*tiny, "fit.learning_rate=1e30", "fit.steps=4"]), prepared, tmp_path, ["body"])
    assert not list(tmp_path.rglob("*.pt"))


def test_the_average_follows_the_weights(prepared, tiny):
    config = load_config("paper", [*tiny, "fit.ema=0.75"])
    stage = PaperStage(config.recipe, "body", Prepared(prepared), CPU)
    update, layer = Update(stage, config.stages["body"], CPU), stage.network.leave.weight
    update([stage.batch("train", 4, torch.default_generator)], step=1000, done=0.5)
    latest = layer.detach().clone()
    with update.averaged():
        assert torch.equal(layer, latest / 4) and latest.any()  # it began at zero
    assert torch.equal(layer, latest)
