"""What the posture classifier knows of a person."""

from itertools import pairwise

import cv2
import numpy as np

from detector.boxes import Floats
from detector.findings import Box
from detector.networks.body.crops import MASK_STRIDE
from detector.networks.body.sight import BodySight
from detector.networks.shapes import GATE_BLOCKS, GRID, WIDTH
from detector.skeleton import BONES, JOINTS, SIDES

_BLOCK = GATE_BLOCKS.index(8)
"""Later blocks of the picture tower tell no more about posture, and earlier ones less."""
_CELLS = 6
"""The mask is taken as this many cells each way across the box."""
_ROW = {name: row for row, name in enumerate(JOINTS)}
_SPANS = (
    *BONES,
    *(
        (f"{side}_{near}", far if far in _ROW else f"{side}_{far}")
        for near, far in (("shoulder", "wrist"), ("hip", "ankle"), ("wrist", "head_top"))
        for side in SIDES
    ),
    *((f"left_{joint}", f"right_{joint}") for joint in ("wrist", "knee", "ankle")),
)
_NEAR, _FAR = np.array([[_ROW[name] for name in span] for span in _SPANS]).T
_BREADTHS = [_SPANS.index((f"left_{joint}", f"right_{joint}")) for joint in ("shoulder", "hip")]
_SIDED = slice(3, -3)
"""These spans come in pairs, left and then right."""
_HINGES = (("shoulder", "elbow", "wrist"), ("shoulder", "hip", "knee"), ("hip", "knee", "ankle"))
_UPPER, _LOWER = np.array(
    [
        [_SPANS.index((f"{side}_{near}", f"{side}_{far}")) for near, far in pairwise(hinge)]
        for hinge in _HINGES
        for side in SIDES
    ]
).T
_SHOULDERS, _HIPS = ([_ROW[f"{side}_{joint}"] for side in SIDES] for joint in ("shoulder", "hip"))
_DEPTHS = np.array([2, 2.5, 3, 4, 6])
"""How far a person may reach below their brow, in heights of their face."""
_FACE_MEASURES = 13 + len(_DEPTHS)
_HEAD, _NECK = _ROW["head_top"], _ROW["neck"]


def appearance(box: Box, picture_size: tuple[int, int], patches: Floats) -> Floats:
    """The picture tower's mean patch in the upper and in the lower half of the box.

    It knows a bed, a saddle or a chair when it sees one, which joints cannot.
    """
    x, y, width, height = np.divide(box, picture_size * 2) * GRID
    edges = np.arange(GRID + 1)
    across, upper, lower = (
        np.diff(edges.clip(start, start + extent)) / max(extent, 1e-6)
        for start, extent in ((x, width), (y, height / 2), (y + height / 2, height / 2))
    )
    shares = (np.stack([upper, lower])[..., None] * across).reshape(2, -1).astype(np.float32)
    return (shares @ patches[:, _BLOCK * WIDTH : (_BLOCK + 1) * WIDTH]).ravel()


def geometry(sight: BodySight) -> Floats:
    """Where the joints are, how the limbs point and bend, and how the box is filled and framed.

    Each measure fades with the chance that its joints are out of view.
    """
    corner, extent = np.array(sight.box[:2]), np.maximum(sight.box[2:], 1)
    offsets, seen = sight.peaks[:, 0, :2] - corner - extent / 2, 1 - sight.absent
    points = offsets @ (1, 1j) / extent.max()
    spans, span_seen = points[_FAR] - points[_NEAR], np.minimum(seen[_FAR], seen[_NEAR])
    directions = spans / (abs(spans) + 0.02) * span_seen

    shoulders, head = points[_SHOULDERS].sum() / 2, abs(points[_HEAD] - points[_NECK]) * seen[_HEAD]
    trunk = (points[_HIPS].sum() / 2 - shoulders) * min(seen[_HIPS].max(), seen[_SHOULDERS].max())
    unit = max(abs(trunk), 1.3 * head, 0.1)
    down = shoulders - points[_HEAD] + trunk
    down /= abs(down) + 1e-6
    reaches = spans / unit * span_seen
    breadths = (reaches[_BREADTHS] / (down + 1e-6)).imag.clip(-1, 1)
    across, drops = abs(reaches.real).clip(max=2), reaches.imag.clip(-2, 2)
    bends = (directions[_UPPER] * directions[_LOWER].conj()).real
    # No word cares which arm is raised, so each pair is given as its smaller and its larger.
    pairs = np.concatenate([across[_SIDED], drops[_SIDED], directions.imag[_SIDED], bends]).reshape(-1, 2)
    margins = np.concatenate([corner, sight.picture_size - corner - extent]).clip(min=0) / extent.max()
    measures = (
        (offsets / extent * seen[:, None]).ravel(),
        seen,
        sight.peaks[:, 0, 2],
        directions.real,
        directions.imag,
        abs(spans) * span_seen,
        np.sort(pairs).ravel(),
        across[_SIDED.stop :],
        breadths,
        abs(breadths),
        np.tanh(4 * breadths),
        (down.imag, abs(down.real), head, unit, np.log(extent[0] / extent[1])),
        np.exp(-40 * margins),
        _filling(sight).ravel(),
        _face(sight),
    )
    return np.concatenate(measures, dtype=np.float32)


def _face(sight: BodySight) -> Floats:
    """Its size is the scale of the shot, and its points give the view. A mirror changes none."""
    if (head := sight.head) is None:
        return np.zeros(_FACE_MEASURES)
    (_, top, width, height), (x, y, shown) = head.boxes, head.points.T
    height = max(height, 1)
    below = (sight.box.y + sight.box.height - top) / height
    sizes = np.log(np.clip([below, sight.box.width / height, sight.picture_size[1] / height], 0.5, 12))
    turn = abs(x[0] - head.boxes[0] - width / 2) / height, abs(x[1] - x[2]) / height, (y[0] - top) / height
    shown = shown[0], *sorted(shown[1:3]), *sorted(shown[3:])
    return np.array([head.head_scores, head.scores, *sizes, *np.tanh(_DEPTHS - below), *turn, *shown])


def _filling(sight: BodySight) -> Floats:
    start = (np.multiply(sight.box[:2], sight.frame.scale) + sight.frame.shift) / MASK_STRIDE
    end = start + np.multiply(sight.box[2:], sight.frame.scale / MASK_STRIDE)
    inside = sight.person[int(start[1]) : int(end[1]) + 1, int(start[0]) : int(end[0]) + 1]
    return np.asarray(cv2.resize(inside, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA), np.float32)
