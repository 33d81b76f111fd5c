"""Scanning folders of pictures into an index, and the `indexer` command."""

from pathlib import Path
from runpy import run_path

import lazy_loader

# By its path, because `search` may be the very package that a module of the user's hides.
run_path(str(Path(__file__).parents[1] / "search" / "clashes.py"))["check"]()

# The names are in __init__.pyi. The other commands and the workers do without the scan's imports.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
