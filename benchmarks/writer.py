"""How many pictures a second the scan's one writer takes, fed ready metadata and findings.

    python -m benchmarks.writer WORK [--rows 1000000] [--sample 10000]

A sample is written into an empty index, and another once the index has that many rows. A sample's time covers
both passes' writes: the rows, the words, and a thumbnail file of 25 kB for each picture. The rows between are
written the same way but with no thumbnails. WORK keeps the large index, so only the first run builds it.
"""

import argparse
import hashlib
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.ready import ready_analysis
from db import files, roots, schema
from db.description import Description
from db.outcomes import Reading
from db.store import DATABASE, Store
from indexer.scanning.reading import BATCH_FILES
from indexer.scanning.summary import Summary
from indexer.scanning.writer import Writer

THUMBNAIL = random.Random(0).randbytes(25_000)


def reading(number: int) -> Reading:
    chance = random.Random(number)
    words = [f"word{int(chance.paretovariate(0.4)) % 20_000}" for _ in range(14)]
    description = Description(
        caption=" ".join(words[:10]),
        keywords=tuple(words[10:]),
        camera="Maker Model 5",
        taken=f"{2000 + number % 25}-07-14T16:02:11",
    )
    path = f"{number // 5000}/{number // 200}/IMG_{number % 10_000:04}.jpg"
    stamp = f"{5_000_000 + number}:{10**18 + number}:{10**18 + number} v1"
    return Reading(path, stamp, hashlib.sha256(path.encode()).digest()[:16], "JPEG", 4000, 3000, description)


def count_rows(store: Store) -> int:
    with store.read() as connection:
        return connection.scalar(select(func.max(schema.pictures.c.id))) or 0


def write(store: Store, count: int, *, thumbnails: bool) -> tuple[float, float]:
    """Add pictures; returns the wall-clock and the CPU seconds of the writes."""
    place, first = roots.enter(store, "/photos"), count_rows(store) + 1
    writer = Writer(store, Summary())
    wall = processor = 0.0
    for start in range(first, first + count, BATCH_FILES):
        ids = range(start, min(start + BATCH_FILES, first + count))
        readings = [reading(each) for each in ids]
        answers = [replace(ready_analysis(each), thumbnail=THUMBNAIL if thumbnails else None) for each in ids]
        wall, processor = wall - time.perf_counter(), processor - time.process_time()
        with store.write() as connection:
            files.record_files(connection, place.root_id, readings)
        for each, answer in zip(readings, answers, strict=True):
            writer.add(each.hash, answer)
        writer.write()
        wall, processor = wall + time.perf_counter(), processor + time.process_time()
    return wall, processor


def sample(store: Store, count: int) -> None:
    rows = count_rows(store)
    wall, processor = write(store, count, thumbnails=True)
    print(f"At {rows:,} rows: {count / wall:,.0f} pictures a second ({count / processor:,.0f} a CPU second)")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--sample", type=int, default=10_000)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.work) as empty, Store(empty, create=True) as store:
        sample(store, arguments.sample)
    with Store(arguments.work / "index", create=True) as store:
        write(store, arguments.rows - count_rows(store), thumbnails=False)
        sample(store, arguments.sample)
        rows = count_rows(store)
    print(f"Database: {(store.folder / DATABASE).stat().st_size / rows:,.0f} bytes a picture")


if __name__ == "__main__":
    main()
