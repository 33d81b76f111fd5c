from .errors import IndexUnavailable, InvalidUserData, PictureNotFound, QueryError
from .index import Index
from .picture import Picture
from .results import Results

__all__ = [
    "Index",
    "IndexUnavailable",
    "InvalidUserData",
    "Picture",
    "PictureNotFound",
    "QueryError",
    "Results",
]
