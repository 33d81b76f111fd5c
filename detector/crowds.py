"""A closer look at a picture with many small people, at a bounded cost."""

import numpy as np

from detector.faces import Heads
from detector.networks.detections import Detections
from detector.networks.labels import PERSON
from detector.networks.windows import Window, grid

SEVERAL = 10
"""From this many boxes, one search of the whole picture for heads costs less than a look into each."""
GROUP_SIDE, CROWD_SIDE = 512, 1536
"""The long side of that search, and the most for a second one in a crowd."""
_MANY = 15
_TOO_MANY = 18
"""From this many heads the box detector misses people, or joins them."""
_A_WINDOW = 9
_MOST_WINDOWS = 16
_LIKELY = 0.4
_CLEAR_HEAD = 22
"""In pixels."""


def is_crowd(seen: Detections, heads: Heads) -> bool:
    people = seen.scores[seen.labels == PERSON].sum()
    return len(heads.boxes) > 0 and max(people, heads.head_scores.sum()) >= _MANY


def crowd_side(heads: Heads, size: tuple[int, int]) -> int:
    """At which the smaller heads show clearly."""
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
