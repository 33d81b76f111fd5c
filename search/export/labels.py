"""What data sets share: which pictures have labels, where each goes, and the forms of boxes and joints."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from sqlalchemy import select

from db.schema import pictures
from detector.findings import Box, Person, Record
from detector.skeleton import LIMB_JOINTS
from search.export.job import Job
from search.export.outcome import LeftOut
from search.picture import Picture

KEYPOINTS = ("nose", "left_eye", "right_eye", "left_ear", "right_ear", *LIMB_JOINTS)
"""COCO's 17, which Ultralytics uses too. Head and neck have no place among them."""

_HIDDEN, _VISIBLE = 1, 2
_LIKELY = 0.5


def require_boxes(picture: Picture) -> None:
    if picture.count is None:
        raise LeftOut("it is not yet analysed")


def require_labels(picture: Picture) -> None:
    """A trainer takes everyone without a label for background."""
    require_boxes(picture)
    if picture.presence == "unsure":
        raise LeftOut("it is unsure whether anyone is in it")
    if picture.count != len(picture.people):
        raise LeftOut(f"you counted {picture.count} in it, and it has boxes for {len(picture.people)}")


def splitter(job: Job) -> Callable[[Picture], str]:
    """Deals the pictures to `train` and `val`, near copies and stacks together. With no split, to ""."""
    if not (wanted := job.options.split):
        return lambda picture: ""
    ids = job.results.ids
    group_of = dict(zip(ids.tolist(), _groups(job)[ids].tolist(), strict=True))
    sizes, dealt = Counter(group_of.values()), Counter[str]()
    parts: dict[int, str] = {}

    def part_of(picture: Picture) -> str:
        if (group := group_of[picture.id]) not in parts:
            size = sizes[group]
            is_due = dealt["val"] + size / 2 <= wanted * (dealt.total() + size)
            is_last_chance = len(parts) == len(sizes) - 1 and len(dealt) == 1
            parts[group] = "val" if ("val" not in dealt if is_last_chance else is_due) else "train"
            dealt[parts[group]] += size
        return parts[group]

    return part_of


def _groups(job: Job) -> np.ndarray:
    """By id, a number that is shared with every picture that a chain of copies and stacks leads to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    copies = job.results.scope.caches.copies.current()["groups"]
    with job.results.store.read() as connection:
        stacked = connection.execute(
            select(pictures.c.id, pictures.c.stack).where(pictures.c.stack > 0)
        ).all()
    links = np.array(
        [*map(tuple, stacked), *zip(np.flatnonzero(copies), copies[copies > 0], strict=True), (0, 0)]
    )
    size = max(links.max(), job.results.scope.size) + 1
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), (size, size))
    return np.asarray(connected_components(graph, directed=False)[1])


def keypoints(person: Person, found: Record) -> list[tuple[float, float, int]]:
    """x, y and visibility for each of `KEYPOINTS`; zeros where it is not known."""
    face = next((face.points for face in found.faces or () if face.person == person.id), {})
    known = {
        name: (x, y, _VISIBLE if confidence >= _LIKELY and name not in person.inferred else _HIDDEN)
        for name, (x, y, confidence) in {**person.joints, **face}.items()
        if 0 <= x <= found.width and 0 <= y <= found.height
    }
    return [known.get(name, (0, 0, 0)) for name in KEYPOINTS]


def polygons(person: Person) -> list[tuple[float, ...]]:
    return [polygon for polygon in person.outline if len(polygon) >= 6]


def share(value: float, size: int) -> float:
    return min(max(value / size, 0), 1)


def centred(box: Box, width: int, height: int) -> tuple[float, float, float, float]:
    """The centre, width and height of the box's part inside the picture, as shares of the picture."""
    left, right = share(box.x, width), share(box.x + box.width, width)
    top, bottom = share(box.y, height), share(box.y + box.height, height)
    return (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
