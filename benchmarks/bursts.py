"""Stacks: bursts that are made from the pictures of a set by shifts, zooms and blur, under random names.

    python -m benchmarks.bursts DATA [--set scenes-train] [--most 150]

The files have no dates, so their pixels alone decide. As many single pictures again lie among them.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from pathlib import Path

from PIL import Image

from devtools import datasets
from devtools.bursts import burst
from devtools.figures import percent
from indexer import scan
from search import Index


def main(data: Path, set: str, most: int) -> None:
    scenes, chance = datasets.load(data / set)[: 2 * most], random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bursts")
        folder.mkdir()
        for shot, scene in enumerate(scenes):
            image = Image.open(scene.path).convert("RGB")
            for number, frame in enumerate(burst(image, chance) if shot < most else [image]):
                frame.save(folder / f"{chance.getrandbits(32)}-{shot}-{number}.jpg", quality=90)
        scan(folder, Path(scratch, "index"))
        with Index(Path(scratch, "index")) as index:
            stacks, shots = defaultdict(list), defaultdict(list)
            for picture in index.search():
                shot = Path(picture.path).stem.split("-")[1]
                stacks[shot].append(picture.stack)
                shots[picture.stack or -picture.id].append(shot)
            leaders = {tuple(Path(each.path).stem.split("-")[1:]) for each in index.search(stacks=True)}
    bursts = list(map(str, range(most)))
    print(f"in one stack      {percent(all(stacks[n]) and len({*stacks[n]}) == 1 for n in bursts):5.1f}")
    print(f"led by the sharp  {percent((n, '0') in leaders for n in bursts):5.1f}")
    print(f"mixed stacks      {sum(len({*each}) > 1 for each in shots.values()):3}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="scenes-test")
    parser.add_argument("--most", type=int, default=150)
    main(**vars(parser.parse_args()))
