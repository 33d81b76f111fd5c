"""`indexer status`: what the index holds and what is left to do."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from detector.steps import CURRENT_VERSIONS
from indexer.cli.options import index_option
from indexer.cli.reporting import counted, describe_progress, harmless, problem_lines

if TYPE_CHECKING:
    from db.status import RootStatus, Status

_LISTED = 50


@click.command("status")
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True)
@index_option
def command(form: str, index: Path | None) -> None:
    """Count the pictures, and list what is offline or unreadable."""
    from db.status import read_status
    from search import Index

    with Index(index) as opened:
        status = read_status(
            opened.store,
            CURRENT_VERSIONS,
            opened.count_verdicts(),
            limit=_LISTED if form == "table" else None,
        )
    click.echo("\n".join(_table(status)) if form == "table" else json.dumps(asdict(status)))


def _table(status: Status) -> list[str]:
    rows = [("Index", status.index), *(("Root", _root(root)) for root in status.roots)]
    counts = {
        "Pictures": status.pictures,
        **{f"  {verdict}": count for verdict, count in status.presence.items()},
        "Not yet analysed": status.not_analysed,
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
        *(harmless(f"{name:<18}{value}") for name, value in rows),
        *problem_lines("Offline folders", status.offline_folders),
        *problem_lines(
            "Unreadable files", status.unreadable, status.unreadable_count, rest="see `--format json`"
        ),
    ]


def _root(root: RootStatus) -> str:
    facts = [counted(root.files, "file")]
    if root.offline_files:
        facts.append("offline" if root.offline else f"{root.offline_files:,} offline")
    if engine := root.options.get("engine"):
        facts.append(f"{engine} engine")
    if root.options.get("thorough"):
        facts.append("thorough")
    for name, wording in (("exclude", "excluding"), ("catalogues", "with catalogue")):
        facts += [f"{wording} {each}" for each in root.options.get(name, ())]
    return f"{root.path} ({', '.join(facts)})"
