"""`indexer backup` and `indexer restore`: the user's own data out of an index and into one."""

import json
import os
import tempfile
from pathlib import Path
from typing import BinaryIO

import click

from db.errors import BadBackup
from indexer.cli.options import index_option
from indexer.cli.reporting import counted, say


@click.command("backup", short_help="Save your own data, such as corrections.")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@index_option
def backup_command(file: Path, overwrite: bool, index: Path | None) -> None:
    """Save your edits, tags, sets, searches and catalogue values to FILE, or with - to standard output."""
    from db.backup import dump
    from db.store import Store

    with Store(index) as store, store.read() as connection:
        content = dump(connection)
    text = json.dumps(content) + "\n"
    if str(file) == "-":
        click.echo(text, nl=False)
    elif os.path.lexists(file) and not overwrite:
        raise click.ClickException(f"{file} exists. Give --overwrite to replace it.")
    else:
        _save(text, file)
    pictures, searches = counted(len(content["pictures"]), "picture"), len(content["searches"])
    say(f"Saved data on {pictures}. Saved searches: {searches:,}.")


def _save(text: str, file: Path) -> None:
    """For its owner alone, and whole or not at all, so that a full disk does not cost the last backup."""
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with draft.open("w", encoding="ascii") as output:
                output.write(text)
                output.flush()
                os.fsync(output.fileno())
            draft.replace(file)
    except OSError as error:
        raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from error


@click.command("restore", short_help="Add a backup to an index.")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--overwrite", is_flag=True, help="Where the backup and the index differ, take the backup's value."
)
@index_option
def restore_command(file: BinaryIO, overwrite: bool, index: Path | None) -> None:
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
