"""One job at a time, as a generator that a timer, a script or a test advances with `poll`."""

import atexit
import time
import traceback
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field

import bpy
from bpy.app import handlers

from moreact_core import MoReactError

from . import client

Steps = Generator[tuple[str, float], None, list[str]]  # yields what it is doing and the share done; returns notes

_TICK = 0.02  # seconds between polls from the timer
_SCRIPT_TICK = 0.002


@dataclass
class Status:
    """Kept outside the .blend, so that neither undo nor saving sees it."""

    steps: Steps | None = None
    name: str = ""
    doing: str = ""
    share: float = 0.0
    error: str = ""
    notes: list[str] = field(default_factory=list)
    warmed: bool = False


status = Status()


def busy() -> bool:
    return status.steps is not None


def start(name: str, steps: Steps) -> None:
    """`name` becomes the undo step."""
    status.steps, status.name, status.doing, status.share, status.error, status.notes = steps, name, name, 0.0, "", []


def poll() -> bool:
    """Do a moment's work. True while there is more."""
    if status.steps is None:
        return False
    try:
        status.doing, status.share = next(status.steps)
        return True
    except StopIteration as finished:
        status.notes = finished.value
        bpy.ops.ed.undo_push(message=status.name)
    except MoReactError as error:
        status.error = str(error)
    except Exception as error:
        traceback.print_exc()
        status.error = f"MoReact failed unexpectedly ({error!r}); the system console has the details."
    status.steps = None
    return False


def wait() -> None:
    try:
        while poll():
            time.sleep(_SCRIPT_TICK)
    finally:
        cancel()


def cancel(reason: str = "Cancelled.") -> None:
    if status.steps is not None:
        status.steps.close()
        status.steps, status.notes = None, [f"{reason} Nothing was keyed."]


def redraw(sidebars_only: bool = False) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if not sidebars_only or (area.type, region.type) == ("VIEW_3D", "UI"):
                    region.tag_redraw()


def _tick() -> float | None:
    more = poll()
    redraw(sidebars_only=more)
    return _TICK if more else None


def watch() -> None:
    """Carry the job on in the background."""
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick)


def _warm() -> None:
    with suppress(MoReactError):  # the first click reports it
        client.worker()


def warm_up(again: bool = False) -> None:
    """Start the worker when the panel is first seen, so that the model has loaded by the first click."""
    if (again or not status.warmed) and not busy():
        status.warmed = True
        bpy.app.timers.register(_warm)


def _interrupt(cause: str) -> None:
    status.error, status.notes = "", []
    cancel(f"Cancelled, since {cause} while MoReact was working.")


_INTERRUPTIONS = [
    (handlers.undo_pre, handlers.persistent(lambda *_: _interrupt("a step was undone"))),
    (handlers.redo_pre, handlers.persistent(lambda *_: _interrupt("a step was redone"))),
    (handlers.load_pre, handlers.persistent(lambda *_: _interrupt("another file was loaded"))),
]


def attach() -> None:
    for event, handler in _INTERRUPTIONS:
        event.append(handler)
    atexit.register(client.stop)


def detach() -> None:
    cancel()
    client.stop()
    status.warmed = False
    atexit.unregister(client.stop)
    for event, handler in _INTERRUPTIONS:
        event.remove(handler)
    for timer in filter(bpy.app.timers.is_registered, (_tick, _warm)):
        bpy.app.timers.unregister(timer)
