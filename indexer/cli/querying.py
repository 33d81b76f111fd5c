"""What the commands that take a query share."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from indexer.cli.reporting import say

if TYPE_CHECKING:
    from search import Index, Results

_UNQUOTED = re.compile(r"(-?[^\W\d][\w.-]*:=?)([^\s:]+(?: +(?!-\S)[^\s:]+)+)")
_SYNTAX = re.compile(r"[\"“”„«]|^['‘(]|\b(?:AND|OR|NOT)\b")


class BadQuery(click.ClickException):
    exit_code = 2


def query_text(arguments: Sequence[str], index: "Index") -> str:
    """The arguments as one query, with the quotes that the shell took from `keyword:"new york"` put back."""
    return " ".join(_requoted(each, index, alone=len(arguments) == 1) for each in arguments)


def _requoted(argument: str, index: "Index", *, alone: bool) -> str:
    """`keyword:"new york"` and `"keyword:beach sunset"` arrive alike, so a note tells which was assumed.

    Beside other arguments, the quotes cannot have held the whole query. Alone, the collection decides.
    """
    from search import QueryError
    from search.query.english.sentence import only_filters_follow
    from search.query.values import quote_always

    found = _UNQUOTED.fullmatch(argument)
    if not found or _SYNTAX.search(found[2]):
        return argument
    field, words = found[1], found[2].removesuffix("*")
    quoted = field + quote_always(words) + "*" * found[2].endswith("*")
    one_word = only_filters_follow(words.split())
    if field.lstrip("-").lower() in ("looks:", "about:"):
        is_value = not one_word
    else:
        try:
            is_value = bool(index.search(quoted.lstrip("-"))) or not (alone or one_word)
        except QueryError:
            return argument
    if one_word and not is_value:
        return argument
    first, rest = found[2].split(maxsplit=1)
    apart = f"{field}{quote_always(first)} {rest}"
    read, other = (quoted, apart) if is_value else (apart, quoted)
    say(f"Read as {read}. If you meant {other}, put that in single quotes.")
    return quoted if is_value else argument


def say_notes(results: "Results", *, offer_loose: bool = False) -> None:
    for note in results.notes:
        if note.kind != "loose":
            say(note.text)
        elif offer_loose:
            say("--loose adds more, less certain.")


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
