"""The figures that CI holds the product to are computed as they are defined."""

from pathlib import Path

import pytest

from benchmarks.accuracy import report
from devtools import figures
from devtools.datasets import Labelled


def scene(*sides, crowd=False):
    boxes = [
        {"id": n, "image_id": 1, "category_id": 1, "bbox": [0, 0, side, side], "area": side**2, "iscrowd": 0}
        for n, side in enumerate(sides, 1)
    ]
    return Labelled(
        Path(),
        {"id": 1, "width": 100, "height": 100},
        boxes + [boxes[0] | {"iscrowd": 1} for _ in range(crowd)],
    )


def test_a_tiny_person_counts_for_the_leak_but_not_for_found():
    said = [
        (scene(50), "person", 1),
        (scene(50), "unsure", 0),
        (scene(5), "clear", 0),
        (scene(5), "person", 1),
    ]
    said += [(scene(), "person", 1), (scene(), "unsure", 0), (scene(), "clear", 0), (scene(), "clear", 0)]
    pairs = [(each, {"presence": presence, "count": count}) for each, presence, count in said]
    expected = {"found": 50, "false alarms": 25, "leak": 25, "cleared": 50, "count right": 50}
    assert figures.presence_figures(pairs) == expected


def test_a_count_is_right_between_the_noticeable_and_all_people():
    assert [figures.is_count_right(scene(50, 5), count) for count in range(4)] == [False, True, True, False]
    assert figures.is_count_right(scene(50, crowd=True), 30)


@pytest.mark.parametrize(("box", "ap"), [([0, 0, 500, 500], 100), ([0, 0, 50, 50], 0)])
def test_boxes_of_an_enlarged_copy_are_scored_at_the_labels_size(box, ap):
    record = {"width": 1000, "people": [], "candidates": [{"box": box, "score": 0.4}]}
    assert figures.person_ap([(scene(50), record)]) == pytest.approx(ap)


def test_average_precision_is_the_mean_precision_at_each_hit():
    assert figures.average_precision([True, False, False, True]) == 75


@pytest.mark.parametrize(
    ("measured", "passes"),
    [
        ({"found": 92, "leak": 1, "AP": 0}, True),
        ({"found": 99, "leak": 0}, True),
        ({"found": 91.9, "leak": 0.5}, False),
        ({"found": 93, "leak": 1.1}, False),
        ({"found": float("nan"), "leak": 0.5}, False),
        ({"found": 93}, False),
    ],
)
def test_a_figure_that_is_past_its_margin_or_missing_fails(measured, passes):
    assert report("", measured, {"found": (93, -1), "leak": (0.5, 0.5)}) == passes
