"""Taking results out of an index, each way beside the plain way to do about as much.

    python -m benchmarks.exports INDEX [--sizes 20 1000 100000] [--files] [--wall]

Without --files it times what needs no picture files, so the index of benchmarks.million will do. The peer
reads the same pictures' rows with sqlite3 and parses their JSON. With --files, the peers copy the files, or
open them with Pillow. Each job has a process of its own, and runs on one picture first to load its libraries.
Commands are timed whole. Times are CPU time, or with --wall those of the clock, which show what threads gain.
"""

import argparse
import json
import multiprocessing
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.timing import cpu_seconds, timed
from db.store import DATABASE
from search import Index, Results
from search.export import export

Job = Callable[[Results, Path], object]
"""Gets the results, and a path that it may write to."""

_COMMANDS = ("search --format paths", "search --format jsonl", "export --format csv")
_JSON_COLUMNS = {"descriptions": "description", "findings": "record"}


def drain(items: Iterable[object]) -> None:
    deque(items, 0)


def parse_rows(results: Results, to: Path) -> None:
    ids = json.dumps(results.ids.tolist())
    with closing(sqlite3.connect(results.store.folder / DATABASE)) as database:
        for table, columns in _JSON_COLUMNS.items():
            query = f"SELECT {columns} FROM {table} WHERE picture_id IN (SELECT value FROM json_each(?))"
            drain(json.loads(text) for row in database.execute(query, [ids]) for text in row)


def start_and_parse_rows(results: Results, to: Path) -> None:
    subprocess.run([sys.executable, "-c", "import sqlalchemy, numpy"], check=True)
    parse_rows(results, to)


def copy_files(results: Results, to: Path) -> None:
    to.mkdir()
    drain(shutil.copy2(path, to) for path in results.paths())


def crop_with_pillow(results: Results, to: Path) -> None:
    for picture in results:
        with Image.open(picture.path) as image:
            for x, y, width, height in (person.box for person in picture.people):
                image.crop((x, y, x + width, y + height)).convert("RGB").save(to, "JPEG", quality=95)


def shrinking(side: int) -> Job:
    return lambda results, to: drain(Image.open(path).thumbnail((side, side)) for path in results.paths())


def exporting(format: str) -> Job:
    return lambda results, to: export(results, format, to)


def command(words: str) -> Job:
    def run(results: Results, to: Path) -> None:
        call = [sys.executable, "-m", "indexer", *words.split(), "--limit", str(len(results))]
        call += ["--index", str(results.store.folder), *(["--to", str(to)] if "export" in words else [])]
        subprocess.run(call, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

    return run


ON_ROWS: dict[str, dict[str, Job]] = {
    "sqlite3 and json": {
        "peer": parse_rows,
        "iteration": lambda results, to: drain(results),
        "slices of 20": lambda results, to: drain(
            list(results[n : n + 20]) for n in range(0, len(results), 20)
        ),
        "paths()": lambda results, to: drain(results.paths()),
        "boxes()": lambda results, to: results.boxes(),
        "joints()": lambda results, to: results.joints(),
        "to_pandas()": lambda results, to: results.to_pandas(),
        **{name: exporting(name) for name in ("jsonl", "csv", "coco")},
    },
    "the same, after a Python that only imports SQLAlchemy and numpy": {
        "peer": start_and_parse_rows,
        **{words: command(words) for words in _COMMANDS},
    },
}
ON_FILES: dict[str, dict[str, Job]] = {
    "shutil.copy2": {"peer": copy_files, **{name: exporting(name) for name in ("files", "xmp", "yolo")}},
    "Pillow's crop": {"peer": crop_with_pillow, "crops": exporting("crops")},
    "Pillow's thumbnail, 220": {"peer": shrinking(220), "sheet": exporting("sheet")},
    "Pillow's thumbnail, 1024": {
        "peer": shrinking(1024),
        "draw()": lambda results, to: drain(picture.draw() for picture in results),
    },
}


def measure(index: Path, size: int, peer: str, name: str, wall: bool) -> tuple[float, int]:
    """Milliseconds, and the peak memory in MB."""
    job = (ON_ROWS | ON_FILES)[peer][name]
    with Index(index) as opened, TemporaryDirectory() as scratch:
        results = opened.search()[:size]
        if len(results) < size:
            raise ValueError(f"The index has only {len(results):,} pictures.")
        job(results[:1], Path(scratch, "first"))
        taken = timed(
            time.perf_counter if wall else cpu_seconds, 1, lambda: job(results, Path(scratch, "all"))
        )
    peaks = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return taken, max(peaks) // 1024


def main(index: Path, sizes: Sequence[int], files: bool, wall: bool) -> None:
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as fresh:
        for size in sizes:
            for peer, jobs in (ON_FILES if files else ON_ROWS).items():
                print(f"{size:,} pictures, beside {peer}")
                taken = {}
                for name in jobs:
                    taken[name], peak = fresh.apply(measure, (index, size, peer, name, wall))
                    ratio = taken[name] / taken["peer"]
                    print(f"  {name:<24}{taken[name]:9,.0f} ms {ratio:7.2f} times {peak:6} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 1000])
    parser.add_argument("--files", action="store_true")
    parser.add_argument("--wall", action="store_true")
    main(**vars(parser.parse_args()))
