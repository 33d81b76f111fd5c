"""Pictures that lie on their side."""

from dataclasses import replace

import pytest
from PIL import Image
from skimage import data

from detector import Detector
from detector.decoding import decode
from detector.steps import Plan

UPRIGHT = Image.fromarray(data.astronaut()).crop((0, 0, 400, 512))


@pytest.fixture(scope="module")
def detector():
    return Detector()


def lying(needed, sidecar=0):
    return replace(decode(UPRIGHT.rotate(needed, expand=True)), suggested_turn=sidecar)


@pytest.mark.parametrize("needed", [90, 180, 270])
def test_a_turned_picture_gets_the_findings_of_the_upright_one(detector, needed):
    assert detector.analyse(lying(needed)) == replace(detector.analyse(lying(0)), turned=needed)


@pytest.mark.parametrize(("needed", "sidecar"), [(90, 90), (0, 90), (270, 90), (0, 180)])
def test_the_picture_decides_between_its_file_and_its_sidecar(detector, needed, sidecar):
    assert detector.analyse(lying(needed, sidecar), {"turn"}).turned == needed


def test_a_sidecar_is_obeyed_where_the_picture_says_nothing(detector):
    blank = replace(decode(Image.new("RGB", (60, 40), "tan")), suggested_turn=270)
    found = detector.analyse(blank, {"turn"})
    assert (found.turned, found.width, found.height) == (270, 40, 60)


@pytest.mark.parametrize(
    "picture", [data.brick, data.grass, data.coffee, data.page, data.colorwheel, data.coins]
)
def test_textures_drawings_and_views_from_above_stay_as_they_are(detector, picture):
    assert detector.analyse(decode(picture()), {"turn"}).turned == 0


@pytest.mark.parametrize(("needed", "asked"), [(90, 0), (0, 270)])
def test_the_user_s_turn_is_obeyed(detector, needed, asked):
    assert detector.analyse_many([lying(needed)], {"turn"}, turns=[asked])[0].turned == asked


def test_what_was_found_in_a_picture_on_its_side_is_found_again_once_it_is_turned(detector):
    known = detector.analyse(lying(90), Plan().steps.keys() - {"turn"})
    [found] = detector.analyse_many([lying(90)], Plan().stale(known.versions), [known])
    assert found == detector.analyse(lying(90))
