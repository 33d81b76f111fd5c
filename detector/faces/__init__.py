"""Finding faces and heads, and whose they are. Nothing here tells who someone is."""

from detector.faces.finder import FaceFinder, Heads
from detector.faces.owners import LEVELS, SURE

__all__ = ["LEVELS", "SURE", "FaceFinder", "Heads"]
