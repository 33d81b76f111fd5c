import math
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from detector.assembly.labelings import Builder
from detector.assembly.labels import NAMES, PARTS
from detector.assembly.neural import Choice, candidate_segments, choose, shipped_model
from detector.assembly.peaks import Peaks
from detector.findings import Box
from detector.networks.body.crops import MASK_STRIDE, Frame
from detector.networks.body.network import BodyNetwork
from detector.networks.body.sight import BodySight
from detector.skeleton import BONES, JOINTS
from tests.detector.assembly.test_assembly import score_from_scratch

LEFT = {
    "shoulder": (32, 95),
    "elbow": (50, 150),
    "wrist": (60, 205),
    "hip": (18, 200),
    "knee": (26, 285),
    "ankle": (32, 365),
}
STANDING = {
    "head_top": (200, 25),
    "neck": (200, 80),
    **{f"left_{name}": (200 + x, y) for name, (x, y) in LEFT.items()},
    **{f"right_{name}": (200 - x, y) for name, (x, y) in LEFT.items()},
}
seeds = st.integers(0, 2**32 - 1)


def shifted(by):
    return {name: (x + by, y) for name, (x, y) in STANDING.items()}


def sight_of(joints=STANDING, absent=(), **doubts):
    """A sure sight of a drawn person, but for the joints that are given as lists of (place, mass)."""
    x, y = np.min(list(joints.values()), axis=0) - 10
    box = Box(x, y, *(np.ptp(list(joints.values()), axis=0) + 20))
    frame = Frame.around(box)
    mask = np.zeros((frame.size[1] // MASK_STRIDE, frame.size[0] // MASK_STRIDE), np.float32)
    cell = {
        n: ((np.array(at) * frame.scale + frame.shift) / MASK_STRIDE).astype(int) for n, at in joints.items()
    }
    for near, far in (*BONES, ("neck", "left_hip"), ("neck", "right_hip")):
        cv2.line(mask, cell[near], cell[far], 1, round(22 * frame.scale / MASK_STRIDE))
    peaks = []
    for name in JOINTS:
        spare = [(np.add(joints[name], offset), 0.002) for offset in ((30, 0), (-30, 0))]
        peaks.append([(*at, mass) for at, mass in [*doubts.get(name, [(joints[name], 0.95)]), *spare][:3]])
    hidden = np.where(np.isin(JOINTS, absent), 0.98, 0.005)
    return BodySight(box, frame, (600, 400), np.array(peaks, float), hidden, mask, mask)


def vague_sight(rng, shift=0):
    sight = sight_of(shifted(shift))
    places = sight.peaks[..., :2] + rng.normal(0, rng.uniform(0, 25), (14, 3, 2))
    masses = -np.sort(-rng.dirichlet(np.ones(4), 14)[:, :3])
    return replace(sight, peaks=np.dstack([places, masses]), absent=rng.random(14) ** 4)


def places(configuration):
    return {name: pytest.approx(joint[:2], abs=0.5) for name, joint in configuration.joints.items()}


def test_a_sure_sight_gives_all_joints_and_parts_with_widths_from_the_mask():
    [chosen] = choose([sight_of()])
    assert places(chosen) == STANDING
    assert set(chosen.segments) == set(NAMES)
    assert np.allclose([*chosen.segments["torso"]][:2], ((200, 95), (200, 200)), atol=0.5)
    assert chosen.segments["left_lower_leg"].width == pytest.approx(24, abs=7)
    assert chosen.segments["torso"].width > 50


def test_both_ankles_do_not_land_on_one_leg_when_the_other_is_nearly_as_likely():
    sight = sight_of(left_ankle=[(STANDING["right_ankle"], 0.5), (STANDING["left_ankle"], 0.4)])
    assert sight.top_joints()["left_ankle"][:2] == STANDING["right_ankle"]
    assert places(choose([sight])[0]) == STANDING


def test_of_two_elbows_that_look_alike_the_one_that_suits_the_body_is_chosen():
    sight = sight_of(left_elbow=[(STANDING["right_knee"], 0.46), (STANDING["left_elbow"], 0.44)])
    model = shipped_model()
    choice = Choice(Peaks(sight), [], model)
    choice.candidates.appearance[np.isfinite(choice.candidates.appearance)] = 2
    choice.choose()
    assert len(choice.spans) > len(NAMES)
    assert places(choice.configuration()) == STANDING


def test_an_arm_that_two_people_claim_goes_to_the_surer_and_the_other_finds_their_own():
    other = shifted(14) | {"left_elbow": (275, 110), "left_wrist": (300, 60)}
    claims = {name: [(STANDING[name], 0.6), (other[name], 0.3)] for name in ("left_elbow", "left_wrist")}
    sure, unsure = choose([sight_of(), sight_of(other, **claims)])
    assert places(sure)["left_wrist"] == STANDING["left_wrist"]
    assert places(unsure)["left_wrist"] == other["left_wrist"]


@pytest.mark.parametrize("in_view", [JOINTS[:4], JOINTS[:8], JOINTS[8:], ("left_wrist",), ()])
def test_a_person_without_a_torso_gets_just_the_joints_in_view(in_view):
    [chosen] = choose([sight_of(absent=[name for name in JOINTS if name not in in_view])])
    assert places(chosen) == {name: STANDING[name] for name in in_view}
    assert "torso" not in chosen.segments


@settings(max_examples=25)
@given(seeds, st.lists(st.integers(0, 30), min_size=2, max_size=4))
def test_people_never_share_a_segment_and_each_joint_is_where_its_segments_end(seed, shifts):
    rng = np.random.default_rng(seed)
    sights = [vague_sight(rng, shift) for shift in shifts]
    sights.append(sights[0])
    people, candidates = choose(sights), set(candidate_segments(sights))
    for one, other in combinations(people, 2):
        for a in one.segments.values():
            for b in other.segments.values():
                assert max(math.dist(a.start, b.start), math.dist(a.end, b.end)) > 0.1
    for person in people:
        assert candidates.issuperset(person.segments.values())
        for name in person.segments.keys() - {"torso", "head"}:
            for joint, end in zip(PARTS[name], person.segments[name], strict=False):
                assert person.joints[joint][:2] == pytest.approx(end, abs=1)


@settings(max_examples=5)
@given(seeds)
def test_looking_checks_up_gives_the_same_scores_as_computing_them(seed):
    sight, model = vague_sight(np.random.default_rng(seed)), shipped_model()
    candidates = Choice(Peaks(sight), [], model).candidates
    found = Builder(model.classifier, candidates).build(200)
    assert len(found)
    assert found.sums == pytest.approx(
        score_from_scratch(model.classifier, candidates, found.chosen), abs=1e-3
    )


def test_peaks_that_all_coincide_on_an_empty_mask_give_finite_results():
    sight = sight_of()
    sight.peaks[..., :2], sight.person[:] = 50, 0
    for chosen in choose([sight, sight]):
        assert np.isfinite([*chosen.joints.values(), (0, 0, 0)]).all()
        assert all(0 < each.width < np.inf for each in chosen.segments.values())


def test_nobody_gives_no_configuration():
    assert choose([]) == []


def test_a_real_portrait_gets_its_head_and_shoulders_and_no_feet():
    [chosen] = choose([BodyNetwork(1).sight(data.astronaut(), Box(20, 15, 345, 497))])
    assert chosen.joints["neck"][:2] == pytest.approx((222, 200), abs=40)
    assert chosen.joints["left_shoulder"].x > chosen.joints["right_shoulder"].x + 100
    assert "head" in chosen.segments
    assert not chosen.joints.keys() & {"left_ankle", "right_ankle"}
