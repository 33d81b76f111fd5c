"""Rectangles from local symmetries of edges.

A limb is roughly a cylinder, so its picture has two edges that mirror each other about an axis. For each
direction, the picture is turned until that direction is vertical; a point is then a local symmetry of some
width if there is a vertical edge half that width to its left and to its right. A run of such points is a
segment.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.assembly.segments import Points, Segments, joined, split_in_halves
from detector.boxes import Floats

_DIRECTIONS = 12
_HALF_WIDTHS = (2, 3)
"""In pixels of each level of a pyramid."""
_ASPECTS = (1.4, 2.3, 3.5, 6.0)
_LONG = 5
_MOST_A_LEVEL = (260, 340, 200, 80, 20)
_LEAST_SYMMETRY = 43
"""Out of 255."""
_HALF_EDGE = 40
"""The gradient that has half the full strength. It saturates so that faint outlines count beside stripes."""


def find_segments(layers: Floats) -> Segments:
    """Undirected segments of a picture of shape (height, width, channels), a bounded number at each scale."""
    found = []
    for level, most in enumerate(_MOST_A_LEVEL):
        strip, tops, normals = _turned_edges(edge_tensor(layers))
        runs = np.concatenate(list(_runs(strip)))
        _, row, column, length, width = runs[np.argsort(-runs[:, 0], kind="stable")[:most]].T
        along = 1j * normals[column.astype(int)]
        middle = tops[column.astype(int)] + row * along
        found.append(
            Segments(middle - along * length / 2, middle + along * length / 2, width).moved(2**level)
        )
        layers = np.asarray(cv2.pyrDown(layers), np.float32)
    return split_in_halves(joined(found), _LONG)


def edge_tensor(layers: Floats) -> Floats:
    """Each pixel's edge strength, in 0..1, times the cosine and the sine of twice its normal's angle."""
    dx, dy = cv2.Sobel(layers, cv2.CV_32F, 1, 0), cv2.Sobel(layers, cv2.CV_32F, 0, 1)
    ones = np.ones(layers.shape[2], np.float32)
    cosine, sine = (dx * dx - dy * dy) @ ones, (2 * dx * dy) @ ones
    gradient = np.sqrt(np.hypot(cosine, sine))
    scale = 1 / ((gradient + 1e-3) * (gradient + _HALF_EDGE))
    return np.asarray(cv2.merge([cosine * scale, sine * scale]), np.float32)


def _turned_edges(tensor: Floats) -> tuple[NDArray[np.uint8], Points, Points]:
    """The edges of every direction, each turned upright, side by side in one strip that is searched at once.

    Also, for each column of the strip, where its top lies in the picture and the normal of its edges.
    """
    height, width = tensor.shape[:2]
    normals = np.exp(1j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS)
    rows = int((normals.imag * width + np.abs(normals.real) * height).max()) + 1
    panels, tops = [], []
    for normal in normals:
        facing = tensor @ np.array([(normal**2).real, (normal**2).imag], np.float32)
        columns = int(abs(normal.real) * width + normal.imag * height) + 2 * max(_HALF_WIDTHS) + 1
        origin = (complex(width - 1, height - 1) - complex(columns - 1, rows - 1) * normal) / 2
        matrix = np.array([[normal.real, -normal.imag, origin.real], [normal.imag, normal.real, origin.imag]])
        edges = (np.maximum(facing, 0) * 255).astype(np.uint8)
        panels.append(
            cv2.warpAffine(edges, matrix, (columns, rows), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        )
        tops.append(origin + np.arange(columns) * normal)
    return np.hstack(panels), np.concatenate(tops), normals.repeat([len(each) for each in tops])


def _runs(edges: NDArray[np.uint8]) -> Iterator[np.ndarray]:
    """Upright runs of local symmetries, as rows of strength, row, column, length and width."""
    for half in _HALF_WIDTHS:
        left, centre, right = edges[:, : -2 * half], edges[:, half:-half], edges[:, 2 * half :]
        symmetry = cv2.addWeighted(cv2.min(left, right), 0.8, cv2.max(left, right), 0.2, 0)
        # An edge along the axis itself means stripes, or two limbs side by side.
        symmetry = cv2.addWeighted(symmetry, 1, centre, -0.3, 0)
        for aspect in _ASPECTS:
            length = int(aspect * half) * 2 + 1
            run = cv2.boxFilter(
                symmetry, cv2.CV_16U, (1, length), normalize=False, borderType=cv2.BORDER_CONSTANT
            )
            around = cv2.dilate(run, np.ones((length // 6 * 2 + 1, 3), np.uint8))
            peaks = np.flatnonzero((run == around) & (run > _LEAST_SYMMETRY * length))
            rows, columns = np.divmod(peaks, run.shape[1])
            # Chance makes short runs more often than long ones.
            strengths = run.take(peaks) * (aspect**0.25 / length)
            yield np.stack(np.broadcast_arrays(strengths, rows, columns + half, length, 2 * half), axis=1)
