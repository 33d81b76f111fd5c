"""Scans killed at random moments and then finished must give the same index as one clean scan.

    python -m benchmarks.kills DATA [--engine classic] [--kills 50]

The collection is a few of scenes-test's pictures, with copies, sidecars, a broken file and a catalogue. Each
trial starts with no index. Its scan gets SIGKILL at a uniformly random moment of a clean scan's duration, and
is started and killed again until one run ends by itself. Trials go on until there have been enough kills.
"""

import argparse
import hashlib
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil

from db.store import DATABASE
from devtools.made_files import dng, wait_until, xmp

INDEXER = [sys.executable, "-m", "indexer"]


def make_collection(data: Path, folder: Path, count: int) -> None:
    for number, picture in enumerate(sorted((data / "scenes-test/images").iterdir())[:count]):
        file = folder / f"roll {number % 4}" / picture.name
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(picture, file)
        if number % 3 == 0:
            file.with_suffix(".xmp").write_bytes(xmp(f"keyword {number}"))
        if number % 5 == 0:
            shutil.copyfile(picture, folder / f"copy of {picture.name}")
        if number % 7 == 0:
            file.with_suffix(".dng").write_bytes(dng(number))
    (folder / "broken.jpg").write_bytes(b"no picture")
    (folder / "catalogue.csv").write_text(f"file,caption,date\n{file.name},From the catalogue,1930s\n")


def checksums(folder: Path) -> dict[Path, tuple[bytes, int]]:
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each: (hashlib.sha256(each.read_bytes()).digest(), each.stat().st_mtime_ns) for each in files}


def contents(index: Path) -> dict[str, object]:
    """All that a user can get from an index."""
    search = [*INDEXER, "search", "--index", str(index), "--format", "jsonl", "--sort", "path"]
    with closing(sqlite3.connect(index / DATABASE)) as database:
        return {
            "records": subprocess.run(search, check=True, capture_output=True).stdout,
            "integrity": database.execute("PRAGMA integrity_check").fetchall(),
            "foreign keys": database.execute("PRAGMA foreign_key_check").fetchall(),
            "embeddings": database.execute("SELECT * FROM embeddings").fetchall(),
            "words": database.execute("SELECT rowid, * FROM stems").fetchall(),
            "unreadable": database.execute("SELECT path, error FROM files WHERE error NOT NULL").fetchall(),
            "thumbnails": {each.name: each.read_bytes() for each in index.rglob("*.jpg")},
        }


def stage(index: Path) -> str:
    """How far a killed scan had come, judged on a copy so that recovery is left to the next scan."""
    with tempfile.TemporaryDirectory() as folder, suppress(sqlite3.OperationalError):
        for file in index.glob(f"{DATABASE}*"):
            shutil.copy(file, folder)
        with closing(sqlite3.connect(Path(folder, DATABASE))) as database:
            read, analysed = database.execute("SELECT count(*), count(presence) FROM pictures").fetchone()
        return "some analysed" if analysed else "some files read" if read else "no file read"
    return "no tables"


def run_or_kill(command: list[str], seconds: float) -> bool:
    """Whether the scan had to be killed. Its workers must then end by themselves."""
    with psutil.Popen(command, stderr=subprocess.PIPE) as scan:
        try:
            if scan.wait(seconds):
                sys.exit(f"A scan failed: {scan.stderr.read().decode()}")
            return False
        except psutil.TimeoutExpired:
            workers = scan.children(recursive=True)
            scan.kill()
    psutil.wait_procs(workers, timeout=0.2)
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            wait_until(lambda worker=worker: worker.status() == psutil.STATUS_ZOMBIE, seconds=30)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--engine", default="neural")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--pictures", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)

    with tempfile.TemporaryDirectory() as scratch:
        photos, index = Path(scratch, "photos"), Path(scratch, "index")
        make_collection(arguments.data, photos, arguments.pictures)
        before = checksums(photos)
        command = [*INDEXER, "scan", str(photos), "--index", str(index), "--engine", arguments.engine]
        command += ["--metadata", str(photos / "catalogue.csv")]
        start = time.monotonic()
        subprocess.run(command, check=True)
        duration = time.monotonic() - start
        clean = contents(index)
        if clean["integrity"] != [("ok",)] or clean["foreign keys"] or not clean["records"]:
            sys.exit("The clean scan's index is not sound.")

        stages: Counter[str] = Counter()
        trials = wrong = 0
        while stages.total() < arguments.kills:
            shutil.rmtree(index)
            earlier, start = stages.total(), time.monotonic()
            while run_or_kill(
                command, chance.uniform(0, duration) if stages.total() < arguments.kills else 600
            ):
                stages[stage(index)] += 1
            if stages.total() == earlier:  # Scans are quicker than the first one was, with its cold caches.
                duration = time.monotonic() - start
                continue
            trials += 1
            if differing := [name for name, value in contents(index).items() if value != clean[name]]:
                wrong += 1
                print(f"Trial {trials} differs in: {', '.join(differing)}")
        untouched = checksums(photos) == before

    print(
        f"Kills: {stages.total()} ({', '.join(f'{name}: {count}' for name, count in stages.most_common())})"
    )
    print(f"Finished indexes equal to the clean one, with integrity_check ok: {trials - wrong} of {trials}")
    print(f"The collection is unchanged: {untouched}")
    sys.exit(wrong > 0 or not untouched)


if __name__ == "__main__":
    main()
