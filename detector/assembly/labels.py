"""The body parts with which a segment may be labelled: the paper's nine, and the head."""

PARTS = {
    "torso": ("neck", "pelvis"),
    "head": ("chin", "head_top"),
    **{
        f"{side}_{part}": (f"{side}_{start}", f"{side}_{end}")
        for part, start, end in (
            ("upper_arm", "shoulder", "elbow"),
            ("lower_arm", "elbow", "wrist"),
            ("upper_leg", "hip", "knee"),
            ("lower_leg", "knee", "ankle"),
        )
        for side in ("left", "right")
    },
}
"""Each part with the points between which its segment runs. A label is an index into these."""

NAMES = tuple(PARTS)
LABELS = range(len(NAMES))
TORSO, HEAD = 0, 1
ARMS = ((2, 4), (3, 5))
LEGS = ((6, 8), (7, 9))
"""Left, then right; each as its upper and its lower part."""
LIMBS = ARMS + LEGS
MIRRORED = (0, 1, 3, 2, 5, 4, 7, 6, 9, 8)

MISSING = -1
"""Stands in a labeling for the segment of a part that is hidden or out of frame."""
LEAST_PARTS = 4
"""A person needs a torso and three more parts."""
