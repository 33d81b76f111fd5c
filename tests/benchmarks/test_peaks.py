import pytest

from devtools.body_figures import limb_outcome

OWN = {"left_wrist": (0, 0), "right_wrist": (100, 0)}
OTHERS = [{"right_wrist": (200, 0)}, {"left_wrist": (3, 0)}]


@pytest.mark.parametrize(
    ("left", "right", "outcome"),
    [
        (0, 100, "other"),
        (100, 100, "twice"),
        (100, 0, "other"),
        (200, 100, "wrong person"),
        (50, 100, "other"),
    ],
)
def test_a_limb_is_misplaced_only_on_its_twin_or_on_someone_else(left, right, outcome):
    found = {"left_wrist": (left, 0), "right_wrist": (right, 0)}
    assert limb_outcome(("left_elbow", "left_wrist"), found, OWN, OTHERS, 10) == outcome


def test_a_limb_that_is_left_out_is_not_counted_as_reported():
    assert limb_outcome(("left_elbow", "left_wrist"), {}, OWN, OTHERS, 10) is None
