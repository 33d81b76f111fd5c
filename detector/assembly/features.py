"""Kinematic features of one, two or three segments, invariant to translation, rotation and scale."""

import numpy as np

from detector.assembly.segments import Segments
from detector.boxes import Floats

Group = tuple[int, ...]
"""The labels on whose segments some features depend."""


def measure(*parts: Segments) -> Floats:
    """The features of one group, stacked along a new first axis."""
    if len(parts) == 1:
        return np.array([np.log(parts[0].length / parts[0].width)])
    return _of_two(*parts) if len(parts) == 2 else _of_three(*parts)


def _of_two(first: Segments, second: Segments) -> Floats:
    per_axis = 1 / first.axis
    turn, place = second.axis * per_axis, (second.start - first.start) * per_axis
    ratio = np.abs(turn)
    both_lengths = 1 + ratio
    return np.array(
        [
            turn.real / ratio,  # An angle as cosine and sine has no seam for a bound to straddle.
            turn.imag / ratio,
            np.log(ratio),
            np.log(second.width / first.width),
            place.real / both_lengths,
            place.imag / both_lengths,
            np.abs(place) / both_lengths,
            np.abs(place - 1) / both_lengths,
            np.abs(place + turn - 1) / both_lengths,
        ]
    )


def _of_three(base: Segments, first: Segments, second: Segments) -> Floats:
    per_axis = 1 / base.axis
    apart = (second.start - first.start) * per_axis
    between = ((first.start + second.start) / 2 - base.start) * per_axis
    gap = np.abs((second.start - first.end) * per_axis)
    return np.array([np.abs(apart.real), np.abs(apart.imag), between.real, np.abs(between.imag), gap])
