import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.networks.detections import Detections
from detector.networks.detr.predictions import Predictions
from detector.networks.detr.rescoring import rescored
from detector.networks.labels import PERSON
from detector.networks.rules import shipped_rules


def judge(guesses, gate_odds):
    """Each guess is a centre, a size and a person score."""
    probabilities = np.zeros((len(guesses), 92), np.float32)
    probabilities[:, PERSON] = [guess[4] for guess in guesses]
    probabilities[:, -1] = 1 - probabilities[:, PERSON]
    seen = Predictions.from_centres(np.float32(guesses)[:, :4], probabilities)
    seen.fits[:] = 0.7
    return shipped_rules().apply(rescored(seen, gate_odds), (1000, 500))


@given(st.lists(st.tuples(*[st.floats(0, 1)] * 5), min_size=1, max_size=12), st.floats(-30, 30))
def test_only_a_person_picture_counts_people_and_every_box_is_inside_it(guesses, gate_odds):
    findings = judge(guesses, gate_odds)
    assert (findings.count > 0) == (findings.presence == "person")
    assert findings.presence != "unsure" or findings.candidates
    for each in findings.people + findings.candidates:
        x, y, width, height = each.box
        assert 0 <= x <= x + width <= 1000.001
        assert 0 <= y <= y + height <= 500.001
        assert 0 <= each.score <= 1


def test_a_person_seen_twice_counts_once_and_a_doubtful_one_is_a_candidate():
    twice = (0.2, 0.5, 0.2, 0.8, 0.999), (0.25, 0.5, 0.2, 0.8, 0.9)
    findings = judge([*twice, (0.8, 0.5, 0.1, 0.3, 0.3)], 6)
    assert [person.box for person in findings.people] == [pytest.approx((100, 50, 200, 400))]
    assert pytest.approx((750, 175, 100, 150)) in [candidate.box for candidate in findings.candidates]


def test_the_gate_decides_a_doubtful_box():
    verdicts = [judge([(0.5, 0.5, 0.2, 0.8, 0.5)], odds).presence for odds in (-10, 0, 10)]
    assert verdicts == ["clear", "unsure", "person"]


def test_a_speck_needs_a_better_score_than_a_large_figure_to_count():
    rules = shipped_rules()
    boxes = np.array([(0, 0, 0.2, 0.9), (0.4, 0, 0.2, 0.9), (0.8, 0.5, 0.02, 0.05)])
    scores = np.array([0.9, rules.counted + 0.1, rules.counted + 0.1])
    findings = rules.apply(Detections(boxes, scores, np.full(3, PERSON), evidence=10), (100, 100))
    assert [each.box.x for each in findings.people] == [0, 40]
    assert [each.box.x for each in findings.candidates] == [80]
