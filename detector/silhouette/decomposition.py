"""Steps 2 to 5 in order: a contour's natural parts and their ribbons."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import cv2
import numpy as np

from detector.boxes import Floats
from detector.silhouette.contour import Contour
from detector.silhouette.cuts import Cut, short_cuts
from detector.silhouette.geometry import Indices, Mask
from detector.silhouette.grouping import cut_ends, group_parts, nesting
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

    @cached_property
    def ends(self) -> Indices:
        return cut_ends(self.cuts)

    @cached_property
    def ribbons(self) -> Ribbons:
        """One a branch."""
        return fit_ribbons(self.contour.points[self.ends].sum(axis=0) / 2, self.members, self.samples)

    def only(self, kept: Mask) -> "Decomposition":
        """The decomposition without the other branches' cuts."""
        cuts = list(compress(self.cuts, kept))
        return replace(self, cuts=cuts, holds=self.holds[kept][:, kept], members=self.members[kept])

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


def decompose(contour: Contour) -> Decomposition:
    points = contour.points
    turns = curvature(points)
    minima = negative_curvature_minima(turns)
    cuts = group_parts(points, short_cuts(points, minima))
    holds = nesting(cuts, len(points))
    samples, smallest = _sampled(points, cuts)
    # A sample lies in every branch that holds its smallest one. The last column serves the core.
    members = np.concatenate([holds, np.zeros((len(cuts), 1), dtype=bool)], axis=1).take(smallest, axis=1)
    return Decomposition(contour, turns, minima, cuts, holds, samples, members)


def _sampled(points: Floats, cuts: list[Cut]) -> tuple[Floats, Indices]:
    """The points of a grid that lie in the shape, and the smallest branch that holds each, or -1."""
    corner = np.array([values.min() for values in points.T])
    grid = np.rint((points - corner) * _GRID).astype(np.int32)
    canvas = np.zeros(cv2.boundingRect(grid)[:1:-1], dtype=np.uint8)
    cv2.fillPoly(canvas, [grid], (1,))
    twice = np.concatenate([grid, grid])
    for index, (start, end, _) in enumerate(cuts):
        cv2.fillPoly(canvas, [twice[start : end + 1 + len(grid) * (end < start)]], (index + 2,))
    (cells,) = (canvas.ravel() > 0).nonzero()
    rows, columns = np.divmod(cells, canvas.shape[1])
    samples = np.array([columns, rows]) / _GRID + corner[:, None]
    return samples.astype(np.float32).T, canvas.take(cells).astype(np.intp) - 2
