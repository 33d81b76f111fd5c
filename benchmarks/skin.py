"""The skin filter's recall, by how dark the labelled skin is, and its precision.

    python -m benchmarks.skin DATA

Exits with 1 when the darkest and the lightest quarter of the people differ by more than 5 points of recall.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from detector.colour import read_colour
from detector.pixels import resize_mask
from devtools.colours import quarter_recalls, skin_lightness
from devtools.datasets import load
from devtools.pictures import SKIN, category_mask, read_rgb

LARGEST_GAP = 5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    rows = []
    for picture in load(data / "dressed-test"):
        rgb, skin = read_rgb(picture.path), category_mask(picture, SKIN)
        if skin.any():
            found = read_colour(rgb).skin_mask
            found = np.zeros_like(skin) if found is None else resize_mask(found, skin.shape)
            on_person = found & category_mask(picture)
            rows.append(
                (skin_lightness(rgb, skin), skin.sum(), found[skin].sum(), found.sum(), on_person.sum())
            )
    lightness, labelled, hits, marked, marked_on_person = np.array(rows).T
    quarters = quarter_recalls(lightness, 100 * hits / labelled)
    gap = quarters[-1] - quarters[0]
    print(f"people: {len(rows)}")
    print(f"recall, mean of people: {100 * np.mean(hits / labelled):.1f}")
    print("recall, darkest to lightest quarter:", ", ".join(f"{recall:.1f}" for recall in quarters))
    print(f"lightest less darkest: {gap:.1f} (at most {LARGEST_GAP} either way)")
    print(f"precision, whole picture: {100 * hits.sum() / marked.sum():.1f}")
    print(f"precision, on the labelled person: {100 * hits.sum() / marked_on_person.sum():.1f}")
    scenes = [read_colour(read_rgb(p.path)).skin for p in load(data / "scenes-test") if not p.people]
    shares = [100 * skin.share for skin in scenes if skin]
    print(f"marked in {len(shares)} peopleless scenes: mean {np.mean(shares):.1f}, most {max(shares):.1f}")
    return int(abs(gap) > LARGEST_GAP)


if __name__ == "__main__":
    sys.exit(main())
