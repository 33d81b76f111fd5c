"""Running the site on waitress."""

import errno
import gc
import logging
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from waitress import wasyncore
from waitress.server import create_server

from db.drives import Drives
from db.errors import IndexUnavailable
from detector.errors import ModelsUnavailable
from search import Index
from web import DEFAULT_HOST, DEFAULT_PORT
from web.access import read_token, ticket
from web.app import MAX_UPLOAD_BYTES, create_app

# A browser keeps six connections busy, and a download holds a thread for as long as it lasts.
_THREADS = 12
_POLL_SECONDS = 2


class Site:
    """A site that is bound to its port. `run` serves it; so does a `with` block, in the background."""

    def __init__(
        self,
        index: str | Path | None = None,
        *,
        models: Path | None = None,
        host: str = DEFAULT_HOST,
        port: int = DEFAULT_PORT,
    ) -> None:
        self.index = Index(index, models=models, outside_files=False)
        self.token = read_token(self.index.store.folder)
        self._app = create_app(self.index, token=self.token, host=host, models=models)
        listener = _listen(host, port)
        self.origin = f"http://{_link_host(host)}:{listener.getsockname()[1]}"
        self.url = f"{self.origin}/?token={self.token}"

        # A screenful of thumbnails always queues for a moment, which is no cause for a warning.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            self._app,
            map=self._channels,
            sockets=[listener],
            threads=_THREADS,
            ident="indexer",
            asyncore_use_poll=True,
            # Above the app's own limit, so that an upload a little too large gets the app's message.
            max_request_body_size=2 * MAX_UPLOAD_BYTES,
        )
        self._thread = threading.Thread(target=self.run, name="site", daemon=True)
        self._closing = threading.Event()
        self._drives_known = threading.Event()
        threading.Thread(target=self._follow_drives, name="drives", daemon=True).start()
        self._drives_known.wait(_POLL_SECONDS)  # No longer: a dead network share never answers.

    def one_time_url(self) -> str:
        """For a browser's command line, which other users of the machine can read."""
        return f"{self.origin}/?token={ticket(self._app)}"

    def warm(self) -> None:
        """Load in the background what the first search would otherwise wait for."""

        def load() -> None:
            with suppress(IndexUnavailable, ModelsUnavailable):  # The search that needs it will say so.
                self.index.warm()
            # A page of bodies makes enough objects to set off a full collection, which would go through all
            # that is loaded by now, and take as long as the search.
            gc.collect()
            gc.freeze()

        threading.Thread(target=load, name="warm", daemon=True).start()

    def run(self) -> None:
        """Serve until Ctrl-C or `close`. In a `with` block, use `wait`."""
        try:
            self._server.run()
        finally:
            self._closing.set()
            self._app.extensions["indexer"].scans.close()
            wasyncore.close_all(self._channels)

    def wait(self) -> None:
        """Inside a `with` block, go on serving until Ctrl-C."""
        while self._thread.is_alive():
            self._thread.join(0.5)  # On Windows, Ctrl-C cannot interrupt a wait that has no end.

    def close(self) -> None:
        """Make `run` return. Safe from any thread."""
        self._server.task_dispatcher.shutdown(timeout=1)  # While the loop can still send their answers.
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))

    def _follow_drives(self) -> None:
        drives = Drives(self.index.store)
        while not self._closing.is_set():
            with suppress(IndexUnavailable, OSError):  # An index that cannot be written keeps its marks.
                drives.poll()
            self._drives_known.set()
            self._closing.wait(_POLL_SECONDS)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        self._thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OSError(
                f"Port {port} is in use, perhaps by another `indexer serve`. "
                "Stop that program, or choose another port with --port (0 takes any free one)."
            ) from error
        raise OSError(f"Cannot listen on {host}, port {port}: {error.strerror or error}") from error


def _link_host(host: str) -> str:
    if host in ("", "0.0.0.0", "::"):
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host
