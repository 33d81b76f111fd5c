"""A file in, upright sRGB pixels out; and a file's identity without decoding it."""

import lazy_loader

# Keeps Pillow out of a rescan that finds nothing to decode.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
