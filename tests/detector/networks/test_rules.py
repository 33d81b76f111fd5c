import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.networks.labels import PERSON
from detector.networks.rules import Rules, Sightings

RULES = Rules.shipped()
NOTHING_SHOWN = np.zeros(768, np.float32)


def people(*guesses):
    """Each guess is a centre, a size and a person score."""
    probabilities = np.zeros((len(guesses), 92), np.float32)
    probabilities[:, PERSON] = [guess[4] for guess in guesses]
    return Sightings.from_centres(np.float32(guesses)[:, :4], probabilities)


def apply(sightings, gate_odds):
    return RULES.apply(sightings, gate_odds, (1000, 500))


@given(st.lists(st.tuples(*[st.floats(0, 1)] * 5), min_size=1, max_size=12), st.floats(-30, 30))
def test_only_a_person_picture_counts_people_and_every_box_is_inside_it(guesses, gate_odds):
    findings = apply(people(*guesses), gate_odds)
    assert (findings.count > 0) == (findings.presence == "person")
    assert findings.presence != "unsure" or findings.candidates
    for x, y, width, height in (each.box for each in findings.people + findings.candidates):
        assert 0 <= x <= x + width <= 1000.001
        assert 0 <= y <= y + height <= 500.001


def test_a_person_seen_twice_counts_once_and_a_doubtful_one_is_a_candidate():
    twice = (0.2, 0.5, 0.2, 0.8, 0.99), (0.21, 0.5, 0.2, 0.8, 0.98)
    findings = apply(people(*twice, (0.8, 0.5, 0.2, 0.8, 0.3)), 10)
    assert [person.box for person in findings.people] == [pytest.approx((100, 50, 200, 400))]
    assert [candidate.score for candidate in findings.candidates] == [pytest.approx(0.3)]


def test_the_gate_decides_a_doubtful_box():
    doubtful = people((0.5, 0.5, 0.2, 0.8, 0.5))
    between = (RULES.clear + RULES.person) / 2 / RULES.gate_weight
    assert [apply(doubtful, odds).presence for odds in (-20, between, 20)] == ["clear", "unsure", "person"]
