"""Step 4: regrouping the parts that the cuts over-segmented."""

import numpy as np

from detector.silhouette.contour import Floats, Indices, Mask, norm
from detector.silhouette.cuts import SMALLEST_PART, Cut

_STUBBY = 0.22  # A part's area over the square of its longest cut.


def nesting(cuts: list[Cut], count: int) -> Mask:
    """Entry i, j says whether what cut i cuts off holds what cut j does. Each holds itself."""
    starts, ends = np.array([cut[:2] for cut in cuts], dtype=int).reshape(-1, 2).T
    spans = (ends - starts) % count
    holds: Mask = (starts - starts[:, None]) % count + spans <= spans[:, None]
    return holds


def parents(holds: Mask) -> Indices:
    """For cuts by falling area: the next cut towards the shape's core, or -1."""
    order = np.arange(len(holds))
    above: Indices = np.where(np.triu(holds, 1), order[:, None], -1).max(axis=0, initial=-1)
    return above


def group_parts(points: Floats, cuts: list[Cut]) -> list[Cut]:
    """The cuts that remain, by falling area, when no part is a mere slice of its neighbour.

    A slice between two cuts is no part in its own right. It joins the neighbour across its longer cut,
    and the largest parts are grouped first.
    """
    cuts = sorted(cuts, key=lambda cut: -cut.area)
    lengths = [float(norm(points[cut.start] - points[cut.end])) for cut in cuts]
    above = dict(enumerate(parents(nesting(cuts, len(points))).tolist()))
    while (needless := _first_slice(cuts, lengths, above)) is not None:
        parent = above.pop(needless)
        above = {cut: parent if other == needless else other for cut, other in above.items()}
    return [cuts[index] for index in above]


def _first_slice(cuts: list[Cut], lengths: list[float], above: dict[int, int]) -> int | None:
    for index in above:
        inner = [cut for cut, parent in above.items() if parent == index]
        area = cuts[index].area - sum(cuts[cut].area for cut in inner)
        longest = max([index, *inner], key=lengths.__getitem__)
        # Where limbs fork, the part between their cuts is small by nature.
        if len(inner) == 1 and area < max(SMALLEST_PART / 2, _STUBBY * lengths[longest] ** 2):
            return longest
    return None
