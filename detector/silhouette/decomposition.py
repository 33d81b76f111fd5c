"""Steps 2 to 5 in order: a contour's natural parts and their ribbons."""

from dataclasses import dataclass

import numpy as np

from detector.silhouette.contour import Contour, Floats, Indices, Mask, fill
from detector.silhouette.cuts import Cut, short_cuts
from detector.silhouette.grouping import group_parts, nesting, parents
from detector.silhouette.minima import curvature, negative_curvature_minima
from detector.silhouette.ribbons import Ribbons, fit_ribbons

_GRID = 40  # Samples across a square of the shape's area.


@dataclass(frozen=True)
class Decomposition:
    """A contour's cuts, largest first.

    Branch i is all that cut i cuts off: a chain of parts that join end to end, such as a whole leg. The
    branches are the coarse level of the decomposition and the branches inside them the fine level.
    """

    contour: Contour
    curvature: Floats
    minima: Indices
    cuts: list[Cut]
    holds: Mask
    """Entry i, j: branch i holds branch j."""
    samples: Floats
    """Points spread evenly over the shape."""
    members: Mask
    """Entry i, j: branch i holds sample j."""
    ribbons: Ribbons
    """One a branch."""

    def branch(self, index: int) -> Floats:
        return self.contour.points[self.cuts[index].arc(len(self.contour.points))]

    def without(self, outer: int | None, inner: list[int]) -> Floats:
        """The polygon of a branch, or of the whole shape, less some branches inside it."""
        count = len(self.contour.points)
        keep = np.ones(count, dtype=bool)
        for index in inner:
            keep[self.cuts[index].arc(count)[1:-1]] = False
        arc = np.arange(count) if outer is None else self.cuts[outer].arc(count)
        return self.contour.points[arc[keep[arc]]]

    def parts(self) -> list[Floats]:
        """The natural parts as polygons, the core first. They cover the contour without overlap."""
        above = parents(self.holds)
        return [
            self.without(None if index < 0 else index, np.flatnonzero(above == index).tolist())
            for index in range(-1, len(self.cuts))
        ]


def decompose(contour: Contour) -> Decomposition:
    points = contour.points
    turns = curvature(points)
    minima = negative_curvature_minima(turns)
    cuts = group_parts(points, short_cuts(points, minima))
    holds = nesting(cuts, len(points))

    corner = points.min(axis=0)
    grid = np.rint((points - corner) * _GRID)
    canvas = np.zeros(grid.max(axis=0).astype(int)[::-1] + 1, dtype=np.uint8)
    fill(canvas, grid)
    for index, cut in enumerate(cuts):
        fill(canvas, grid[cut.arc(len(points))], index + 2)
    rows, columns = np.nonzero(canvas)
    samples = (np.stack([columns, rows]) / _GRID + corner[:, None]).astype(np.float32).T
    members = np.hstack([np.zeros((len(cuts), 2), dtype=bool), holds])[:, canvas[rows, columns]]

    joints = np.array([points[cut.start] + points[cut.end] for cut in cuts]).reshape(-1, 2) / 2
    ribbons = fit_ribbons(joints, members, samples)
    return Decomposition(contour, turns, minima, cuts, holds, samples, members, ribbons)
