import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from detector.networks.doubt import closer_view, reconsidered

SHARE = st.floats(0, 1)


def test_only_odds_near_a_threshold_get_a_second_look():
    assert [reconsidered(odds, (-4, 4), lambda: 1) for odds in (-5, 3)] == [-2, 2]
    assert [reconsidered(odds, (-4, 4), pytest.fail) for odds in (-9, 0, 9)] == [-9, 0, 9]


@given(st.tuples(st.integers(1, 300), st.integers(1, 300)), st.lists(st.tuples(SHARE, SHARE), min_size=2))
def test_a_closer_view_holds_the_whole_box_and_nothing_from_outside_the_picture(size, corners):
    start, end = np.min(corners, axis=0), np.max(corners, axis=0)
    pixels = np.full(size[::-1], 100, np.uint8)
    (left, top), (right, bottom) = np.ceil(start * size).astype(int), (end * size).astype(int)
    pixels[top:bottom, left:right] = 200
    view = np.asarray(closer_view(Image.fromarray(pixels), np.concatenate([start, end - start])))
    assert view.min() >= 100
    assert (view == 200).sum() == (pixels == 200).sum()


def test_a_closer_view_of_a_panorama_is_no_panorama():
    view = closer_view(Image.new("L", (2000, 200)), np.array([0.5, 0.4, 0.005, 0.2]))
    assert view.size == pytest.approx((253, 200), abs=2)
