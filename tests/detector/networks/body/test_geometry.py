"""Crops, peaks and outlines put things where they are in the picture."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from detector.findings import Box
from detector.networks.body.crops import MARK_STRIDE, Frame, warp
from detector.networks.body.peaks import find_peaks
from detector.networks.body.sight import BodySight

places, sides = st.floats(0, 500), st.floats(2, 3000)


@given(st.builds(Box, places, places, sides, sides))
def test_a_crop_holds_its_whole_box_and_marks_just_that(box):
    frame = Frame.around(box)
    start, end = frame.to_picture(np.array([(0, 0), frame.size]))
    assert (start < box[:2]).all()
    assert (end > np.add(box[:2], box[2:])).all()
    marked = frame.mark(box).sum() * (MARK_STRIDE / frame.scale) ** 2
    assert marked == pytest.approx(box.width * box.height, rel=1e-3)


@pytest.mark.parametrize("side", [30, 200, 451, 1100])
def test_a_spot_in_the_crop_leads_back_to_its_place_at_any_scale(side):
    rgb = np.zeros((1201, 1203, 3), np.uint8)
    rgb[60:76, 62:78] = 255
    frame = Frame.around(Box(55, 55, side, side))
    spot = warp(rgb, frame.matrix, frame.size)[..., 0]
    centre = [np.average(each, weights=spot) + 0.5 for each in np.indices(spot.shape)[::-1]]
    assert frame.to_picture(np.array(centre)) == pytest.approx((70, 68), abs=0.2 / frame.scale)


def blob(x, y):
    rows, columns = np.indices((40, 30))
    heights = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 2)
    return heights / heights.sum()


@given(st.floats(3, 9), st.floats(3, 36))
def test_two_peaks_are_found_between_cells_with_their_probabilities(x, y):
    [peaks] = find_peaks((0.3 * blob(x, y) + 0.6 * blob(22, 20))[None])
    assert peaks[:2] == pytest.approx(np.array([(22, 20, 0.6), (x, y, 0.3)]), abs=0.02)
    assert peaks[2, 2] < 0.01


def sight_of(person):
    frame = Frame((200, 200), 1, np.zeros(2))
    person = person.astype(np.float32)
    return BodySight(
        Box(0, 0, 200, 200), frame, (200, 200), np.zeros((14, 3, 3)), np.ones(14), person, person
    )


def test_an_outline_covers_each_piece_and_leaves_out_holes_and_specks():
    person = np.zeros((100, 100), bool)
    person[10:70, 10:50] = person[80:95, 10:50] = person[5, 90] = True
    person[30:50, 20:40] = False
    outline = sight_of(person).outline()
    filled = Image.new("1", (200, 200))
    for ring in outline:
        ImageDraw.Draw(filled).polygon([value - 0.5 for value in ring], fill=1)
    assert len(outline) == 2
    assert (np.asarray(filled)[::2, ::2] != person).mean() < 0.02


def test_an_empty_mask_gives_no_outline_and_no_skin_share():
    sight = sight_of(np.zeros((100, 100)))
    assert (sight.outline(), sight.skin_share(), sight.top_joints()) == ((), None, {})
