"""`indexer teach`."""

from pathlib import Path

import click

from indexer.cli.options import index_option, models_option
from indexer.cli.querying import query_text
from indexer.cli.reporting import counted, harmless, say


@click.command("teach", short_help="Teach a category of your own by examples.")
@click.argument("name")
@click.option("--yes", multiple=True, metavar="QUERY", help="Right examples.")
@click.option("--no", multiple=True, metavar="QUERY", help="Wrong examples.")
@click.option("--delete", is_flag=True, help="Delete the category and its examples.")
@index_option
@models_option
def command(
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
