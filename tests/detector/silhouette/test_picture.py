import json

import cv2
import numpy as np
import pytest
from skimage import data

from detector.record import findings_record
from detector.silhouette import draw_silhouette, figure_outline, is_two_colour, judge_silhouette
from tests.detector.silhouette import figures

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


@pytest.mark.parametrize(
    ("figure", "ground"),
    [(BLACK, WHITE), (WHITE, BLACK), ((20, 30, 120), (250, 220, 90)), ((255, 0, 0), (0, 130, 0))],
    ids=["dark on light", "light on dark", "blue on yellow", "red on an equally dark green"],
)
def test_any_two_colours_give_the_same_person(figure, ground):
    findings = judge_silhouette(figures.painted(figures.person(), figure, ground))
    assert (findings.presence, findings.count) == ("person", 1)
    assert findings.people[0].box == pytest.approx((103, 22, 185, 360), abs=4)
    assert "head" in json.loads(json.dumps(findings_record(findings)))["people"][0]["parts"]


@pytest.mark.parametrize("colours", [(BLACK, WHITE), (WHITE, BLACK)])
def test_a_tight_crop_a_frame_or_a_poor_jpeg_changes_nothing(colours):
    rgb = figures.painted(figures.person(), *colours)
    framed = cv2.rectangle(rgb.copy(), (0, 0), (399, 399), colours[0], 5)
    jpeg = cv2.imdecode(cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, 15])[1], cv2.IMREAD_COLOR)
    assert [judge_silhouette(each).count for each in (rgb[24:380, 105:286], framed, jpeg)] == [1, 1, 1]
    assert all(map(is_two_colour, (rgb, framed, jpeg)))


@pytest.mark.parametrize(
    "frame",
    [
        lambda rgb: cv2.rectangle(rgb, (8, 8), (451, 451), BLACK, 3),
        lambda rgb: cv2.circle(rgb, (230, 230), 220, BLACK, 2),
    ],
    ids=["with a margin", "round"],
)
def test_a_person_inside_a_drawn_frame_is_found(frame):
    [person] = judge_silhouette(frame(figures.painted(np.pad(figures.person(), 30), BLACK, WHITE))).people
    assert person.box == pytest.approx((133, 52, 185, 360), abs=4)


@pytest.mark.parametrize("width", [1, 4])
def test_a_sketch_with_a_gap_in_its_line_is_read_as_the_shape_that_it_goes_round(width):
    [border], _ = cv2.findContours(
        figures.person().astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    sketch = np.full((400, 400, 3), 255, np.uint8)
    cv2.polylines(sketch, [border[: -width - 3]], False, BLACK, width, cv2.LINE_AA)
    assert is_two_colour(sketch)
    assert judge_silhouette(sketch).count == 1


def test_a_photograph_is_not_two_colour_even_in_grey_or_cut_out():
    grey = np.dstack([data.camera()] * 3)
    cut_out = np.where(figures.person()[..., None], data.astronaut()[:400, :400], np.uint8(255))
    assert not any(map(is_two_colour, (data.astronaut(), grey, cut_out)))


def test_an_undecided_shape_is_a_candidate():
    findings = judge_silhouette(figures.painted(figures.astride(head=False)))
    assert (findings.presence, findings.count, len(findings.candidates)) == ("unsure", 0, 1)


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (80, 60)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_is_clear_and_can_be_drawn(size, level):
    rgb = np.full((*size, 3), level, np.uint8)
    assert judge_silhouette(rgb).presence == "clear"
    assert (is_two_colour(rgb), figure_outline(rgb)) == (False, ())
    assert draw_silhouette(rgb).getextrema() == ((255, 255),) * 3


def test_the_drawing_shows_minima_ribbons_and_only_the_missing_parts_as_predicted():
    def shows(mask, colour):
        return (
            np.abs(np.asarray(draw_silhouette(figures.painted(mask)), int) - colour).sum(axis=2) < 20
        ).any()

    red, blue, purple = (208, 16, 16), (16, 80, 176), (144, 32, 176)
    assert [shows(figures.person(), colour) for colour in (red, blue, purple)] == [True, True, False]
    assert shows(figures.person(without=["left_arm"]), purple)
