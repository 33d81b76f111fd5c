import numpy as np
import pytest
from PIL import Image
from skimage import data

from detector.boxes import overlaps
from detector.networks.detr.inputs import box_inputs
from detector.networks.detr.predictions import Predictions
from detector.networks.detr.refining import Refiner
from detector.networks.labels import PERSON
from detector.networks.models import prepare
from detector.networks.session import Session, run_batched

PORTRAIT = Image.fromarray(data.astronaut()[10:, 20:365])


@pytest.fixture(scope="module")
def detr():
    return Session(prepare() / "boxes.onnx", threads=1)


def refined(detr, image, box):
    """As if DETR had seen a person in `box`, and nothing else."""
    [said] = run_batched(detr, [box_inputs(image)], 1, dict)
    probabilities = np.zeros_like(said["probabilities"])
    probabilities[0, PERSON], probabilities[1:, -1] = 1, 1
    rough = Predictions(np.tile(np.float32(box), (100, 1)), probabilities, np.zeros(100, np.float32))
    return Refiner(threads=1)(rough, said["fine"], said["coarse"])


@pytest.mark.parametrize("size", [(640, 480), (400, 700), (900, 320)])
@pytest.mark.parametrize("shift", [(0.12, 0), (-0.12, 0), (0, 0.1)])
def test_a_box_that_is_off_moves_onto_the_person_in_a_picture_of_any_shape(detr, size, shift):
    image = Image.new("RGB", size, "lightgrey")
    image.paste(PORTRAIT.resize((104, 150)), (200, 100))
    true = np.array([[200, 100, 104, 150]]) / (size * 2)
    off = true + np.pad(shift * true[0, 2:], (0, 2))
    assert overlaps(refined(detr, image, off).boxes[:1], true) > overlaps(off, true)


def test_a_box_on_nobody_fits_worse_and_unlikely_ones_are_left_alone(detr):
    image = Image.new("RGB", (640, 480), "lightgrey")
    image.paste(PORTRAIT.resize((160, 240)), (64, 120))
    on, beside = (refined(detr, image, (left, 0.25, 0.25, 0.5)) for left in (0.1, 0.6))
    assert on.fits[0] > beside.fits[0]
    assert (on.boxes[1:] == np.float32([0.1, 0.25, 0.25, 0.5])).all()
    assert not on.fits[1:].any()


@pytest.mark.parametrize("box", [(0, 0, 1, 1), (1, 1, 0, 0), (0, 0.5, 0, 0.5)])
def test_a_box_stays_inside_the_picture(detr, box):
    x, y, width, height = refined(detr, PORTRAIT, box).boxes[0]
    assert 0 <= x <= x + width <= 1.0001
    assert 0 <= y <= y + height <= 1.0001
