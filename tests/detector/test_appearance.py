"""How people look: their embeddings, the colours of their clothes, their prominence and sharpness."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps
from skimage import data

from detector import Detector
from detector.clothes import COLOUR_NAMES, GARMENTS, coloured_garments, wearing
from detector.decoding import decode
from detector.findings import Box, Colours, Findings, Joint, Person, Thing
from detector.networks.text import TextEncoder
from detector.prominence import BLURRED
from detector.steps import Plan

ORANGE = Image.fromarray(data.astronaut())
LEFT, RIGHT = Box(20, 15, 345, 497), Box(659, 15, 345, 497)


def in_blue():
    """Her suit changes colour, and her face does not."""
    pixels = data.astronaut().copy()
    pixels[200:] = pixels[200:, :, ::-1]
    return ImageOps.mirror(Image.fromarray(pixels))


def side_by_side(left, right):
    scene = Image.new("RGB", (1024, 512), "grey")
    scene.paste(left, (0, 512 - left.height))
    scene.paste(right, (1024 - right.width, 512 - right.height))
    return scene


def from_the_left(found):
    return sorted(found.people, key=lambda person: person.box.x)


@pytest.fixture(scope="module")
def detector():
    return Detector()


@pytest.fixture(scope="module")
def pair(detector):
    return detector.detect(side_by_side(ORANGE, in_blue()))


def test_each_person_has_their_own_colours_and_is_nearest_to_their_own_words(pair):
    people = from_the_left(pair)
    assert [person.colours.top for person in people] == ["orange", "blue"]
    assert np.linalg.norm(pair.appearances, axis=1) == pytest.approx(1, abs=1e-4)
    words = TextEncoder().encode(["a woman in an orange suit", "a woman in a blue suit"])
    assert ((words @ pair.appearances.T).argmax(axis=1) + 1).tolist() == [person.id for person in people]


def test_a_monochrome_picture_has_appearances_and_no_colours(detector):
    found = detector.detect(data.camera())
    assert found.people[0].colours == Colours()
    assert found.appearances[0].any()


def test_equals_are_both_main_and_a_small_person_at_the_edge_is_a_bystander(detector, pair):
    assert [person.prominence for person in pair.people] == ["main", "main"]
    found = detector.detect(side_by_side(ORANGE, ORANGE.resize((170, 170))))
    assert [person.prominence for person in from_the_left(found)] == ["main", "bystander"]


def test_a_picture_is_not_about_a_hand_or_about_the_driver_of_a_bus():
    def prominence(person, *things):
        known = Findings(512, 512, presence="person", people=(person,), objects=things)
        [found] = Detector("classic").analyse_many([decode(ORANGE)], {"prominence"}, [known])
        return found.people[0].prominence

    driver = Person(Box(200, 200, 70, 90), 1)
    assert prominence(driver) == "main"
    assert prominence(driver, Thing("bus", Box(10, 60, 490, 400), 1)) == "bystander"
    hand = Person(LEFT, 1, {"neck": Joint(100, 20, 0.2)}, outline=((20, 15, 360, 15, 360, 500),))
    assert prominence(hand) == "bystander"


def test_sharpness_is_that_of_the_main_person_at_any_size_of_file(detector):
    soft = ORANGE.filter(ImageFilter.GaussianBlur(4))
    assert detector.detect(soft).sharpness < BLURRED
    against_a_soft_background = detector.detect(side_by_side(ORANGE, soft.crop((380, 0, 512, 512))))
    assert against_a_soft_background.sharpness > BLURRED
    sharp, large = (detector.detect(ORANGE.resize((side, side))).sharpness for side in (512, 2048))
    assert large == pytest.approx(sharp, abs=0.06)


def test_an_earlier_analysis_gains_appearances_without_its_people_being_found_again(detector, pair):
    bare = tuple(replace(person, prominence=None, colours=Colours()) for person in pair.people)
    versions = {name: pair.versions[name] for name in ("colour", "embedding", "people")}
    known = replace(pair, people=bare, appearances=None, sharpness=None, versions=versions)
    due = Plan().stale(versions)
    assert "people" not in due
    [found] = detector.analyse_many([decode(side_by_side(ORANGE, in_blue()))], due, [known])
    assert [(p.colours, p.prominence) for p in found.people] == [
        (p.colours, p.prominence) for p in pair.people
    ]
    assert found.appearances == pytest.approx(pair.appearances, abs=1e-3)


def test_a_person_in_a_given_box_is_described_as_a_found_one_is(detector, pair):
    left, right = from_the_left(pair)
    described = detector.describe(side_by_side(ORANGE, in_blue()), RIGHT, [left])
    [person] = described.people
    assert (person.box, person.colours.top, person.prominence) == (RIGHT, "blue", "main")
    assert person.outline
    assert described.appearances[0] @ pair.appearances[right.id - 1] > 0.95


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("A woman in a RED  leather coat", "red jacket"),
        ("gray t-shirts", "grey top"),
        ("black and white dresses", "white dress"),
        ("a man in navy jeans with a red hat", "blue trousers"),
        ("a red hat and jacket", ""),
        ("in red with shorts", ""),
        ("covered tops", ""),
    ],
)
def test_a_colour_is_tied_only_to_the_garment_that_it_describes(text, same_as):
    assert coloured_garments(text) == pytest.approx(coloured_garments(same_as))
    assert coloured_garments(text).any() == bool(same_as)


def test_a_red_jacket_answers_to_its_words_more_than_a_red_top_and_red_trousers_do_not():
    shares = np.zeros((3, 2, len(COLOUR_NAMES)), np.float32)
    shares[range(3), (0, 0, 1), COLOUR_NAMES.index("red")] = 1
    jacket, top, trousers = wearing(shares, np.eye(3, len(GARMENTS))) @ coloured_garments("a red jacket")
    assert jacket > 3 * top > 0
    assert trousers == pytest.approx(0, abs=1e-3)
