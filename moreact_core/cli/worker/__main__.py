"""`python -m moreact_core.cli.worker [MODEL_FOLDER]`: answers requests until its stdin closes."""

import os
import queue
import sys
import threading
import traceback
from contextlib import suppress
from functools import cache
from typing import IO

import moreact_core
from moreact_core import wire
from moreact_core.cli.worker import requests
from moreact_core.errors import OUT_OF_MEMORY, MoReactError, is_out_of_memory


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Private copies of stdin and stdout, so that no library can read from or print into the conversation."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def listen(incoming: IO[bytes], inbox: queue.SimpleQueue[wire.Message]) -> None:
    """Ends the process when Blender goes, even in the middle of a job."""
    try:
        while True:
            inbox.put(wire.receive(incoming))
    except MoReactError as error:
        print(error, file=sys.stderr, flush=True)
    except MemoryError:
        print(OUT_OF_MEMORY, file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def main() -> None:
    incoming, outgoing = take_pipes()
    inbox: queue.SimpleQueue[wire.Message] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(incoming, inbox), daemon=True).start()
    model = cache(lambda: moreact_core.load(*sys.argv[1:2]))
    with suppress(Exception):  # the first request that needs the model reports the failure
        wire.send(outgoing, {"examples": model().examples})
    while True:
        request = inbox.get()
        try:
            result = requests.answer(request, model, lambda share: wire.send(outgoing, {"progress": share}))
            wire.send(outgoing, {"result": result})
        except MoReactError as error:
            wire.send(outgoing, {"error": str(error)})
        except ModuleNotFoundError as error:
            remedy = "in MoReact's preferences, name an interpreter that has MoReact and PyTorch installed"
            wire.send(outgoing, {"error": f"This model needs {error.name}, which the worker lacks; {remedy}."})
        except Exception as error:
            message = f"MoReact failed unexpectedly ({error!r}); the system console has the details."
            message = OUT_OF_MEMORY if is_out_of_memory(error) else message
            wire.send(outgoing, {"error": message, "details": traceback.format_exc()})


if __name__ == "__main__":
    main()
