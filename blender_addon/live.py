"""The live preview: a partner that is drawn over the scene, and is no part of it or of its undo history.

One request is with the worker at a time. Changes made meanwhile are answered by a single new one, for how things then
stand. Like a job, it is advanced by `poll`.
"""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import bpy
from bpy.app import handlers
from bpy.props import BoolProperty

from moreact_core import MoReactError
from moreact_core.wire import Message

from . import client, clips, generation, ghost, jobs, records, request, selection, takes, timing

Work = Generator[Any, None, Message | None]

_BUSY_TICK, _IDLE_TICK = 0.005, 0.03  # seconds between polls
_FLOOR_DECIMALS = 3  # of the start marker's height, which sets the floor
_numbers = count()


@dataclass
class State:
    shown: Message | None = None  # the worker's answer
    problem: str = ""
    changed: bool = True  # anything may have, since the last request
    watched: set[int] = field(default_factory=set)  # the data that `cast` was read from, by session_uid
    cast: Message | None = None  # the characters as they were last read, and for what
    settings: Any = None  # as last seen
    asked: Any = None
    reading: Work | None = None
    asking: Work | None = None
    muted: bool = False


state = State()


def is_on() -> bool:
    return bool(bpy.context.window_manager.moreact_preview)


@contextmanager
def _unnoticed() -> Iterator[None]:
    """Reading makes and removes scratch data, which must not count as the user's changes."""
    state.muted = True
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        state.muted = False


def _sources(scene: bpy.types.Scene, rigs: list[bpy.types.Object]) -> set[int]:
    things: list[Any] = [thing for rig in rigs for thing in timing.movers(rig, scene)]
    for thing in [thing for thing in things if getattr(thing, "animation_data", None)]:
        things += [thing.animation_data.action, *(strip.action for strip in takes.strips(thing))]
    things.append(scene.moreact.example)
    return {thing.session_uid for thing in things if thing}


def _values(group: Any) -> list:
    """All that a property group holds. The dependency graph does not report changes to it."""
    found = []
    for kind in group.bl_rna.properties[1:]:
        value = getattr(group, kind.identifier)
        if kind.type == "COLLECTION":
            value = [_values(item) for item in value]
        elif kind.type == "POINTER":
            value = value and value.session_uid
        found.append(tuple(value) if getattr(kind, "is_array", False) else value)
    return found


def _read(context: bpy.types.Context) -> Work:
    """The next request, or None if it would be the last one again."""
    scene, pair = context.scene, selection.selected(context)
    if pair.problem:
        raise MoReactError(pair.problem)
    order = request.from_panel(scene, pair)
    rigs = [pair.actor, *filter(None, [pair.reactor]), *selection.bystanders(scene, pair)]
    at_reactor = order["start"] == {"pose": None}
    purpose = [[rig.session_uid for rig in rigs], order["frames"], timing.fps(scene), at_reactor]
    purpose += [(order["example"] or {}).get("action"), [records.corrections(scene, rig) for rig in rigs]]
    purpose.append(scene.moreact.start == "MARKER" and round(order["start"]["matrix"][2][3], _FLOOR_DECIMALS))
    if state.cast is None or state.cast["purpose"] != purpose:
        state.watched = _sources(scene, rigs)
        job = generation.Job(scene, pair, dict(order), [], extra=clips.for_order(scene, pair, order))
        read = yield from generation.staged(generation.request_for(job), "", (0, 1), scene, rigs)
        state.cast = {"purpose": purpose, "request": read | {"kind": "preview", "cast": next(_numbers)}}
    cast = state.cast["request"]
    order["start"] = cast["order"]["start"] if at_reactor else order["start"]
    asked = (cast["cast"], order, scene.moreact.seed)
    if asked == state.asked:
        return None
    state.asked = asked
    return cast | {"order": order, "seeds": [scene.moreact.seed]}


def _show(answer: Message | None, problem: str = "") -> None:
    if is_on() and (answer is not state.shown or problem != state.problem):
        state.shown, state.problem = answer, problem
        jobs.redraw()


def _listen() -> None:
    try:
        next(state.asking)
    except StopIteration as finished:
        state.asking = None
        _show(finished.value)
    except MoReactError as error:
        state.asking = None
        _show(None, str(error))


def _look() -> None:
    state.changed = state.changed and state.reading is not None
    reading, state.reading = state.reading or _read(bpy.context), None
    try:
        with _unnoticed():
            next(reading)
        state.reading = reading
    except StopIteration as finished:
        state.asking = finished.value and client.worker().ask(finished.value)


def poll() -> bool:
    """Do a moment's work. True while the preview is behind the scene."""
    if state.asking is None and is_on() and not jobs.busy():
        bpy.context.view_layer.update()
        settings = _values(bpy.context.scene.moreact)
        state.changed, state.settings = state.changed or settings != state.settings, settings
        try:
            if state.changed or state.reading:
                _look()
        except MoReactError as error:
            state.asked = None
            _show(None, str(error))
    if state.asking:
        _listen()
        return True  # the scene may have changed meanwhile
    return is_on() and not jobs.busy() and bool(state.reading or state.changed)


def after_preview(steps: jobs.Steps) -> jobs.Steps:
    """A job that waits for the preview's request, since the worker answers one at a time."""
    while state.asking:
        _listen()
        yield "Finishing the preview", 0.0
    return (yield from steps)


def _tick() -> float | None:
    return _BUSY_TICK if poll() else _IDLE_TICK if is_on() else None


@handlers.persistent
def _forget(*_: object) -> None:
    state.cast, state.reading, state.changed = None, None, True


@handlers.persistent
def _notice(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if not state.muted and is_on():
        state.changed = True
        for update in depsgraph.updates:
            moved = update.is_updated_transform or update.is_updated_geometry or update.id.id_type == "ACTION"
            if moved and update.id.original.session_uid in state.watched:
                _forget()


def _draw() -> None:
    if state.shown and is_on():
        scene = bpy.context.scene
        ghost.draw(state.shown, timing.action_frame(scene, scene.frame_current))


@handlers.persistent
def _restart(*_: object) -> None:
    _forget()
    state.shown, state.problem, state.asked = None, "", None
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick, persistent=True)
    jobs.redraw()


_EVENTS = (
    (handlers.depsgraph_update_post, _notice),
    (handlers.undo_pre, _forget),
    (handlers.redo_pre, _forget),
    (handlers.load_post, _restart),
)
_drawing: list[Any] = []


def attach() -> None:
    bpy.types.WindowManager.moreact_preview = BoolProperty(
        name="Live preview",
        description="Draw a quick partner that follows every change. Nothing is keyed",
        update=lambda manager, context: _restart(),
    )
    for event, handler in _EVENTS:
        event.append(handler)
    _drawing.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def detach() -> None:
    state.asking = None
    _forget()
    bpy.types.SpaceView3D.draw_handler_remove(_drawing.pop(), "WINDOW")
    for event, handler in _EVENTS:
        event.remove(handler)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    del bpy.types.WindowManager.moreact_preview
