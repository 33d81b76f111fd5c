"""`indexer forget`: purge folders, files or a catalogue's values from the index."""

import os
import sys
from pathlib import Path

import click

from indexer.cli.options import index_option
from indexer.cli.reporting import counted, harmless, say


@click.command("forget")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("--missing", is_flag=True, help="Only files that have vanished; with no PATH, all of them.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before deleting your own data on the pictures.")
@index_option
def forget_command(paths: tuple[str, ...], missing: bool, yes: bool, index: Path | None) -> None:
    """Delete what the index knows of folders, files or catalogues. The files themselves are not touched."""
    from db import progress, purge
    from db.roots import true_path
    from db.store import Store
    from indexer.scanning.joining import forget_sheet

    if not (paths or missing) or not all(paths):
        raise click.UsageError("Name a folder, a file or a catalogue to forget, or give --missing.")
    with Store(index) as store, progress.hold(store, "forgetting"):
        with store.read() as connection:
            found = {path: purge.places_of(connection, path) for path in map(_absolute, paths)}
            places = [place for each in found.values() for place in each] if paths else None
            at_stake = 0 if yes else purge.count_at_stake(connection, places, only_missing=missing)
        if at_stake:
            loss = f"Your edits, tags, sets or catalogue values of {counted(at_stake, 'picture')} would go."
            if not sys.stdin.isatty():
                raise click.ClickException(f"{loss} Give --yes to go on; `indexer backup` saves them first.")
            click.confirm(f"{loss} Go on?", abort=True, err=True)
        for path in (path for path, each in found.items() if not each):
            if missing or (count := forget_sheet(store, true_path(path))) is None:
                raise click.ClickException(
                    harmless(f"The index knows nothing of {path}. `indexer status` lists what it does.")
                )
            purge.scrub(store)
            say(f"Took the values of {path} from {counted(count, 'picture')}.")
        if places != []:
            gone = purge.purge(store, places, only_missing=missing)
            say(f"Forgot {counted(gone.files, 'file')} and {counted(gone.pictures, 'picture')}.")


def _absolute(typed: str) -> str:
    return os.path.abspath(os.path.expanduser(typed))
