"""The thorough analysis: where it looks closer, how its passes are fused, and what it finds."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data

from detector import Detector
from detector.boxes import overlaps
from detector.decoding import decode
from detector.networks.detr.predictions import Predictions
from detector.networks.detr.thorough import Passes, Tile, choose_tiles, fuse, look_closely
from detector.networks.labels import OBJECTS, PERSON
from detector.networks.windows import Window

DOG = next(label for label, name in OBJECTS.items() if name == "dog")


def predictions(*boxes, label=PERSON):
    """DETR sure of these boxes, and of nothing in its other guesses."""
    rows, probabilities = np.full((100, 4), 0.3, np.float32), np.zeros((100, 92), np.float32)
    rows[: len(boxes)] = np.reshape(boxes, (-1, 4))
    probabilities[: len(boxes), label], probabilities[len(boxes) :, -1] = 0.999, 1
    return Predictions(rows, probabilities, np.full(100, 0.8, np.float32))


def people(whole, *tiles):
    """The boxes and scores after fusion."""
    fused = fuse(
        Passes(whole, tuple(Tile(Window(np.array(at), np.add(at, 0.5)), seen) for at, seen in tiles)), 5
    )
    scores = fused.scores * (fused.labels == PERSON)
    return fused.boxes[scores > 0.05], scores[scores > 0.05]


@given(st.lists(st.tuples(st.floats(0, 0.95), st.floats(0, 0.9)), min_size=1, max_size=3))
def test_up_to_three_small_people_are_each_whole_in_a_tile_wherever_they_stand(places):
    boxes = np.array([(x, y, 0.05, 0.1) for x, y in places], np.float32)
    tiles = choose_tiles(predictions(*boxes))
    assert len(tiles) <= len(boxes)
    assert np.any([tile.holds(boxes) for tile in tiles], axis=0).all()


def test_large_people_and_empty_pictures_cost_no_tile():
    assert choose_tiles(predictions((0.2, 0.1, 0.3, 0.8))) == choose_tiles(predictions()) == []


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (640, 480)])
def test_each_picture_of_a_batch_gets_its_own_tiles_whatever_its_size(size):
    def sight(images, cells):
        return [predictions(*[(0.9, 0.9, 0.05, 0.1)] * image.getpixel((0, 0))) for image in images]

    empty, peopled = look_closely(sight, [Image.new("L", size, count) for count in (0, 1)])
    assert (empty.tiles, [tile.window.start.tolist() for tile in peopled.tiles]) == ((), [[0.5, 0.5]])


def test_a_person_seen_twice_is_reported_once_and_nearer_the_close_look():
    [box], [score] = people(
        predictions((0.6, 0.6, 0.05, 0.1)), ((0.5, 0.5), predictions((0.22, 0.2, 0.1, 0.2)))
    )
    assert 0.605 < box[0] < 0.61
    assert score > 0.8


def test_a_small_box_that_the_close_look_denies_loses_most_of_its_score():
    whole = predictions((0.6, 0.6, 0.05, 0.1))
    [alone], [elsewhere] = people(whole)[1], people(whole, ((0, 0), predictions()))[1]
    [denied] = people(whole, ((0.5, 0.5), predictions()))[1]
    assert denied < alone / 2
    assert elsewhere == alone


def test_the_part_of_a_person_that_a_tile_cuts_off_is_no_second_person():
    boxes, _ = people(predictions((0.3, 0.2, 0.3, 0.7)), ((0, 0), predictions((0.6, 0.4, 0.4, 0.6))))
    assert boxes.tolist() == [pytest.approx([0.3, 0.2, 0.3, 0.7])]


def test_objects_are_kept():
    fused = fuse(Passes(predictions((0.1, 0.1, 0.5, 0.5), label=DOG), ()), -5)
    assert fused.boxes[fused.labels == DOG].tolist() == [pytest.approx([0.1, 0.1, 0.5, 0.5])]


def test_distant_figures_that_the_ordinary_analysis_miscounts_are_counted_and_boxed():
    astronaut, scene = Image.fromarray(data.astronaut()), Image.new("RGB", (2048, 1536), (190,) * 3)
    scene.paste(astronaut.resize((700, 700)), (0, 836))
    places = [(1100, 500), (1400, 560), (1700, 480)]
    for place in places:
        scene.paste(astronaut.resize((120, 120)), place)
    distant = np.array([(x + 5, y + 4, 81, 116) for x, y in places], float)

    ordinary, thorough = (Detector(thorough=each, threads=1).detect(scene) for each in (False, True))
    assert ordinary.count != thorough.count == 4
    assert overlaps(distant, np.array([person.box for person in thorough.people])).max(axis=1).min() > 0.7
    assert thorough.versions["people"].startswith("thorough/")


def test_it_never_clears_what_an_ordinary_scan_has_left_unsure():
    blank, thorough = decode(Image.new("RGB", (300, 200), "skyblue")), Detector(thorough=True, threads=1)
    earlier = Detector(threads=1).analyse(blank)
    known = [earlier, replace(earlier, presence="unsure")]
    assert [each.presence for each in thorough.analyse_many([blank] * 2, ["people"], known)] == [
        "clear",
        "unsure",
    ]
