"""Object AP of a scan beside float32 DETR with a long side of 512. Needs the `training` extra.

    python -m benchmarks.objects DATA WORK

The peer is scored on all its hundred guesses, the scan on the objects that it lists.
"""

import argparse
from pathlib import Path

from PIL import Image

from benchmarks.stock import Stock
from detector.networks.labels import OBJECTS
from devtools import datasets, figures
from devtools.scans import paired, scanned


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


def main(data: Path, work: Path) -> None:
    scenes, stock = datasets.load(data / "scenes-test"), Stock()
    ours = figures.object_ap(paired(scenes, scanned(data / "scenes-test/images", work / "scenes-test.index")))
    peer = figures.object_ap([(s, stock_record(stock, s.path)) for s in scenes if "coco_split" in s.entry])
    print(f"object AP: the scan {ours:.1f}, float32 DETR {peer:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    main(**vars(parser.parse_args()))
