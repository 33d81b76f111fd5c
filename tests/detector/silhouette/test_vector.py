import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.silhouette import figure_outline, mirrored_shape, shape_vector, shape_vectors
from tests.detector.silhouette import figures


def outline_of(mask):
    return figure_outline(figures.painted(mask))


def moved(outline, scale, shift=0, order=1):
    return [(np.reshape(ring, (-1, 2))[::order] * scale + shift).ravel().tolist() for ring in outline]


def distance(one, other):
    return np.linalg.norm(shape_vector(one) - shape_vector(other))


STANDING = outline_of(figures.person(joints={"left_wrist": (300, 100)}))


@given(st.floats(0.05, 40), st.floats(0, 5000), st.sampled_from([1, -1]))
def test_place_size_and_the_order_of_the_corners_do_not_matter(scale, shift, order):
    assert distance(STANDING, moved(STANDING, scale, shift, order)) < 0.15


def test_a_mirrored_vector_is_that_of_the_mirrored_outline():
    mirrored = moved(STANDING, (-1, 1))
    assert mirrored_shape(shape_vector(STANDING)) == pytest.approx(shape_vector(mirrored), abs=1e-3)
    assert distance(STANDING, mirrored) > 0.2


def test_another_standing_person_is_nearer_than_the_same_one_lying_or_a_horse():
    others = figures.person(), figures.turned(figures.person(), 90), figures.horse()
    standing, lying, horse = (distance(STANDING, outline_of(mask)) for mask in others)
    assert 1.5 * standing < min(lying, horse)


def test_every_piece_of_an_outline_counts_in_any_order():
    top, bottom = figures.person(gown=True), figures.person(gown=True)
    top[260:], bottom[:266] = False, False
    upper, lower = outline_of(top), outline_of(bottom)
    assert distance(upper + lower, lower + upper) < 0.2 < distance(upper + lower, upper) / 2


@pytest.mark.filterwarnings("error")
def test_many_outlines_give_what_each_gives_alone_and_an_empty_one_gives_nan():
    outlines = [(), STANDING, [[5, 5, 5, 5, 5, 5]], outline_of(figures.horse())] * 20
    vectors = shape_vectors(outlines)
    assert vectors.dtype == np.float32
    assert np.isnan(vectors).all(axis=1).tolist() == [True, False] * 40
    assert vectors == pytest.approx(np.array([*map(shape_vector, outlines)]), abs=1e-3, nan_ok=True)
    assert shape_vectors([]).shape == (0, vectors.shape[1])


def test_a_vector_needs_no_opencv():
    code = "import sys; from detector.silhouette import shape_vector; sys.exit('cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
