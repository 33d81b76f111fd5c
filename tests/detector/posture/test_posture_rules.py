import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.findings import Box, Joint, Person
from detector.posture import with_posture
from detector.skeleton import JOINTS, MIRRORED

UPRIGHT = {
    "head_top": (0, 0),
    "neck": (0, 25),
    **{
        f"{side}_{joint}": (sign * x, y)
        for side, sign in (("left", 1), ("right", -1))
        for joint, (x, y) in {
            "shoulder": (18, 32),
            "elbow": (22, 62),
            "wrist": (22, 90),
            "hip": (11, 88),
            "knee": (11, 130),
            "ankle": (11, 172),
        }.items()
    },
}


def both(**places):
    return {f"{side}_{joint}": at for joint, at in places.items() for side in ("left", "right")}


def without(*kinds):
    return {name: at for name, at in UPRIGHT.items() if not name.endswith(kinds)}


FIGURES = {
    ("standing",): UPRIGHT,
    ("standing", "striding"): UPRIGHT | {"left_ankle": (50, 160), "right_ankle": (-45, 160)},
    ("standing", "arms-raised"): UPRIGHT | {"left_elbow": (25, 5), "left_wrist": (25, -22)},
    ("standing", "arms-out"): UPRIGHT | {"left_elbow": (48, 33), "left_wrist": (76, 33)},
    ("sitting",): UPRIGHT | both(knee=(42, 90), ankle=(42, 132)),
    ("crouching",): UPRIGHT | both(knee=(40, 78), ankle=(10, 106)),
    ("bending",): UPRIGHT | both(shoulder=(54, 76), elbow=(54, 106), wrist=(54, 134)),
    ("lying",): {name: (y, x) for name, (x, y) in UPRIGHT.items()},
    ("upside-down",): {name: (x, 172 - y) for name, (x, y) in UPRIGHT.items()},
    (): without("knee", "ankle"),
}


def described(figure, picture_height=200, **more):
    joints = {name: Joint(x, y, 1) for name, (x, y) in figure.items()}
    box = Box(0, 0, 60, max(y for _, y in figure.values()))
    return with_posture(Person(box, 1, joints, **more), (300, picture_height), None)


@pytest.mark.parametrize("poses", FIGURES, ids=" ".join)
@given(scale=st.floats(0.3, 30), shift=st.floats(0, 5000), is_mirrored=st.booleans())
def test_a_pose_has_its_words_at_any_size_and_place_and_in_a_mirror(poses, scale, shift, is_mirrored):
    names = dict(zip(JOINTS, (JOINTS[row] for row in MIRRORED) if is_mirrored else JOINTS, strict=True))
    figure = {
        names[name]: ((-x if is_mirrored else x) * scale + shift, y * scale + shift)
        for name, (x, y) in FIGURES[poses].items()
    }
    assert described(figure).poses == poses


def test_guessed_legs_are_no_evidence():
    assert described(UPRIGHT, inferred=tuple(both(knee=0, ankle=0))).poses == ()


@pytest.mark.parametrize(
    ("figure", "picture_height", "shot"),
    [
        (UPRIGHT, 200, "full"),
        (UPRIGHT, 688, "full"),
        (UPRIGHT, 689, "distant"),
        (without("ankle"), 131, "half"),
        (without("ankle"), 300, None),
        (without("wrist", "hip", "knee", "ankle"), 63, "close-up"),
        (without("head_top", "neck"), 200, None),
    ],
)
def test_the_shot_is_what_the_picture_leaves_of_the_body(figure, picture_height, shot):
    assert described(figure, picture_height).shot == shot


def test_someone_too_small_for_joints_is_still_distant():
    person = with_posture(Person(Box(5, 5, 12, 30), 1), (640, 480), None)
    assert (person.shot, person.poses, person.view) == ("distant", (), None)


@given(st.dictionaries(st.sampled_from(JOINTS), st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_no_jumble_of_joints_both_stands_and_sits_or_lies(figure):
    assert len({"standing", "sitting", "lying", "crouching"} & {*described(figure).poses}) <= 1
