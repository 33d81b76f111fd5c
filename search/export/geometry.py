"""People's boxes and joints in the forms that label formats share."""

from detector.findings import Box, Person

KEYPOINTS = (
    "nose",
    *(
        f"{side}_{joint}"
        for joint in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in ("left", "right")
    ),
)
"""COCO's 17, which Ultralytics uses too. The face's five are never known, and head and neck have no place."""

_VISIBLE = 2


def keypoints(person: Person) -> list[tuple[float, float, int]]:
    """x, y and visibility for each of `KEYPOINTS`; zeros where it is not known."""
    joints = map(person.joints.get, KEYPOINTS)
    return [(joint.x, joint.y, _VISIBLE) if joint else (0, 0, 0) for joint in joints]


def share(value: float, size: int) -> float:
    return min(max(value / size, 0), 1)


def centred(box: Box, width: int, height: int) -> tuple[float, float, float, float]:
    """The centre, width and height of the box's part inside the picture, as shares of the picture."""
    left, right = share(box.x, width), share(box.x + box.width, width)
    top, bottom = share(box.y, height), share(box.y + box.height, height)
    return (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
