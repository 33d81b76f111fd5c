"""The accuracy of `indexer scan --thorough` on scenes-test, end to end from the files, against its goals.

    python -m benchmarks.thorough DATA [--work FOLDER] [--margin POINTS]

Exits with status 1 if a figure misses its goal by more than the margin. FOLDER keeps the index.
benchmarks.speed times the same scan beside the stock stack.
"""

import argparse
from pathlib import Path

from benchmarks.accuracy import paired, report
from benchmarks.command import run
from devtools import datasets, figures
from indexer import scan
from search import Index

AT_LEAST = {"AP": 52, "cleared": 68}
AT_MOST = {"leak": 0.5}


def main(data: Path, work: Path, margin: float) -> bool:
    folder = work / "scenes-test-thorough.index"
    scan(data / "scenes-test/images", index=folder, thorough=True)
    with Index(folder) as index:
        pairs = paired(datasets.load(data / "scenes-test"), index)
    measured = {**figures.presence_figures(pairs), "AP": figures.person_ap(pairs)}
    return report("scenes-test, thorough", measured, AT_LEAST, AT_MOST, margin)


if __name__ == "__main__":
    run(main, argparse.ArgumentParser(description=__doc__))
