"""Searching with a drawn pose, or with a drawing on paper."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from db.description import Description
from devtools.made_index import SITTING, STANDING, WAVING, Made, body, build_index, found
from search import Index
from search.content.external import drawn_outline

SIDES = {"left": "right", "right": "left"}


def from_behind(joints):
    """The same figure, whose left is where the right was."""
    names = ((name, *name.partition("_")) for name in joints)
    return {SIDES.get(side, side) + link + part: joints[name] for name, side, link, part in names}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder, tennis = tmp_path_factory.mktemp("drawings"), Description(keywords=("tennis",))
    serving = WAVING | {"right_elbow": (-35, 30), "right_wrist": (-80, -20)}
    entries = [
        Made("behind.jpg", findings=found([body(from_behind(WAVING))])),
        Made("serves.jpg", tennis, found([body(serving)])),
        Made("rests.jpg", tennis, found([body({name: (y, -x) for name, (x, y) in SITTING.items()})])),
        Made("legs.jpg", findings=found([body({n: at for n, at in STANDING.items() if "ankle" in n})])),
        *(Made(f"{n}.jpg", findings=found([body(WAVING, scale=1 + n / 100)])) for n in range(30)),
    ]
    build_index(folder, entries).close()
    with Index(folder, models=folder / "no-models") as index:
        yield index


def test_a_drawn_pose_matches_either_facing_unless_its_mirror_image_is_refused(index):
    assert "0.0" in next(each for each in index.search(pose=WAVING) if each.id == 1).why[0].text
    assert 1 not in index.search(pose=WAVING, mirror=False).ids


def test_words_filter_before_the_nearest_are_chosen_and_the_rest_follow_loosely(index):
    assert 2 not in index.search(pose=WAVING).ids
    assert list(index.search("tennis", pose=WAVING).ids) == [2]
    assert list(index.search("tennis", pose=WAVING, loose=True).ids) == [2, 3]


@pytest.mark.filterwarnings("error")
def test_people_who_share_hardly_a_joint_raise_no_warning(index):
    assert all(index.search(f"pose-like:{number}", loose=True) for number in range(1, 5))


def jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG")
    return file.getvalue()


@pytest.mark.parametrize("thickness", [cv2.FILLED, 5])
@pytest.mark.parametrize(
    "light",
    [
        lambda x, y: 0.45 + 0.55 * x,
        lambda x, y: 1 - 0.9 * ((x - 0.3) ** 2 + (y - 0.4) ** 2),
        lambda x, y: 0.8 + 0.2 * np.tanh(6 * (x + y - 1.1)),
    ],
    ids=["window", "lamp", "shadow"],
)
def test_a_drawing_on_unevenly_lit_paper_has_its_shape(light, thickness):
    figure = np.array([(300, 100), (480, 260), (360, 280), (430, 500), (170, 500), (240, 280), (120, 260)])
    paper = np.full((600, 600, 3), (235, 228, 210), np.uint8)
    cv2.drawContours(paper, [figure], 0, (40, 40, 70), thickness)
    grain = np.random.default_rng(0).normal(0, 4, paper.shape)
    [outline] = drawn_outline(jpeg(paper * light(*np.mgrid[0:1:600j, 0:1:600j])[..., None] + grain))
    area = cv2.contourArea(np.float32(outline).reshape(-1, 2))
    assert area == pytest.approx(cv2.contourArea(figure), rel=0.1)


@pytest.mark.parametrize("name", ["astronaut", "camera", "moon"])
def test_a_photograph_is_no_drawing(name):
    assert not drawn_outline(jpeg(getattr(data, name)()))
