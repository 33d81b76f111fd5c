"""The whole `indexer scan` command beside the stock stack. Needs the `training` extra and a quiet machine.

    python -m benchmarks.speed DATA WORK [--copies web camera]

The stock stack is timed on an even sample, half before the scan and half after, with its models loaded and
warm. The scan is timed on every picture, from the start of its process to the end.
"""

import argparse
import contextlib
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from benchmarks import datasets
from benchmarks.copies import KINDS, make_copies
from benchmarks.stock import Stock
from detector import Detector

STOCK_SAMPLE = 40


def time_stock(stock: Stock, files: Sequence[Path]) -> float:
    stock.analyse(files[-1])
    start = time.perf_counter()
    for file in files:
        stock.analyse(file)
    return time.perf_counter() - start


def time_scan(folder: Path, index: Path) -> tuple[float, int]:
    """The seconds that it takes, and the most bytes that a worker was seen to hold."""
    shutil.rmtree(index, ignore_errors=True)
    start, resident = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "indexer", "scan", str(folder), "--index", str(index)])
    while process.poll() is None:
        with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
            resident = max([resident, *(worker.memory_info().rss for worker in process.children())])
            process.wait(1)
    if process.returncode:
        sys.exit("The scan failed.")
    return time.perf_counter() - start, resident


def main(data: Path, work: Path, copies: Sequence[str]) -> None:
    Detector().prepare(print)
    scenes, stock = datasets.load(data / "scenes-test"), Stock()
    for kind in copies:
        files = sorted(make_copies(scenes, kind, work / kind).glob("*.jpg"))
        sample = files[:: len(files) // STOCK_SAMPLE]
        stock_seconds = time_stock(stock, sample[::2])
        seconds, resident = time_scan(work / kind, work / f"{kind}.index")
        stock_seconds += time_stock(stock, sample[1::2])
        ours, peer = len(files) / seconds, len(sample) / stock_seconds
        print(
            f"{kind}: scan {ours:.2f} pictures a second, stock stack {peer:.3f}: {ours / peer:.1f} times; "
            f"{resident / 1e6:.0f} MB a worker",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--copies", nargs="+", choices=KINDS, default=["web", "camera"])
    main(**vars(parser.parse_args()))
