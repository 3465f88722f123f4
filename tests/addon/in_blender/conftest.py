"""Runs in the `bpy` package, on the add-on as installed from its zip."""

import importlib
import os
import sys
from dataclasses import replace
from types import SimpleNamespace

import bpy
import pytest
import studio


@pytest.fixture(scope="session")
def addon():
    assert bpy.ops.extensions.package_install_files(
        filepath=os.environ["MOREACT_ZIP"], repo="user_default", enable_on_install=True
    ) == {"FINISHED"}
    return importlib.import_module(studio.MODULE)


@pytest.fixture(autouse=True)
def scene(addon):
    bpy.ops.wm.read_homefile(use_empty=True)
    addon.compat.renew_context()  # for the tests that call Blender's glTF exporter themselves
    bpy.context.scene.moreact.prompt = "walks up and shakes hands"
    return bpy.context.scene


@pytest.fixture(scope="session")
def library(addon, tmp_path_factory):
    return studio.Library(tmp_path_factory.mktemp("rigs"))


@pytest.fixture
def actor():
    return studio.handshake(frames=60)


@pytest.fixture(scope="session")
def model(addon):
    import moreact_core

    os.environ["MOREACT_TEXT_ENCODER"] = os.path.join(addon.__path__[0], "text_encoder")
    try:
        return moreact_core.load()
    finally:
        del os.environ["MOREACT_TEXT_ENCODER"]


@pytest.fixture
def seen(addon, model, monkeypatch):
    """Runs the worker's code in this process, and holds what the model was last given and what it made."""
    from moreact_core.cli.worker import requests

    spy = SimpleNamespace(react=model.react)

    def react(actor, text, seed, controls, *rest):
        spy.actor, spy.text, spy.controls = actor, text, controls
        spy.reactor = spy.react(actor, text, seed, controls, *rest)
        return spy.reactor

    def ask(_, request):
        yield 0
        return requests.react(request, SimpleNamespace(react=react), lambda share: None)

    monkeypatch.setattr(addon.client.Worker, "ask", ask)
    return spy


@pytest.fixture
def captured(seen):
    """`seen`, with the handshake's real partner in place of the model's, so that retargeting is measured alone."""
    from moreact_core import read_motion
    from moreact_core.motion import feet, ik
    from moreact_core.motion.skeleton import REST_OFFSETS

    real_actor = read_motion(studio.HANDSHAKE)
    real = read_motion(studio.CMU / "pairs" / "19_01.bvh", space=real_actor.space)

    def react(actor, text, seed, controls, *_):
        size, partner = actor.size * controls.size, real.scaled(actor.size / real_actor.size)
        root = partner.root * (1, size / partner.size, 1)
        motion = replace(partner, offsets=REST_OFFSETS * size, root=root, space=actor.space)
        motion = ik.reach(motion, {21: partner.joints[:, 21]})  # at any size, the hands meet
        return feet.plant(motion, feet.contacts(partner).astype("float32")).resampled(actor.fps, len(actor))

    seen.react = react
    return seen


@pytest.fixture
def writhing(seen):
    """`seen`, with a reactor that travels and bends every joint far, so that any part left behind shows."""
    import numpy as np

    from moreact_core.motion import rotations
    from moreact_core.motion.skeleton import REST_OFFSETS

    def react(actor, text, seed, controls, *_):
        share, size = np.linspace(0.3, 1, len(actor))[:, None], actor.size * controls.size
        turns = rotations.from_rotvec(share[:, None] * np.random.default_rng(0).uniform(-0.6, 0.6, (22, 3)))
        root = (share * (3, 0, 2) + (0, 1.3, 0)) * size
        return replace(actor, rotations=turns, root=root, offsets=REST_OFFSETS * size, notes=())

    seen.react = react
    return seen


def pytest_sessionfinish(session, exitstatus):
    session.config.outcome = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Blender 4.2 crashes at exit once Rigify was enabled."""
    sys.stdout.flush()
    os._exit(getattr(config, "outcome", 1))
