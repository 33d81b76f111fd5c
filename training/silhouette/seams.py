"""Learning where a contour of several people comes apart."""

import numpy as np

from detector.silhouette.contour import find_contours
from detector.silhouette.decomposition import decompose
from detector.silhouette.geometry import fill
from detector.silhouette.model import Model
from detector.silhouette.several_people import find_seams
from devtools.masks import Shape, side_by_side
from training.silhouette.gaussians import Tables, fit_contrast

_CLEAN = 0.8  # The intersection over union of a seam's smaller side with one person.


def fit_seams(groups: list[list[Shape]], count: int, rng: np.random.Generator) -> Tables:
    """From `count` rows of one to four people, each row drawn from one of the groups."""
    measured, clean = [], []
    for number in range(count):
        group = groups[number % len(groups)]
        layers = side_by_side([group[i] for i in rng.choice(len(group), rng.choice([1, 2, 2, 2, 3, 4]))], rng)
        shape = decompose(next(find_contours(layers.any(axis=0))))
        seams, measures = find_seams(shape)
        small, outline = layers[:, ::4, ::4], shape.contour.in_pixels(shape.contour.points) / 4
        sides = np.zeros((len(seams), 1, *small.shape[1:]), dtype=np.uint8)
        for seam, side in zip(seams, sides, strict=True):
            fill(side[0], outline[seam.arc(len(outline))])
        shared = (sides & small).sum(axis=(2, 3))
        overlaps = (shared / (sides.sum(axis=(2, 3)) + small.sum(axis=(1, 2)) - shared)).max(axis=1)
        measured.append(measures)
        clean.append((overlaps > max(_CLEAN, overlaps.max(initial=0) - 0.04)) & (len(layers) > 1))
    tables = fit_contrast("seam", np.vstack(measured), np.concatenate(clean))
    ratios = [Model(tables).log_ratio("seam", rows[good]) for rows, good in zip(measured, clean, strict=True)]
    least = np.quantile([each.max() for each in ratios if len(each)], 0.03)
    return tables | {"threshold.seam": np.float32(least)}
