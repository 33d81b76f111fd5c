"""Queries that describe one person, typed as plain English, over scenes-test and 100 pictures of actions.

    python -m benchmarks.binding DATA WORK

`binding_people.csv` describes each picture's people, and `binding_queries.csv` those whom a query asks for.
A missing result among the top five counts as wrong.
"""

import argparse
from pathlib import Path

import numpy as np

from devtools.described import read_table, relevant, scan
from search import Index

TOP = 5
PICTURES = read_table(Path(__file__).with_name("binding_people.csv"))
QUERIES = read_table(Path(__file__).with_name("binding_queries.csv"))


def measure(index: Index) -> None:
    figures = []
    for query, wanted in QUERIES.items():
        names = relevant(PICTURES, wanted)
        right = [Path(path).stem in names for path in index.search(query).paths()]
        loosely = [Path(path).stem in names for path in index.search(query, loose=True)[:TOP].paths()]
        top, hits = sum(right[:TOP]), sum(right)
        figures.append([top / TOP, sum(loosely) / TOP, hits / max(len(right), 1), hits / len(names)])
        print(f"{query:45} top {top}  {hits:3} of {len(right):3} results, {len(names):3} exist")
    labels = [
        "precision of the top five",
        "the same with --loose",
        "precision of all results",
        "their recall",
    ]
    for label, figure in zip(labels, np.mean(figures, axis=0), strict=True):
        print(f"{label}: {100 * figure:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    scenes = [f"scenes-test/{path.stem}" for path in (given.data / "scenes-test" / "images").iterdir()]
    with scan(given.data, [*scenes, *PICTURES], given.work) as opened:
        measure(opened)
