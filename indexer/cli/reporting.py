"""Counts, names, progress and problems in words for a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import rich.progress

    from db.progress import Progress
    from db.status import Problem

ORPHANED = "Hidden pictures that carry your own edits, tags, sets or catalogue values"

_LOG_SECONDS = 10
_COUNTING = {
    "reading": "Reading names and metadata",
    "glancing": "Taking a first look",
    "analysing": "Analysing",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def harmless(text: str) -> str:
    """A file's name may hold bytes that are no text, or codes that would drive the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def say(*lines: str) -> None:
    """On standard error, which leaves standard output to the results."""
    for line in lines:
        click.echo(harmless(line), err=True)


def problem_lines(
    heading: str, problems: Sequence[Problem], total: int | None = None, *, rest: str = ""
) -> list[str]:
    """`total` counts those that are left out too, and `rest` says where they are listed."""
    total = len(problems) if total is None else total
    lines = [f"{heading}: {total:,}"] if total else []
    lines += [f"  {each.path}: {each.cause}" for each in problems]
    return lines + [f"  and {total - len(problems):,} more; {rest}"] * (total > len(problems))


def passed_over_lines(videos: int, placeholders: int) -> list[str]:
    counts = {
        "Videos, which are not indexed": videos,
        "Cloud placeholders, which are left alone": placeholders,
    }
    return [f"{what}: {count:,}" for what, count in counts.items() if count]


def describe_progress(progress: Progress) -> str:
    if progress.phase not in _COUNTING:
        return progress.phase.capitalize()
    count = f"{progress.done:,} of {counted(progress.total or 0, 'picture')}"
    if progress.phase == "reading":
        count = counted(progress.done, "file")
    parts = [f"{_COUNTING[progress.phase]}: {count}"]
    if progress.rate:
        parts.append(f"{progress.rate:,.{1 if progress.rate < 100 else 0}f} a second")
    if progress.seconds_left:
        parts.append(f"{timedelta(seconds=round(progress.seconds_left))} left")
    return ", ".join(parts)


class ProgressDisplay:
    """A bar on a terminal. Elsewhere a line now and then, as suits a log."""

    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None
        self._phase = "reading"
        self._logged = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        if progress.message or progress.phase not in _COUNTING:
            self.close()  # A download shows a bar of its own.
            if progress.message:
                say(progress.message)
        elif sys.stderr.isatty():
            self._draw(progress)
        elif "reading" != progress.phase != self._phase or time.monotonic() - self._logged >= _LOG_SECONDS:
            say(describe_progress(progress))
            self._logged = time.monotonic()
        self._phase = progress.phase

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _draw(self, progress: Progress) -> None:
        from rich.console import Console
        from rich.progress import BarColumn
        from rich.progress import Progress as Bar

        if progress.phase != self._phase or progress.seconds_left == 0:
            self.close()
        if progress.seconds_left == 0:
            return
        if self._bar is None:
            columns = BarColumn(bar_width=14), "{task.description}"
            self._bar = Bar(
                *columns,
                console=Console(stderr=True),
                transient=True,
                refresh_per_second=2,
                redirect_stdout=False,
            )
            self._bar.add_task("", total=progress.total)
            self._bar.start()
        [task] = self._bar.task_ids
        self._bar.update(task, completed=progress.done, description=describe_progress(progress))
