"""What the commands that take a query share."""

import click


class BadQuery(click.ClickException):
    exit_code = 2


def _complete_term(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """Terms with a fixed set of values. No index is opened, so that the shell does not wait."""
    from search.query.fields import FIELDS

    # Bash makes a word of each colon, and replaces only what follows the last.
    words = [*(ctx.params.get("query") or ()), *([":", ""] if typed == ":" else [typed])]
    field = "".join(words[-3:-1]) if words[-2:-1] == [":"] else ""
    terms = (f"{each.name}:{value}" for each in FIELDS.values() for value in each.choices)
    return [
        term.removeprefix(field)
        for term in terms
        if term.startswith(field + words[-1]) and not {*term} & {*"<> "}  # The shell would act on those.
    ]


query_argument = click.argument("query", nargs=-1, shell_complete=_complete_term)

sort_option = click.option(
    "--sort", type=click.Choice(["best", "newest", "oldest", "path"]), default="best", show_default=True
)

loose_option = click.option("--loose", is_flag=True, help="Go on past the point where relevance ends.")
