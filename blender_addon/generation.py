"""A job from click to keys: sample the rigs, ask the worker, then change the scene in one go."""

import json
import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import bpy
import numpy as np

from moreact_core import MoReactError
from moreact_core.wire import OBJECT, Message

from . import armatures, body, changes, client, compat, keys, records, sampling, scenery, selection, takes
from .jobs import Steps
from .request import after_redo

T = TypeVar("T")
_IMPACT = "Impact"
_OFF_TARGET = 0.01  # the share of its height by which a keyed rig may miss the motion before the user is told


@dataclass(frozen=True)
class Job:
    scene: bpy.types.Scene
    pair: selection.Selection
    order: Message
    seeds: list[int]
    redo: tuple[int, int] | None = None  # of the take that the reactor plays
    advance_seed: bool = True
    extra: Message = field(default_factory=dict)  # more for the worker, such as a sampled example clip


def staged(
    steps: Generator[float, None, T], doing: str, span: tuple[float, float], scene: bpy.types.Scene, rigs: list
) -> Generator[tuple[str, float], None, T]:
    """`steps` as one stretch of the progress bar, for as long as the scene and the rigs that it needs stay the same."""
    try:
        watch = changes.Watch(scene, rigs)
        while True:
            watch.check()
            yield doing, span[0] + next(steps) * (span[1] - span[0])
    except StopIteration as finished:
        return finished.value
    finally:
        steps.close()


def _moved_by_hand(rig: bpy.types.Object, scene: bpy.types.Scene) -> np.ndarray:
    """(4, 4) from where its keys put the object on the present frame to where it is."""
    keyed = sampling.pose_at(rig, scene, scene.frame_current_final, [])[0]
    return np.array(rig.matrix_world) @ np.linalg.pinv(keyed) if np.linalg.det(keyed) else np.eye(4)


def request_for(job: Job) -> Generator[float, None, Message]:
    """What the worker is asked. It changes nothing in the scene."""
    scene, reactor, (first, last) = job.scene, job.pair.reactor, job.order["frames"]
    frames = range(first, last + 1)
    request: Message = {
        "kind": "react",
        "order": job.order,
        "seeds": job.seeds,
        "redo": job.redo,
        "reactor": None,
        "others": [],
    }
    if reactor:
        request["placement"] = np.array(reactor.matrix_basis)
        request["reactor"] = yield from armatures.describe_target(reactor, scene, frames, bool(job.redo))
        if job.order["start"] == {"pose": None}:
            pose = request["reactor"]["body"]["poses"][0]
            if not (take := takes.current(reactor)) or takes.stored(take, "order")["travel"] != "ROOT":
                pose = _moved_by_hand(reactor, scene) @ pose
            job.order["start"] = {"pose": pose.tolist()}
    for other in selection.bystanders(scene, job.pair):
        request["others"].append((yield from armatures.describe(other, scene, frames)))
    actor = yield from armatures.describe(job.pair.actor, scene, frames)
    return request | {"actor": actor, "scenery": scenery.level_around(scene, actor)} | job.extra


def _until_free() -> Generator[float, None, None]:
    """Keys are not written under a drag, or in a mode whose undo steps would leave them out."""

    def dragging() -> Iterator[bool]:
        for window in bpy.context.window_manager.windows:
            yield from (operator.bl_idname.startswith("TRANSFORM_OT") for operator in window.modal_operators)

    while not bpy.app.background and (bpy.context.mode not in ("OBJECT", "POSE") or any(dragging())):
        yield 0


def _mark(take: bpy.types.Action, impacts: list[int], frames: tuple[int, int]) -> None:
    """A marker at each impact on `frames`, in place of any that were there."""
    markers = take.pose_markers
    while stale := [each for each in markers if each.name == _IMPACT and frames[0] <= each.frame <= frames[1]]:
        markers.remove(stale[0])
    for frame in impacts:
        if frames[0] <= frame <= frames[1]:
            markers.new(_IMPACT).frame = frame


