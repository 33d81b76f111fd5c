"""Options that several commands share."""

from pathlib import Path

import click

index_option = click.option(
    "--index",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="INDEXER_INDEX",
    show_envvar=True,
    metavar="DIR",
    help="The index folder.  [default: in your data folder]",
)

models_option = click.option(
    "--models",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="INDEXER_MODELS",
    show_envvar=True,
    metavar="DIR",
    help="The folder of converted networks.  [default: in your cache folder]",
)
