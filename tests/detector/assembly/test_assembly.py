from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detector.assembly.classifier import Classifier, shipped_classifier
from detector.assembly.features import measure
from detector.assembly.labelings import Builder
from detector.assembly.labels import LABELS, MISSING, NAMES, TORSO
from detector.assembly.segments import Candidates, Segments, joined, same_evidence, split_in_halves
from detector.assembly.several_people import BEAM, SEGMENTS_A_LABEL, assemble, shortlist
from training.assembly import boosting
from training.assembly.classifier import GROUPS
from training.assembly.positives import jittered, mirrored, stacked
from training.assembly.ranking import boost_pairs

CLASSIFIER = shipped_classifier()
seeds = st.integers(0, 2**32 - 1)


def segments(*rows):
    start, end, width = np.array(rows, np.complex64).T
    return Segments(start, end, width.real)


STANDING = segments(
    (0, 100j, 60),
    (-12j, -56j, 32),
    (32 + 4j, 42 + 58j, 20),
    (-32 + 4j, -42 + 58j, 20),
    (42 + 58j, 44 + 106j, 16),
    (-42 + 58j, -44 + 106j, 16),
    (19 + 100j, 23 + 175j, 30),
    (-19 + 100j, -23 + 175j, 30),
    (23 + 175j, 25 + 248j, 21),
    (-23 + 175j, -25 + 248j, 21),
)


def as_parts(found, labels=LABELS, odds=1.0):
    """Each segment may bear only its own label."""
    return Candidates(found, np.where(np.equal.outer(labels, LABELS), odds, -np.inf).astype(np.float32))


def shaken(found, rng, pixels):
    start, end = rng.normal(0, pixels, (2, len(found), 2)) @ (1, 1j)
    return Segments(
        (found.start + start).astype(np.complex64), (found.end + end).astype(np.complex64), found.width
    )


def small_set(seed):
    """A body with some parts lost and some rivals, where a few segments may bear a second label."""
    rng = np.random.default_rng(seed)
    labels = np.r_[TORSO, rng.permutation(LABELS[1:])[: rng.integers(4, 9)], rng.integers(10, size=3)]
    appearance = as_parts(STANDING[labels], labels, rng.normal(1.5, 1.5, (len(labels), 1))).appearance
    appearance[rng.integers(len(labels), size=3), rng.integers(10, size=3)] = rng.normal(1, 1, 3)
    return Candidates(shaken(STANDING[labels], rng, rng.uniform(1, 9)), appearance)


def score_from_scratch(classifier, candidates, labelings):
    """Of complete labelings. A feature that needs a missing part gets its best value, less its cost."""
    present = labelings != MISSING
    total = np.where(present, candidates.appearance[labelings, LABELS], -classifier.missing_costs).sum(axis=1)
    first, second = np.triu_indices(len(LABELS), 1)
    total -= candidates.pair_costs()[labelings[:, first], labelings[:, second]].sum(axis=1)
    for check in classifier.checks:
        weights = check.weigh(*(candidates.segments[labelings[:, label]] for label in check.labels))
        total += np.where(present[:, check.labels].all(axis=1), weights, check.best - check.cost)
    return np.where(present.sum(axis=1) >= classifier.least_parts, total, -np.inf)


def brute_force(candidates):
    """Every labeling that uses no evidence twice, with its score from scratch."""
    options = ([*np.flatnonzero(column > -np.inf), MISSING] for column in candidates.appearance.T)
    rows = np.array(list(product(*options)))
    same = np.pad(same_evidence(candidates.segments, candidates.segments), (0, 1))
    rows = rows[~np.any([same[rows[:, a], rows[:, b]] for a, b in combinations(LABELS, 2)], axis=0)]
    return dict(zip(map(tuple, rows.tolist()), score_from_scratch(CLASSIFIER, candidates, rows), strict=True))


def scores(labelings):
    return dict(zip(map(tuple, labelings.chosen.tolist()), labelings.sums, strict=True))


def accepted(scored):
    """Sums of float32 depend on their order, so a score within rounding of 0 may fall on either side."""
    return {labeling: score for labeling, score in scored.items() if score > 1e-3}


def test_the_small_sets_hold_both_accepted_and_rejected_labelings():
    scored = [brute_force(small_set(seed)) for seed in range(8)]
    assert sum(0 < len(accepted(each)) < len(each) / 2 for each in scored) >= 5


@settings(max_examples=20)
@given(seeds, st.permutations(LABELS))
def test_the_pruned_search_returns_exactly_what_brute_force_does_in_any_order(seed, order):
    candidates = small_set(seed)
    found = Builder(replace(CLASSIFIER, order=tuple(order)), candidates).build()
    assert len(scores(found)) == len(found)
    assert accepted(scores(found)) == pytest.approx(accepted(brute_force(candidates)), abs=1e-3)


@settings(max_examples=20)
@given(seeds, st.permutations(LABELS))
def test_no_projection_rejects_a_subset_of_an_accepted_labeling(seed, order):
    candidates = small_set(seed)
    wanted, builder = accepted(brute_force(candidates)), Builder(CLASSIFIER, candidates)
    labelings = builder.empty()
    for label in order:
        labelings = builder.extend(labelings, label)
        bounds = scores(labelings)
        for labeling, score in wanted.items():
            subset = tuple(labeling[each] if each in labelings.labelled else MISSING for each in LABELS)
            assert bounds[subset] >= score - 1e-3


