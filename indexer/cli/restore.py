"""`indexer restore`: add a backup to an index."""

from pathlib import Path
from typing import BinaryIO

import click

from db.errors import BadBackup
from indexer.cli.options import index_option
from indexer.cli.reporting import counted, say


@click.command("restore", short_help="Add a backup to an index.")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--overwrite", is_flag=True, help="Where the backup and the index differ, take the backup's value."
)
@index_option
def command(file: BinaryIO, overwrite: bool, index: Path | None) -> None:
    """Add a backup of your own data to an index, before or after scanning."""
    from db.backup import parse, restore
    from db.store import Store
    from detector.edits import Edits

    try:
        backup = parse(file.read(), Edits)
    except BadBackup as error:
        raise click.ClickException(f"{file.name} {error}.") from error
    with Store(index, create=True) as store:
        restored = restore(store, backup, overwrite=overwrite)
    say(f"Restored data on {counted(restored.pictures, 'picture')}. Saved searches: {restored.searches:,}.")
    if restored.waiting:
        say(f"Not scanned yet: {counted(restored.waiting, 'picture')}. A scan brings out their data.")
    if restored.conflicts and not overwrite:
        say(f"Kept {counted(restored.conflicts, 'differing value')} of the index; see --overwrite.")
