from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.silhouette.contour import find_contours
from detector.silhouette.cuts import Cut
from detector.silhouette.decomposition import decompose
from detector.silhouette.geometry import signed_area
from detector.silhouette.grouping import group_parts, parents
from tests.detector.silhouette import figures

places = st.tuples(st.integers(5, 194), st.integers(5, 194))
strokes = st.lists(st.tuples(places, st.integers(6, 40)), min_size=2, max_size=9)


def scribble(path):
    canvas = np.zeros((200, 200), np.uint8)
    for (start, width), (end, _) in pairwise(path):
        cv2.line(canvas, start, end, 1, width + 4)
    return canvas > 0


def decomposed(mask):
    return decompose(next(find_contours(mask)))


def natural_parts(shape):
    """As polygons, the core first."""
    above = parents(shape.holds)
    return [
        shape.without(None if index < 0 else index, np.flatnonzero(above == index).tolist())
        for index in range(-1, len(shape.cuts))
    ]


def dumbbell():
    canvas = np.zeros((200, 400), np.uint8)
    cv2.circle(canvas, (80, 100), 60, 1, -1)
    cv2.circle(canvas, (320, 100), 45, 1, -1)
    canvas[88:112, 80:320] = 1
    return canvas > 0


@given(strokes)
def test_the_parts_cover_the_shape_without_overlap(path):
    shape = decomposed(scribble(path))
    points, parts = shape.contour.points, natural_parts(shape)
    assert sum(abs(signed_area(part)) for part in parts) == pytest.approx(signed_area(points))
    probes = np.random.default_rng(0).uniform(points.min(axis=0), points.max(axis=0), (150, 2)).tolist()

    def holds(polygon):
        return np.array([cv2.pointPolygonTest(polygon.astype(np.float32), at, False) > 0 for at in probes])

    assert (sum(map(holds, parts)) == holds(points)).all()


def test_the_contour_follows_the_mask():
    mask = figures.person()
    contour = next(find_contours(mask))
    canvas = cv2.fillPoly(
        np.zeros(mask.shape, np.uint8), [np.rint(contour.in_pixels(contour.points)).astype(int)], 1
    )
    assert (canvas & mask).sum() / (canvas | mask).sum() > 0.95


def test_a_convex_shape_is_one_part():
    shape = decomposed(
        cv2.ellipse(np.zeros((200, 300), np.uint8), (150, 100), (120, 50), 20, 0, 360, 1, -1) > 0
    )
    assert (len(shape.minima), len(natural_parts(shape))) == (0, 1)


def test_a_dumbbell_is_cut_across_both_ends_of_its_bar():
    shape = decomposed(dumbbell())
    assert len(shape.minima) == 4
    joints = shape.contour.in_pixels(shape.ribbons.spine[:, 0])
    assert joints == pytest.approx(np.array([[141, 100], [275, 100]]), abs=7)


def test_a_shallow_bump_is_not_salient_enough_to_be_a_part():
    canvas = np.zeros((400, 400), np.uint8)
    cv2.circle(canvas, (200, 220), 150, 1, -1)
    cv2.circle(canvas, (200, 85), 30, 1, -1)
    shape = decomposed(canvas > 0)
    assert len(shape.minima) == 2
    assert all(cut.area > 0.2 for cut in shape.cuts)


def test_a_slice_between_two_cuts_joins_its_neighbour():
    shape = decomposed(dumbbell())
    start, end, area = kept = shape.cuts[-1]
    count = len(shape.contour.points)
    beside = Cut((start + 2) % count, (end - 2) % count, area - 0.004)
    assert group_parts(shape.contour.points, [beside, kept]) == [kept]


def test_a_ribbon_has_the_length_and_width_of_its_limb():
    mask = np.zeros((400, 400), bool)
    mask[20:220, 100:300] = mask[220:380, 180:220] = True
    shape = decomposed(mask)
    assert shape.ribbons.length[-1] * shape.contour.unit == pytest.approx(160, rel=0.1)
    assert shape.ribbons.width[-1] * shape.contour.unit == pytest.approx(40, rel=0.15)
