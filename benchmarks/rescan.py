"""A rescan of unchanged files against a bare walk, and the memory of scans at two sizes.

    python -m benchmarks.rescan WORK [--files 100000] [--per-folder 200]

WORK keeps the drawn collections and their indexes, so only the first run pays for them. The files are small,
all different, and read by the real first pass. Analysing them would take hours, so the second pass is fed
ready findings and a ready thumbnail in place of a worker's; everything in the scanning process is real.
"""

import argparse
import itertools
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.ready import ready_analysis
from indexer import scan
from indexer.scanning.capacity import default_workers
from indexer.scanning.pool import LocalPool
from indexer.scanning.tasks import AnalyseFiles

REPEATS = 7


class ReadyAnalyses(LocalPool):
    def map(self, tasks: Iterable[Any], **settings: Any) -> Iterator[Any]:
        tasks = iter(tasks)
        for first in tasks:
            if isinstance(first, AnalyseFiles):
                yield first, [ready_analysis(each.picture_id) for each in first.pictures]
            else:
                yield from super().map(itertools.chain([first], tasks), **settings)


def draw_collection(folder: Path, files: int, per_folder: int) -> None:
    from devtools.made_files import jpeg

    for number in range(files):
        file = (
            folder
            / f"{number // per_folder // 25:03}"
            / f"{number // per_folder:05}"
            / f"IMG_{number:06}.jpg"
        )
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(jpeg(number, f"word{number % 997}", f"place{number % 31}"))


def bare_walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                bare_walk(entry.path)
            else:
                entry.stat()


def peak_megabytes() -> float:
    """Of this process alone; `getrusage` would inherit the peak of the one that started it."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def first_scan(photos: Path, index: Path) -> dict[str, float]:
    with closing(ReadyAnalyses(default_workers(), timeout=120)) as executor:
        summary = scan(photos, index, executor=executor)
    return {"pictures": summary.analysed, "MB": peak_megabytes(), "CPU": time.process_time()}


def rescans(photos: Path, index: Path) -> dict[str, float]:
    """Medians, with the walk and the scan taking turns."""
    seconds: dict[str, list[float]] = {"walk": [], "scan": [], "walk CPU": [], "scan CPU": []}
    for _ in range(REPEATS):
        for name, run in (("walk", lambda: bare_walk(str(photos))), ("scan", lambda: scan(photos, index))):
            wall, processor = time.perf_counter(), time.process_time()
            summary = run()
            seconds[name].append(time.perf_counter() - wall)
            seconds[f"{name} CPU"].append(time.process_time() - processor)
        if summary.read or summary.analysed or summary.thumbnails:
            sys.exit("A rescan found work to do.")
    if "onnxruntime" in sys.modules or resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime:
        sys.exit("A rescan loaded a model or started a worker.")
    return {name: statistics.median(each) for name, each in seconds.items()} | {"MB": peak_megabytes()}


def in_new_process(step: str, folder: Path) -> Any:
    command = [sys.executable, "-m", "benchmarks.rescan", str(folder), "--step", step]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--per-folder", type=int, default=200)
    parser.add_argument("--step", choices=["first", "again"], help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        step = first_scan if arguments.step == "first" else rescans
        print(json.dumps(step(arguments.work / "photos", arguments.work / "index")))
        return

    for files in (arguments.files // 10, arguments.files):
        folder = arguments.work / f"{files} by {arguments.per_folder}"
        if not (kept := folder / "first.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            draw_collection(folder / "photos", files, arguments.per_folder)
            kept.write_text(json.dumps(in_new_process("first", folder)))
        else:
            in_new_process("first", folder)  # A step's version may have risen since.
        first, again = json.loads(kept.read_text()), in_new_process("again", folder)
        print(
            f"{files:,} files\n"
            f"  first scan: {first['pictures']:,} pictures, peak {first['MB']:.0f} MB, "
            f"{1000 * first['CPU'] / files:.2f} CPU ms a file in the scanning process\n"
            f"  rescan: peak {again['MB']:.0f} MB, {again['scan']:.3f} s against {again['walk']:.3f} s, "
            f"{again['scan'] / again['walk']:.2f} times ({again['scan CPU'] / again['walk CPU']:.2f} by CPU)"
        )
    sys.exit(again["scan"] > 3 * again["walk"])


if __name__ == "__main__":
    main()
