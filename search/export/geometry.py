"""People's boxes and joints in the forms that label formats share."""

from detector.findings import Box, Person
from detector.skeleton import LIMB_JOINTS

KEYPOINTS = ("nose", "left_eye", "right_eye", "left_ear", "right_ear", *LIMB_JOINTS)
"""COCO's 17, which Ultralytics uses too. The face's five are never known, and head and neck have no place."""

_HIDDEN, _VISIBLE = 1, 2
_LIKELY = 0.5


def keypoints(person: Person) -> list[tuple[float, float, int]]:
    """x, y and visibility for each of `KEYPOINTS`; zeros where it is not known."""
    known = {
        name: (x, y, _VISIBLE if confidence >= _LIKELY and name not in person.inferred else _HIDDEN)
        for name, (x, y, confidence) in person.joints.items()
    }
    return [known.get(name, (0, 0, 0)) for name in KEYPOINTS]


def share(value: float, size: int) -> float:
    return min(max(value / size, 0), 1)


def centred(box: Box, width: int, height: int) -> tuple[float, float, float, float]:
    """The centre, width and height of the box's part inside the picture, as shares of the picture."""
    left, right = share(box.x, width), share(box.x + box.width, width)
    top, bottom = share(box.y, height), share(box.y + box.height, height)
    return (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
