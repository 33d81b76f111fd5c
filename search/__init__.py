"""Searching an index: `Index(folder).search("two people on a beach taken:2019")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from db.errors import IndexUnavailable
from search.errors import PictureNotFound, QueryError

if TYPE_CHECKING:
    from search.index import Index
    from search.picture import Picture
    from search.results import Results

__all__ = ["Index", "IndexUnavailable", "Picture", "PictureNotFound", "QueryError", "Results"]


def __getattr__(name: str) -> Any:
    """Keeps numpy and SQLAlchemy out of a program that needs only the errors."""
    if name in __all__:
        return getattr(import_module(f"{__name__}.{name.lower()}"), name)
    raise AttributeError(name)
