import cv2
import numpy as np
import pytest
from skimage import data

from detector.assembly.segments import Segments
from detector.classic import draw_segments, find_people
from detector.classic.figures import find_figures
from detector.classic.outlines import cut_outline
from detector.classic.symmetries import find_segments
from detector.colour import read_colour
from devtools.pictures import as_jpeg

SKIN, SHIRT, TROUSERS = (205, 150, 125), (40, 90, 160), (45, 45, 55)


def find(rgb):
    return find_people(rgb, read_colour(rgb))


def plain(colour=(255, 255, 255), width=260):
    return np.full((400, width, 3), colour, np.uint8)


def with_person(rgb, x=130, skin=SKIN):
    """A dressed figure from y = 25 to 380, with knees at y = 290."""
    for side in (-1, 1):
        for start, end, colour, width in [
            ((16, 205), (23, 290), TROUSERS, 30),
            ((23, 290), (28, 369), TROUSERS, 22),
            ((33, 98), (52, 150), SHIRT, 20),
            ((52, 150), (62, 208), skin, 14),
        ]:
            cv2.line(rgb, (x + side * start[0], start[1]), (x + side * end[0], end[1]), colour, width)
    cv2.line(rgb, (x, 60), (x, 90), skin, 16)
    cv2.rectangle(rgb, (x - 31, 87), (x + 31, 200), SHIRT, -1)
    cv2.ellipse(rgb, (x, 48), (19, 23), 0, 0, 360, (60, 40, 30), -1)
    cv2.ellipse(rgb, (x, 55), (16, 21), 0, 0, 360, skin, -1)
    return rgb


@pytest.mark.parametrize("degrees", [0, 30, 90, 135])
def test_a_bar_is_found_as_a_segment_in_any_direction(degrees):
    layers = np.zeros((160, 160, 3), np.float32)
    cv2.fillConvexPoly(layers, np.rint(cv2.boxPoints(((80, 70), (42, 12), degrees))).astype(np.int32), 100)
    found = find_segments(layers)
    along = np.abs((found.axis / found.length * np.exp(-1j * np.radians(degrees))).real) > 0.98
    fits = (np.abs(found.middle - (80 + 70j)) < 4) & (found.width == 12) & (np.abs(found.length - 42) < 6)
    assert (along & fits).any()


def test_figures_are_cut_from_an_unevenly_lit_backdrop():
    backdrop = (plain((225, 220, 210)) + np.linspace(-12, 12, 400)[:, None, None]).astype(np.uint8)
    truth = (with_person(plain()) != 255).any(axis=2)
    [figure] = find_figures(as_jpeg(with_person(backdrop), 80))
    assert (figure.mask & truth[figure.window]).sum() / (figure.mask | truth[figure.window]).sum() > 0.9


def test_a_photograph_is_not_a_figure_even_in_a_white_mount():
    assert not find_figures(data.coffee())
    assert not find_figures(np.pad(data.coffee(), ((40, 40), (40, 40), (0, 0)), constant_values=255))


@pytest.mark.parametrize("skin", [SKIN, (95, 60, 45)])
@pytest.mark.parametrize("background", [(255, 255, 255), (200, 225, 250), (240, 215, 190)])
def test_a_person_on_any_light_background_is_found(background, skin):
    findings = find(as_jpeg(with_person(plain(background), skin=skin), 85))
    assert (findings.presence, findings.count) == ("person", 1)
    assert findings.people[0].box == pytest.approx((61, 25, 139, 356), abs=6)


def test_the_record_holds_the_configuration_and_the_outline():
    [person] = find(with_person(plain())).people
    assert person.joints["head_top"][:2] == pytest.approx((130, 25), abs=15)
    assert person.joints["left_knee"][:2] == pytest.approx((153, 290), abs=22)
    assert person.joints["right_wrist"][:2] == pytest.approx((68, 205), abs=22)
    assert person.segments["torso"].width == pytest.approx(62, abs=20)
    assert "head" in person.parts
    assert person.similarity > 0.5
    assert cv2.pointPolygonTest(np.float32(person.outline[0]).reshape(-1, 2), (130, 150), False) > 0


def test_the_record_holds_the_words_for_the_pose_and_the_share_of_skin():
    rgb = with_person(plain())
    [person] = find(rgb).people
    assert (person.poses, person.shot, person.view) == (("standing",), "full", "front")
    bare = (rgb == SKIN).all(axis=2).sum() / (rgb != 255).any(axis=2).sum()
    assert person.skin_share == pytest.approx(bare, abs=0.05)


def test_a_monochrome_person_has_no_share_of_skin():
    [person] = find(with_person(plain())[..., [1, 1, 1]]).people
    assert person.skin_share is None


def test_a_person_who_lies_is_found_lying():
    [person] = find(np.rot90(with_person(plain()))).people
    assert "lying" in person.poses


def test_two_people_are_counted_as_two():
    people = find(with_person(with_person(plain(width=460)), x=330)).people
    assert sorted(round(person.joints["neck"].x, -2) for person in people) == [100, 300]


def test_a_horse_shape_filled_with_fur_is_not_a_person():
    horse = ~data.horse()
    fur = cv2.resize(data.chelsea(), horse.shape[::-1])
    assert find(np.where(horse[..., None], fur, np.uint8(245))).presence != "person"


@pytest.mark.parametrize("name", ["coffee", "chelsea", "rocket"])
def test_pictures_of_things_have_no_people(name):
    assert not find(getattr(data, name)()).people


def test_an_empty_colour_picture_is_clear_but_a_monochrome_one_never_is():
    meadow = plain((110, 160, 235))
    meadow[250:] = 60, 140, 50
    assert find(meadow).presence == "clear"
    assert find(meadow[..., [1, 1, 1]]).presence == "unsure"


def test_a_body_in_clutter_gets_an_outline_from_its_segments():
    [person] = find(with_person(plain())).people
    rgb = with_person(np.ascontiguousarray(data.grass()[:400, :260, None] * [0.5, 1, 0.4], np.uint8))
    start, end, width = map(np.array, zip(*person.segments.values(), strict=True))
    outline = cut_outline(rgb, Segments(start @ (1, 1j), end @ (1, 1j), width).moved(1))
    assert outline.box == pytest.approx(person.box, abs=20)
    assert outline.depth(130 + 150j) > 0 > outline.depth(80 + 320j)


def test_the_same_picture_gives_the_same_findings():
    assert find(data.astronaut()) == find(data.astronaut())


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 900), (900, 2), (140, 1400)])
def test_noise_of_any_shape_holds_no_people(shape):
    assert not find(np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)).people


def test_the_drawing_shows_candidates_and_the_chosen_torso():
    drawn = np.asarray(draw_segments(with_person(plain()))).astype(int)
    red, green, blue = drawn.transpose(2, 0, 1)
    assert ((red < 100) & (green > 160) & (blue > 200)).sum() > 500
    assert (drawn[180:520, 200:390] > 250).all(axis=2).sum() > 500
