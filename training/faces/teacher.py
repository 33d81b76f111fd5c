"""Ask CenterFace for the faces of the training pictures, and keep its answers in WORK.

python -m training.faces.teacher DATA WHEEL WORK
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

import numpy as np

from detector.boxes import Floats, suppress
from devtools import datasets
from devtools.centerface import CenterFace
from devtools.pictures import read_rgb

ZOOMS = {
    "scenes-train": (1.5, 0.6),
    "actions-train": (1.2, 0.5),
    "dressed-train": (1.3,),
    "poses-train": (1.5,),
}
DOUBTFUL = 0.2


def main(data: Path, wheel: Path, work: Path) -> None:
    teacher = CenterFace(wheel)

    def ask(picture: datasets.Labelled, zooms: tuple[float, ...]) -> Floats:
        rgb = read_rgb(picture.path)
        found = np.vstack([teacher(rgb, DOUBTFUL, zoom) for zoom in zooms])
        return found[suppress(found[:, :4], found[:, 4], 0.3)]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, zooms in ZOOMS.items():
            pictures = [each for each in datasets.load(data / name) if each.people or name != "scenes-train"]
            answers = zip(pictures, pool.map(ask, pictures, repeat(zooms)), strict=True)
            np.savez_compressed(work / f"{name}.npz", **{each.path.name: found for each, found in answers})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "wheel", "work"):
        parser.add_argument(name, type=Path)
    main(**vars(parser.parse_args()))
