import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage import data

from detector.colour import read_colour
from detector.colour.skin import skin_statistics
from detector.pixels import resize_mask, resize_to_side
from devtools.pictures import KINDS, as_jpeg, toned_copy

PHOTOS = {
    name: resize_to_side(getattr(data, name)(), 512) for name in ("astronaut", "coffee", "chelsea", "rocket")
}
ASTRONAUT = PHOTOS["astronaut"]
FACE, SUIT = np.s_[110:160, 195:255], np.s_[380:480, 100:200]


def marked(rgb):
    return resize_mask(read_colour(rgb).skin_mask, rgb.shape)


def bits_apart(first, second):
    return ((read_colour(first).fingerprint ^ read_colour(second).fingerprint) % 2**64).bit_count()


def test_a_face_is_skin_and_an_orange_suit_is_not():
    mask = marked(ASTRONAUT)
    assert mask[FACE].mean() > 0.7
    assert mask[SUIT].mean() < 0.15


def test_a_dark_brown_face_is_skin():
    darker = ASTRONAUT.copy()
    darker[75:185, 175:275] = darker[75:185, 175:275] * (0.5, 0.39, 0.34)
    assert marked(darker)[FACE].mean() > 0.7


def test_a_rough_surface_of_the_colour_of_skin_is_not_skin():
    rough = ASTRONAUT.copy()
    grain = np.random.default_rng(0).uniform(0.45, 1.15, (40, 40, 1)).repeat(4, axis=0).repeat(4, axis=1)
    rough[40:200, 150:310] = (np.median(ASTRONAUT[FACE], axis=(0, 1)) * grain).clip(0, 255)
    assert marked(rough)[FACE].mean() < 0.1


@pytest.mark.parametrize("side", [256, 400, 1500])
def test_statistics_do_not_depend_on_the_size_of_the_picture(side):
    original, resized = read_colour(ASTRONAUT).skin, read_colour(resize_to_side(ASTRONAUT, side)).skin
    assert resized.share == pytest.approx(original.share, abs=0.015)
    assert resized.largest_region == pytest.approx(original.largest_region, abs=0.015)
    assert resized.regions == pytest.approx(original.regions, abs=3)


def test_specks_count_towards_the_share_but_are_not_regions():
    mask = np.zeros((100, 100), bool)
    mask[:20, :20] = mask[50:60, 50:60] = mask[90, 90] = True
    skin = skin_statistics(mask)
    assert (skin.share, skin.regions, skin.largest_region) == pytest.approx((0.0501, 2, 0.04))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", PHOTOS)
def test_toned_pictures_have_no_skin_statistics(name, kind):
    colour = read_colour(toned_copy(PHOTOS[name], kind, np.random.default_rng(0)))
    assert colour.monochrome
    assert colour.skin is None


@pytest.mark.parametrize("name", PHOTOS)
def test_colour_pictures_are_not_monochrome_even_when_one_hue_dominates(name):
    assert not read_colour(PHOTOS[name]).monochrome


def test_a_grey_picture_with_one_coloured_thing_is_in_colour():
    picture = cv2.cvtColor(data.camera(), cv2.COLOR_GRAY2RGB)
    assert read_colour(picture).monochrome
    cv2.circle(picture, (400, 100), 35, (200, 30, 30), -1)
    assert not read_colour(picture).monochrome


@pytest.mark.parametrize("name", PHOTOS)
def test_a_fingerprint_survives_resizing_and_compression_and_tells_pictures_apart(name):
    assert bits_apart(PHOTOS[name], as_jpeg(resize_to_side(PHOTOS[name], 200), 40)) <= 4
    assert all(bits_apart(PHOTOS[name], PHOTOS[other]) >= 18 for other in PHOTOS if other != name)


@given(arrays(np.uint8, st.tuples(st.sampled_from([1, 2, 9, 400]), st.sampled_from([1, 3, 20]), st.just(3))))
def test_any_picture_gives_consistent_statistics(rgb):
    colour = read_colour(rgb)
    assert -(2**63) <= colour.fingerprint < 2**63
    assert colour.monochrome == (colour.skin is None)
    if colour.skin:
        assert 0 <= colour.skin.largest_region <= colour.skin.share <= 1
        assert (colour.skin.regions == 0) == (colour.skin.largest_region == 0)
