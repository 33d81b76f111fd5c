"""A closer look at a picture with many small people, at a bounded cost."""

import numpy as np
from numpy.typing import NDArray

from detector.faces import FaceFinder, Heads
from detector.networks.detections import Detections
from detector.networks.labels import PERSON
from detector.networks.windows import Window, grid

SUSPECTED = 0.2
"""From this score a box is searched for a head."""
MANY, SEVERAL = 15, 11
"""With so many people, or so many heads in their boxes, all of the picture is searched for heads."""
GROUP_SIDE, CROWD_SIDE = 512, 2048
"""The long side of that search, and the most for a second one in a crowd."""
_SAMPLED_SIDE = 1024
_DENSE = 19
"""Fewer people are not worth a search at `CROWD_SIDE`, which costs as much as the rest of the analysis."""
_A_SUSPECT, _A_SAMPLED = 0.75, 6
"""How many people a suspected box stands for, and a head in the sample at the least."""
_TOO_MANY = 18
"""From this many heads the box detector misses people, or joins them."""
_A_WINDOW = 9
_MOST_WINDOWS = 16
_LIKELY = 0.4
_CLEAR_HEAD = 16
"""In pixels."""


def rough_count(faces: FaceFinder, seen: Detections, detail: NDArray[np.uint8]) -> float:
    """From the boxes, or from the heads in a sample of the middle.

    The box detector doubts each member of a dense crowd, or takes them all for one person or a pattern.
    """
    scores = seen.scores[seen.labels == PERSON]
    middle = detail[tuple(slice(2 * side // 5, 3 * side // 5 + 1) for side in detail.shape[:2])]
    sample = faces.look(middle, min(1, _SAMPLED_SIDE / max(detail.shape))).head_scores.sum()
    return float(max(scores.sum(), _A_SUSPECT * np.count_nonzero(scores >= SUSPECTED), _A_SAMPLED * sample))


def crowd_side(people: float, heads: Heads, size: tuple[int, int]) -> int | None:
    """The long side at which a crowd's smaller heads show clearly. None if there is no crowd."""
    found = heads.head_scores.sum()
    if max(people, found) < MANY:
        return None
    if found < people / 2:  # Most were too small to be seen at all.
        return CROWD_SIDE if people >= _DENSE else _SAMPLED_SIDE
    small = np.quantile(heads.boxes[:, 3], 0.25).clip(min=1)
    return int(np.clip(max(size) * _CLEAR_HEAD / small, GROUP_SIDE, CROWD_SIDE))


def crowd_windows(heads: Heads, size: tuple[int, int]) -> list[Window]:
    """Enough for a few people each, overlapping by about one person. None if the crowd is small."""
    bodies = heads.bodies[heads.head_scores >= _LIKELY] / (size * 2)
    if len(bodies) < _TOO_MANY:
        return []
    wanted = min(_MOST_WINDOWS, len(bodies) / _A_WINDOW)
    margins = (0.6 * np.quantile(bodies[:, 2:], 0.75, axis=0)).clip(0.02, 0.25)
    columns = round(np.clip(np.sqrt(wanted * size[0] / size[1]), 1, _MOST_WINDOWS))
    rows = min(_MOST_WINDOWS // columns, max(1, round(wanted / columns)))
    return grid((columns, rows), (margins[0], margins[1]))


def merged(whole: Detections, windows: list[Window], close: list[Detections]) -> Detections:
    """The windows' people, and from the whole picture the objects and whoever is too large for a window."""
    replaced, parts = np.zeros(len(whole.boxes), bool), []
    for window, seen in zip(windows, map(Window.place, windows, close), strict=True):
        replaced |= window.owns(whole.boxes) & window.holds(whole.boxes) & (whole.labels == PERSON)
        parts.append(seen._replace(scores=seen.scores * window.holds(seen.boxes) * (seen.labels == PERSON)))
    return Detections.joined([whole._replace(scores=whole.scores * ~replaced), *parts])
