"""Several people in one contour: take the best, remove their parts, and repeat."""

from dataclasses import replace

import cv2
import numpy as np

from detector.boxes import Floats
from detector.silhouette.assembly import Match, identify
from detector.silhouette.contour import smooth
from detector.silhouette.cuts import Chords, Cut, stay_inside
from detector.silhouette.decomposition import Decomposition
from detector.silhouette.geometry import Indices, cross, direction, norm, shifted
from detector.silhouette.model import Model
from detector.silhouette.similarity import similarity

MOST_PEOPLE = 8
"""In one contour."""
_SMALLEST_PERSON = 0.1  # Of the contour's area.
_TRIES = 3
_COMPANY = 3.0  # The most log goodness that a person gains from their neighbours.


def find_seams(shape: Decomposition) -> tuple[list[Cut], Floats]:
    """The chords between two minima along which one person might part from the rest, and their measures."""
    points = shape.contour.points
    starts, ends = (each.ravel() for each in np.meshgrid(shape.minima, shape.minima))
    lines = Chords(points, starts, ends)
    areas = lines.areas_cut_off()
    kept = np.flatnonzero((areas > _SMALLEST_PERSON) & (areas <= 0.5) & lines.head_inwards())
    kept = kept[stay_inside(points, starts[kept], ends[kept])]
    starts, ends, areas = starts[kept], ends[kept], areas[kept]

    chords = points[ends] - points[starts]
    (centre, axis, length, width), (rest_centre, _, rest_length, rest_width) = (
        _ellipses(points, *side) for side in ((starts, ends), (ends, starts))
    )
    depths = _depths(points, shape.minima)
    apart = rest_centre - centre
    measured = np.column_stack(
        [
            np.log(np.column_stack([areas, length / width, rest_length / length, rest_width / width])),
            np.log(length * width / areas),
            np.sqrt(norm(chords) / length),
            np.abs(cross(direction(chords), axis)),
            np.abs(cross(axis, apart)) / length,
            np.abs((axis * apart).sum(axis=1)) / length,
            np.sort(shape.curvature[[starts, ends]], axis=0).T,
            np.sqrt(np.sort(depths[[starts, ends]], axis=0) / length).T,
        ]
    )
    return [Cut(*each) for each in zip(starts.tolist(), ends.tolist(), areas.tolist(), strict=True)], measured


def _ellipses(points: Floats, starts: Indices, ends: Indices) -> tuple[Floats, Floats, Floats, Floats]:
    """The centre, axis and two spreads of what each chord cuts off, by Green's theorem."""

    def moments(a: Floats, b: Floats) -> Floats:
        mixed = (2 * a[:, 0] + b[:, 0]) * a[:, 1] + (a[:, 0] + 2 * b[:, 0]) * b[:, 1]
        terms = np.column_stack([np.full(len(a), 0.5), (a + b) / 6, (a * a + a * b + b * b) / 12, mixed / 24])
        weighted: Floats = terms * cross(a, b)[:, None]
        return weighted

    swept = np.vstack([np.zeros(6), moments(points, shifted(points, 1)).cumsum(axis=0)])
    total = swept[ends] - swept[starts] + np.outer(ends < starts, swept[-1])
    total += moments(points[ends], points[starts])
    x, y, xx, yy, xy = (total[:, 1:] / total[:, :1]).T
    xx, yy, xy = xx - x * x, yy - y * y, xy - x * y
    angle, spread = np.arctan2(2 * xy, xx - yy) / 2, np.hypot(xx - yy, 2 * xy)
    length, width = np.sqrt(np.maximum([xx + yy + spread, xx + yy - spread], 1e-4) / 2)
    return np.column_stack([x, y]), np.column_stack([np.cos(angle), np.sin(angle)]), length, width


def _depths(points: Floats, minima: Indices) -> Floats:
    """How far inside the convex hull each of the minima lies; 0 for the other points."""
    hull = cv2.convexHull(points.astype(np.float32))
    depths = np.zeros(len(points))
    depths[minima] = [max(cv2.pointPolygonTest(hull, each, True), 0) for each in points[minima].tolist()]
    return depths


def separate(whole: Match, model: Model) -> list[Match]:
    """The people in a contour, or just `whole` if it does not fall into two or more.

    One person alone never justifies a seam: among the pieces of any intricate shape, some look human.
    """
    return _in_company(_take_people(whole, model, MOST_PEOPLE))


def _in_company(people: list[Match]) -> list[Match]:
    """The hypothesis "these are all people" has the product of their goodnesses. Someone whose outline a
    neighbour spoils therefore counts with the group's geometric mean, within a limit."""
    mean = sum(person.log_goodness for person in people) / len(people)
    return [
        replace(each, log_goodness=each.log_goodness + min(max(mean - each.log_goodness, 0), _COMPANY))
        for each in people
    ]


def _take_people(whole: Match, model: Model, most: int) -> list[Match]:
    if most < 2:
        return [whole]
    least = model.threshold("person")

    def convincing(people: list[Match]) -> bool:
        scores = [person.similarity for person in _in_company(people)]
        return min(scores) >= least and max(scores) > whole.similarity

    seams, measured = find_seams(whole.shape)
    ratios = model.log_ratio("seam", measured)
    options = []
    for index in np.argsort(-ratios)[:_TRIES]:
        if ratios[index] < model.threshold("seam"):
            break
        start, end, area = seams[index]
        taken = _beyond(whole.shape, seams[index], model)
        if taken is None or similarity(taken.log_goodness + _COMPANY) < least:
            continue
        if rest := _beyond(whole.shape, Cut(end, start, 1 - area), model):
            options.append([taken, rest])
            if min(taken.similarity, rest.similarity) >= least:
                break
    if not options:
        return [whole]
    taken, rest = max(options, key=lambda pair: (convincing(pair), pair[0].log_goodness))
    people = [taken, *_take_people(rest, model, most - 1)]
    return people if convincing(people) else [whole]


def _beyond(shape: Decomposition, seam: Cut, model: Model) -> Match | None:
    points = shape.contour.points
    contour = smooth(shape.contour.in_pixels(points[seam.arc(len(points))]))
    return identify(contour, model) if contour else None
