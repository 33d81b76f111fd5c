"""Sideways pictures of people that are set right, and upright pictures that are turned."""

from pathlib import Path

from detector import Detector
from detector.decoding import decode
from devtools import datasets
from devtools.figures import percent


def turning_figures(data: Path, work: Path) -> dict[str, float]:
    detector, scenes = Detector(), datasets.load(data / "scenes-test")

    def turned(picture: datasets.Labelled, needed: int = 0) -> int:
        return detector.analyse(decode(picture.path).turned(-needed), {"turn"}).turned

    sideways = [(each, (90, 270)[number % 2]) for number, each in enumerate(scenes) if each.noticeable]
    return {
        "sideways set right": percent(turned(each, needed) == needed for each, needed in sideways),
        "scenes turned": percent(turned(each) > 0 for each in scenes),
        "poses turned": percent(turned(each) > 0 for each in datasets.load(data / "poses-test")),
    }
