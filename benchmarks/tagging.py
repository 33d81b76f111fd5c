"""Tagging every picture of an index, beside their CSV export. It works on a copy.

python -m benchmarks.tagging INDEX
"""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import timed
from search import Index
from search.export import export


def main(folder: Path) -> None:
    with TemporaryDirectory() as scratch, Index(shutil.copytree(folder, Path(scratch, "index"))) as index:
        results = index.search()
        jobs = {
            "CSV export": lambda: export(results, "csv", Path(scratch, "all.csv")),
            "add a keyword": lambda: index.tag(results, add=["tagged"]),
            "set stars": lambda: index.tag(results, rating=5),
            "undo": index.undo,
        }
        for name, job in jobs.items():
            print(f"{name}: {timed(time.perf_counter, 1, job) / 1000:.2f} s for {len(results):,} pictures")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
