"""The dressed human model as the scan runs it, on the body network's outlines in labelled boxes."""

import argparse
import math
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.silhouettes import label_agreement, report_labels, share
from detector.assembly.neural import choose
from detector.findings import Box, Person
from detector.networks.body.network import BodyNetwork
from detector.silhouette import labelled_parts, read_person
from detector.silhouette.model import learned_model
from detector.silhouette.recognition import decide
from devtools import datasets, masks
from devtools.body_figures import PCK_REACH
from devtools.pictures import read_rgb


def read_boxes(
    rgb: np.ndarray, boxes: list[Box], network: BodyNetwork, seconds: Counter[str]
) -> list[Person]:
    start = time.process_time()
    sights = [network.sight(rgb, box) for box in boxes]
    seconds["network"] += time.process_time() - start
    people = [
        Person(sight.box, 1, chosen.joints, outline=sight.outline())
        for sight, chosen in zip(sights, choose(sights), strict=True)
    ]
    start = time.process_time()
    people = [read_person(rgb, person) for person in people]
    seconds["model"] += time.process_time() - start
    return people


def inferred_hits(person: Person, truth: dict[str, tuple[float, float]]) -> list[bool]:
    """By the rule of PCK, for the inferred joints that have a label."""
    if not truth.keys() >= {"left_shoulder", "right_hip"}:
        return []
    reach = PCK_REACH * math.dist(truth["left_shoulder"], truth["right_hip"])
    return [
        math.dist(person.joints[name][:2], truth[name]) <= reach for name in person.inferred if name in truth
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "scenes-test"
    network, names, model = BodyNetwork(1), datasets.keypoint_names(folder), learned_model()
    seconds, everyone, hits, whole, labels = Counter[str](), [], [], [], []
    for picture in datasets.load(folder):
        if not (labelled := [each for each in picture.noticeable if each.get("segmentation")]):
            continue
        people = read_boxes(
            read_rgb(picture.path), [Box(*each["bbox"]) for each in labelled], network, seconds
        )
        everyone += people
        for annotation, person in zip(labelled, people, strict=True):
            hits += inferred_hits(person, datasets.keypoints(annotation, names))
            if (shape := masks.jointed(picture, annotation)) and shape.whole:
                whole.append(decide(person.similarity or 0, model) == "person")
                parts = labelled_parts(person.outline, person.joints, person.inferred)
                labels += label_agreement(
                    shape, {k: np.reshape(v, (-1, 2)) - shape.corner for k, v in parts.items()}
                )

    print(f"Whole people called person: {share(sum(whole), len(whole))}")
    report_labels(labels)
    print(f"Inferred joints: {sum(len(each.inferred) for each in everyone)} on {len(everyone)} people")
    print(f"  right, of those with a label: {share(sum(hits), len(hits))}")
    costs = ", ".join(f"{name} {1000 * spent / len(everyone):.1f}" for name, spent in seconds.items())
    print(f"CPU ms a person: {costs}; ratio {seconds['model'] / seconds['network']:.2f}")


if __name__ == "__main__":
    main()
