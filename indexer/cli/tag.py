"""`indexer tag`."""

from pathlib import Path

import click

from indexer.cli.options import index_option, loose_option, models_option
from indexer.cli.querying import query_argument, query_text, say_notes
from indexer.cli.reporting import counted, say

_RATINGS = {**{str(stars): stars for stars in range(-1, 6)}, "none": 0, "rejected": -1}


@click.command("tag", short_help="Give a search's results keywords, stars or a set.")
@query_argument
@click.option("--add", multiple=True, metavar="KEYWORD", help="A keyword to add; Places|Cornwall is a tree.")
@click.option("--remove", multiple=True, metavar="KEYWORD", help="A keyword to take away.")
@click.option("--rating", type=click.Choice(list(_RATINGS), False), metavar="N", help="0 to 5, or rejected.")
@click.option("--set", "join", metavar="NAME", help="Add them to this set.")
@click.option("--unset", "leave", metavar="NAME", help="Take them out of this set.")
@click.option("--checked/--unchecked", default=None, help="Mark that you have checked their people.")
@loose_option
@index_option
@models_option
def command(
    query: tuple[str, ...],
    add: tuple[str, ...],
    remove: tuple[str, ...],
    rating: str | None,
    join: str | None,
    leave: str | None,
    checked: bool | None,
    loose: bool,
    index: Path | None,
    models: Path | None,
) -> None:
    """Tag the results of a search in the index. Files never change, and `indexer undo` takes it back.

    \b
      indexer tag "folder:regatta people:any" --add crew --rating 4
    """
    from search import Index

    tags, others = bool(add or remove or rating), sum(each is not None for each in (join, leave, checked))
    if tags + others != 1:
        raise click.UsageError(
            "Give any of --add, --remove and --rating, or one of --set, --unset, --checked."
        )
    if not "".join(query).strip():
        raise click.UsageError('Give a query. "*" is every picture.')
    with Index(index, models=models) as opened:
        results = opened.search(query_text(query, opened), loose=loose)
        if join is not None:
            change = opened.add_to_set(join, results)
        elif leave is not None:
            change = opened.remove_from_set(leave, results)
        elif checked is not None:
            change = opened.check(results, checked)
        else:
            change = opened.tag(results, add=add, remove=remove, rating=_RATINGS.get(rating or ""))
    say_notes(results)
    say(f"Changed {change.count:,} of {counted(len(results), 'picture')}.")
