"""The live preview, polled as its timer would."""

import time

import bpy
import numpy as np
import pytest
import studio


@pytest.fixture
def live(addon, actor):
    bpy.context.window_manager.moreact_preview = True
    yield addon.live
    bpy.context.window_manager.moreact_preview = False
    catch_up(addon.live)


def poll_until(live, done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline
        live.poll()
        time.sleep(0.002)


def catch_up(live):
    poll_until(live, lambda: not live.poll())
    return live.state.shown


def test_it_follows_the_marker_the_prompt_and_the_actors_keys(addon, scene, actor, live):
    bpy.ops.moreact.add_marker()
    before = studio.census(), scene.moreact.seed, scene.frame_current
    scene.moreact.marker.location = (1, -2, 0)
    first = catch_up(live)
    assert np.linalg.norm(first["joints"][0, 0, :2] - (1, -2)) < 0.02
    assert len(addon.ghost.figure(first["joints"][0], first["scale"])[0]) % 3 == 0
    scene.frame_set(scene.frame_current)
    assert catch_up(live) is first
    scene.moreact.start, scene.moreact.prompt = "AUTO", "crouches down"
    second = catch_up(live)
    assert second["joints"][:, 15, 2].min() < first["joints"][:, 15, 2].min() - 0.2
    for (path, index), curve in studio.curves(actor.animation_data.action).items():
        if path.endswith("location") and index == 0:
            for key in curve.keyframe_points:
                key.co.y += 5
    assert np.linalg.norm(catch_up(live)["joints"] - second["joints"], axis=-1).min() > 4
    assert (studio.census(), scene.moreact.seed, scene.frame_current) == before


def test_requests_that_are_overtaken_are_never_sent(addon, scene, live, monkeypatch):
    sent, ask = [], addon.client.Worker.ask
    monkeypatch.setattr(
        addon.client.Worker, "ask", lambda worker, request: sent.append(request) or ask(worker, request)
    )
    poll_until(live, lambda: sent)
    for prompt in ("w", "wa", "waves"):
        scene.moreact.prompt = prompt
        bpy.context.view_layer.update()
    catch_up(live)
    assert [request["order"]["prompt"] for request in sent] == ["walks up and shakes hands", "waves"]


def test_it_says_what_is_wrong_and_gives_way_to_a_click(scene, live):
    scene.moreact.prompt = ""
    assert catch_up(live) is None
    assert "prompt is empty" in live.state.problem
    scene.moreact.prompt = "nods"
    poll_until(live, lambda: live.state.asking)
    studio.generate()
    assert studio.take().moreact.prompt == "nods"
    assert catch_up(live)
