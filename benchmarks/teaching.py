"""How well a category is learned: each action from 4 right and 10 wrong pictures, and three screens of 12.

    python -m benchmarks.teaching DATA WORK [--set actions-train] [--named]

WORK keeps the index, as for benchmarks.accuracy. A category's name says nothing unless it is --named.
"""

import argparse
from pathlib import Path

import numpy as np

from devtools import datasets
from devtools.scans import paired, scanned
from search import Index
from search.query.values import quote_always


def teach(index: Index, name: str, right: list[int], wrong: list[int], seed: int) -> list[float]:
    """Average precision on the rest at first; then precision and recall, over all and on the unanswered."""
    draw, term = np.random.default_rng(seed), f"taught:{quote_always(name)}"
    asked = [*draw.choice(right, 4, replace=False), *draw.choice(wrong, 10, replace=False)]
    index.teach(name, yes=asked[:4], no=asked[4:])
    ranked = index.search(term, loose=True).ids
    places = np.flatnonzero(np.isin(ranked[~np.isin(ranked, asked)], right)) + 1
    for _ in range(3):
        screen = {*index.least_sure(name, 12).ids.tolist()}
        index.teach(name, yes=screen & {*right}, no=screen - {*right})
        asked += screen
    found, measured = {*index.search(term).ids.tolist()}, [np.mean(np.arange(1, len(places) + 1) / places)]
    index.delete_category(name)
    for ours, theirs in ((found, {*right}), (found - {*asked}, {*right} - {*asked})):
        measured += [len(ours & theirs) / len(each) if each else np.nan for each in (ours, theirs)]
    return measured


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--set", default="actions")
    parser.add_argument("--named", action="store_true")
    given = parser.parse_args()
    folder, figures = given.data / given.set, []
    index = scanned(folder / "images", given.work / f"{given.set}.index")
    actions = {
        r["id"]: each.annotations[0]["category_id"] for each, r in paired(datasets.load(folder), index)
    }
    for action, name in datasets.categories(folder).items():
        sides = ([n for n, own in actions.items() if (own == action) == kind] for kind in (True, False))
        figures.append(teach(index, name.replace("_", " ") if given.named else f"c{action}", *sides, action))
    print(
        "mAP {:.1%}. After three screens, precision {:.1%} and recall {:.1%}; "
        "of the unanswered alone, {:.1%} and {:.1%}".format(*np.nanmean(figures, axis=0))
    )
