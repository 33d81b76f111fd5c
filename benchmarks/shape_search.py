"""How often the nearest shapes of silhouettes/postures have the query's posture."""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.pictures import read_rgb
from detector.silhouette import figure_outline, is_two_colour, mirrored_shape, shape_vectors

NEAREST = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    paths = sorted((parser.parse_args().data / "silhouettes" / "postures").glob("*/*.png"))
    postures = np.array([path.parent.name for path in paths])
    drawn, outlines = zip(
        *((is_two_colour(rgb), figure_outline(rgb)) for rgb in map(read_rgb, paths)), strict=True
    )
    start = time.process_time()
    vectors = shape_vectors(outlines)
    cost = 1e6 * (time.process_time() - start) / len(paths)

    distances = np.minimum(cdist(vectors, vectors), cdist(vectors, mirrored_shape(vectors)))
    np.fill_diagonal(distances, np.inf)
    same = postures[np.argsort(distances)[:, :NEAREST]] == postures[:, None]
    print(f"{sum(drawn)} of {len(paths)} files are taken as two-colour; {cost:.0f} CPU µs a vector")
    print(f"Of the {NEAREST} nearest other shapes, with the query's posture: {same.mean():.1%}")
    for posture in np.unique(postures):
        print(f"  {posture}: {same[postures == posture].mean():.1%}")


if __name__ == "__main__":
    main()
