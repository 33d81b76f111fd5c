"""`indexer export`."""

import signal
import sys
from pathlib import Path

import click

from indexer.cli.options import index_option, models_option
from indexer.cli.querying import loose_option, query_argument, query_text, sort_option
from indexer.cli.reporting import counted, harmless
from search.export import FORMATS, ExportError, export


class _WithFormats(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Formats"):
            formatter.write_dl(
                [(name, f"{each.help} ({each.suffix or 'a folder'}).") for name, each in FORMATS.items()]
            )


@click.command("export", cls=_WithFormats)
@query_argument
@click.option("--format", "form", type=click.Choice(list(FORMATS), case_sensitive=False), required=True)
@click.option("--to", type=click.Path(path_type=Path), required=True, help="The file or folder to write.")
@click.option("--overwrite", is_flag=True, help="Replace files that exist, but never scanned pictures.")
@click.option("--link", is_flag=True, help="With --format files: symbolic links instead of copies.")
@sort_option
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Only the first N results.")
@loose_option
@index_option
@models_option
def command(
    query: tuple[str, ...],
    form: str,
    to: Path,
    overwrite: bool,
    link: bool,
    sort: str,
    limit: int | None,
    loose: bool,
    index: Path | None,
    models: Path | None,
) -> None:
    """Write the results of a search to a file or a folder.

    \b
      indexer export "two people on a beach" --format files --to for-the-client
      indexer export people:any --format coco --to people.json
    """
    from search import Index

    if link and form != "files":
        raise click.UsageError("--link goes with --format files.")
    if str(to) in ("-", "/dev/stdout"):
        raise click.UsageError("--to names a file or a folder. `indexer search --format csv` prints.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it clears up, as after Ctrl-C.
    with Index(index, models=models) as opened:
        results = opened.search(query_text(query, opened), sort=sort, loose=loose)[:limit]
        total = len(results)
        hidden = not sys.stderr.isatty()
        try:
            with click.progressbar(length=total, file=sys.stderr, hidden=hidden, show_pos=True) as bar:
                outcome = export(
                    results, form, to, overwrite=overwrite, link=link, progress=lambda _: bar.update(1)
                )
        except ExportError as error:
            raise click.ClickException(harmless(str(error))) from error
        lines = [note.text for note in results.notes if note.kind != "loose"]
    lines += [f"Left out {path}: {cause}." for path, cause in outcome.left_out]
    lines.append(f"Exported {counted(outcome.exported, 'picture')} to {to}.")
    for line in lines:
        click.echo(harmless(line), err=True)
