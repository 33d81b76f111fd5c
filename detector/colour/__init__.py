"""What a picture's colours alone can tell: skin statistics, monochrome, a fingerprint. See docs/skin.md."""

from detector.colour.reading import Colour, read_colour

__all__ = ["Colour", "read_colour"]
