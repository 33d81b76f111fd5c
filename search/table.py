"""Results as the rows of a table, for CSV and pandas."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from sqlalchemy import select

from db.schema import set_members
from db.userdata import list_categories
from search.loading import catalogue_headings
from search.query.fields import term
from search.query.nodes import MatchOptions

if TYPE_CHECKING:
    from search.picture import Picture
    from search.results import Results

_COLUMNS = (
    *("id", "path", "files", "offline", "width", "height", "title", "caption", "headline", "keywords"),
    *("keyword_paths", "creator", "names", "copyright", "credit", "usage_terms", "city", "state", "country"),
    *("camera", "taken", "latitude", "longitude", "rating", "presence", "count", "corrected", "candidates"),
    *("poses", "shots", "views", "objects", "space", "monochrome", "skin_share", "main_people"),
    *("prominences", "top_colours", "bottom_colours", "faces", "texts", "sharpness", "stack", "turned"),
    *("checked", "sets", "taught"),
)


class Groups:
    """The user's sets and taught categories, by picture."""

    def __init__(self, results: Results) -> None:
        self.sets: dict[int, list[str]] = defaultdict(list)
        members = select(set_members.c.picture_id, set_members.c.name).order_by(set_members.c.name)
        with results.store.read() as connection:
            for picture_id, name in connection.execute(members):
                self.sets[picture_id].append(name)
            names = list_categories(connection)
        options = MatchOptions(results.scope.visible, loose=False)
        self._taught = {name: term("taught", name).select(results.scope, options).matched for name in names}

    def taught(self, picture_id: int) -> list[str]:
        return [name for name, fits in self._taught.items() if fits[picture_id]]


class Table:
    def __init__(self, results: Results) -> None:
        self._groups = Groups(results)
        self._headings = catalogue_headings(results.store, results.ids)
        self.header = [*_COLUMNS, *(f"{h} (catalogue)" if h in _COLUMNS else h for h in self._headings)]

    def row(self, picture: Picture) -> list[Any]:
        """The lists about people have a place for every one, so that they line up. None is "not known"."""
        record = picture.record()
        people, faces = record["people"], record["faces"]
        latitude, longitude = record["gps"] or (None, None)
        prominences = [person["prominence"] for person in people]
        is_judged = record["count"] is not None and None not in prominences
        record |= {
            "latitude": latitude,
            "longitude": longitude,
            "candidates": len(record["candidates"]) if record["presence"] else None,
            "poses": [" ".join(person["poses"]) or None for person in people],
            "shots": [person["shot"] for person in people],
            "views": [person["view"] for person in people],
            "objects": [thing["name"] for thing in record["objects"]],
            "skin_share": record["skin"] and record["skin"]["share"],
            "main_people": prominences.count("main") if is_judged else None,
            "prominences": prominences,
            "top_colours": [person["colours"]["top"] for person in people],
            "bottom_colours": [person["colours"]["bottom"] for person in people],
            "faces": None if faces is None else len(faces),
            "texts": [each["text"] for each in record["texts"] or ()],
            "sets": self._groups.sets.get(picture.id, []),
            "taught": self._groups.taught(picture.id),
        }
        return [*map(record.get, _COLUMNS), *map(record["custom"].get, self._headings)]
