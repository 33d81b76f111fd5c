"""Whether content results end in the right place, on sets that the cut-off was not fitted to.

    python -m benchmarks.cutoff DATA WORK

WORK keeps the indexes, as for benchmarks.accuracy. Exits with status 1 if a goal is missed.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from devtools import datasets
from devtools.scans import paired, scanned
from search import Index

ABSENT = (
    "walrus", "volcano erupting", "submarine", "kangaroo", "pyramid", "astronaut", "jellyfish",
    "northern lights", "harp", "igloo", "octopus", "windmill", "chess", "fireworks", "camel", "crocodile",
    "waterfall", "penguin", "tornado", "accordion",
)  # fmt: skip


def actions(folder: Path, index: Index) -> bool:
    """Each action's name as bare words. A query with no result has a precision of 0."""
    pairs = paired(datasets.load(folder), index)
    figures = []
    for action, name in datasets.categories(folder).items():
        right = {record["id"] for scene, record in pairs if scene.annotations[0]["category_id"] == action}
        found = set(index.search(name.replace("_", " ")).ids)
        figures.append((len(found & right) / max(len(found), 1), len(found & right) / len(right)))
    precision, recall = np.mean(figures, axis=0)
    print(f"actions: mean precision {precision:.1%} at mean recall {recall:.1%} (goal: 80% at 80%)")
    return min(precision, recall) >= 0.8


def absent(index: Index) -> bool:
    totals = np.array([len(index.search(thing)) for thing in ABSENT])
    print(
        f"absent things in {len(index.search()):,} pictures: median {np.median(totals):g} results (goal: 1), "
        f"{(totals <= 5).sum()} of {len(ABSENT)} have at most 5 (goal: 18), most {totals.max()}"
    )
    return np.median(totals) <= 1 and (totals <= 5).mean() >= 0.9


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    indexes = {
        name: scanned(given.data / name / "images", given.work / f"{name}.index")
        for name in ("actions", "scenes-test")
    }
    met = [actions(given.data / "actions", indexes["actions"]), absent(indexes["scenes-test"])]
    sys.exit(0 if all(met) else 1)
