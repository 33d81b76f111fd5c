"""The assembler's choice of joints against each joint's top peak alone.

    python -m benchmarks.peaks DATA [--work FOLDER]

With FOLDER, the people are those that a scan counts, and its indexes are kept there. Without it they are the
labelled ones, which takes seconds. Exits with 1 unless PCK rises on poses-test, overlapping people of
scenes-test have a quarter fewer misplaced limbs with PCK at most half a point lower, and the assembler takes
at most a quarter of the body network's time.
"""

import argparse
import math
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy import paired, scanned
from detector.assembly.labels import LIMBS, NAMES, PARTS
from detector.assembly.neural import choose, shipped_model
from detector.assembly.peaks import Peaks
from detector.bodies import sights_of
from detector.boxes import areas, intersections
from detector.findings import Box, Joint, Person
from detector.networks.body.network import BodyNetwork
from detector.networks.body.peaks import PEAKS
from detector.networks.body.sight import BodySight
from detector.skeleton import JOINTS, MIRRORED
from devtools import datasets
from devtools.body_figures import PCK_REACH, pck, reported_for
from devtools.datasets import Labelled
from devtools.figures import Pairs
from devtools.pictures import read_rgb

OVERLAP = 0.1
"""Two people overlap if their boxes share this much of the smaller one."""
FEWER, MOST_TIME = 0.25, 0.25
MOST_LOSS = 0.5
"""In points of PCK. Leaving limbs out would also make fewer of them misplaced."""
TOP, CHOSEN = "top peaks", "assembler"
_TWIN = dict(zip(JOINTS, (JOINTS[row] for row in MIRRORED), strict=True))


def labelled_box(person: dict[str, Any]) -> Box:
    """Where only joints are labelled, the box is their extent, and the body reaches a little beyond."""
    x, y, width, height = person["bbox"]
    flesh = 0 if person.get("segmentation") else 0.04 * math.hypot(width, height)
    return Box(x - flesh, y - flesh, width + 2 * flesh, height + 2 * flesh)


def labelled_boxes(scene: Labelled) -> list[Box]:
    return [labelled_box(person) for person in scene.people if not person["iscrowd"]]


def overlapping(scene: Labelled) -> list[dict[str, Any]]:
    """The people with labelled joints who overlap another such person."""
    people = [person for person in scene.people if person.get("num_keypoints")]
    boxes = np.array([person["bbox"] for person in people]).reshape(-1, 4)
    close = intersections(boxes, boxes) >= OVERLAP * np.minimum.outer(areas(boxes), areas(boxes))
    return [person for person, row in zip(people, close, strict=True) if row.sum() > 1]


def limb_outcome(
    joints: Sequence[str],
    found: Mapping[str, Sequence[float]],
    own: Mapping[str, Sequence[float]],
    others: Sequence[Mapping[str, Sequence[float]]],
    reach: float,
) -> str | None:
    """Of an arm or a leg, by its two far joints. A joint that lies on its own label is never misplaced."""

    def lies_on(name: str, person: Mapping[str, Sequence[float]], label: str) -> bool:
        return name in found and label in person and math.dist(found[name][:2], person[label]) <= reach

    strays = [name for name in joints if not lies_on(name, own, name)]
    if any(lies_on(name, own, _TWIN[name]) and lies_on(_TWIN[name], own, _TWIN[name]) for name in strays):
        return "twice"
    if any(
        lies_on(name, other, label) for name in strays for other in others for label in (name, _TWIN[name])
    ):
        return "wrong person"
    return "other" if found.keys() & set(joints) else None


def overlap_figures(pairs: Pairs, names: Sequence[str]) -> dict[str, float]:
    """Over the overlapping people for whom PCK is defined, and with its reach."""
    outcomes: Counter[str | None] = Counter()
    people = 0
    for scene, record in pairs:
        for person in overlapping(scene):
            own = datasets.keypoints(person, names)
            if own.keys() >= {"left_shoulder", "right_hip"}:
                reach = PCK_REACH * math.dist(own["left_shoulder"], own["right_hip"])
                others = [datasets.keypoints(other, names) for other in scene.people if other is not person]
                found = (reported_for(person, scene, record) or {}).get("joints", {})
                people += 1
                outcomes.update(
                    limb_outcome(PARTS[NAMES[lower]], found, own, others, reach) for _, lower in LIMBS
                )
    return {
        "people": people,
        "limbs": outcomes.total() - outcomes[None],
        "wrong person": outcomes["wrong person"],
        "twice": outcomes["twice"],
        "misplaced": outcomes["wrong person"] + outcomes["twice"],
        "PCK": pck(
            [(replace(scene, annotations=overlapping(scene)), record) for scene, record in pairs], names
        ),
    }


def as_record(
    scene: Labelled, sights: Sequence[BodySight], joints: Iterable[Mapping[str, Joint]]
) -> dict[str, Any]:
    people = [{"box": sight.box, "joints": each} for sight, each in zip(sights, joints, strict=True)]
    return {"width": scene.entry["width"], "people": people}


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
        rgb, people = read_rgb(scene.path), [Person(box, 1) for box in boxes[scene.path]]
        started = time.process_time()
        sights = list(sights_of(rgb, people, network).values())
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
