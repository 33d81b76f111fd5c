"""Options that several commands share."""

from pathlib import Path

import click

from detector.steps import DEVICES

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

thorough_option = click.option(
    "--thorough/--no-thorough",
    default=None,
    help="Also look for distant figures, at two to three times the cost.",
)

device_option = click.option(
    "--device",
    type=click.Choice(DEVICES),
    default="auto",
    show_default=True,
    help="Where the networks run. auto takes a CUDA GPU if one works.",
)

sort_option = click.option(
    "--sort", type=click.Choice(["best", "newest", "oldest", "path"]), default="best", show_default=True
)

loose_option = click.option("--loose", is_flag=True, help="Go on past the point where relevance ends.")

stacks_option = click.option(
    "--stacks", is_flag=True, help="Give only the sharpest matching frame of each stack."
)
