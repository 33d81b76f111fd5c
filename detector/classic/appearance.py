"""How much each segment looks like each part, from the skin, edges and figure in and around it."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from detector.assembly.labels import KIND_OF_LABEL
from detector.assembly.segments import Candidates, Segments, joined, sample
from detector.boxes import Floats
from detector.classic.symmetries import edge_tensor, find_segments
from detector.classic.views import FIGURE, FULL, LUMA, SKIN, View
from detector.perceptron import Perceptron

WEIGHTS = Path(__file__).with_name("appearance.npz")
_ALONG = np.array([-0.5, -0.05, 0.2, 0.5, 0.8, 1.05, 1.5], np.float32)
_ACROSS = np.array([-1, -0.5, 0, 0.5, 1], np.float32)
_LEAST_ODDS = -2.5


def find_candidates(view: View) -> Candidates:
    segments, features = describe_segments(view)
    appearance = _shipped().outputs(features)[:, KIND_OF_LABEL]
    kept = (appearance > _LEAST_ODDS).any(axis=1)
    return Candidates(segments[kept], np.where(appearance > _LEAST_ODDS, appearance, -np.inf)[kept])


def describe_segments(view: View) -> tuple[Segments, Floats]:
    """The view's segments, each in both directions, and a row of features for each."""
    found = find_segments(view.layers)
    segments = joined([found, found.reversed()])
    grid = _sample_grids(view, found)
    # Seen from its other end, a segment's grid is turned by half a circle.
    grids = np.concatenate([grid, grid[:, ::-1]]).reshape(len(segments), grid.shape[1] * grid.shape[2])
    return segments, np.hstack([grids, _placement(view, segments)], dtype=np.float32)


def _sample_grids(view: View, segments: Segments) -> Floats:
    """For each segment and grid point: skin, figure, edges along the axis, and change from its colour."""
    points = segments.points(_ALONG.repeat(len(_ACROSS)), np.tile(_ACROSS, len(_ALONG)))
    samples = np.zeros((*points.shape, 7), np.float32)
    levels = np.log2(segments.width / 5).round().clip(0).astype(int)
    layers = view.layers
    for level in range(levels.max(initial=-1) + 1):
        maps = np.dstack([layers, edge_tensor(layers)])
        samples[levels == level] = sample(maps, points[levels == level] / np.float32(2**level))
        layers = np.asarray(cv2.pyrDown(layers), np.float32)
    doubled = ((segments.axis / segments.length) ** 2)[:, None]
    edges = -(samples[..., 5] * doubled.real + samples[..., 6] * doubled.imag)
    change = samples[..., :3] - samples[:, points.shape[1] // 2, None, :3]
    distance = np.abs(change) @ np.ones(3, np.float32)
    channels = samples[..., SKIN] / FULL, samples[..., FIGURE] / FULL, edges, distance / (distance + 40)
    return np.stack([*channels, np.tanh(change[..., LUMA] / 60)], axis=2)


def _placement(view: View, segments: Segments) -> Floats:
    """Shape and direction, and size and place within the figure, if there is one."""
    direction = segments.axis / segments.length
    size = max(view.layers.shape[:2])
    columns = [
        np.log(segments.length / size),
        np.log(segments.width / size),
        direction.imag,
        np.abs(direction.real),
    ]
    moments = cv2.moments(np.ascontiguousarray(view.layers[..., FIGURE]))
    mass = moments["m00"] + 1e-6
    spread = np.sqrt((moments["mu20"] + moments["mu02"]) / mass) + 1
    stretch = complex(moments["mu20"] - moments["mu02"], 2 * moments["mu11"]) / mass / spread**2
    centre = (complex(moments["m10"], moments["m01"]) / mass - segments.middle) / direction / spread
    within = [
        centre.real,
        np.abs(centre.imag),
        (stretch / direction**2).real,
        np.log(segments.width / spread),
    ]
    flags = [np.full(len(segments), flag) for flag in (view.figure is None, view.monochrome)]
    return np.stack([*columns, *(each * (view.figure is not None) for each in within), *flags], axis=1)


@cache
def _shipped() -> Perceptron:
    with np.load(WEIGHTS) as arrays:
        return Perceptron.from_arrays(arrays)
