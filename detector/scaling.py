"""Findings in the pixels of the same picture at another size, or turned."""

from collections.abc import Callable
from dataclasses import is_dataclass, replace
from itertools import chain
from math import sqrt
from numbers import Real
from typing import Any, TypeVar

from detector.findings import Box, Framed, Joint, Point, Segment

F = TypeVar("F", bound=Framed)


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """`value` with `change` applied to each box, joint, segment, polygon and plain value in it."""
    if isinstance(value, tuple):
        is_numbers = value and isinstance(value[0], Real)
        return change(value) if is_numbers else tuple(mapped(each, change) for each in value)
    if isinstance(value, dict):
        return {name: mapped(each, change) for name, each in value.items()}
    if is_dataclass(value):
        return type(value)(**mapped(vars(value), change))  # type: ignore[misc]
    return change(value)


def scaled(found: F, width: int, height: int) -> F:
    across, down = width / found.width, height / found.height
    return _moved(found, lambda x, y: (x * across, y * down), sqrt(across * down), width=width, height=height)


def turned_to(found: F, degrees: int) -> F:
    """As it is once the file's picture has been turned clockwise by so much in all."""
    if found.turned == degrees % 360:
        return found
    frame = {"width": found.height, "height": found.width, "turned": (found.turned + 90) % 360}
    return turned_to(_moved(found, lambda x, y: (found.height - y, x), 1, **frame), degrees)


def _moved(found: F, place: Callable[[float, float], Point], stretch: float, **frame: int) -> F:
    def move(value: Any) -> Any:
        match value:
            case Box(x, y, width, height):
                (x, y), (far_x, far_y) = place(x, y), place(x + width, y + height)
                return Box(min(x, far_x), min(y, far_y), abs(far_x - x), abs(far_y - y))
            case Joint(x, y, confidence):
                return Joint(*place(x, y), confidence)
            case Segment(start, end, width):
                return Segment(place(*start), place(*end), width * stretch)
            case tuple():
                return tuple(chain.from_iterable(map(place, value[::2], value[1::2])))
        return value

    moved: F = replace(mapped(found, move), **frame)
    return moved
