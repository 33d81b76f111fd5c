"""`indexer export`."""

import signal
import sys
from pathlib import Path
from typing import Any

import click

from indexer.cli.options import index_option, loose_option, models_option, sort_option, stacks_option
from indexer.cli.querying import query_argument, query_text, say_notes
from indexer.cli.reporting import counted, harmless, say
from search.export import FORMATS, ExportError, Options, export, format_for


class _WithFormats(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Formats"):
            formatter.write_dl(
                [(name, f"{each.help} ({each.suffix or 'a folder'}).") for name, each in FORMATS.items()]
            )


@click.command("export", cls=_WithFormats)
@query_argument
@click.option(
    "--format",
    "form",
    type=str.lower,
    metavar="FORMAT",
    required=True,
    help="See below.",
    shell_complete=lambda context, option, typed: [each for each in FORMATS if each.startswith(typed)],
)
@click.option("--to", type=click.Path(path_type=Path), required=True, help="The file or folder to write.")
@click.option("--overwrite", is_flag=True, help="Replace files that exist, but never scanned pictures.")
@click.option("--link", is_flag=True, help="With --format files: symbolic links instead of copies.")
@click.option(
    "--strip-metadata", is_flag=True, help="With --format files: the same pixels, with no metadata."
)
@click.option(
    "--split", type=float, metavar="SHARE", help="Of a data set: the share that goes to val, as 0.2."
)
@click.option("--keep-metadata", is_flag=True, help="Of a data set: keep positions, names and paths.")
@click.option(
    "--cover", type=click.Choice(["heads", "bodies"]), help="With --format anonymised. [default: heads]"
)
@sort_option
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Only the first N results.")
@loose_option
@stacks_option
@index_option
@models_option
def export_command(
    query: tuple[str, ...],
    form: str,
    to: Path,
    overwrite: bool,
    sort: str,
    limit: int | None,
    loose: bool,
    stacks: bool,
    index: Path | None,
    models: Path | None,
    **options: Any,
) -> None:
    """Write the results of a search to a file or a folder.

    \b
      indexer export "two people on a beach" --format files --to for-the-client
      indexer export people:any --format yolo --split 0.2 --to data-set
    """
    from search import Index

    try:
        format_for(form, Options(**options))
    except ExportError as error:
        raise click.UsageError(harmless(str(error))) from error
    if str(to) in ("-", "/dev/stdout"):
        raise click.UsageError("--to names a file or a folder. `indexer search --format csv` prints.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it clears up, as after Ctrl-C.
    with Index(index, models=models) as opened:
        results = opened.search(query_text(query, opened), sort=sort, loose=loose, stacks=stacks)[:limit]
        total = len(results)
        hidden = not sys.stderr.isatty()
        try:
            with click.progressbar(length=total, file=sys.stderr, hidden=hidden, show_pos=True) as bar:
                outcome = export(
                    results, form, to, overwrite=overwrite, progress=lambda _: bar.update(1), **options
                )
        except ExportError as error:
            raise click.ClickException(harmless(str(error))) from error
        say_notes(results)
    say(*(f"Left out {path}: {cause}." for path, cause in outcome.left_out))
    say(f"Exported {counted(outcome.exported, 'picture')} to {to}.", *outcome.notes)
