import numpy as np
import pytest

from detector.findings import Box, Findings, Person, Thing
from detector.space import empty_thirds

SKY = np.full((300, 450, 3), (120, 160, 220), np.uint8)
REACHING = Person(
    Box(160, 20, 220, 270),
    1,
    outline=((160, 20, 290, 20, 290, 90, 380, 90, 380, 99, 290, 99, 290, 290, 160, 290),),
)


@pytest.mark.parametrize(
    ("found", "free"),
    [
        ({}, ("left", "right", "top")),
        ({"people": (Person(Box(320, 120, 80, 170), 1),)}, ("left", "top")),
        ({"people": (Person(Box(148, 20, 150, 270), 1),)}, ("left", "right")),
        ({"objects": (Thing("kite", Box(20, 20, 12, 12), 1),)}, ("left", "right", "top")),
        ({"objects": (Thing("vase", Box(20, 20, 120, 200), 1),)}, ("right",)),
        ({"objects": (Thing("bed", Box(0, 0, 450, 300), 1),)}, ("left", "right", "top")),
        ({"people": (REACHING,)}, ("left", "right")),
    ],
)
def test_a_third_with_a_person_or_a_large_object_is_no_space(found, free):
    assert empty_thirds(SKY, Findings(450, 300, **found)) == free


def test_a_horizon_and_grass_leave_space_and_a_busy_pattern_does_not():
    picture = SKY.copy()
    picture[200:] = np.random.default_rng(0).integers(0, 160, (100, 450, 1))
    picture[110:, 300:][(np.indices((190, 150)) // 15).sum(axis=0) % 2 == 0] = 255
    assert empty_thirds(picture, Findings(450, 300)) == ("left", "top")
