"""The classic engine: people from edges, skin and outlines, with no download. See docs/assembly.md."""

from detector.classic.drawing import draw_segments
from detector.classic.people import find_people

__all__ = ["draw_segments", "find_people"]
