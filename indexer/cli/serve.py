"""`indexer serve`: the site."""

import ctypes
import os
import platform
import sys
import threading
import webbrowser
from pathlib import Path

import click

from indexer.cli.options import index_option, models_option
from indexer.cli.reporting import say
from web import DEFAULT_HOST, DEFAULT_PORT

_M_ARENA_MAX = -8

host_option = click.option(
    "--host",
    default=DEFAULT_HOST,
    show_default=True,
    metavar="H",
    help="The address to listen on. Any other than loopback lets the network reach the site, unencrypted.",
)

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    metavar="N",
    help="The port to listen on; 0 takes any free one.",
)


def announce(url: str) -> None:
    say("Open this link in a browser. Whoever has it can see your pictures. Ctrl-C stops.")
    click.echo(url)


def tune_for_serving() -> None:
    """Fit this process to many short requests. The numeric libraries read their settings as they load."""
    # Their idle threads spin for a while after each call, on the cores that the next request needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if "OMP_NUM_THREADS" not in os.environ:  # OpenBLAS follows that one too.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        # Otherwise each of the site's threads keeps as much memory as its largest search has needed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@click.command("serve")
@index_option
@models_option
@host_option
@port_option
def serve_command(index: Path | None, models: Path | None, host: str, port: int) -> None:
    """Search, review and export in a browser. With no pictures yet, it opens a page that asks for some."""
    tune_for_serving()
    from db.roots import all_roots
    from db.store import Store
    from web.server import Site

    with Store(index, create=True) as store, store.read() as connection:
        is_empty = not all_roots(connection)
    site = Site(index, models=models, host=host, port=port)
    announce(site.url)
    if is_empty:
        say(f"The index in {store.folder} has no folders yet. The site asks for one.")
        _open_browser(site.one_time_url())
    site.warm()
    site.run()


def _open_browser(url: str) -> None:
    """Without a screen, Python would start a text browser in this terminal."""
    if sys.platform != "linux" or os.environ.keys() & {"BROWSER", "DISPLAY", "WAYLAND_DISPLAY"}:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
