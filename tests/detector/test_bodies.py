"""The body network, the assembler and the outline model together, on real photographs."""

import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from skimage import data

from detector.bodies import describe_people, sights_of
from detector.findings import Box, Person
from detector.networks.body.network import BodyNetwork

ASTRONAUT = Image.fromarray(data.astronaut())
HER = Box(20, 15, 345, 497)
HER_JOINTS = {
    "head_top": (228, 25),
    "neck": (222, 195),
    "left_shoulder": (305, 250),
    "right_shoulder": (90, 250),
}


@pytest.fixture(scope="module")
def describe():
    network = BodyNetwork()

    def one(image, box, reduction=1):
        rgb, people = np.asarray(image.convert("RGB")), [Person(box, 1)]
        return describe_people(rgb, people, sights_of(rgb, people, network, reduction))[0]

    return one


def covers(person, point):
    filled = Image.new("1", (512, 512))
    for ring in person.outline:
        ImageDraw.Draw(filled).polygon(ring, fill=1)
    return bool(filled.getpixel(point))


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


@pytest.mark.parametrize(("reduction", "has_body"), [(1, False), (8, True)])
def test_the_least_height_for_a_body_is_measured_in_the_original_file(describe, reduction, has_body):
    person = describe(ASTRONAUT.resize((44, 44)), Box(*np.multiply(HER, 44 / 512)), reduction)
    assert bool(person.outline) == has_body


@pytest.mark.parametrize("box", [Box(0, 0, 1, 512), Box(0, 460, 512, 52), Box(511, 0, 1, 60)])
def test_no_joint_or_outline_leaves_the_picture(describe, box):
    person = describe(ASTRONAUT, box)
    values = [
        value
        for each in (*(joint[:2] for joint in person.joints.values()), *person.outline)
        for value in each
    ]
    assert all(0 <= value <= 512 for value in values)
