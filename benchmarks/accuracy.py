"""Accuracy, end to end from the files, against the values in recorded.csv.

    python -m benchmarks.accuracy DATA [--parts PART...] [--work FOLDER] [--record]

Exits with status 1 if a figure is worse than its recorded value by more than its margin. A margin is what
another processor's rounding may cost, and its sign says which way is worse. --record stores the measured
values. FOLDER keeps the copies and the indexes; those that benchmarks.speed has timed there are scored as
they are.
"""

import argparse
import csv
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import classic, crowds, lineups, posture, turning
from devtools import body_figures, datasets, figures
from devtools.copies import KINDS, make_copies
from devtools.face_figures import face_figures
from devtools.scans import paired, scanned
from search import Index, Results
from search.query.values import quote_always

RECORDED = Path(__file__).with_name("recorded.csv")
Figures = dict[str, float]


def ranking(index: Index, text: str) -> Results:
    return index.search(f"looks:{quote_always(text)}", loose=True)


def scored(data: Path, work: Path, name: str) -> tuple[figures.Pairs, Index]:
    index = scanned(data / name / "images", work / f"{name}.index")
    return paired(datasets.load(data / name), index), index


def caption_recall(pairs: figures.Pairs, index: Index) -> float:
    captions = {r["id"]: scene.entry["captions"][0] for scene, r in pairs if "captions" in scene.entry}
    firsts = (next(i for i in ranking(index, text).ids if i in captions) for text in captions.values())
    return figures.percent(own == first for own, first in zip(captions, firsts, strict=True))


def scene_figures(data: Path, work: Path, copies: str | None = None, **options: bool) -> Figures:
    folder = data / "scenes-test"
    scenes, name = datasets.load(folder), "-".join([copies or folder.name, *options])
    pictures = make_copies(scenes, copies, work / copies) if copies else folder / "images"
    index = scanned(pictures, work / f"{name}.index", **options)
    pairs = paired(scenes, index)
    measured = {**figures.presence_figures(pairs), "caption recall@1": caption_recall(pairs, index)}
    if "quick" in options:
        return measured
    return measured | {
        "AP": figures.person_ap(pairs),
        "object AP": figures.object_ap(pairs),
        "PCK": body_figures.pck(pairs, datasets.keypoint_names(folder)),
        "outline IoU": body_figures.outline_iou(pairs),
        **body_figures.large_outline_ious(pairs),
        **face_figures(pairs),
    }


def pose_figures(data: Path, work: Path) -> Figures:
    pairs, _ = scored(data, work, "poses-test")
    return {"PCK": body_figures.pck(pairs, datasets.keypoint_names(data / "poses-test"))}


def dressed_figures(data: Path, work: Path) -> Figures:
    pairs, _ = scored(data, work, "dressed-test")
    return {"outline IoU": body_figures.outline_iou(pairs), "skin error": body_figures.skin_error(pairs)}


def action_figures(data: Path, work: Path) -> Figures:
    pairs, index = scored(data, work, "actions")
    action_of = {record["id"]: scene.annotations[0]["category_id"] for scene, record in pairs}
    precisions = [
        figures.average_precision(
            [action_of[i] == action for i in ranking(index, name.replace("_", " ")).ids]
        )
        for action, name in datasets.categories(data / "actions").items()
    ]
    return {"action mAP": float(np.mean(precisions))}


GATED: dict[str, Callable[[Path, Path], Figures]] = {
    "scenes-test": scene_figures,
    "poses-test": pose_figures,
    "dressed-test": dressed_figures,
    "actions": action_figures,
    "words": posture.word_figures,
    "portraits": posture.portrait_figures,
    "outlines": classic.outline_figures,
    "classic": classic.engine_figures,
    "line-ups": lineups.line_up_figures,
    "quick": partial(scene_figures, quick=True),
}
PARTS = {
    **GATED,
    "crowds": crowds.crowd_figures,
    "turning": turning.turning_figures,
    "thorough": partial(scene_figures, thorough=True),
    **{kind: partial(scene_figures, copies=kind) for kind in KINDS},
}


def report(part: str, measured: Figures, recorded: Mapping[str, tuple[float, float]]) -> bool:
    """Print the figures, and say whether all that are recorded hold. One that was not measured does not."""
    print(part)
    failed = recorded.keys() - measured.keys()
    for name in {**measured, **recorded}:
        value, remark = measured.get(name, np.nan), ""
        if name in recorded:
            before, margin = recorded[name]
            remark = f"recorded {before:5.1f}, at {'most' if margin > 0 else 'least'} {before + margin:.1f}"
            failed |= set() if (value - before) / margin <= 1 else {name}
        print(f"  {name:<36}{value:5.1f}  {remark}{'  FAILED' * (name in failed)}".rstrip(), flush=True)
    return not failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=GATED)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--record", action="store_true")
    given = parser.parse_args()
    rows, passed = list(csv.DictReader(RECORDED.read_text().splitlines())), True
    with tempfile.TemporaryDirectory() as scratch:
        for part in given.parts:
            measured = PARTS[part](given.data, given.work or Path(scratch))
            own = [row for row in rows if row["part"] == part]
            passed &= report(
                part, measured, {r["figure"]: (float(r["value"]), float(r["margin"])) for r in own}
            )
            for row in own if given.record else ():
                row["value"] = f"{measured[row['figure']]:.1f}"
    if given.record:
        RECORDED.write_text("".join(f"{','.join(row)}\n" for row in [rows[0], *(r.values() for r in rows)]))
    return 0 if passed or given.record else 1


if __name__ == "__main__":
    sys.exit(main())