def _new_take(job: Job, rig: bpy.types.Object, result: Message, placement: list, made: list) -> bpy.types.Action:
    curves, asked, beats = keys.curves_for(rig, result), job.order | result.get("order", {}), result["beats"]
    named = result.get("name") or asked.get("name")
    order, name = asked, named or asked["prompt"]
    if job.redo:
        original = takes.current(rig)
        made.append(take := original.copy())
        keys.splice(take, curves, order["frames"], job.redo)
        order, name = after_redo(takes.stored(original, "order"), order, job.redo), f"redo: {name}"
        beats = _redone_beats(takes.beats(original), beats, job.redo)
    else:
        made.append(take := compat.new_action(name))
        keys.write(take, curves, order["frames"][0])
    _mark(take, result["impacts"], job.redo or order["frames"])
    if order.get("loop"):
        take.use_frame_range = take.use_cyclic = True
        take.frame_start, take.frame_end = order["frames"]
    bones = {bone: {name: rest[name] for name in ("units", "supports")} for bone, rest in result["channels"].items()}
    outcome = {"path": result["path"], "height": result["height"], "placement": placement, "bones": bones}
    record = take.moreact
    record.prompt, record.seed, record.actor, record.reactor = asked["prompt"], result["seed"], job.pair.actor, rig
    record.order, record.outcome = json.dumps(order), json.dumps(outcome | {"beats": beats, "ground": result["ground"]})
    takes.label(take, name, numbered=not named)
    return take


def _redone_beats(old: list[Message], new: list[Message], redo: tuple[int, int]) -> list[Message]:
    parts = ((old, -math.inf, redo[0] - 1), (new, *redo), (old, redo[1] + 1, math.inf))
    cut = [b | {"start": max(b["start"], low), "end": min(b["end"], high)} for beats, low, high in parts for b in beats]
    return [beat for beat in cut if beat["start"] <= beat["end"]]


def _remarks(job: Job, rig: bpy.types.Object, result: Message) -> Iterator[str]:
    if job.order["travel"] == "ROOT" and result["above"] == [OBJECT]:
        yield f"“{rig.name}” has no root bone, so its object carries the travel."
    if switched := [bone for bone in result["channels"] if bone != OBJECT and rig.pose.bones[bone].constraints]:
        yield f"While it plays, the take switches off the constraints on {', '.join(switched)}."
    if others := [
        f"“{other.name}”" for other in selection.bystanders(job.scene, selection.Selection(job.pair.actor, rig))
    ]:
        yield f"It keeps clear of {' and '.join(others)}; hide an armature to have it ignored."
    expected = result["expected"]
    heads = sampling.pose_at(rig, job.scene, expected["frame"], expected["bones"])[1:, :3, 3]
    misses = np.linalg.norm(heads - expected["heads"], axis=1)
    if not job.redo and misses.max() > _OFF_TARGET * result["height"]:
        yield (
            f"“{expected['bones'][misses.argmax()]}” does not follow its keys. Look for drivers, constraints "
            f"or uneven scale on “{rig.name}”."
        )


def _apply(job: Job, request: Message, answer: Message) -> list[str]:
    scene, rig, made = job.scene, job.pair.reactor, list[bpy.types.ID]()
    try:
        if rig is None:
            rig = body.create(scene, answer["new_rig"], made)
        placement = request.get("placement", np.array(rig.matrix_basis))
        new = [_new_take(job, rig, result, placement.tolist(), made) for result in answer["takes"]]
    except BaseException:
        bpy.data.batch_remove(made)
        raise
    if job.pair.reactor is None:
        records.ensure(scene, rig).made_for = job.pair.actor
    if rig.override_library:
        rig.override_library.is_system_override = False
    notes = takes.show(scene, rig, new[0])
    if not np.allclose(np.array(rig.matrix_basis), placement, atol=1e-6):  # it was moved meanwhile
        rig.matrix_basis = placement.T.tolist()
    scene.moreact.last_actor = job.pair.actor
    if job.advance_seed:
        scene.moreact.seed = job.seeds[-1] + 1
    bpy.context.view_layer.update()
    notes += [*answer["notes"], *(note for result in answer["takes"] for note in result["notes"])]
    return list(dict.fromkeys([*notes, *_remarks(job, rig, answer["takes"][0])]))


def run(job: Job) -> Steps:
    scene, reactor = job.scene, job.pair.reactor
    rigs = [job.pair.actor, *filter(None, [reactor])]
    changes.Watch(scene, rigs)  # they may have gone since the click
    worker, redone = client.worker(), takes.current(reactor)
    everyone = rigs + selection.bystanders(scene, job.pair)
    request = yield from staged(request_for(job), "Reading the animation", (0, 0.2), scene, everyone)
    answer = yield from staged(worker.ask(request), "Generating", (0.2, 1), scene, rigs)
    yield from staged(_until_free(), "Waiting for Object or Pose Mode", (1, 1), scene, rigs)
    if reactor:
        if problem := selection.unkeyable(reactor):
            raise MoReactError(problem)
        if job.redo and takes.current(reactor) != redone:
            raise changes.interrupted(f"“{reactor.name}” was given another take")
    return _apply(job, request, answer)