@given(seeds, st.floats(-np.pi, np.pi), st.floats(0.05, 20))
def test_features_ignore_translation_rotation_and_scale(seed, angle, scale):
    body = shaken(STANDING, np.random.default_rng(seed), 8)
    moved = body.moved(scale * np.exp(1j * angle), 40 - 70j)
    for group in GROUPS[::4]:
        before, after = (measure(*(each[[label]] for label in group)) for each in (body, moved))
        np.testing.assert_allclose(after, before, atol=1e-3)


def test_kinematics_alone_accept_a_body_and_reject_one_with_an_arm_at_its_feet():
    complete = np.array([LABELS])
    assert score_from_scratch(CLASSIFIER, as_parts(STANDING, odds=0), complete) > 0
    wrong = STANDING.moved(1, 240j * np.isin(LABELS, (2, 4)))
    assert score_from_scratch(CLASSIFIER, as_parts(wrong, odds=0), complete) < 0


def test_a_body_gives_its_segments_and_joints_by_name():
    [body] = assemble(as_parts(STANDING), CLASSIFIER)
    assert set(body.named_segments()) == set(NAMES)
    assert tuple(body.named_segments()["torso"]) == ((0, 0), (0, 100), 60)
    assert len(body.joints()) == 14
    assert body.joints()["left_knee"][:2] == (23, 175)


@pytest.mark.parametrize(("labels", "count"), [([0, 1, 2, 3], 1), ([0, 1, 2], 0), (list(range(1, 10)), 0)])
def test_a_person_needs_a_torso_and_three_more_parts(labels, count):
    assert len(list(assemble(as_parts(STANDING[labels], labels, odds=5), CLASSIFIER))) == count


def test_a_hidden_part_is_not_assumed_perfect_for_free():
    without_head = np.array([[0, MISSING, *LABELS[2:]]])
    free = Classifier(tuple(replace(check, cost=0) for check in CLASSIFIER.checks), np.zeros(10, np.float32))
    candidates = as_parts(STANDING)
    whole = score_from_scratch(CLASSIFIER, candidates, np.array([LABELS]))
    paid, unpaid = (score_from_scratch(each, candidates, without_head) for each in (CLASSIFIER, free))
    assert paid < whole < unpaid


def test_two_people_never_share_a_segment_even_when_one_arm_would_suit_both():
    second = [label for label in LABELS if label not in (3, 5)]
    pair = joined([STANDING, STANDING[second].moved(1, 86)])
    bodies = list(assemble(as_parts(pair, [*LABELS, *second]), CLASSIFIER))
    assert sorted(len(body.labels) for body in bodies) == [8, 10]
    assert not same_evidence(bodies[0].segments, bodies[1].segments).any()


def test_a_straight_limb_is_split_into_its_upper_and_lower_part():
    found = split_in_halves(joined([STANDING[[0, 1, 2, 3]], segments((19 + 100j, 25 + 248j, 25))]), 5)
    appearance = as_parts(found, [0, 1, 2, 3, 6, 6, 6], odds=2).appearance
    appearance[4:, 8] = 2
    parts = next(assemble(Candidates(found, appearance), CLASSIFIER)).named_segments()
    assert parts["left_upper_leg"].end == parts["left_lower_leg"].start == (22, 174)


def test_work_is_bounded_however_many_segments_fit():
    rng = np.random.default_rng(0)
    crowd = as_parts(
        shaken(joined([STANDING] * 300), rng, 5), np.tile(LABELS, 300), rng.uniform(1, 3, (3000, 1))
    )
    builder = Builder(CLASSIFIER, shortlist(crowd, SEGMENTS_A_LABEL))
    assert len(builder.build(BEAM)) == BEAM
    assert builder.tested <= len(LABELS) * BEAM * SEGMENTS_A_LABEL


def test_no_segments_give_no_bodies():
    assert not list(assemble(as_parts(STANDING[:0], []), CLASSIFIER))


def test_training_learns_a_box_around_the_positives_and_stumps_that_part_them_from_the_rest(monkeypatch):
    monkeypatch.setattr(boosting, "ROUNDS", 40)
    rng = np.random.default_rng(0)
    people = jittered(stacked([STANDING] * 600), rng)
    box = boosting.bounding_box(people, [group for group in GROUPS if group[0] == TORSO])
    people = boosting.in_box(box, people)
    assert len(people) > 400
    assert not len(boosting.in_box(box, people.moved(1, 3 * np.equal(LABELS, 1))))
    is_wide = people.width[:, TORSO] > np.median(people.width[:, TORSO])
    nothing_hidden = np.zeros(people.width.shape, bool)
    checks = boosting.boost(box, people[is_wide], people[~is_wide], nothing_hidden, rng)
    assert np.mean((boosting.weigh(checks, people).sum(axis=0) > 0) == is_wide) > 0.9


def test_training_on_pairs_learns_to_prefer_an_arm_that_hangs_from_the_shoulder():
    rng = np.random.default_rng(0)
    better = jittered(stacked([STANDING] * 400), rng)
    worse = better.moved(1, rng.normal(0, 0.6, (400, 1)) * np.equal(LABELS, 2))
    box = boosting.bounding_box(better, [(TORSO, label) for label in (2, 3, 6, 7)])
    moved, *unmoved = boost_pairs(box, better[:300], worse[:300], np.zeros((300, 10), bool), rng)
    margins = boosting.weigh([moved], better[300:]) - boosting.weigh([moved], worse[300:])
    assert np.mean(margins > 0) > 0.8
    assert not any(check.weights.any() for check in unmoved)


def test_a_symmetric_body_is_its_own_mirror_image():
    body = stacked([STANDING])
    np.testing.assert_allclose(mirrored(body).end, body.end, atol=1e-5)
