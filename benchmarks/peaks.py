"""The assembler's choice of joints against each joint's top peak alone.

    python -m benchmarks.peaks DATA [--work FOLDER]

With FOLDER, the people are those that a scan counts, and its indexes are kept there. Without it they are the
labelled ones, which takes seconds. Exits with 1 unless PCK rises on poses-test, overlapping people of
scenes-test have a quarter fewer misplaced limbs with PCK at most half a point lower, and the assembler takes
at most a quarter of the body network's time.
"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from detector.assembly.neural import choose, shipped_model
from detector.assembly.peaks import Peaks
from detector.bodies import LEAST_HEIGHT
from detector.findings import Box, Joint
from detector.networks.body.network import BodyNetwork
from detector.networks.body.peaks import PEAKS
from detector.networks.body.sight import BodySight
from detector.skeleton import JOINTS
from devtools import datasets
from devtools.body_figures import (
    as_record,
    labelled_box,
    overlap_figures,
    overlapping,
    pck,
)
from devtools.datasets import Labelled
from devtools.figures import Pairs
from devtools.pictures import read_rgb
from devtools.scans import paired, scanned

FEWER, MOST_TIME = 0.25, 0.25
MOST_LOSS = 0.5
"""In points of PCK. Leaving limbs out would also make fewer of them misplaced."""
TOP, CHOSEN = "top peaks", "assembler"


def labelled_boxes(scene: Labelled) -> list[Box]:
    return [labelled_box(person) for person in scene.people if not person["iscrowd"]]


def pooled_joints(sight: BodySight) -> dict[str, Joint]:
    """The top peaks, each moved towards its flanks as the assembler's candidates are."""
    places = dict(zip(JOINTS, Peaks(sight).places[::PEAKS].tolist(), strict=True))
    return {name: Joint(places[name].real, places[name].imag, 1) for name in sight.top_joints()}


def compare(
    scenes: Sequence[Labelled], boxes: Mapping[Path, Sequence[Box]]
) -> tuple[Mapping[str, Pairs], float]:
    """The records from each way to choose, and the assembler's share of the network's CPU time."""
    network, model = BodyNetwork(threads=1), shipped_model()
    blind = replace(model, classifier=replace(model.classifier, checks=()))
    records, seconds = defaultdict(list), []
    for scene in scenes:
        rgb = read_rgb(scene.path)
        started = time.process_time()
        sights = [network.sight(rgb, box) for box in boxes[scene.path] if box.height >= LEAST_HEIGHT]
        seen = time.process_time()
        chosen = choose(sights)
        seconds.append((seen - started, time.process_time() - seen, len(sights)))
        ways = {
            TOP: [sight.top_joints() for sight in sights],
            "pooled top peaks": [pooled_joints(sight) for sight in sights],
            "without kinematics": [each.joints for each in choose(sights, blind)],
            CHOSEN: [each.joints for each in chosen],
        }
        for way, joints in ways.items():
            records[way].append((scene, as_record(scene, sights, joints)))
    seeing, choosing, count = np.sum(seconds[1:], axis=0)  # The first picture warms the models up.
    print(f"  a person: network {1000 * seeing / count:.2f} ms, assembler {1000 * choosing / count:.2f} ms")
    return records, choosing / seeing


def main(data: Path, work: Path | None) -> bool:
    def measured(
        name: str,
        wanted: Callable[[Labelled], object],
        score: Callable[[Pairs, Sequence[str]], dict[str, float]],
    ) -> tuple[dict[str, float], dict[str, float], float]:
        print(name)
        scenes = [scene for scene in datasets.load(data / name) if wanted(scene)]
        boxes = {scene.path: labelled_boxes(scene) for scene in scenes}
        if work:
            found = paired(scenes, scanned(data / name / "images", work / f"{name}.index"))
            boxes = {scene.path: [Box(*each["box"]) for each in record["people"]] for scene, record in found}
        records, share = compare(scenes, boxes)
        figures = {way: score(pairs, datasets.keypoint_names(data / name)) for way, pairs in records.items()}
        for way, values in figures.items():
            print(f"  {way:<20}", ", ".join(f"{figure} {value:.4g}" for figure, value in values.items()))
        return figures[TOP], figures[CHOSEN], share

    top, chosen, alone = measured("poses-test", bool, lambda pairs, names: {"PCK": pck(pairs, names)})
    before, after, among_others = measured("scenes-test", overlapping, overlap_figures)
    fewer = 1 - after["misplaced"] / before["misplaced"]
    print(f"{fewer:.1%} fewer misplaced limbs, in {alone:.1%} and {among_others:.1%} of the network's time")
    keeps_limbs = after["PCK"] >= before["PCK"] - MOST_LOSS
    return (
        chosen["PCK"] > top["PCK"]
        and fewer >= FEWER
        and keeps_limbs
        and max(alone, among_others) <= MOST_TIME
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path)
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
