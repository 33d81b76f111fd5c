"""`indexer scan`: bring the index up to date with folders of pictures."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from detector.steps import ENGINES, OPTIONAL
from indexer.cli.options import device_option, index_option, models_option, thorough_option
from indexer.cli.reporting import ORPHANED, ProgressDisplay, counted, passed_over_lines, problem_lines, say
from indexer.cli.serve import announce, host_option, port_option, tune_for_serving
from indexer.scanning.errors import SettingsError
from indexer.scanning.executor import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from db.status import Problem
    from indexer.scanning.summary import Summary

_LISTED = 10
_STOPPED = "Stopped. What was done is kept, and the next scan goes on from here."


def _optional_steps(function: Callable[..., None]) -> Callable[..., None]:
    for name in OPTIONAL:
        wording = f"Also run the {name} step, which needs the extra of that name."
        function = click.option(f"--{name}/--no-{name}", default=None, help=wording)(function)
    return function


@click.command("scan", short_help="Index the pictures in folders.")
@click.argument("folders", nargs=-1, type=click.Path(readable=False), metavar="[FOLDER]...")
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    help="classic needs no download, and finds far fewer people.  [default: as last time, or neural]",
)
@click.option(
    "--quick",
    is_flag=True,
    help="Take only a first look, with no counts or bodies. A later scan upgrades it.",
)
@thorough_option
@_optional_steps
@click.option(
    "--only",
    metavar="QUERY",
    help="Analyse just this query's results, as in --thorough --only people:unsure.",
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Skip files and folders that match, such as '*.tif' or drafts. May be repeated.",
)
@click.option(
    "--metadata",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="SHEET",
    help="A catalogue (CSV, .xlsx or .ods), whose rows are joined to pictures by file name or path.",
)
@click.option(
    "--reset", is_flag=True, help="Drop the options that earlier scans of these folders were given."
)
@click.option("--watch", is_flag=True, help="Keep the index current as files change, until Ctrl-C.")
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes of about 700 MB each.  [default: as cores and memory allow]",
)
@click.option(
    "--cluster",
    metavar="ADDRESS",
    help="Run on the workers of this Dask scheduler, such as tcp://scheduler:8786. They read the same paths.",
)
@device_option
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="Give up on a file after this long.",
)
@click.option("--serve", is_flag=True, help="Serve the site while scanning and afterwards, until Ctrl-C.")
@click.option(
    "--first-look/--no-first-look",
    default=None,
    help="Before a long analysis, take a quick look at every picture.  [default: with --serve]",
)
@host_option
@port_option
@index_option
@models_option
def scan_command(
    watch: bool, serve: bool, host: str, port: int, models: Path | None, **settings: Any
) -> None:
    """Index the pictures in folders; with none, in those scanned before.

    Only what is new, changed or stale is read, and no file is ever altered. The kind of analysis, the
    patterns and the catalogue are remembered for each folder.
    """
    from db.progress import Stopped
    from indexer.scanning.scanner import Scanner

    if serve:
        tune_for_serving()
    if settings["first_look"] is None:
        settings["first_look"] = serve
    finished = False
    try:
        with ExitStack() as stack:
            display = stack.enter_context(closing(ProgressDisplay()))
            scanner = stack.enter_context(Scanner(**settings, models=models, progress=display))
            if serve:
                from web.server import Site

                site = stack.enter_context(Site(scanner.store.folder, models=models, host=host, port=port))
                announce(site.url)
            listed: list[Problem] = []
            try:
                for summary in scanner.watch() if watch else [scanner.run()]:
                    display.close()
                    if not finished or _has_news(summary) or summary.unreadable + summary.offline != listed:
                        say(*_summary_lines(summary))
                    if watch and not finished:
                        say("Watching for changes. Ctrl-C stops.")
                    finished, listed = True, summary.unreadable + summary.offline
            except Stopped:
                if not serve:
                    raise
                display.close()
                say(_STOPPED)
                finished = True
            scanner.close()
            if serve:
                say("The site is still running. Ctrl-C stops.")
                site.warm()
                site.wait()
    except SettingsError as error:
        raise click.UsageError(str(error)) from error
    except KeyboardInterrupt:
        if not finished:
            say(_STOPPED)
            raise click.exceptions.Exit(1) from None


def _has_news(summary: Summary) -> bool:
    return any((summary.read, summary.analysed, summary.vanished, summary.catalogued, summary.unmatched))


def _summary_lines(summary: Summary) -> list[str]:
    def first_of(heading: str, problems: list[Problem]) -> list[str]:
        return problem_lines(heading, problems[:_LISTED], len(problems), rest="see `indexer status`")

    done = [
        f"{counted(summary.read, 'picture file')} new or changed",
        f"{counted(summary.analysed, 'picture')} analysed",
    ]
    if summary.vanished:
        done.append(f"{counted(summary.vanished, 'file')} gone or moved")
    if summary.catalogued:
        done.append(f"{counted(summary.catalogued, 'picture')} catalogued")
    return [
        f"Scanned {counted(summary.files, 'file')} of any kind in {summary.seconds:,.1f} s: "
        f"{', '.join(done)}.",
        *passed_over_lines(summary.videos, summary.placeholders),
        *first_of(ORPHANED, summary.orphaned),
        *problem_lines("Offline folders, whose pictures stay searchable", summary.offline),
        *first_of("Unreadable files", summary.unreadable),
        *problem_lines("Catalogue rows not used", summary.unmatched),
    ]
