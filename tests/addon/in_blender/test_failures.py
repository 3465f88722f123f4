"""Whatever happens to a job, the scene is left whole and no process stays behind."""

import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import bpy
import pytest
import studio
from studio import generate

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and paths")


@pytest.fixture
def preferences(addon):
    chosen = addon.preferences.preferences()
    yield chosen
    for name in ("model", "interpreter", "patience"):
        chosen.property_unset(name)


@pytest.fixture
def job(addon, actor):
    """A button's job that is waiting for its worker."""
    addon.client.stop()
    before = studio.census()
    addon.jobs.start("Generate", addon.operators.generating.Generate.steps(SimpleNamespace(another=False), bpy.context))
    while addon.jobs.status.doing != "Generating":
        assert addon.jobs.poll()
    return SimpleNamespace(process=addon.client.running.process, before=before)


@posix_only
@pytest.mark.parametrize(
    ("how", "message"), [("die", "worker stopped"), ("hang", "no sign of progress"), ("cancel", "Cancelled")]
)
def test_a_worker_that_fails_is_replaced(addon, job, preferences, how, message):
    if how == "cancel":
        bpy.ops.moreact.cancel()
    else:
        job.process.send_signal(signal.SIGKILL if how == "die" else signal.SIGSTOP)
        preferences.patience = 0.3 if how == "hang" else 60
    addon.jobs.wait()
    assert message in addon.jobs.status.error + "".join(addon.jobs.status.notes)
    assert job.process.poll() is not None and studio.census() == job.before
    preferences.property_unset("patience")
    assert generate()


@pytest.mark.parametrize("how", ["delete", "remove", "undo", "load", "disable"])
def test_an_interrupted_job_leaves_nothing(addon, job, actor, how):
    if how == "delete":
        bpy.context.scene.moreact.last_actor = actor  # so that deleting only unlinks it
        bpy.ops.object.delete()
    elif how == "remove":
        bpy.data.objects.remove(actor)
    elif how == "undo":
        for _ in range(2):
            bpy.ops.ed.undo_push(message="edit")
        bpy.ops.ed.undo()
    elif how == "load":
        bpy.ops.wm.read_homefile(use_empty=True)
    else:
        bpy.ops.preferences.addon_disable(module=studio.MODULE)
        assert job.process.poll() is not None
        bpy.ops.preferences.addon_enable(module=studio.MODULE)
    assert not addon.jobs.poll()
    assert job.process.poll() is not None
    assert "Reactor" not in bpy.data.objects and not studio.takes() and len(bpy.data.scenes) == 1
    if how in ("delete", "remove"):
        assert "was deleted" in addon.jobs.status.error


@pytest.mark.parametrize("stage", ["Reading the animation", "Generating"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("delete bone", "The bone “head” of “figure” was deleted"),
        ("rename bone", "The bone “head” of “figure” was renamed to “skull”"),
        ("move bone", "The bones of “figure” were edited"),
        ("rename", "“figure” was renamed to “hero”"),
        ("remove", "“figure” was deleted"),
        ("rate", "frame rate was changed"),
        ("undo", "undone"),
        ("load", "another file was loaded"),
    ],
)
def test_a_change_during_a_job_is_named(addon, scene, writhing, monkeypatch, stage, change, message):
    monkeypatch.setattr(addon.sampling, "_SLICE", 0)
    scene.moreact.reactor, scene.moreact.actor = rig, _ = studio.figure(), studio.walker(last=20)
    addon.jobs.start("Generate", addon.operators.generating.Generate.steps(SimpleNamespace(another=False), bpy.context))
    while addon.jobs.status.doing != stage:
        assert addon.jobs.poll()
    if change in ("delete bone", "move bone"):
        studio.activate(rig)
        bpy.ops.object.mode_set(mode="EDIT")
        bones = rig.data.edit_bones
        bones.remove(bones["head"]) if change == "delete bone" else bones["head"].translate(bones["head"].vector)
        bpy.ops.object.mode_set(mode="OBJECT")
    elif change.startswith("rename"):
        named, named.name = (rig, "hero") if change == "rename" else (rig.data.bones["head"], "skull")
    elif change == "remove":
        bpy.data.objects.remove(rig)
    elif change == "rate":
        scene.render.fps = 50
    elif change == "undo":
        for _ in range(2):
            bpy.ops.ed.undo_push(message="edit")
        bpy.ops.ed.undo()
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
    addon.jobs.wait()
    assert message in addon.jobs.status.error + "".join(addon.jobs.status.notes)
    assert not studio.takes()


def test_the_worker_ends_when_blender_is_gone(addon, job):
    time.sleep(0.2)
    job.process.stdin.close()
    assert job.process.wait(timeout=20) == 0
    addon.jobs.cancel()


def test_a_second_click_waits_its_turn(addon, job):
    with pytest.raises(RuntimeError, match="still working"):
        generate()
    addon.jobs.wait()
    assert len(studio.takes()) == 1


def test_a_failure_while_keying_is_cleared_away(addon, actor, monkeypatch):
    before = studio.census()
    monkeypatch.setattr(addon.keys, "_append", lambda *_: 1 / 0)
    with pytest.raises(RuntimeError, match="unexpectedly"):
        generate()
    assert studio.census() == before


def test_another_model_folder(actor, preferences, tmp_path):
    import shutil
    from pathlib import Path

    import moreact_core

    preferences.model = str(tmp_path / "my модель")
    with pytest.raises(RuntimeError, match="my модель"):
        generate()
    shutil.copytree(Path(moreact_core.__file__).parent / "weights" / "default", preferences.model)
    assert generate()


@posix_only
def test_another_interpreter_is_not_given_blenders_wheels(actor, preferences, tmp_path):
    from pathlib import Path

    import numpy

    import moreact_core

    preferences.interpreter = str(tmp_path / "nothing")
    with pytest.raises(RuntimeError, match="Cannot start"):
        generate()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    preferences.interpreter = str(tmp_path / "env" / "bin" / "python")
    with pytest.raises(RuntimeError, match=r"No module named 'moreact_core'.*has MoReact installed"):
        generate()
    folders = [str(Path(module.__file__).parents[1]) for module in (moreact_core, numpy)]
    (next((tmp_path / "env").glob("lib/*/site-packages")) / "moreact.pth").write_text(os.linesep.join(folders))
    assert generate()
