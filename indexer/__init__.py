"""Scanning folders of pictures into an index, and the `indexer` command."""

import lazy_loader

import search  # noqa: F401  It checks that no module of the user's hides one of ours.

# The names are in __init__.pyi. The other commands and the workers do without the scan's imports.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
