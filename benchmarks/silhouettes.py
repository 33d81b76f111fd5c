"""The dressed human model on labelled masks."""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from detector.boxes import Floats
from detector.silhouette import read_shape
from detector.silhouette.assembly import unsided
from detector.silhouette.figure import find_figure
from detector.silhouette.geometry import Mask, fill
from detector.silhouette.model import SUBPARTS
from devtools import masks
from devtools.masks import REGIONS, Shape
from devtools.pictures import read_rgb

_LIMBS = {part: limb for limb in ("arm", "leg") for part in (limb, *SUBPARTS[limb])} | {"lower": "leg"}


def verdict(mask: Mask, edges: Mask | None = None) -> str:
    readings = read_shape(mask, edges)
    return readings[0].verdict if readings else "not_person"


def share(count: int, total: int) -> str:
    return f"{100 * count / max(total, 1):.1f}% ({count} of {total})"


def as_judged(shapes: list[Shape]) -> list[Shape]:
    """Figure and ground as the product tells them apart in each file, unaided."""
    return [replace(shape, mask=find_figure(read_rgb(shape.picture))) for shape in shapes]


def report_verdicts(sets: dict[str, list[Shape]], turns: int) -> None:
    rng = np.random.default_rng(0)
    for name, shapes in sets.items():
        start = time.process_time()
        plain = Counter(verdict(shape.mask) for shape in shapes)
        cost = 1000 * (time.process_time() - start) / len(shapes)
        copies = (masks.warped(each, rng.uniform(0, 360), 2 ** rng.uniform(-1, 1)) for each in shapes * turns)
        moved = Counter(verdict(copy.mask) for copy in copies)
        columns = (
            share(c[kind], c.total())
            for c, kind in ((plain, "person"), (moved, "person"), (plain, "undecided"))
        )
        print(f"  {name}: {' | '.join(columns)} | {cost:.1f}")


def label_agreement(person: Shape, parts: Mapping[str, Floats]) -> list[tuple[str, bool, bool]]:
    """For each part: its name, whether it agrees with the joints, and whether it does with its side too.

    A part agrees if most of its pixels are nearest to the bones of what it is called. A trunk covers
    other parts by design, so it agrees if it holds most of the torso's pixels.
    """
    rows, columns = np.nonzero(person.mask)
    nearest = masks.regions(person.joints, np.column_stack([columns, rows]).astype(float))
    results = []
    for name, polygon in parts.items():
        canvas = np.zeros(person.mask.shape, dtype=np.uint8)
        fill(canvas, polygon)
        counts = np.bincount(nearest[canvas[rows, columns] > 0], minlength=len(REGIONS))
        if name == "trunk":
            agrees = sided = counts[REGIONS.index("torso")] > np.sum(nearest == REGIONS.index("torso")) / 2
        else:
            kind = _LIMBS.get(unsided(name), name)
            agrees, sided = (
                counts[[region.endswith(label) for region in REGIONS]].sum() > counts.sum() / 2
                for label in (kind, name.replace(unsided(name), kind))
            )
        results.append((name, bool(agrees), bool(sided)))
    return results


def report_labels(parts: list[tuple[str, bool, bool]]) -> None:
    outer = [agrees for name, agrees, _ in parts if name not in ("trunk", "torso")]
    print(f"Part labels that agree with the joints: {share(sum(part[1] for part in parts), len(parts))}")
    print(f"  heads and limbs only: {share(sum(outer), len(outer))}")
    print(f"  with left and right: {share(sum(part[2] for part in parts), len(parts))}")


def report_context(people: list[Shape], things: list[Shape]) -> None:
    print("Taken to person by context reasoning: of the undecided | of all")
    shapes = [
        (unsided(part), masks.erased(each, part)) for each in people for part in REGIONS if part != "torso"
    ]
    counts = defaultdict(Counter)
    for kind, shape in [*shapes, *(("thing", thing) for thing in things)]:
        outcomes = ["all"]
        if verdict(shape.mask) == "undecided":
            outcomes += ["undecided", verdict(*masks.beside_photograph(shape)) + " after"]
        for row in (
            ["not people"] if kind == "thing" else ["people, any part erased", f"people, {kind} erased"]
        ):
            counts[row].update(outcomes)
    for row, count in counts.items():
        print(
            f"  {row}: {' | '.join(share(count['person after'], count[of]) for of in ('undecided', 'all'))}"
        )


def report_pairs(sets: dict[str, list[Shape]], pairs: int) -> None:
    print("Two people joined side by side that give exactly two")
    rng = np.random.default_rng(0)
    for name, people in sets.items():
        twos = 0
        for _ in range(pairs):
            joined = masks.side_by_side([people[i] for i in rng.choice(len(people), 2, replace=False)], rng)
            twos += sum(reading.verdict == "person" for reading in read_shape(joined.any(axis=0))) == 2
        print(f"  {name}: {share(twos, pairs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    whole = [person for person in masks.people(data / "scenes-test") if person.whole]
    photographed = {"dressed-test": list(masks.dressed(data / "dressed-test")), "scenes-test, whole": whole}
    drawn = as_judged(masks.silhouettes(data / "silhouettes" / "people"))
    others = as_judged(masks.other_halves(data)[1])
    sources = {f"other, {name}": [s for s in others if name in s.kind] for name in ("mpeg7", "weizmann")}
    print("Called person: as given | turned and rescaled | undecided as given | CPU ms a shape")
    report_verdicts({"silhouettes/people": drawn}, turns=10)
    report_verdicts(photographed, turns=4)
    report_verdicts(sources, turns=2)
    report_labels([part for each in whole for part in label_agreement(each, read_shape(each.mask)[0].parts)])
    report_context(whole, list(masks.things(data / "scenes-test", 20)))
    report_pairs(photographed, 200)


if __name__ == "__main__":
    main()
