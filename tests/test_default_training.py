"""From CMU's files to a model that generates, at a tiny size."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import moreact_core
from moreact_core import MoReactError
from moreact_core.data import pack as cmu_recipe
from moreact_core.data.captions import caption_table
from moreact_core.data.captions import examples as example_prompts
from moreact_core.data.captures import read_take
from moreact_core.data.encode_text import encode_captions
from moreact_core.data.library import Library, annotations, listed_takes
from moreact_core.data.prepared import SPLITS, Entry, Prepared, Span, write_pairs
from moreact_core.data.prepared import pack as pack_pair
from moreact_core.data.staging.kinds import KINDS
from moreact_core.features import channels as ft
from moreact_core.generate.clean_up import decode
from moreact_core.generate.conditioning import Action, Clock, conditioning_for
from moreact_core.generate.controls import Controls
from moreact_core.generate.diffusion import NOISE, SIGNAL
from moreact_core.generate.folder import PROMPT_INDEX, SHIPPED, Sampling
from moreact_core.generate.windows import prompts
from moreact_core.metrics.physical import contacts
from moreact_core.models.default import Prompts
from moreact_core.motion import skeleton as sk
from moreact_core.motion.manner import DIRECTIONS, Manner
from moreact_core.rigs import examples
from moreact_core.text.prompt_index import read_index
from moreact_core.training.config import load_config
from moreact_core.training.default_recipe import DefaultStage, Settings
from moreact_core.training.default_windows import CUT_DICE, SHORTEST, TEXT_DICE, TEXTS, WindowSource
from moreact_core.training.distillation import Teacher
from moreact_core.training.model_folder import read_network
from moreact_core.training.rehearsal import Rehearsal, kept_prompts
from moreact_core.training.trainer import train

TINY = [
    *(
        f"recipe.{stage}={{width: 16, blocks: 1, heads: 2, patch: 4, words: 1}}"
        for stage in ("trajectory", "body", "critic")
    ),
    "fit.batch=4",
    "fit.validation_batches=1",
]


@pytest.fixture(scope="module")
def pack(cmu_folder, accad_folder, captions_folder, tmp_path_factory):
    """Of the pairs and the annotated solo takes."""
    sources, folder = tmp_path_factory.mktemp("sources"), tmp_path_factory.mktemp("pack")
    pooled = {take for entries in annotations()["pools"].values() for take, _ in listed_takes(entries)}
    for path in [*cmu_folder.rglob("*.bvh"), *accad_folder.rglob("*.bvh"), cmu_folder / "takes.csv"]:
        if path.stem in {*pooled, "takes"} or path.parent.name == "pairs":
            (sources / path.name).symlink_to(path)
    cmu_recipe.pack_sources([sources, captions_folder], folder)
    return folder


@pytest.fixture(scope="module")
def data(pack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    few = {split: {label: texts[:2] for label, texts in table.items()} for split, table in caption_table().items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cmu_recipe, "caption_table", lambda: few)
        cmu_recipe.stage_folder(pack, folder, pairs=250, held_out=1, seed=0, jobs=2)
    return Prepared(folder)


@pytest.fixture(scope="module")
def tiny(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny") / "run"
    train(load_config("default", [*TINY, "fit.steps=3"]), data.folder, folder)
    return folder


def test_captions_find_their_take_and_seconds(pack):
    episodes = Library.load(pack / "clips.npz").episodes
    jab = next(episode for episode in episodes if episode.take == "Male2_E1_JabLeft")
    assert jab.description == "jab left" and any(re.search("punch|jab|box", text) for text in jab.captions)
    assert sum(len(episode.captions) for episode in episodes) > 1000


def test_a_subject_captured_at_60_fps_keeps_its_true_length(cmu_folder, tmp_path):
    """The public files claim 120 fps."""
    text = (cmu_folder / "solo/79_01.bvh").read_text()
    (tmp_path / "79_01.bvh").write_text(re.sub(r"Frame Time: .*", "Frame Time: 0.00833333", text))
    frames = int(re.search(r"Frames:\s*(\d+)", text)[1])
    assert read_take(tmp_path / "79_01.bvh").seconds == pytest.approx(frames / 60, abs=0.06)


def test_solo_takes_are_staged_clear_of_the_actor_and_go_where_their_words_say(data):
    solo = [(index, e) for index, e in enumerate(data.entries) if e.spans[0].kind == "solo" and len(e.spans) == 1]
    away = [entry.spans[0].manner[DIRECTIONS.index("away")] for _, entry in solo if "+away" in entry.spans[0].label]
    assert len(solo) > 80 and set(away) == {1}
    for index, _ in solo:
        actor, reactor = data.pair(index)
        assert np.linalg.norm((actor.root - reactor.root)[:, ::2], axis=1).min() > 0.6


def test_a_held_out_take_has_only_what_people_wrote(data, pack):
    written = {text for episode in Library.load(pack / "clips.npz").episodes for text in episode.captions}
    held_out = {text for label, texts in data.captions["test"].items() if label.startswith("solo") for text in texts}
    assert held_out and held_out <= written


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
    assert {entry.spans[0].kind for entry in data.entries if entry.staged} == {*KINDS, "solo"}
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
    network, networks = read_network(SHIPPED, stage, getattr(Settings(), stage)).eval(), moreact_core.load().networks
    rng, actor, runner = np.random.default_rng(0), examples.wave().resampled(ft.FPS)[:28], getattr(networks, stage)
    texts = networks.encode([Action("waves slowly", Manner(hand=1, tempo=0.7))])
    told = prompts(conditioning_for(actor, Controls(), texts, Clock.of(actor, Controls()), 1), slice(None))
    feed = {"context": rng.standard_normal((28, network.context_channels))} | {n: told[n] for n in Prompts._fields}
    feed = {name: value[None].astype(np.float32) for name, value in feed.items()}
    noisy, step, distilled = (
        rng.standard_normal((1, 28, network.channels), np.float32),
        np.float32([500]),
        np.ones((1, 3), "f4"),
    )
    conditions = dict(zip(("context", "prompt", "memory", "reads"), runner.conditions(feed), strict=False))
    (made,) = runner.denoiser({"noisy": noisy, "step": step, "distilled": distilled} | conditions)
    with torch.no_grad():
        conditions = network.conditions(*map(torch.tensor, feed.values()))
        expected = network.denoiser(
            torch.tensor(noisy), torch.tensor(step), *conditions, distilled=torch.tensor(distilled)
        )
    assert made == pytest.approx(expected.numpy(), abs=2e-3)


def test_a_teacher_that_is_sure_of_the_motion_teaches_that_motion_guided():
    """Whatever the step, the student's target is then the teacher's guided estimate."""
    told, untold = torch.randn(2, 1, 8, ft.BODY)

    def denoiser(noisy, *rest):
        return torch.cat([told.expand(64, -1, -1), untold.expand(64, -1, -1)])

    network = SimpleNamespace(conditions=lambda *inputs: (), denoiser=denoiser, requires_grad_=lambda flag: network)
    network.eval = lambda: network
    teacher = Teacher(network, "body", Sampling(), *(torch.tensor(v, dtype=torch.float32) for v in (SIGNAL, NOISE)))
    empty, dice = torch.zeros(64, 1), torch.rand(64, 4)
    lesson = teacher.lesson(torch.randn(64, 8, ft.BODY), empty, Prompts(*[empty] * 5), empty, dice)
    first = lesson.step == lesson.step.max()
    guided = untold + (lesson.distilled[:, 1, None, None] + 2) * (told - untold)
    assert first.any() and lesson.target[first].numpy() == pytest.approx(guided[first].numpy(), abs=1e-2)
    last = lesson.step == lesson.step.min()  # too clean to be guided
    assert lesson.target[last].numpy() == pytest.approx(told.expand(int(last.sum()), -1, -1).numpy(), abs=1e-2)


def test_a_trained_model_is_distilled_and_keeps_its_critic(data, tiny, tmp_path):
    train(load_config("distil", ["fit.steps=2", *TINY[3:]]), data.folder, tmp_path / "fast", init=tiny)
    model = moreact_core.load(tmp_path / "fast")
    assert model.networks.how.distilled
    assert (tmp_path / "fast/critic.safetensors").read_bytes() == (tiny / "critic.safetensors").read_bytes()
    # Three steps teach nothing, and the critic says so.
    assert any("bows deeply" in note for note in model.react(examples.wave(), "bows deeply").notes)
    with pytest.raises(MoReactError, match="--init"):
        train(load_config("distil", ["fit.steps=2", *TINY[3:]]), data.folder, tmp_path / "alone")


@pytest.mark.parametrize("stage", ["trajectory", "body"])
def test_rehearsal_leaves_out_retaught_kinds_and_pulls_the_network_back(stage, tmp_path):
    captions = {"train": {"own+0": ["shakes hands", "does the secret studio shuffle"]}}
    actor = examples.punches().resampled(ft.FPS)
    pair = Entry("own", "train", (Span(0, len(actor), "own+0"),)), pack_pair(actor, actor.moved(np.pi, (0, 0, 1.5)))
    write_pairs(tmp_path, [pair], captions, ft.FPS)
    encode_captions(tmp_path, captions)
    own, (vectors, rows) = Prepared(tmp_path), read_index(SHIPPED / PROMPT_INDEX)
    kinds = kept_prompts(SHIPPED, own)
    kept = {rows[(vectors @ kind[0][1]).argmax()].example for kind in kinds}
    assert {row.example for row in rows} - kept == {example_prompts()["handshake"]}

    trained = DefaultStage(Settings(), stage, own, torch.device("cpu")).eval()
    trained.initialise(SHIPPED)
    trained.rehearsal = Rehearsal(SHIPPED, trained.network, own, kinds[:2], takes=1)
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


@pytest.mark.parametrize("frames", [36, 104, ft.WINDOW])
def test_a_fresh_window_of_any_length_mostly_holds_its_reaction(data, frames):
    source = WindowSource(data, torch.device("cpu"), whole_body=False)
    pairs = source.pairs["train"][source.cues[source.pairs["train"], 0] >= 0]
    torch.manual_seed(0)
    w = source.windows(
        pairs, torch.rand(len(pairs), CUT_DICE), torch.rand(len(pairs), TEXTS, TEXT_DICE), frames, vary=False
    )
    peaked = (w.timing[..., 0] * w.mask).amax(1) > 0.99 * ft.PEAK_SCALE
    assert peaked[~w.history[:, 0]].float().mean() > 0.8
    assert w.mask.sum(1).min() >= SHORTEST
