"""The worker process, from Blender's side. No call here waits for it."""

import os
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import bpy

import moreact_core
from moreact_core import MoReactError, wire

from .preferences import preferences

_MODULE = "moreact_core.cli.worker"
# A subprocess does not see Blender's wheels, so the built-in worker is told their folder.
_BOOTSTRAP = f"import sys; sys.path.insert(0, sys.argv.pop(1)); from {_MODULE}.__main__ import main; main()"
if sys.platform == "win32":  # nor Blender's C++ runtime, so the zip has one for it
    _RUNTIME = str(Path(__file__).with_name("windows_runtime"))
    _BOOTSTRAP = f"import os; runtime = os.add_dll_directory({_RUNTIME!a}); {_BOOTSTRAP}"
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def _launch_settings() -> tuple[list[str], dict[str, str]]:
    chosen = preferences()
    interpreter, model = (
        os.path.abspath(os.path.expanduser(bpy.path.abspath(path))) if path else ""
        for path in (chosen.interpreter.strip(' "'), chosen.model.strip(' "'))
    )
    environment = dict(os.environ, MOREACT_TEXT_ENCODER=str(Path(__file__).with_name("text_encoder")))
    if not bpy.app.online_access:
        environment["HF_HUB_OFFLINE"] = "1"
    if interpreter:
        command = [interpreter, "-E", "-X", "utf8", "-m", _MODULE]
    else:
        wheels = str(Path(moreact_core.__file__).parents[1])
        command = [sys.executable, "-I", "-X", "utf8", "-c", _BOOTSTRAP, wheels]
    return [*command, *filter(None, [model])], environment


class Worker:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.command = command
        self.examples: list[str] = []
        self._replies: queue.SimpleQueue[wire.Message] = queue.SimpleQueue()
        self._last_words: deque[str] = deque(maxlen=1)
        pipe = subprocess.PIPE
        try:
            self.process = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=environment,
                cwd=Path(command[0]).parent,  # `-m` imports from here, so not a project's folder
                creationflags=_NO_CONSOLE,
            )
        except OSError as error:
            raise MoReactError(
                f"Cannot start {command[0]} ({error.strerror}); check the interpreter in MoReact's preferences."
            ) from error
        self._echoing = threading.Thread(target=self._echo, daemon=True)
        self._echoing.start()
        threading.Thread(target=self._listen, daemon=True).start()

    def _echo(self) -> None:
        assert self.process.stderr
        with self.process.stderr as lines:
            for line in lines:
                if text := line.decode(errors="replace").strip():
                    self._last_words.append(text)
                    print("MoReact worker:", ascii(text)[1:-1])

    def _listen(self) -> None:
        assert self.process.stdout
        try:
            with self.process.stdout as replies:
                while True:
                    reply = wire.receive(replies)
                    self.examples = reply.get("examples", self.examples)
                    self._replies.put(reply)
        except MoReactError as error:
            self._replies.put({"error": str(error), "fatal": True})
        except EOFError:
            self._echoing.join(timeout=1)
            said = f" ({self._last_words[0]})" if self._last_words else ""
            remedy = "click again to restart it"
            if _BOOTSTRAP not in self.command:
                remedy = "check that the interpreter in MoReact's preferences has MoReact installed, and click again"
            self._replies.put({"error": f"The worker stopped{said}; {remedy}.", "fatal": True})

    def _send(self, request: wire.Message) -> None:
        assert self.process.stdin
        with suppress(OSError, ValueError):  # the listener reports a worker that has gone
            wire.send(self.process.stdin, request)

    def ask(self, request: wire.Message) -> Generator[float, None, wire.Message]:
        """Yields the share that is done until the answer is there."""
        threading.Thread(target=self._send, args=(request,), daemon=True).start()
        share, heard, usable = 0.0, time.monotonic(), False
        try:
            while True:
                while not self._replies.empty():
                    reply, heard = self._replies.get(), time.monotonic()
                    share = reply.get("progress", share)
                    if "details" in reply:
                        print(reply["details"])
                    if "error" in reply:
                        usable = "fatal" not in reply
                        raise MoReactError(reply["error"])
                    if "result" in reply:
                        usable = True
                        return reply["result"]
                if time.monotonic() - heard > preferences().patience:
                    raise MoReactError(
                        f"The worker gave no sign of progress for {preferences().patience:g} s and was stopped; "
                        "click again to restart it, or allow it longer in MoReact's preferences."
                    )
                yield share
        finally:
            if not usable:
                self.stop()

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


running: Worker | None = None


def worker() -> Worker:
    """The one worker, replaced if it has gone or the preferences have changed."""
    global running
    command, environment = _launch_settings()
    if running is None or running.process.poll() is not None or running.command != command:
        stop()
        running = Worker(command, environment)
    return running


def stop() -> None:
    global running
    if running:
        running.stop()
    running = None
