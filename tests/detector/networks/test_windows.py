import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from detector.networks.detections import Detections
from detector.networks.detr.inputs import box_inputs
from detector.networks.windows import windows


@given(st.integers(6, 50_000), st.booleans(), st.floats(0, 0.999))
def test_each_spot_of_a_panorama_is_reported_by_one_window_in_its_place(length, upright, spot):
    image = Image.new("RGB", (1, length) if upright else (length, 1))
    reported = []
    for window in windows(*image.size):
        assert box_inputs(window.cut(image))["pixels"].size < 1e6
        start, end = window.start[int(upright)], window.end[int(upright)]
        if 0 <= (inside := (spot - start) / (end - start)) <= 1:
            seen = window.place(Detections(np.array([[inside, inside, 0, 0]]), np.ones(1), np.ones(1), 0))
            reported += [seen.boxes[0, int(upright)]] * int(seen.scores.sum())
    assert reported == [pytest.approx(spot)]


def test_a_tight_crop_of_a_standing_person_stays_whole():
    assert windows(100, 450) == []
