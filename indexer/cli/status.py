"""`indexer status`: what the index holds and what is left to do."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.options import index_option
from indexer.cli.reporting import (
    ORPHANED,
    counted,
    describe_progress,
    harmless,
    passed_over_lines,
    problem_lines,
)

if TYPE_CHECKING:
    from db.status import RootStatus
    from search.status import Status

_LISTED = 50


@click.command("status")
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True)
@index_option
def status_command(form: str, index: Path | None) -> None:
    """Count the pictures, and list what is offline or unreadable."""
    from search import Index
    from search.status import read_status

    with Index(index) as opened:
        status = read_status(opened, limit=_LISTED if form == "table" else None)
    click.echo("\n".join(map(harmless, _table(status))) if form == "table" else json.dumps(asdict(status)))


def _table(status: Status) -> list[str]:
    rows = [("Index", status.index), *(row for root in status.roots for row in _root(root))]
    counts = {
        "Pictures": status.pictures,
        **{f"  {verdict}": count for verdict, count in status.presence.items()},
        "Not yet analysed": status.not_analysed,
        "First look only": status.rough,
        "Stale": status.stale,
        "Corrected": status.corrected,
        "Offline": status.offline,
        "Files": status.files,
        "Vanished files": status.missing,
    }
    rows += [(name, f"{count:,}") for name, count in counts.items()]
    if scan := status.scan:
        rows.append(("Scan", f"{describe_progress(scan.progress)} (process {scan.pid} on {scan.host})"))
    return [
        *(f"{name:<18}{value}" for name, value in rows),
        *passed_over_lines(status.videos, status.placeholders),
        *problem_lines(ORPHANED, status.orphaned),
        *problem_lines("Offline folders", status.offline_folders),
        *problem_lines(
            "Unreadable files", status.unreadable, status.unreadable_count, rest="see `--format json`"
        ),
    ]


def _root(root: RootStatus) -> list[tuple[str, str]]:
    facts = [counted(root.files, "file")]
    if root.offline_files:
        facts.append("offline" if root.offline else f"{root.offline_files:,} offline")
    inside = root.options.get("inside", {}).items()
    return [
        ("Root", f"{root.path} ({', '.join([*facts, *_options(root.options)])})"),
        *(("", f"  {path} ({', '.join(words)})") for path, told in inside if (words := _options(told))),
    ]


def _options(told: Mapping[str, Any]) -> list[str]:
    words = [f"{told['engine']} engine"] if "engine" in told else []
    words += [name for name, value in told.items() if value is True]
    for name, wording in (("exclude", "excluding"), ("catalogues", "with catalogue")):
        words += [f"{wording} {each}" for each in told.get(name, ())]
    return words
