"""The default engine's accuracy, end to end from the files, against its goals.

    python -m benchmarks.accuracy DATA [--copies web camera grey sepia] [--work FOLDER] [--margin POINTS]

Exits with status 1 if a figure misses its goal by more than the margin. FOLDER keeps the copies and the
indexes; those that benchmarks.speed has timed there are scored as they are.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.command import run
from devtools import body_figures, datasets, figures
from devtools.copies import KINDS, make_copies
from devtools.datasets import Labelled
from indexer import scan
from search import Index, Results
from search.query.values import quote_always

AT_LEAST = {"found": 93, "cleared": 68, "count right": 74, "AP": 38, "caption recall@1": 71, "action mAP": 91}
AT_LEAST |= {"PCK": 84, "outline IoU": 89}
AT_MOST = {"false alarms": 2, "leak": 1.5, "skin error": 2.5}
MONOCHROME_LOSS = 2


def scanned(folder: Path, index: Path) -> Index:
    scan(folder, index=index)
    return Index(index)


def paired(scenes: Sequence[Labelled], index: Index) -> figures.Pairs:
    records = {Path(file).stem: picture.record() for picture in index.search() for file in picture.files}
    return [(scene, records[scene.path.stem]) for scene in scenes]


def ranking(index: Index, text: str) -> Results:
    return index.search(f"looks:{quote_always(text)}", loose=True)


def scene_figures(folder: Path, index: Index) -> dict[str, float]:
    pairs = paired(datasets.load(folder), index)
    captions = {r["id"]: scene.entry["captions"][0] for scene, r in pairs if "captions" in scene.entry}
    firsts = {
        own: next(i for i in ranking(index, text).ids if i in captions) for own, text in captions.items()
    }
    return {
        **figures.presence_figures(pairs),
        "AP": figures.person_ap(pairs),
        "caption recall@1": figures.percent(own == first for own, first in firsts.items()),
        "PCK in scenes": body_figures.pck(pairs, datasets.keypoint_names(folder)),
        "IoU in scenes": body_figures.outline_iou(pairs),
    }


def pose_figures(folder: Path, index: Index) -> dict[str, float]:
    return {"PCK": body_figures.pck(paired(datasets.load(folder), index), datasets.keypoint_names(folder))}


def dressed_figures(folder: Path, index: Index) -> dict[str, float]:
    pairs = paired(datasets.load(folder), index)
    return {"outline IoU": body_figures.outline_iou(pairs), "skin error": body_figures.skin_error(pairs)}


def action_figures(folder: Path, index: Index) -> dict[str, float]:
    pairs = paired(datasets.load(folder), index)
    action_of = {record["id"]: scene.annotations[0]["category_id"] for scene, record in pairs}
    precisions = [
        figures.average_precision(
            [action_of[i] == action for i in ranking(index, name.replace("_", " ")).ids]
        )
        for action, name in datasets.categories(folder).items()
    ]
    return {"action mAP": float(np.mean(precisions))}


SETS = {
    "scenes-test": scene_figures,
    "poses-test": pose_figures,
    "dressed-test": dressed_figures,
    "actions": action_figures,
}


def report(
    title: str,
    measured: Mapping[str, float],
    least: Mapping[str, float],
    most: Mapping[str, float],
    margin: float,
) -> bool:
    """Print the figures, and say whether each is within `margin` of its goal."""
    print(title)
    passed = True
    for name, value in measured.items():
        goal, shortfall = "", 0.0
        if name in least:
            goal, shortfall = f"at least {least[name]:.1f}", least[name] - value
        elif name in most:
            goal, shortfall = f"at most {most[name]:.1f}", value - most[name]
        remark = "" if shortfall <= 0 else "within the margin" if shortfall <= margin else "FAILED"
        print(f"  {name:<18}{value:5.1f}  {goal:<15}{remark}".rstrip(), flush=True)
        passed &= shortfall <= margin
    return passed


def main(data: Path, copies: Sequence[str], work: Path, margin: float) -> bool:
    passed, measured = True, {}
    for name, measure in SETS.items():
        measured[name] = measure(data / name, scanned(data / name / "images", work / f"{name}.index"))
        passed &= report(name, measured[name], AT_LEAST, AT_MOST, margin)
    scenes, original = datasets.load(data / "scenes-test"), measured["scenes-test"]
    for kind in copies:
        index = scanned(make_copies(scenes, kind, work / kind), work / f"{kind}.index")
        least, most = AT_LEAST, AT_MOST
        if kind in ("grey", "sepia"):
            least = {"found": original["found"] - MONOCHROME_LOSS}
            most = {"leak": original["leak"] + MONOCHROME_LOSS}
        passed &= report(f"{kind} copies", scene_figures(data / "scenes-test", index), least, most, margin)
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", nargs="+", choices=KINDS, default=[])
    run(main, parser)
