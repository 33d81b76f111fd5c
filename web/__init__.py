"""The site: pages and a JSON API on an index, for its owner alone."""

from collections.abc import Callable
from pathlib import Path

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765


def serve(
    index: str | Path | None = None,
    *,
    models: Path | None = None,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    announce: Callable[[str], None],
) -> None:
    """Serve an index until interrupted. `announce` is given the link that lets the owner in."""
    from web.server import Site

    site = Site(index, models=models, host=host, port=port)
    announce(site.url)
    site.warm()
    site.run()
