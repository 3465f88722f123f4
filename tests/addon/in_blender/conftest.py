"""Runs in the `bpy` package, on the add-on as installed from its zip."""

import importlib
import os
import sys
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

    spy = SimpleNamespace()

    def react(actor, text, seed, controls, *rest):
        spy.actor, spy.text, spy.controls = actor, text, controls
        spy.reactor = model.react(actor, text, seed, controls, *rest)
        return spy.reactor

    def ask(_, request):
        yield 0
        return requests.react(request, SimpleNamespace(react=react), lambda share: None)

    monkeypatch.setattr(addon.client.Worker, "ask", ask)
    return spy


def pytest_sessionfinish(session, exitstatus):
    session.config.outcome = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Blender 4.2 crashes at exit once Rigify was enabled."""
    sys.stdout.flush()
    os._exit(getattr(config, "outcome", 1))
