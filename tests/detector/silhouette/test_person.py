from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.findings import Box, Joint, Person
from detector.networks.body.crops import Frame
from detector.networks.body.sight import BodySight
from detector.silhouette import labelled_parts, read_person
from detector.skeleton import JOINTS, MIRRORED
from tests.detector.silhouette import figures

DRAWN = {"head_top": (200, 22), **figures.JOINTS}
FROM_BEHIND = {name: DRAWN[JOINTS[row]] for name, row in zip(JOINTS, MIRRORED, strict=True)}


def sighted(mask, joints, *, photo=None):
    """The arguments of `read_person`, had the network seen this mask and these joints."""
    box, size = Box(0, 0, *mask.shape[::-1]), mask.shape[::-1]
    grid = mask[::2, ::2].astype(np.float32)
    sight = BodySight(box, Frame(size, 1, np.zeros(2)), size, np.zeros((14, 3, 3)), np.zeros(14), grid, grid)
    person = Person(box, 1, {name: Joint(*at, 0.9) for name, at in joints.items()}, outline=sight.outline())
    return figures.painted(mask if photo is None else photo), person


def without(joints, *endings):
    return {name: at for name, at in joints.items() if not name.endswith(endings)}


def test_someone_seen_whole_keeps_their_joints_and_gains_parts_a_similarity_and_a_view():
    rgb, seen = sighted(figures.person(), DRAWN)
    person = read_person(rgb, seen)
    assert (person.joints, person.inferred, person.view) == (seen.joints, (), "front")
    assert person.similarity > 0.8
    assert person.parts[:2] == ("head", "torso")
    assert tuple(labelled_parts(person.outline, person.joints)) == person.parts


@pytest.mark.parametrize(
    ("joints", "rightwards"), [(DRAWN, True), (FROM_BEHIND, False)], ids=["front", "back"]
)
def test_left_and_right_are_the_persons_own(joints, rightwards):
    person = read_person(*sighted(figures.person(), joints))
    parts = labelled_parts(person.outline, person.joints)
    lefts = [np.mean(polygon[::2]) > 200 for name, polygon in parts.items() if name.startswith("left")]
    assert len(lefts) >= 2
    assert set(lefts) == {rightwards}


@pytest.mark.parametrize("joints", [DRAWN, FROM_BEHIND], ids=["front", "back"])
def test_hidden_joints_are_inferred_on_their_own_side(joints):
    person = read_person(*sighted(figures.person(), without(joints, "left_shoulder", "right_hip")))
    assert person.inferred == ("left_shoulder", "right_hip")
    for name in person.inferred:
        assert person.joints[name][:2] == pytest.approx(joints[name], abs=12)


def test_a_joint_that_could_be_anywhere_is_not_guessed():
    hidden = without(DRAWN, "left_shoulder", "left_elbow", "left_wrist")
    person = read_person(*sighted(figures.person(without=["left_arm"]), hidden))
    assert "left_shoulder" in person.inferred
    assert "left_wrist" not in person.joints


def test_no_joint_is_placed_outside_the_picture():
    person = read_person(
        *sighted(
            figures.person()[:, :226],
            without(DRAWN, "left_shoulder", "left_elbow", "left_wrist", "left_knee", "left_ankle"),
        )
    )
    assert all(joint.x < 226 for joint in person.joints.values())


def test_a_portrait_has_a_head_and_no_legs():
    person = read_person(
        *sighted(figures.person()[:130], without(DRAWN, "elbow", "wrist", "hip", "knee", "ankle"))
    )
    assert (person.parts, person.inferred) == (("head", "trunk"), ())


def test_a_head_that_the_network_missed_is_found_among_the_edges():
    joints, headless = (
        {name: DRAWN[name] for name in JOINTS[2:]} | figures.ASTRIDE,
        figures.astride(head=False),
    )
    alone, in_context = (
        read_person(*sighted(headless, joints, photo=photo)) for photo in (headless, figures.astride())
    )
    assert in_context.similarity > alone.similarity + 0.2
    assert in_context.joints["head_top"][:2] == pytest.approx(DRAWN["head_top"], abs=15)
    assert "head_top" in in_context.inferred


def test_a_person_without_an_outline_is_left_as_they_were():
    rgb, seen = sighted(np.zeros((400, 400), bool), DRAWN)
    assert read_person(rgb, seen) == seen


points = st.tuples(st.integers(0, 400), st.integers(0, 400))


@pytest.mark.filterwarnings("error")
@given(st.lists(st.lists(points, max_size=12), max_size=3), st.dictionaries(st.sampled_from(JOINTS), points))
def test_any_outline_with_any_joints_gives_a_result(polygons, joints):
    rgb, seen = sighted(np.zeros((400, 400), bool), joints)
    person = read_person(rgb, replace(seen, outline=tuple(sum(polygon, ()) for polygon in polygons)))
    assert 0 <= (person.similarity or 0) <= 1
    assert person.joints.keys() == {*joints, *person.inferred}
    assert tuple(labelled_parts(person.outline, person.joints, person.inferred)) == person.parts
