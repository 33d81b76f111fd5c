"""A worker process of the local pool: pickled tasks in on standard input, outcomes out on standard output."""

import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import Any, BinaryIO

_PR_SET_PDEATHSIG = 1


def main() -> None:
    _die_with_parent()
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Decoders print warnings from C, which must reach neither the pipe nor the user's terminal.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)

    tasks: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_receive, args=(inbox, tasks), daemon=True).start()
    _send(outbox, "ready", None)
    while True:
        task = tasks.get()
        try:
            if isinstance(task, Exception):
                raise task
            _send(outbox, "done", task.run())
        except Exception as error:
            error.add_note(f"In the worker:\n{traceback.format_exc()}")
            _send(outbox, "raised", error)


def _receive(inbox: BinaryIO, tasks: SimpleQueue[Any]) -> None:
    while True:
        try:
            task = pickle.load(inbox)
            task.fetch()
        except EOFError:
            os._exit(0)  # The parent is gone.
        except Exception as error:
            task = error
        tasks.put(task)


def _send(outbox: BinaryIO, kind: str, value: object) -> None:
    outbox.write(pickle.dumps((kind, value)))
    outbox.flush()


def _die_with_parent() -> None:
    """The end of standard input does this too, but not while a decoder hangs holding the GIL."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


if __name__ == "__main__":
    main()
