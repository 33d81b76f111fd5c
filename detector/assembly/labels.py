"""The body parts with which a segment may be labelled: the paper's nine, and the head."""

from detector.skeleton import BONES

_ENDING_IN = {"elbow": "upper_arm", "wrist": "lower_arm", "knee": "upper_leg", "ankle": "lower_leg"}

PARTS = {
    "torso": ("neck", "pelvis"),
    "head": ("chin", "head_top"),
    **{
        far.replace(end, kind): (near, far)
        for end, kind in _ENDING_IN.items()
        for near, far in BONES
        if end in far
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

KINDS = ("torso", "head", *_ENDING_IN.values())
KIND_OF_LABEL = tuple(next(row for row, kind in enumerate(KINDS) if name.endswith(kind)) for name in NAMES)

MISSING = -1
"""Stands in a labeling for the segment of a part that is hidden or out of frame."""
