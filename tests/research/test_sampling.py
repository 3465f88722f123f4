import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from moreact_core import MoReactError
from moreact_core.generate.controls import Controls, Start
from moreact_core.generate.diffusion import NOISE, SIGNAL
from moreact_core.paper.baselines import intergen, mdm
from moreact_core.paper.model import load_research_model
from moreact_core.paper.networks import moreact as paper
from moreact_core.paper.networks.pairs import Pairs, Text
from moreact_core.paper.networks.sampler import PlainSampler, Sampler
from moreact_core.rigs.examples import handshake, punches
from moreact_core.training.config import load_config

SMALL = {"width": 32, "blocks": 2, "heads": 2, "hidden": 32, "sampling_steps": 10}
CONDITIONS = ("text", "actor", "trajectory")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA"))]


def networks(module, settings, device="cpu"):
    """With no layer left at zero."""
    torch.manual_seed(0)
    made = {stage: module.Network(settings, stage, 16) for stage in module.stages(settings)}
    for network in made.values():
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear):
                layer.reset_parameters()
        network.scaler.deviation.fill_(0.1)
    return {stage: network.to(device).eval() for stage, network in made.items()}


def inputs(device="cpu", frames=12):
    tokens = torch.randn(1, 5, 16, generator=torch.manual_seed(1)).to(device)
    text = Text(tokens, torch.arange(5, device=device)[None] < 4, tokens[:, 3])
    return Pairs.of(punches()[:frames], handshake()[:frames], torch.device(device)), text


def sampled(sampler, pairs, text, **options):
    torch.manual_seed(2)
    return sampler.sample(pairs, text, **options).joints


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("changes", [{}, {"guided": CONDITIONS}, {"two_stage": False}, {"text": "label"}])
def test_the_fast_sampler_matches_the_plain_one(changes, device):
    settings = paper.Settings(**SMALL, **changes)
    weights, (pairs, text) = networks(paper, settings, device), inputs(device)
    plain, fast = PlainSampler(settings, weights), Sampler(settings, weights)
    for scale in (1, 2, -1):  # on CUDA: a plain run, a capture and a replay
        prompt = Text(text.tokens * scale, text.mask, text.pooled * scale)
        assert (sampled(fast, pairs, prompt) - sampled(plain, pairs, prompt)).norm(dim=-1).max() < 0.01


def test_guidance_extrapolates_from_a_pass_that_sees_no_condition():
    settings = paper.Settings(**SMALL, guided=CONDITIONS)
    weights, (pairs, text) = networks(paper, settings), inputs()
    noisy, path = torch.randn(1, 12, 263), pairs.features(1)[..., :4]

    def output(scale, factor=1):
        sampler = PlainSampler(replace(settings, guidance=scale), weights)
        prompt = Text(text.tokens * factor, text.mask, text.pooled * factor)
        return sampler.predictor("body", prompt, pairs.features(0) * factor, path * factor, pairs.mask)(noisy, 500)

    torch.testing.assert_close(output(3.5), output(0) + 3.5 * (output(1) - output(0)))
    torch.testing.assert_close(output(0, factor=2), output(0))
    assert not torch.allclose(output(1, factor=2), output(1))


def test_the_body_keeps_the_trajectory_of_the_first_stage():
    settings = paper.Settings(**SMALL)
    weights, (pairs, text) = networks(paper, settings), inputs()
    noise = {"trajectory": torch.randn(1, 12, 4), "body": torch.randn(1, 12, 263)}
    path = PlainSampler(settings, {"trajectory": weights["trajectory"]}).reactor(pairs, text, noise)
    torch.testing.assert_close(PlainSampler(settings, weights).reactor(pairs, text, noise)[..., :4], path)


METHODS = {
    "paper": (paper, PlainSampler, {}),
    "mdm": (mdm, mdm.Sampler, {}),
    "mdm-gru": (mdm, mdm.Sampler, {"backbone": "gru"}),
    "intergen": (intergen, intergen.Sampler, {}),
}


@pytest.mark.parametrize("name", METHODS)
def test_a_method_watches_the_actor_and_never_the_real_reactor(name):
    module, kind, changes = METHODS[name]
    settings = module.Settings(**SMALL, **changes)
    sampler, (pairs, text) = kind(settings, networks(module, settings)), inputs()
    first = sampled(sampler, pairs, text)
    torch.testing.assert_close(first[:, 0], pairs.joints[:, 0])
    blind = pairs.with_reactor(pairs.joints[:, 0] + 1, pairs.rotations[:, 0])
    assert torch.equal(sampled(sampler, blind, text), first)
    assert not torch.allclose(sampled(sampler, pairs.swapped(torch.tensor([True])), text)[:, 1], first[:, 1])
    held = sampled(sampler, pairs, text, kept=torch.ones(1, 12))
    assert (held - pairs.joints).abs().max() < 0.01


