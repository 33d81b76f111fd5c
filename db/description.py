"""What people and cameras have written about a picture."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Description:
    title: str | None = None
    caption: str | None = None
    headline: str | None = None
    keywords: tuple[str, ...] = ()
    keyword_paths: tuple[str, ...] = ()
    """Keyword trees from root to leaf, joined by `|`."""
    creator: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    copyright: str | None = None
    credit: str | None = None
    usage_terms: str | None = None
    city: str | None = None
    state: str | None = None
    country: str | None = None
    camera: str | None = None
    taken: str | None = None
    """Wall-clock time in ISO form, as exact as it is known: `2019-07-14T16:02:11`, `1932`, `1930..1939`."""
    gps: tuple[float, float] | None = None
    rating: int | None = None
    """1 to 5, 0 for unrated, -1 for rejected."""
    custom: Mapping[str, str] = field(default_factory=dict)
    """A catalogue's further columns, by field name."""
