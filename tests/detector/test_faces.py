"""Faces, whose they are, and crowds."""

import math

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

from detector import Detector
from detector.boxes import overlaps
from detector.drawing import draw
from detector.faces import SURE, FaceFinder
from detector.findings import Box, Findings
from detector.networks.engine import Networks
from detector.networks.text import TextEncoder

ASTRONAUT = Image.fromarray(data.astronaut())
HER_FACE = Box(178, 62, 92, 116)
HER_POINTS = {"nose": (224, 128), "left_eye": (247, 103), "right_eye": (204, 101)}


@pytest.fixture(scope="module")
def detector():
    return Detector(threads=1)


def tiled(columns, rows, side=160):
    tile = ASTRONAUT.crop((40, 0, 380, 512)).resize((side * 2 // 3, side))
    return Image.fromarray(np.tile(np.asarray(tile), (rows, columns, 1)))


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_face_has_its_points_in_place_and_belongs_to_its_person(detector, mode):
    found = detector.detect(ASTRONAUT.convert(mode))
    [face] = found.faces
    assert (found.face_presence, face.person) == ("person", 1)
    assert face.box.overlap(HER_FACE) > 0.55
    for name, place in HER_POINTS.items():
        assert math.dist(face.points[name][:2], place) < 14, name


def test_each_face_goes_to_the_person_whose_head_it_is(detector):
    pair = Image.new("RGB", (640, 512))
    pair.paste(ASTRONAUT)
    pair.paste(ImageOps.mirror(ASTRONAUT.crop((60, 0, 380, 512))).resize((260, 416)), (360, 96))
    found = detector.detect(pair)
    assert sorted(face.person for face in found.faces) == [1, 2]
    for face in found.faces:
        assert math.dist(found.people[face.person - 1].joints["neck"][:2], face.points["nose"][:2]) < 110


@pytest.mark.parametrize("window", [(172, 60, 278, 182), (150, 30, 300, 200), (185, 80, 265, 165)])
def test_a_face_that_fills_the_frame_is_one_person_in_close_up(detector, window):
    found = detector.detect(ImageOps.scale(ASTRONAUT.crop(window), 4))
    assert (found.presence, [person.shot for person in found.people]) == ("person", ["close-up"])
    assert [face.person for face in found.faces] == [1]


@pytest.mark.parametrize("name", ["coffee", "rocket", "chelsea", "brick"])
def test_a_picture_of_nobody_has_no_face(detector, name):
    found = detector.detect(getattr(data, name)())
    assert (found.faces, found.face_presence) == ((), "clear")


def test_a_person_in_a_box_that_the_user_drew_gets_their_face(detector):
    [face] = detector.describe(tiled(2, 1, 450), Box(300, 10, 290, 440)).faces
    assert (face.person, face.box.x > 300) == (1, True)


@pytest.mark.parametrize(("columns", "rows"), [(8, 3), (15, 7), (12, 12)])
def test_a_crowd_is_counted_within_a_tenth_and_its_faces_are_found(detector, columns, rows):
    found = detector.detect(tiled(columns, rows))
    assert found.count == pytest.approx(columns * rows, rel=0.1)
    assert len({face.person for face in found.faces}) == pytest.approx(columns * rows, rel=0.05)


def test_a_search_finds_each_face_once_whatever_its_size_and_across_its_tiles():
    scene, truth = Image.new("RGB", (2400, 1300), "grey"), []
    for x, y, side in (0, 0, 96), (940, 975, 200), (200, 200, 600), (1150, 0, 1250):
        scene.paste(ASTRONAUT.resize((side, side)), (x, y))
        truth.append(np.add(np.multiply(HER_FACE, side / 512), (x, y, 0, 0)))
    heads = FaceFinder(1).search(np.asarray(scene))
    assert (overlaps(np.array(truth), heads.boxes[heads.scores >= SURE]) > 0.4).sum(axis=1).tolist() == [
        1
    ] * 4


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (700, 2)])
def test_the_finder_takes_any_shape_and_any_box(shape):
    finder, rgb = FaceFinder(1), np.zeros((*shape, 3), np.uint8)
    for heads in finder.search(rgb), finder.find(rgb, [(0, 0, 0, 0), (shape[1], shape[0], 5, 5)]):
        assert not (heads.scores >= SURE).any()


def test_faces_are_drawn(detector):
    faces = detector.detect(ASTRONAUT).faces
    drawn = draw(Image.new("RGB", (512, 512)), Findings(512, 512, faces=faces))
    left, top, right, bottom = drawn.getbbox()
    assert Box(left, top, right - left, bottom - top).overlap(faces[0].box) > 0.7


@pytest.mark.parametrize(("stony_looks", "presence", "faces"), [(2, "unsure", 0), (1, "person", 1)])
def test_a_statue_is_left_unsure_but_someone_beside_one_counts(
    detector, monkeypatch, stony_looks, presence, faces
):
    """The first look is at the whole picture, and the second at the figure."""
    stone = iter(TextEncoder(threads=1).encode(["an old granite statue in a park"] * stony_looks))
    looks = Networks.looks

    def in_stone(*given):
        return [each._replace(embedding=next(stone, each.embedding)) for each in looks(*given)]

    monkeypatch.setattr(Networks, "looks", in_stone)
    found = detector.detect(ASTRONAUT)
    assert (found.presence, found.face_presence) == (presence, presence)
    assert len(found.people) == len(found.faces) == faces
