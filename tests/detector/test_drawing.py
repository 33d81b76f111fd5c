from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor

from detector.drawing import draw, draw_segments
from detector.findings import Box, Findings, Joint, Person, Segment

GREY = (128, 128, 128)
GREEN, LEFT, RIGHT = map(ImageColor.getrgb, ("#2ee66b", "#ffe14d", "#ff5ce1"))
WALKER = Person(
    Box(100, 100, 1000, 1000),
    0.9,
    joints={
        "left_hip": Joint(800, 400, 1),
        "left_knee": Joint(800, 800, 1),
        "right_hip": Joint(400, 400, 1),
        "right_knee": Joint(400, 800, 1),
    },
    outline=((200, 300, 1000, 300, 1000, 1000, 200, 1000),),
)


def drawn(person):
    return draw(Image.new("L", (600, 600), GREY[0]), Findings(1200, 1200, people=(person,)))


def has(image, colour, x, y):
    return np.abs(np.asarray(image, int)[y - 1 : y + 2, x - 1 : x + 2] - colour).max(axis=2).min() < 30


def test_a_body_is_drawn_in_place_at_any_size_with_left_and_right_apart():
    image = drawn(WALKER)
    assert has(image, LEFT, 400, 300)
    assert has(image, RIGHT, 200, 300)
    assert has(image, GREEN, 100, 300)
    assert image.getpixel((300, 300)) == GREY


def test_an_inferred_joint_is_hollow():
    assert drawn(WALKER).getpixel((400, 400)) == LEFT
    assert drawn(replace(WALKER, inferred=("left_knee",))).getpixel((400, 400)) == (0, 0, 0)


def test_segments_are_drawn_as_rectangles_of_their_width():
    candidate, chosen = Segment((100, 100), (100, 300), 40), Segment((300, 100), (500, 100), 60)
    image = draw_segments(Image.new("RGB", (600, 600)), [candidate], [{"left_upper_arm": chosen}])
    assert np.asarray(image)[200, 79:82, 2].max() > 80
    assert image.getpixel((100, 200)) == (0, 0, 0)
    assert has(image, LEFT, 330, 130)
    assert np.asarray(image)[90:110, 385:415].any(), "the part's initials"


@pytest.mark.parametrize("size", [(1, 1), (900, 1)])
def test_the_smallest_picture_can_be_drawn_on_and_is_left_as_it_was(size):
    image = Image.new("RGB", size, GREY)
    assert draw(image, Findings(1200, 1200, people=(WALKER,))).size == size
    assert image.getcolors() == [(size[0], GREY)]
