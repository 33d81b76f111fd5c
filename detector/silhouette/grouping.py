"""Step 4: regrouping the parts that the cuts over-segmented."""

from math import dist

import numpy as np

from detector.boxes import Floats
from detector.silhouette.cuts import SMALLEST_PART, Cut
from detector.silhouette.geometry import Indices, Mask

_STUBBY = 0.22  # A part's area over the square of its longest cut.


def cut_ends(cuts: list[Cut]) -> Indices:
    """The starts in one row and the ends in another."""
    return np.array([cut[:2] for cut in cuts], dtype=int).reshape(-1, 2).T


def nesting(cuts: list[Cut], count: int) -> Mask:
    """Entry i, j says whether what cut i cuts off holds what cut j does. Each holds itself."""
    starts, ends = cut_ends(cuts)
    spans = (ends - starts) % count
    holds: Mask = (starts - starts[:, None]) % count + spans <= spans[:, None]
    return holds


def parents(holds: Mask) -> Indices:
    """For cuts by falling area: the next cut towards the shape's core, or -1."""
    order = np.arange(len(holds))
    above: Indices = np.where(holds & (order[:, None] < order), order[:, None], -1).max(axis=0, initial=-1)
    return above


def group_parts(points: Floats, cuts: list[Cut]) -> list[Cut]:
    """The cuts that remain, by falling area, when no part is a mere slice of its neighbour.

    A slice between two cuts is no part in its own right. It joins the neighbour across its longer cut,
    and the largest parts are grouped first.
    """
    cuts = sorted(cuts, key=lambda cut: -cut.area)
    lengths = list(map(dist, *points[cut_ends(cuts)].tolist()))
    above = dict(enumerate(parents(nesting(cuts, len(points))).tolist()))
    while (needless := _first_slice(cuts, lengths, above)) is not None:
        parent = above.pop(needless)
        above = {cut: parent if other == needless else other for cut, other in above.items()}
    return [cuts[index] for index in above]


def _first_slice(cuts: list[Cut], lengths: list[float], above: dict[int, int]) -> int | None:
    inside: dict[int, list[int]] = {}
    for cut, parent in above.items():
        inside.setdefault(parent, []).append(cut)
    for index in above:
        # Where limbs fork, the part between their cuts is small by nature.
        if len(inner := inside.get(index, [])) != 1:
            continue
        longest = inner[0] if lengths[inner[0]] > lengths[index] else index
        if cuts[index].area - cuts[inner[0]].area < max(SMALLEST_PART / 2, _STUBBY * lengths[longest] ** 2):
            return longest
    return None
