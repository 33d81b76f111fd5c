"""Garment mAP and colour mAP: finding the line-ups of three in which someone wears a thing."""

from pathlib import Path

import numpy as np

from devtools import datasets, figures, lineups
from devtools.scans import scanned

_WAYS = {"": "{}", ", whole picture": 'looks:"{}"'}


def line_up_figures(data: Path, work: Path) -> dict[str, float]:
    people, folder = datasets.load(data / "dressed-test"), work / "line-ups"
    threes = lineups.shuffles(len(people))
    if not folder.exists():
        folder.mkdir(parents=True)
        for number, three in enumerate(threes):
            lineups.line_up([people[row] for row in three]).save(folder / f"{number}.jpg", quality=92)
    index = scanned(folder, work / "line-ups.index")
    shown = {picture.id: threes[int(Path(picture.path).stem)] for picture in index.search()}

    def precision(query: str, wearers: set[int]) -> float:
        """A line-up that the query leaves out ranks last."""
        ranked = dict.fromkeys([*index.search(query, loose=True).ids, *shown])
        return figures.average_precision([not wearers.isdisjoint(shown[each]) for each in ranked])

    return {
        f"{kind} mAP{way}": float(np.mean([precision(form.format(q), rows) for q, rows in queries.items()]))
        for kind, queries in lineups.queries(data / "dressed-test", people).items()
        for way, form in _WAYS.items()
    }
