"""Searching an index: `Index(folder).search("two people on a beach taken:2019")`."""

import lazy_loader

from search import clashes

clashes.check()

# The names are in __init__.pyi. A program that needs only the errors does without numpy and SQLAlchemy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
