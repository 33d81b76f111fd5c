import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from detector.silhouette import find_edges, read_shape
from detector.silhouette.geometry import signed_area
from detector.silhouette.model import weight
from tests.detector.silhouette import figures


def verdicts(mask, edges=None):
    return [reading.verdict for reading in read_shape(mask, edges)]


def centre_of(reading, *names):
    return np.vstack([reading.parts[name] for name in names if name in reading.parts]).mean(axis=0)


def test_a_person_is_read_with_each_part_in_its_place():
    (reading,) = read_shape(figures.person())
    assert (reading.verdict, reading.view, reading.inferred) == ("person", "front", frozenset())
    assert centre_of(reading, "head") == pytest.approx((200, 50), abs=12)
    for side in ("left", "right"):
        arm = centre_of(reading, f"{side}_arm", f"{side}_upper_arm", f"{side}_forearm")
        leg = centre_of(reading, f"{side}_leg", f"{side}_thigh", f"{side}_calf")
        assert arm == pytest.approx(figures.JOINTS[f"{side}_elbow"], abs=25)
        assert leg == pytest.approx(figures.JOINTS[f"{side}_knee"], abs=30)


def test_the_joints_lie_where_they_were_drawn():
    (reading,) = read_shape(figures.person())
    for name, drawn in figures.JOINTS.items():
        assert reading.joints[name][:2] == pytest.approx(drawn, abs=20), name


def test_the_labelled_parts_add_up_to_the_outline():
    (reading,) = read_shape(figures.person())
    assert sum(map(signed_area, reading.parts.values())) == pytest.approx(signed_area(reading.outline))


def test_a_gown_makes_the_legs_one_part():
    (reading,) = read_shape(figures.person(gown=True))
    assert reading.verdict == "person"
    assert not any(limb in name for name in reading.parts for limb in ("leg", "thigh", "calf"))


def test_a_hand_on_the_hip_still_gives_an_arm():
    (reading,) = read_shape(figures.person(joints={"left_elbow": (280, 145), "left_wrist": (238, 192)}))
    assert {"left_arm", "left_upper_arm"} & reading.parts.keys()


def test_a_pictogram_keeps_its_detached_head():
    mask = figures.person()
    mask[74:81] = False
    (reading,) = read_shape(mask)
    assert reading.verdict == "person"
    assert centre_of(reading, "head") == pytest.approx((200, 50), abs=12)


def test_a_missing_arm_is_inferred():
    (reading,) = read_shape(figures.person(without=["left_arm"]))
    assert reading.inferred == {"left_shoulder", "left_elbow", "left_wrist"}
    assert reading.joints["left_shoulder"][:2] == pytest.approx(figures.JOINTS["left_shoulder"], abs=20)
    assert reading.joints["left_wrist"].confidence < reading.joints["right_wrist"].confidence


@pytest.mark.parametrize("draw", [figures.horse, figures.star, figures.bottle])
def test_other_things_are_not_called_people(draw):
    assert verdicts(draw()) in (["not_person"], ["undecided"])


@settings(max_examples=25)
@given(st.floats(0, 360), st.floats(0.3, 2.5), st.booleans())
def test_a_person_is_one_at_any_angle_and_size(degrees, scale, mirrored):
    assert verdicts(figures.turned(figures.person()[:, :: -1 if mirrored else 1], degrees, scale)) == [
        "person"
    ]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("step", [168, 250], ids=["touching", "apart"])
def test_each_person_of_a_row_is_read(count, step):
    readings = read_shape(figures.row(count, step))
    assert [reading.verdict for reading in readings] == ["person"] * count
    heads = sorted(centre_of(reading, "head")[0] for reading in readings)
    assert heads == pytest.approx(200 + step * np.arange(count), abs=10)


def test_head_and_torso_weigh_more_than_half_and_merged_parts_less_than_their_subparts():
    finest = ["head", "torso", *2 * ["upper_arm", "forearm", "thigh", "calf"]]
    assert sum(map(weight, finest)) == pytest.approx(1)
    assert weight("head") + weight("torso") > 0.5
    assert weight("lower") < 2 * weight("leg") < 2 * (weight("thigh") + weight("calf"))


HEADLESS = figures.astride(head=False)


def test_a_head_that_only_the_edges_show_settles_an_undecided_shape():
    assert verdicts(HEADLESS) == ["undecided"]
    (reading,) = read_shape(HEADLESS, find_edges(figures.painted(figures.astride())))
    assert reading.verdict == "person"
    assert [part.name for part in reading.recovered][:1] == ["head"]
    assert centre_of(reading, "head") == pytest.approx((200, 50), abs=12)


@pytest.mark.parametrize("density", [0, 0.3, 1])
def test_no_head_is_found_in_a_blank_or_a_noisy_picture(density):
    noise = np.random.default_rng(0).random(HEADLESS.shape) < density
    assert verdicts(HEADLESS, noise) == ["undecided"]


def assert_sound(mask):
    readings = read_shape(mask, np.roll(mask, 3) ^ mask)
    height, width = mask.shape
    for reading in readings:
        x, y, across, down = reading.box
        assert 0 <= reading.similarity <= 1
        assert 0 <= x <= x + across <= width + 1e-6
        assert 0 <= y <= y + down <= height + 1e-6
        assert all(0 <= joint.confidence <= 1 for joint in reading.joints.values())
    return readings


@pytest.mark.filterwarnings("error")
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14), fill=st.nothing()), st.integers(1, 12))
def test_any_mask_gives_a_result(cells, size):
    assert_sound(np.kron(cells, np.ones((size, size), bool)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("mask", "count"),
    [
        pytest.param(np.zeros((0, 0), bool), 0, id="no pixels"),
        pytest.param(np.zeros((50, 50), bool), 0, id="empty"),
        pytest.param(np.ones((1, 1), bool), 0, id="one pixel"),
        pytest.param(np.ones((1, 5000), bool), 0, id="hairline"),
        pytest.param(np.ones((60, 40), bool), 1, id="full"),
        pytest.param(np.pad(np.zeros((40, 40), bool), 9, constant_values=True), 1, id="ring"),
        pytest.param(figures.person()[40:300, 150:], 1, id="cut by the border"),
        pytest.param(cv2.blur(np.random.default_rng(0).random((200, 200)), (5, 5)) > 0.45, 1, id="sponge"),
    ],
)
def test_odd_masks_give_a_result(mask, count):
    assert len(assert_sound(mask)) == count


def test_arrays_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="two dimensions"):
        read_shape(np.ones((9, 9, 3), bool))
    with pytest.raises(ValueError, match="is not the mask's"):
        read_shape(np.ones((9, 9), bool), np.ones((8, 9), bool))
