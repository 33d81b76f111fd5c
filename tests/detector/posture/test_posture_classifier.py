from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data

from detector.findings import Box, Person
from detector.networks.body.network import BodyNetwork
from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.posture import with_posture
from detector.posture.classifier import WORDS, chosen_words, shipped_classifier
from detector.posture.features import appearance, geometry
from detector.posture.words import SHOTS, VIEWS
from detector.skeleton import JOINTS

LEG_WORDS = {"standing", "sitting", "crouching", "striding"}
ASTRONAUT = data.astronaut(), Box(20, 15, 345, 497)
CAMERAMAN = np.dstack([data.camera()] * 3), Box(0, 62, 335, 450)


@pytest.fixture(scope="module")
def evidence():
    tower, body = Networks(prepare(), 1), BodyNetwork(1)
    return lambda rgb, box: (body.sight(rgb, box), tower.look(Image.fromarray(rgb)).features)


def described(sight, patches):
    return with_posture(Person(sight.box, 1), sight.picture_size, sight, patches)


def test_a_portrait_to_the_waist_is_a_half_shot_from_the_front_with_no_word_on_legs(evidence):
    person = described(*evidence(*ASTRONAUT))
    assert (person.shot, person.view, person.poses) == ("half", "front", ())


@pytest.mark.parametrize(
    ("rgb", "box"),
    [
        (ASTRONAUT[0][30:190, 150:300], Box(5, 0, 140, 160)),
        (ASTRONAUT[0][:270, 70:370], Box(0, 15, 285, 255)),
        (ASTRONAUT[0][:320], Box(20, 15, 345, 305)),
    ],
    ids=["a face", "head and shoulders", "down to the chest"],
)
def test_a_portrait_with_nothing_below_the_chest_is_a_close_up(evidence, rgb, box):
    person = described(*evidence(np.ascontiguousarray(rgb), box))
    assert (person.shot, person.poses) == ("close-up", ())


def test_the_surroundings_alone_give_no_word_on_legs(evidence):
    sight, patches = evidence(*CAMERAMAN)
    legs = np.array([name.endswith(("knee", "ankle")) for name in JOINTS])
    eager = replace(
        shipped_classifier(), verdict=shipped_classifier().verdict.shifted(np.full(len(WORDS), -50))
    )
    measures = appearance(sight.box, sight.picture_size, patches), geometry(sight)
    assert {*eager.words(*measures, np.where(legs, 0, sight.absent))} & LEG_WORDS
    assert not {*eager.words(*measures, np.where(legs, 0.7, sight.absent))} & LEG_WORDS


@pytest.mark.parametrize(
    "box", [Box(0, 0, 512, 512), Box(511, 0, 1, 512), Box(0, 511.5, 512, 0.5), Box(9, 9, 0, 0)]
)
def test_any_box_can_be_measured(box):
    assert np.isfinite(geometry(BodyNetwork(1).sight(ASTRONAUT[0], box))).all()


@given(st.lists(st.floats(-5, 5), min_size=len(WORDS), max_size=len(WORDS)))
def test_a_persons_words_never_contradict_each_other(margins):
    words = {*chosen_words(np.array(margins))}
    for group in (SHOTS, VIEWS, ("standing", "sitting", "lying", "bending", "crouching", "upside-down")):
        is_supported = any(margins[WORDS.index(word)] > 0 for word in group if word in WORDS)
        assert len(words & {*group}) == is_supported
    assert "standing" in words or "striding" not in words
