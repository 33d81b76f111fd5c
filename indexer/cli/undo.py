"""`indexer undo`."""

from pathlib import Path

import click

from indexer.cli.options import index_option, models_option
from indexer.cli.reporting import counted, say


@click.command("undo", short_help="Take back your latest change.")
@index_option
@models_option
def command(index: Path | None, models: Path | None) -> None:
    """Take back the latest edit, tag, example or change to a set. Repeat it to go further back."""
    from search import Index

    with Index(index, models=models) as opened:
        change = opened.undo()
    say(f"Undone: {change.label} ({counted(change.count, 'picture')}).")
