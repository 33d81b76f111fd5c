"""The `indexer` command: a thin layer on the Python interface."""

import atexit
import gc
import os
import sys
from pkgutil import resolve_name
from typing import Any

import click

from db.errors import IndexUnavailable, InvalidUserData
from detector.errors import DetectorError
from indexer.cli.querying import BadQuery
from indexer.cli.reporting import harmless
from indexer.scanning.errors import ScanError
from search.errors import PictureNotFound, QueryError

COMMANDS = {
    "scan": "scan",
    "search": "search",
    "inspect": "inspect",
    "status": "status",
    "serve": "serve",
    "export": "export",
    "tag": "changes",
    "teach": "changes",
    "edit": "edit",
    "undo": "changes",
    "forget": "forget",
    "backup": "backup",
    "restore": "backup",
}
"""Each with the module that holds it."""
_FOR_THE_USER = (DetectorError, IndexUnavailable, InvalidUserData, OSError, PictureNotFound, ScanError)


class _Commands(click.Group):
    """Imports a command only when it is called, so that each starts as fast as it can."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        """On Windows, Click would turn `--exclude "*.tif"` or a query's `*` into the names of files."""
        expand = sys.argv[1:2] == ["inspect"]
        return super().main(*arguments, **{"windows_expand_args": expand, **options})

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = resolve_name(f"{__name__}.{COMMANDS[cmd_name]}:{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly on a closed pipe.
        except click.NoSuchOption as error:
            takes_a_query = ctx.invoked_subcommand in ("search", "export", "tag")
            if takes_a_query and not error.option_name.startswith("--"):
                advice = "Put -- before a query that starts with a dash."
                raise click.UsageError(f"{error.message} {advice}", error.ctx) from error
            raise
        except QueryError as error:
            raise BadQuery(str(error)) from error
        except _FOR_THE_USER as error:
            raise click.ClickException("\n".join(map(harmless, str(error).split("\n")))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="people-indexer")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Find pictures of people: scan a folder, then search it."""
    # Collecting among the libraries' objects, as they load and at the exit, is a third of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if sys.platform == "win32":  # A pipe would get the system's code page, which lacks most letters.
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if os.environ.get("NO_COLOR"):
        ctx.color = False
