"""How many pictures a second the scan's one writer takes, fed ready metadata and findings.

    python -m benchmarks.writer SCANNED LARGE [--sample 10000]

The findings and thumbnails are those of the index SCANNED, bodies and all, over and over. A sample of them is
written into an empty index, and another into a temporary copy of the index LARGE, such as benchmarks.million
builds. A sample's time covers both passes' writes: the rows, the words and the thumbnails' files.
"""

import argparse
import hashlib
import os
import random
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import func, select

from db import files, pictures, roots, schema
from db.description import Description
from db.outcomes import Analysis, Reading
from db.store import DATABASE, THUMBNAILS, Store
from detector.steps import Plan
from detector.thumbnail import THUMBNAIL_VERSION
from indexer.scanning.first_pass import BATCH_FILES
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import Analysed
from indexer.scanning.writer import Writer
from search import Index


def answers_of(scanned: Path) -> list[Analysed]:
    """What the workers sent when that index was made."""
    versions = {**Plan().versions, "thumbnail": THUMBNAIL_VERSION}
    columns = schema.pictures.c
    query = select(columns.id, columns.hash, columns.fingerprint, schema.embeddings.c.vector)
    with Index(scanned) as index, index.store.read() as connection:
        return [
            Analysed(
                Analysis(0, versions, index.picture(each).found, fingerprint, vector),
                index.store.thumbnail_path(picture_hash).read_bytes(),
            )
            for each, picture_hash, fingerprint, vector in connection.execute(query.join(schema.embeddings))
        ]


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


def sample(folder: Path, answers: Sequence[Analysed], count: int) -> None:
    wall = processor = 0.0
    with Store(folder, create=True) as store:
        with store.read() as connection:
            rows = connection.scalar(select(func.count()).select_from(schema.pictures))
        place, writer = roots.enter(store, "/sample"), Writer(store, Summary())
        for numbers in pictures.batches(range(count)):
            readings = [reading(each) for each in numbers]
            wall, processor = wall - time.perf_counter(), processor - time.process_time()
            for at in range(0, len(readings), BATCH_FILES):
                with store.write() as connection:
                    files.record_files(connection, place.root_id, readings[at : at + BATCH_FILES])
            with store.read() as connection:
                ids = pictures.find(connection, [each.hash for each in readings])
            for number, each in zip(numbers, readings, strict=True):
                answer = answers[number % len(answers)]
                analysis = replace(answer.analysis, picture_id=ids[each.hash])
                writer.add(each.hash, Analysed(analysis, answer.thumbnail))
            writer.write()
            wall, processor = wall + time.perf_counter(), processor + time.process_time()
    print(f"At {rows:,} rows: {count / wall:,.0f} pictures a second ({count / processor:,.0f} a CPU second)")


def main(scanned: Path, large: Path, count: int) -> None:
    answers = answers_of(scanned)
    people = sum(each.analysis.record["count"] for each in answers) / len(answers)
    with tempfile.TemporaryDirectory(dir=large.parent) as scratch:
        empty = Path(scratch)
        sample(empty, answers, count)
        database = (empty / DATABASE).stat().st_size / count
        drawn = sum(each.stat().st_blocks * 512 for each in (empty / THUMBNAILS).rglob("*")) / count
        print(f"Bytes a picture, at {people:.1f} people: database {database:,.0f}, thumbnail {drawn:,.0f}")
    with tempfile.TemporaryDirectory(dir=large.parent) as scratch:
        shutil.copy(large / DATABASE, scratch)
        os.sync()  # Or the sample would wait for the copy to reach the disk.
        sample(Path(scratch), answers, count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scanned", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--sample", dest="count", type=int, default=10_000)
    main(**vars(parser.parse_args()))
