"""`indexer edit`: put right who is in a picture."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.options import index_option, models_option

if TYPE_CHECKING:
    from search import Index

_box = click.argument("box", type=float, nargs=4, metavar="X Y WIDTH HEIGHT")
_number = click.argument("number", type=int)
Edit = Callable[["Index", int], object]


@click.group("edit", short_help="Put right who is in a picture.")
@click.argument("picture", type=int)
@index_option
@models_option
def edit_command(picture: int, index: Path | None, models: Path | None) -> None:
    """Edit the people of the picture with this id, and list them. `indexer undo` takes an edit back.

    \b
      indexer edit 41 add 620 410 300 840
      indexer edit --index photos.index 41 remove 2
    """


@edit_command.result_callback()
def _apply(edit: Edit, picture: int, index: Path | None, models: Path | None) -> None:
    from search import Index

    with Index(index, models=models) as opened:
        edit(opened, picture)
        edited = opened.picture(picture)
    click.echo(f"Picture {picture}: {edited.presence or 'not yet analysed'}, count {edited.count or 0}")
    listed: tuple[tuple[str, Any], ...] = (("person", edited.people), ("candidate", edited.candidates))
    for kind, found in listed:
        for number, each in enumerate(found, 1):
            click.echo(f"{kind} {number}: {' '.join(f'{value:.0f}' for value in each.box)}")


@edit_command.command()
def show() -> Edit:
    """Change nothing."""
    return lambda index, picture: None


@edit_command.command()
@_box
def add(box: tuple[float, ...]) -> Edit:
    """Add someone who was missed."""
    return lambda index, picture: index.add_person(picture, box)


@edit_command.command()
@_number
def accept(number: int) -> Edit:
    """Count a candidate."""
    return lambda index, picture: index.accept(picture, number)


@edit_command.command()
@_number
def remove(number: int) -> Edit:
    """Remove a false person."""
    return lambda index, picture: index.remove_person(picture, number)


@edit_command.command()
@_number
@_box
def move(number: int, box: tuple[float, ...]) -> Edit:
    """Give a person another box."""
    return lambda index, picture: index.move_person(picture, number, box=box)


@edit_command.command()
@_number
@click.argument("name")
@click.argument("place", type=float, nargs=2, metavar="X Y")
def joint(number: int, name: str, place: tuple[float, float]) -> Edit:
    """Move a person's joint, such as left_wrist."""
    return lambda index, picture: index.move_person(picture, number, joints={name: place})


@edit_command.command()
@_number
def count(number: int) -> Edit:
    """Say how many people there are, without boxes."""
    return lambda index, picture: index.correct({picture: number})


@edit_command.command()
@click.argument("degrees", type=click.Choice([90, 180, 270]))
def turn(degrees: int) -> Edit:
    """Turn the picture clockwise."""
    return lambda index, picture: index.turn(picture, degrees)
