"""`indexer tag` and `indexer teach`, which store what the user says of pictures, and `indexer undo`."""

from pathlib import Path

import click

from indexer.cli.options import index_option, loose_option, models_option
from indexer.cli.querying import query_argument, query_text, say_notes
from indexer.cli.reporting import counted, harmless, say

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
def tag_command(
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


@click.command("teach", short_help="Teach a category of your own by examples.")
@click.argument("name")
@click.option("--yes", multiple=True, metavar="QUERY", help="Right examples.")
@click.option("--no", multiple=True, metavar="QUERY", help="Wrong examples.")
@click.option("--delete", is_flag=True, help="Delete the category and its examples.")
@index_option
@models_option
def teach_command(
    name: str,
    yes: tuple[str, ...],
    no: tuple[str, ...],
    delete: bool,
    index: Path | None,
    models: Path | None,
) -> None:
    """Add examples to the category NAME, which `taught:NAME` then finds.

    A query with a body term, such as prominence:main, gives the people who match as the examples.

    \b
      indexer teach uniform --yes set:examples --no "id:17 OR id:20"
    """
    from search import Index, Picture
    from search.facets import term_for

    if delete and (yes or no):
        raise click.UsageError("--delete goes without --yes and --no.")
    with Index(index, models=models) as opened:

        def examples(queries: tuple[str, ...]) -> list[Picture]:
            found: list[Picture] = []
            for query in queries:
                if not (query.strip() and (results := opened.search(query_text([query], opened)))):
                    raise click.ClickException(harmless(f"“{query}” finds no example. Nothing was taught."))
                found += results
            return found

        if delete:
            if (change := opened.delete_category(name)).id is None:
                raise click.ClickException(harmless(f"There is no category “{name}”."))
            say(f"Deleted “{change.name}”.")
            return
        name = opened.teach(name, yes=examples(yes), no=examples(no)).name or name
        term, doubted = term_for("taught", name), opened.least_sure(name).ids.tolist()
        answers, found = counted(opened.categories()[name], "example"), len(opened.search(term))
    say(f"From {answers}, {term} finds {counted(found, 'picture')}.")
    if doubted:
        say(f"It is least sure of the ids {', '.join(map(str, doubted))}.")


@click.command("undo", short_help="Take back your latest change.")
@index_option
@models_option
def undo_command(index: Path | None, models: Path | None) -> None:
    """Take back the latest edit, tag, example or change to a set. Repeat it to go further back."""
    from search import Index

    with Index(index, models=models) as opened:
        change = opened.undo()
    say(f"Undone: {change.label} ({counted(change.count, 'picture')}).")
