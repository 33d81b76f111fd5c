"""`indexer serve`: the site."""

import ctypes
import os
import platform
from pathlib import Path

import click

from indexer.cli.options import index_option, models_option
from web import DEFAULT_HOST, DEFAULT_PORT, serve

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
    click.echo("Open this link in a browser. Whoever has it can see your pictures. Ctrl-C stops.", err=True)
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
def command(index: Path | None, models: Path | None, host: str, port: int) -> None:
    """Search, review and export in a browser."""
    tune_for_serving()
    serve(index, models=models, host=host, port=port, announce=announce)
