"""The neural engine's segments: each way to span a part between the peaks of its joints."""

from itertools import product

import cv2
import numpy as np

from detector.assembly.labels import LABELS, PARTS
from detector.assembly.peaks import JOINT_OF_PEAK, Peaks
from detector.assembly.segments import Candidates, Flags, Indices, Points, Segments, sample
from detector.boxes import Floats
from detector.networks.body.peaks import PEAKS
from detector.skeleton import JOINTS

_ENDS = {name: ((near,), (far,)) for name, (near, far) in PARTS.items()} | {
    "torso": (("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")),
    "head": (("neck",), ("head_top",)),
}
"""Each end of a part lies in the middle of these joints."""
_SHARES = np.array([[[(j in end) / len(end) for j in JOINTS] for end in ends] for ends in _ENDS.values()])
NEEDS: Flags = _SHARES.sum(axis=1) > 0
"""By label and joint."""

_SPANS = [
    (label, peaks)
    for label in LABELS
    for peaks in product(*(np.flatnonzero(joint == JOINT_OF_PEAK) for joint in np.flatnonzero(NEEDS[label])))
]
LABEL_OF_SPAN = np.array([label for label, _ in _SPANS])
USES = np.array([np.bincount(peaks, minlength=len(JOINT_OF_PEAK)) for _, peaks in _SPANS], np.float32)
"""By span and peak."""
_MIXES = (_SHARES[LABEL_OF_SPAN][..., JOINT_OF_PEAK] * USES[:, None]).astype(np.float32)
_DISAGREEMENTS = np.where(
    NEEDS[LABEL_OF_SPAN].astype(int) @ NEEDS[LABEL_OF_SPAN].T > USES @ USES.T,
    np.float32(np.inf),
    np.float32(0),
)
"""No body holds two spans that put one joint in two places."""
FAR_ENDS = _SHARES[:, 1] == 1
"""By label and joint. The torso has none."""
_FAR_PEAKS = USES * FAR_ENDS[LABEL_OF_SPAN][:, JOINT_OF_PEAK]

_MOST_TORSOS = 6
_SHORTEST = 0.5
"""In pixels. Two joints may coincide, but a segment needs a direction."""

_WIDEST = np.array([1.0, 0.6, 0.3, 0.3, 0.25, 0.25, 0.42, 0.42, 0.32, 0.32], np.float32)
"""For each label, in torso lengths. A limb in front of the body has the body's width on the mask."""
_NARROWEST = 0.3
"""As a share of the widest."""
_ALONG, _ACROSS = np.repeat([0.3, 0.5, 0.7], 3), np.tile([-0.2, 0, 0.2], 3)


def span_segments(peaks: Peaks, spans: Indices) -> Segments:
    ends = (_MIXES[spans] * peaks.places).sum(axis=2).T
    ends[1, np.abs(ends[1] - ends[0]) < _SHORTEST / 2] += _SHORTEST * 1j
    start, end = peaks.on_grid(ends)
    widths = widths_on_mask(peaks.sight.mask, start, end, LABEL_OF_SPAN[spans], peaks.torso / peaks.cell)
    return Segments(ends[0], ends[1], widths * np.float32(peaks.cell))


def span_looks(looks: Floats, offered: Flags) -> Floats:
    """Each span's appearance from its peaks'; -inf if one of them is not offered.

    A part looks as good as its weakest joint. What a peak falls short of its joint's best is shared among
    the parts that meet in it, so that a whole labeling pays it once.
    """
    best = looks.reshape(-1, PEAKS).max(axis=1)
    possible = ~(NEEDS @ (offered.reshape(-1, PEAKS).sum(axis=1) == 0))
    shortfalls = (looks - best[JOINT_OF_PEAK]) / np.maximum(NEEDS[possible].sum(axis=0), 1)[JOINT_OF_PEAK]
    weakest = np.where(NEEDS, best, np.inf).min(axis=1)
    return np.where(USES @ ~offered, -np.inf, USES @ shortfalls + weakest[LABEL_OF_SPAN]).astype(np.float32)


def span_candidates(
    peaks: Peaks, looks: Floats, offered: Flags, clashes: Floats
) -> tuple[Candidates, Indices]:
    """The candidates, and which span each is. `clashes` is what it costs to end two parts in two peaks."""
    odds = span_looks(looks, offered)
    # The torso's spans come first. It has four joints, so far more of them than any other part.
    odds[np.argsort(-odds[: PEAKS**4], kind="stable")[_MOST_TORSOS:]] = -np.inf
    spans = np.flatnonzero(odds > -np.inf)
    appearance = np.full((len(spans), len(LABELS)), -np.inf, np.float32)
    appearance[np.arange(len(spans)), LABEL_OF_SPAN[spans]] = odds[spans]
    far = _FAR_PEAKS[spans]
    costs = _DISAGREEMENTS[spans].take(spans, axis=1) + far @ clashes @ far.T
    return Candidates(span_segments(peaks, spans), appearance, costs), spans


def widths_on_mask(mask: Flags, start: Points, end: Points, labels: Indices, torso_length: float) -> Floats:
    """Twice the depth of each axis inside the mask. Everything is in the mask's pixels."""
    framed = cv2.copyMakeBorder(mask.astype(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    depth = np.asarray(cv2.distanceTransform(framed, cv2.DIST_L2, 3), np.float32)
    widest = _WIDEST[labels] * np.float32(torso_length)
    depths = sample(depth, Segments(start, end, widest).points(_ALONG, _ACROSS) + np.complex64(1 + 1j))
    median = np.sort(depths.reshape(-1, 3, 3).max(axis=2))[:, 1]
    return np.asarray(np.minimum(np.maximum(2 * median, _NARROWEST * widest), widest))
