"""`indexer search`."""

import io
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO, cast

import click

from indexer.cli.options import index_option, loose_option, models_option, sort_option, stacks_option
from indexer.cli.querying import query_argument, query_text, say_notes
from indexer.cli.reporting import counted, harmless, say

if TYPE_CHECKING:
    from search import Results

_TABLE_ROWS = 20
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


class _HarmlessOutput(io.TextIOBase):
    """UTF-8, in which the codes that would drive a terminal are written as JSON writes them."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(_CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text).encode())


class _WithFields(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from search.query.fields import FIELDS

        with formatter.section("Fields"):
            formatter.write_dl([(field.examples[0], field.help) for field in FIELDS.values()])


@click.command("search", cls=_WithFields)
@query_argument
@click.option("--format", "form", type=click.Choice(["table", "paths", "jsonl", "csv"]), show_default="table")
@sort_option
@click.option(
    "--limit", type=click.IntRange(min=0), metavar="N", help=f"[default: {_TABLE_ROWS} in a table, else all]"
)
@loose_option
@stacks_option
@click.option(
    "--explain", is_flag=True, help="Print the query as understood, in field syntax, and no results."
)
@click.option("-0", "--null", is_flag=True, help="Print paths that end in a zero byte, for xargs -0.")
@index_option
@models_option
def search_command(
    query: tuple[str, ...],
    form: str | None,
    sort: str,
    limit: int | None,
    loose: bool,
    stacks: bool,
    explain: bool,
    null: bool,
    index: Path | None,
    models: Path | None,
) -> None:
    """Search the index in plain English, by fields, or both.

    \b
      indexer search "two people sitting on a beach in 2019"
      indexer search 'people:>=3 keyword:wedding' --format paths
      indexer search -- -people:any
    """
    from search import Index

    form = form or ("paths" if null else "table")
    if null and form != "paths":
        raise click.UsageError("-0 goes with --format paths.")
    with Index(index, models=models) as opened:
        text = query_text(query, opened)
        if explain:
            click.echo(os.fsencode(opened.explain(text)))
            return
        results = opened.search(text, sort=sort, loose=loose, stacks=stacks)
        shown = results[: _TABLE_ROWS if limit is None and form == "table" else limit]
        if form == "table":
            _print_table(shown)
            _print_total(results, len(shown))
        elif form == "paths":
            paths = map(harmless, shown.paths()) if sys.stdout.isatty() else shown.paths()
            sys.stdout.buffer.writelines(os.fsencode(path) + (b"\0" if null else b"\n") for path in paths)
        else:
            _print_records(shown, form)
        sys.stdout.flush()  # A closed pipe must show here, where Click ends quietly.
        say_notes(results, offer_loose=form == "table")


def _print_records(results: "Results", form: str) -> None:
    from search.export.tables import write_csv, write_jsonl

    (write_csv if form == "csv" else write_jsonl)(results, cast(TextIO, _HarmlessOutput(sys.stdout.buffer)))


def _print_table(results: "Results") -> None:
    if not results:
        return
    rows = [("id", "people", "taken", "path", "why")]
    for picture in results:
        people = picture.presence if picture.presence == "unsure" else picture.count
        rows.append(
            (
                str(picture.id),
                "?" if people is None else str(people),
                (picture.taken or "").partition("T")[0],
                harmless(picture.path) + " (offline)" * picture.offline,
                harmless("; ".join(_shortened(" ".join(reason.text.split())) for reason in picture.why)),
            )
        )
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    lines = ["  ".join([*map(str.ljust, row, widths), row[-1]]).rstrip() for row in rows]
    click.secho(lines[0], bold=True)
    click.echo("\n".join(lines[1:]))


def _print_total(results: "Results", shown: int) -> None:
    say(counted(len(results), "picture") + f" for {results.explanation}" * bool(results.explanation))
    if shown < len(results):
        say(f"The first {shown:,} are shown; --limit N shows more.")


def _shortened(text: str) -> str:
    return text if len(text) <= 60 else text[:59] + "…"
