"""The first pass against an earlier version's, on a phone's library and on one Takeout folder.

    git worktree add EARLIER 99e61f7
    python -m benchmarks.first_pass WORK EARLIER [--files 50000]

Every file is a small JPEG of its own with a date in its name and a position. In the Takeout folder each
has a JSON file too. WORK keeps them. The scans ask for the analysis of no picture, so they end with the
first pass. CPU time includes the workers'.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

from devtools.made_files import drawing, xmp
from devtools.made_pictures import exif, save

MOST = 1.3
SPOTS = 2000
"""That the pictures were taken around, all over Europe."""


def draw(folder: Path, files: int, takeout: bool) -> None:
    chance = random.Random(0)
    spots = [(chance.uniform(42, 54), chance.uniform(0, 25)) for _ in range(SPOTS)]
    for number in range(files):
        taken = datetime(2015, 1, 1) + timedelta(minutes=97 * number)
        north, east = (each + chance.uniform(0, 0.02) for each in spots[number * SPOTS // files])
        file = folder / ("" if takeout else f"{taken:%Y/%m}") / f"IMG_{taken:%Y%m%d_%H%M%S}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        tags = exif({271: "Acme", 272: "One"}, gps={1: "N", 2: (north, 0, 0), 3: "E", 4: (east, 0, 0)})
        file.write_bytes(save(drawing(number), exif=tags, xmp=xmp(f"word{number % 997}")))
        if takeout:
            told = {
                "title": file.name,
                "description": f"Caption {number}",
                "photoTakenTime": {"timestamp": str(int(taken.timestamp()))},
                "geoData": {"latitude": north, "longitude": east},
                "people": [{"name": f"Name {number % 31}"}],
            }
            Path(f"{file}.supplemental-metadata.json").write_text(json.dumps(told, indent=2))


def seconds(code: Path, photos: Path, index: Path) -> tuple[float, float]:
    """By the clock, and of CPU."""
    shutil.rmtree(index, ignore_errors=True)
    command = [sys.executable, "-m", "indexer", "scan", photos, "--index", index, "--engine", "classic"]
    start, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(
        [*map(str, command), "--only", "id:0"],
        cwd=code,
        env=os.environ | {"PYTHONPATH": str(code)},
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    work, versions = arguments.work.resolve(), (arguments.earlier.resolve(), Path(__file__).parents[1])

    ratios = []
    for kind in ("library", "takeout"):
        photos = work / f"{kind}-{arguments.files}"
        if not photos.exists():
            draw(work / "drawing", arguments.files, kind == "takeout")
            (work / "drawing").rename(photos)
        runs = [
            [seconds(code, photos, work / "index") for code in versions] for _ in range(arguments.repeats)
        ]
        for measure, name in enumerate(("clock", "CPU")):
            before, now = (statistics.median(run[each][measure] for run in runs) for each in (0, 1))
            print(f"{kind}, {name}: {now:.1f} s against {before:.1f} s, {now / before:.2f} times")
            ratios += [now / before] * (name == "clock")
    return int(max(ratios) > MOST)


if __name__ == "__main__":
    sys.exit(main())
