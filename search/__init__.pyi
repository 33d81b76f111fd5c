from .errors import IndexUnavailable, PictureNotFound, QueryError
from .index import Index
from .picture import Picture
from .results import Results

__all__ = ["Index", "IndexUnavailable", "Picture", "PictureNotFound", "QueryError", "Results"]