def test_intergen_without_inpainting_makes_its_own_actor():
    settings = intergen.Settings(**SMALL, inpaint=False)
    pairs, text = inputs()
    made = sampled(intergen.Sampler(settings, networks(intergen, settings)), pairs, text)
    assert (made - pairs.joints)[:, 0].abs().max() > 0.1


def test_padding_does_not_reach_the_real_frames():
    network = networks(paper, paper.Settings(**SMALL))["body"]
    (pairs, text), noisy, steps = inputs(), torch.randn(1, 12, 263), torch.tensor([300])

    def output(frames):
        mask, actor = torch.arange(frames)[None] < 8, pairs.features(0)[:, :frames]
        return network(noisy[:, :frames], steps, mask, network.encode(text, actor, actor[..., :4], mask))[:, :8]

    torch.testing.assert_close(output(12), output(8))


def test_an_ancestral_step_keeps_the_forward_process():
    torch.manual_seed(0)
    clean = torch.full((200_000,), 2.0)
    earlier = mdm.ancestral_step(SIGNAL[600] * clean + NOISE[600] * torch.randn_like(clean), clean, 600, 400)
    assert (earlier.mean(), earlier.std()) == pytest.approx((2 * SIGNAL[400], NOISE[400]), abs=0.01)


def test_the_paper_preset_is_the_published_one():
    config = load_config("paper")
    assert config.recipe == paper.Settings()
    assert [(fit.epochs, fit.batch, fit.learning_rate) for fit in config.stages.values()] == [
        (1200, 32, 1e-4),
        (2000, 32, 1e-4),
    ]
    with torch.device("meta"):
        path, body = (paper.Network(config.recipe, stage, 768) for stage in config.stages)
        action = paper.Network(load_config("paper-actions").recipe, "body", 8)
    assert (len(body.blocks), body.enter.out_features, len(body.actor_encoder.blocks)) == (8, 1024, 2)
    assert [list(network.conditions) for network in (path, body, action)] == [
        ["text", "actor"],
        ["text", "actor", "trajectory"],
        ["actor", "trajectory"],
    ]


@pytest.mark.parametrize("preset", ["paper", "mdm", "intergen"])
def test_a_trained_folder_reacts_at_any_length_rate_and_place(trained, preset):
    model, actor, told = load_research_model(trained(preset)), punches().resampled(24)[:30], []
    reactor = model.react(actor, "ducks", seed=1, progress=told.append)
    assert (len(reactor), reactor.fps, told[-1]) == (30, 24, 1)
    assert told == sorted(told)
    assert np.array_equal(model.react(actor, "ducks", seed=1).joints, reactor.joints)
    assert not np.allclose(model.react(actor, "ducks", seed=2).joints, reactor.joints)
    elsewhere = model.react(actor[:10].moved(1, (2, 0, 3)).scaled(2), "ducks")
    expected = model.react(actor[:10], "ducks").moved(1, (2, 0, 3)).scaled(2)
    np.testing.assert_allclose(elsewhere.root, expected.root, atol=0.02)
    assert len(model.react(actor[:1], "ducks")) == 1


def test_generate_takes_a_trained_folder_and_a_datasets_file(trained, interhuman, moreact, tmp_path):
    actor, out = interhuman / "motions_processed" / "person1" / "1.npy", tmp_path / "reaction.bvh"
    moreact("generate", actor, "--text", "shakes hands", "--model", trained("paper"), "--out", out)
    assert f"Frames: {len(np.load(actor))}" in out.read_text()


def test_what_a_research_model_refuses(trained, tmp_path):
    unasked = Controls(first_frame=1, avoid=(punches(),))  # as the add-on sends
    reactor = load_research_model(trained("paper")).react(punches(), "ducks", controls=unasked)
    assert len(reactor) == len(punches()) and "other reactors" in reactor.notes[0]
    with pytest.raises(MoReactError, match="no control for start"):
        load_research_model(trained("paper")).react(punches(), "ducks", controls=Controls(start=Start(0, 1)))
    with pytest.raises(MoReactError, match="interclip model"):
        load_research_model(trained("interclip"))
    folder = shutil.copytree(trained("paper"), tmp_path / "copy")
    (folder / "body.safetensors").write_bytes(b"cut")
    with pytest.raises(MoReactError, match="damaged"):
        load_research_model(folder)
    (folder / "config.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(MoReactError, match="newer"):
        load_research_model(folder)


def test_clip_features_end_in_open_clips_own_embedding(stand_in_clip):
    pytest.importorskip("open_clip")
    encoder = stand_in_clip(torch.device("cpu"))
    ids, tokens = encoder(["one ducks", "word " * 100])
    assert ids[0, :5].tolist()[::3] == [49406, 49407] and ids[0, 4] == 0 and ids[1, -1] == 49407
    with torch.no_grad():
        ends = tokens[[0, 1], ids.argmax(1)] @ encoder.model.text_projection
        torch.testing.assert_close(ends, encoder.model.encode_text(ids), atol=1e-3, rtol=1e-3)
