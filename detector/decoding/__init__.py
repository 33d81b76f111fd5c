"""A file in, upright sRGB pixels out; and a file's identity without decoding it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from detector.decoding.containers import measure, strip_metadata
from detector.decoding.formats import HEAD, MAX_PIXELS, RAW_FORMATS, holds_picture, is_picture_name
from detector.decoding.identity import Identity, identify

if TYPE_CHECKING:
    from detector.decoding.pixels import Decoded, Source, decode

__all__ = [
    "HEAD",
    "MAX_PIXELS",
    "RAW_FORMATS",
    "Decoded",
    "Identity",
    "Source",
    "decode",
    "holds_picture",
    "identify",
    "is_picture_name",
    "measure",
    "strip_metadata",
]


def __getattr__(name: str) -> Any:
    """Keeps Pillow out of a rescan that finds nothing to decode."""
    if name in __all__:
        return getattr(import_module(f"{__name__}.pixels"), name)
    raise AttributeError(name)
