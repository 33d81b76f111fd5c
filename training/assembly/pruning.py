"""What projection saves over brute force, and what a smaller feature set costs.

    python -m training.assembly.pruning DATA

Runs on cut-out people of dressed-test and peopleless scenes. The smaller classifier is trained on the spot
like the shipped one, on the features of single parts and of parts that share a joint.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from detector.assembly.classifier import Classifier, shipped_classifier
from detector.assembly.labelings import Builder
from detector.assembly.labels import HEAD, LABELS, LIMBS, TORSO
from detector.assembly.segments import Candidates
from detector.assembly.several_people import BEAM, SEGMENTS_A_LABEL, shortlist
from detector.classic.sightings import tempered
from devtools import masks
from devtools.cutouts import cut_out
from devtools.datasets import load
from devtools.figures import percent
from devtools.pictures import read_rgb
from training.assembly.classifier import learn, sample_candidates

NEIGHBOURS = (*((label,) for label in LABELS), (TORSO, HEAD), *((TORSO, upper) for upper, _ in LIMBS), *LIMBS)
PICTURES = 50
FEW = 3
"""Segments a label for the exact search, whose output alone grows exponentially with them."""


def brute_force(candidates: Candidates) -> float:
    """How many complete labelings there are: each part but the torso may also be missing."""
    options = (candidates.appearance > -np.inf).sum(axis=0) + (np.array(LABELS) != TORSO)
    return float(options.prod(dtype=float))


def search(
    classifier: Classifier, pictures: Sequence[Candidates], count: int, beam: int | None
) -> tuple[str, np.ndarray]:
    """A line on the work done, and each picture's best score, or 0."""
    started = time.process_time()
    builders = [Builder(classifier, shortlist(candidates, count)) for candidates in pictures]
    best = np.array([builder.build(beam).sums.max(initial=0) for builder in builders])
    spent = 1000 * (time.process_time() - started) / len(pictures)
    tested, possible = np.mean(
        [(builder.tested, brute_force(builder.candidates)) for builder in builders], axis=0
    )
    return f"tested {tested:.0f} of {possible:.1e} labelings in {spent:.0f} ms", best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, rng = parser.parse_args().data, np.random.default_rng(1)
    cut_outs = [cut_out(shape, rng) for shape in list(masks.dressed(data / "dressed-test"))[:PICTURES]]
    scenes = [read_rgb(s.path) for s in [s for s in load(data / "scenes-test") if not s.people][:PICTURES]]
    people, controls = ([tempered(each) for each in sample_candidates(group)] for group in (cut_outs, scenes))
    for classifier in shipped_classifier(), learn(data, NEIGHBOURS):
        print(f"{sum(len(check.low) for check in classifier.checks)} features")
        for name, pictures in ("people", people), ("controls", controls):
            work, exact = search(classifier, pictures, FEW, None)
            same = percent(np.isclose(search(classifier, pictures, FEW, BEAM)[1], exact))
            print(f"  {name}, exact, {FEW} a label: {work}; same best with a beam in {same:.0f}%")
            work, best = search(classifier, pictures, SEGMENTS_A_LABEL, BEAM)
            print(f"  {name}, as shipped: {work}; a labeling accepted in {percent(best > 0):.0f}%")


if __name__ == "__main__":
    main()
