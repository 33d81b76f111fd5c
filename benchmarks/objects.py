"""Object AP of a scan beside float32 DETR with a long side of 512. Needs the `training` extra.

    python -m benchmarks.objects DATA WORK

The peer is scored on all its hundred guesses, the scan on the objects that it lists.
"""

import argparse
import sys
from pathlib import Path

from PIL import Image

from benchmarks.accuracy import paired, report, scanned
from benchmarks.stock import Stock
from detector.networks.labels import OBJECTS
from devtools import datasets, figures

ALLOWED_LOSS = 2


def stock_record(stock: Stock, path: Path) -> figures.Record:
    image = Image.open(path).convert("RGB")
    found = stock.boxes(image, size={"shortest_edge": 512, "longest_edge": 512})
    guesses = zip(*(found[part].tolist() for part in ("labels", "boxes", "scores")), strict=True)
    objects = [
        {"name": OBJECTS[label], "box": [left, top, right - left, bottom - top], "score": score}
        for label, (left, top, right, bottom), score in guesses
        if label in OBJECTS
    ]
    return {"width": image.width, "objects": objects}


def main(data: Path, work: Path) -> bool:
    scenes, stock = datasets.load(data / "scenes-test"), Stock()
    ours = figures.object_ap(paired(scenes, scanned(data / "scenes-test/images", work / "scenes-test.index")))
    peer = figures.object_ap([(s, stock_record(stock, s.path)) for s in scenes if "coco_split" in s.entry])
    return report("object AP", {"float32 DETR": peer, "scan": ours}, {"scan": peer - ALLOWED_LOSS}, {}, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
