"""The first look."""

import numpy as np
import pytest
from skimage import data

from detector import Detector
from detector.decoding import decode
from detector.networks.text import TextEncoder
from detector.steps import Plan, is_rough

PICTURES = {"an astronaut": data.astronaut, "a cat": data.chelsea, "a cup of coffee": data.coffee}


@pytest.fixture(scope="module")
def looks():
    detector = Detector(quick=True)
    return [detector.detect(picture()) for picture in PICTURES.values()]


def test_it_says_person_where_that_is_plain_and_neither_counts_nor_clears(looks):
    assert [each.presence for each in looks] == ["person", "unsure", "unsure"]
    assert (looks[0].count, looks[0].people, looks[0].faces) == (None, (), None)
    assert is_rough(looks[0].versions)


def test_its_embeddings_lie_near_the_full_ones_and_near_their_words(looks):
    quick, detector = np.array([each.embedding for each in looks]), Detector()
    assert min((quick * [detector.embed(picture()) for picture in PICTURES.values()]).sum(axis=1)) > 0.85
    assert (TextEncoder().encode(list(PICTURES)) @ quick.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_full_analysis_after_it_is_the_same_as_without_it(looks):
    detector, decoded = Detector(), decode(data.astronaut())
    [found] = detector.analyse_many([decoded], Plan().stale(looks[0].versions), looks[:1])
    afresh = detector.analyse(decoded)
    assert found == afresh
    assert found.embedding == pytest.approx(afresh.embedding)
