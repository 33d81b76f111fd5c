"""The body network, the assembler and the outline model together, on real photographs."""

import math

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

from detector import Detector
from detector.findings import Box
from detector.networks.body.network import BodyNetwork
from detector.networks.body.rivalry import exclusive, repeats
from detector.pixels import filled

ASTRONAUT = Image.fromarray(data.astronaut())
HER = Box(20, 15, 345, 497)
HER_JOINTS = {
    "head_top": (228, 25),
    "neck": (222, 195),
    "left_shoulder": (305, 250),
    "right_shoulder": (90, 250),
}


@pytest.fixture(scope="module")
def detector():
    return Detector(threads=1)


@pytest.fixture(scope="module")
def describe(detector):
    return lambda image, box: detector.describe(image, box).people[0]


def covers(person, point):
    return bool(filled(person.outline, (512, 512))[point[::-1]])


@pytest.mark.parametrize("tone", [None, "grey", "#a07850"])
def test_a_portrait_has_its_joints_in_place_and_none_for_the_legs(describe, tone):
    image = ImageOps.colorize(ASTRONAUT.convert("L"), "black", "white", tone) if tone else ASTRONAUT
    joints = describe(image, HER).joints
    for name, place in HER_JOINTS.items():
        assert math.dist(joints[name][:2], place) < 50, name
    assert not joints.keys() & {"left_ankle", "right_ankle"}


def test_left_and_right_are_the_persons_own(describe):
    joints = describe(ImageOps.mirror(ASTRONAUT), HER._replace(x=512 - HER.x - HER.width)).joints
    assert joints["left_shoulder"].x > joints["right_shoulder"].x


def test_the_outline_holds_the_person_and_not_the_background(describe):
    person = describe(ASTRONAUT, HER)
    assert [covers(person, point) for point in ((225, 120), (170, 330), (50, 60), (345, 90))] == [
        *(True, True),
        *(False, False),
    ]


def test_a_face_is_mostly_skin_and_a_suited_figure_is_not(describe):
    face = describe(ASTRONAUT.crop((160, 50, 290, 185)), Box(0, 0, 130, 135))
    assert face.skin_share > 0.35
    assert 0.02 < describe(ASTRONAUT, HER).skin_share < 0.2


@pytest.mark.parametrize(("side", "has_body"), [(40, False), (200, True)])
def test_a_small_person_in_a_large_photograph_is_cropped_from_enough_pixels(
    describe, tmp_path, side, has_body
):
    scene = Image.new("RGB", (4096, 3072), "grey")
    scene.paste(ASTRONAUT.resize((side, side)))
    scene.save(tmp_path / "scene.jpg", quality=95)
    joints = describe(tmp_path / "scene.jpg", Box(*np.multiply(HER, side / 512))).joints
    assert bool(joints) == has_body
    for name, place in HER_JOINTS.items() if has_body else ():
        assert math.dist(np.multiply(joints[name][:2], 512 / side), place) < 50, name


@pytest.mark.parametrize("seed", range(4))
def test_no_pixel_stays_with_two_people(seed):
    network, shifts = BodyNetwork(1), np.random.default_rng(seed).uniform(0, 120, (3, 2))
    sights = {n: network.sight(np.asarray(ASTRONAUT), Box(x, y, 300, 380)) for n, (x, y) in enumerate(shifts)}
    before, after = (
        sum(filled(each.outline(), (512, 512)) for each in some.values())
        for some in (sights, exclusive(sights))
    )
    assert (before > 1).sum() > 30_000
    assert (after > 1).sum() < 0.06 * (before > 1).sum()  # Seams, and holes, which outlines lack.
    assert (after > 0).sum() > 0.9 * (before > 0).sum()


def test_of_two_boxes_on_one_body_the_weaker_is_a_repeat():
    network, boxes = BodyNetwork(1), [HER, HER._replace(width=400)]
    sights = {n: network.sight(np.asarray(ASTRONAUT), box) for n, box in enumerate(boxes)}
    assert repeats(sights, [0.5, 0.9]) == {0}


@pytest.mark.parametrize("box", [Box(0, 0, 1, 512), Box(0, 460, 512, 52), Box(511, 0, 1, 60)])
def test_no_joint_or_outline_leaves_the_picture(describe, box):
    person = describe(ASTRONAUT, box)
    values = [
        value
        for each in (*(joint[:2] for joint in person.joints.values()), *person.outline)
        for value in each
    ]
    assert all(0 <= value <= 512 for value in values)
