"""The whole `indexer scan` command beside its peers, and beside other ways to run it. Needs a quiet machine.

    python -m benchmarks.speed DATA WORK [--parts PART...] [--pictures N] [--peer-python PYTHON]

A scan is timed from the start of its process to the end, on an even sample of scenes-test's web-size or
camera-size copies, and figures share scans. The peers are timed with their models loaded and warm, half
before the scans and half after; PYTHON runs them, and needs the `training` extra. The parts:

    stock      both workloads against the stock stack
    clip       --quick on both workloads, and the full scan on camera-size, against the CLIP-only indexer
    thorough   --thorough on web-size against the stock stack
    workers    two workers against one
    cluster    two Dask workers on loopback against two local ones; fails unless the records are the same
    disk       a simulated slow disk with no cache against the real one
    start      a folder of 20 pictures

WORK keeps the copies and the indexes. benchmarks.accuracy scores those of whole workloads as they are.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from detector import Detector
from devtools import datasets
from devtools.copies import make_copies
from devtools.loopback import Loopback
from devtools.slow_disk import slow_down
from indexer.scanning.capacity import default_workers
from search import Index

PARTS = ("stock", "clip", "thorough", "workers", "cluster", "disk", "start")
SEEK_SECONDS, DISK_RATE = 0.01, 40e6


class Scan(NamedTuple):
    index: Path
    pictures: int
    seconds: float
    resident: int
    """The most bytes that a local worker was seen to hold."""

    @property
    def rate(self) -> float:
        return self.pictures / self.seconds

    def __str__(self) -> str:
        return f"{self.rate:.2f} a second on {self.pictures} pictures"

    def records(self) -> list[object]:
        with Index(self.index) as index:
            return [picture.record() for picture in index.search(sort="path")]


def evenly(files: Sequence[Path], count: int) -> list[Path]:
    count = min(count, len(files))
    return [files[number * len(files) // count] for number in range(count)]


def workload(folder: Path, count: int) -> Path:
    """`folder`, or another with links to `count` of its files."""
    files = sorted(folder.glob("*.jpg"))
    if count >= len(files):
        return folder
    some = folder.with_name(f"{folder.name}-{count}")
    some.mkdir(exist_ok=True)
    for file in evenly(files, count):
        with suppress(FileExistsError):
            os.link(file, some / file.name)
    return some


@cache
def timed_scan(folder: Path, label: str = "", *options: str, hook: Path | None = None) -> Scan:
    index = folder.with_name(f"{folder.name}{label}.index")
    shutil.rmtree(index, ignore_errors=True)
    command = [sys.executable, "-m", "indexer", "scan", str(folder), "--index", str(index), *options]
    start, resident = time.perf_counter(), 0
    process = psutil.Popen(command, env=os.environ | ({"PYTHONPATH": str(hook)} if hook else {}))
    while process.poll() is None:
        with suppress(psutil.Error):
            resident = max([resident, *(worker.memory_info().rss for worker in process.children())])
            process.wait(1)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit("The scan failed.")
    return Scan(index, len(list(folder.glob("*.jpg"))), seconds, resident)


def time_stock(python: str, files: Sequence[Path]) -> list[float]:
    printed = subprocess.check_output([python, "-m", "benchmarks.stock", *files])
    return [float(each) for each in printed.split()]


def clip_rate(python: str, model: Path, files: Sequence[Path]) -> float:
    command, cores = [python, "-m", "benchmarks.clip_only", model], default_workers()
    subprocess.run(command, check=True)
    shares = [files[core::cores] for core in range(cores)]
    running = [subprocess.Popen([*command, *share], stdout=subprocess.PIPE) for share in shares]
    return sum(len(share) / float(each.communicate()[0]) for share, each in zip(shares, running, strict=True))


def against_peers(given: argparse.Namespace) -> None:
    work, parts = given.work, set(given.parts)
    files = {kind: sorted((work / kind).glob("*.jpg")) for kind in ("web", "camera")}
    kinds = list(files) if "stock" in parts else ["web"] * ("thorough" in parts)
    stock, clip = defaultdict(list), defaultdict(list)

    def time_peers(half: int) -> None:
        if sample := [file for kind in kinds for file in evenly(files[kind], given.peer)[half::2]]:
            for file, seconds in zip(sample, time_stock(given.peer_python, sample), strict=True):
                stock[file.parent.name].append(seconds)
        for kind in files if "clip" in parts else ():
            sample = evenly(files[kind], 10 * given.peer)[half::2]
            clip[kind].append(1 / clip_rate(given.peer_python, work / "clip.onnx", sample))

    def scan(kind: str, *quick: str) -> Scan:
        return timed_scan(workload(work / kind, given.pictures), *quick)

    time_peers(0)
    pairs = [(kind, scan(kind), "stock stack", stock[kind]) for kind in files if "stock" in parts]
    if "clip" in parts:
        pairs.append(("camera", scan("camera"), "CLIP-only indexer", clip["camera"]))
        pairs += [(f"{k}, quick", scan(k, "-quick", "--quick"), "CLIP-only indexer", clip[k]) for k in files]
    if "thorough" in parts:
        thorough = timed_scan(workload(work / "web", given.thorough), "-thorough", "--thorough")
        pairs.append(("web, thorough", thorough, "stock stack", stock["web"]))
    time_peers(1)
    for title, ours, peer, seconds in pairs:
        rate = 1 / statistics.mean(seconds)
        print(
            f"{title}: {ours}, {peer} {rate:.3f}: {ours.rate / rate:.2f} times; "
            f"{ours.resident / 1e6:.0f} MB a worker; ten million in {1e7 / ours.rate / 86400:.1f} days"
        )


def against_itself(given: argparse.Namespace, scratch: Path) -> None:
    folder = workload(given.work / "camera", given.sample)

    def two() -> Scan:
        return timed_scan(folder, "-two", "--workers", "2")

    if "workers" in given.parts:
        one = timed_scan(folder, "-one", "--workers", "1")
        print(f"two workers: {two()}, one {one.rate:.2f}: {two().rate / one.rate:.2f} times")
    if "cluster" in given.parts:
        with closing(Loopback(scratch)) as dask:
            dask.add_workers(2)
            spread = timed_scan(folder, "-cluster", "--cluster", dask.address)
        print(f"two Dask workers: {spread}, local {two().rate:.2f}: {spread.rate / two().rate:.2f} times")
        if spread.records() != two().records():
            sys.exit("The cluster's records differ from the local ones.")
    if "disk" in given.parts:
        hook = slow_down(folder, scratch / "hook", seek=SEEK_SECONDS, rate=DISK_RATE)
        slow = timed_scan(folder, "-slow", "--workers", "2", hook=hook)
        reading = 2 * sum(SEEK_SECONDS + each.stat().st_size / DISK_RATE for each in folder.iterdir())
        print(
            f"slow disk: {slow}, {slow.rate / two().rate:.2f} times the real disk's; {reading:.1f} s of "
            f"reading in the two passes added {slow.seconds - two().seconds:.1f} s"
        )
    if "start" in given.parts:
        print(f"20 camera-size pictures: {timed_scan(workload(given.work / 'camera', 20)).seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pictures", type=int, default=600, help="for stock and clip")
    parser.add_argument("--thorough", type=int, default=80, help="pictures for thorough")
    parser.add_argument("--sample", type=int, default=150, help="pictures for workers, cluster and disk")
    parser.add_argument("--peer", type=int, default=20, help="pictures a workload for the stock stack")
    parser.add_argument("--peer-python", default=sys.executable)
    given = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)

    Detector().prepare(print)
    scenes = datasets.load(given.data / "scenes-test")
    for kind in ("web", "camera"):
        for file in make_copies(scenes, kind, given.work / kind).iterdir():
            file.read_bytes()  # So that all find the files in the system's cache.
    against_peers(given)
    with tempfile.TemporaryDirectory() as scratch:
        against_itself(given, Path(scratch))


if __name__ == "__main__":
    main()
