"""All the caches of one index. Each is read or built when a query first needs it."""

from functools import partial

from db.store import Store
from detector.silhouette.vector import SHAPE_VERSION
from detector.skeleton import JOINTS
from search.caches import people, tags, vectors
from search.caches.cache import Cache
from search.caches.columns import Columns
from search.caches.copies import Copies
from search.caches.first_letters import FirstLetterIndex
from search.caches.paths import PathOrder
from search.caches.people import PersonRows
from search.caches.vectors import Vectors


class Caches:
    def __init__(self, store: Store) -> None:
        self.columns = Cache(store, "columns", Columns.update, Columns.unpack)
        self.paths = Cache(store, "paths", PathOrder.update, PathOrder.unpack)
        self.copies = Cache(store, "copies", Copies.update, Copies.unpack)
        self.vectors = _vectors(store, "vectors", vectors.of_pictures)
        self.first_letters = Cache(store, "letters", FirstLetterIndex.update, FirstLetterIndex.unpack)
        self.traits = Cache[PersonRows](
            store, "traits", people.update_traits, PersonRows.unpack, str(people.BITS)
        )
        self.poses = Cache[PersonRows](
            store, "poses", people.update_poses, PersonRows.unpack, " ".join(JOINTS)
        )
        self.shapes = Cache[PersonRows](
            store, "shapes", people.update_shapes, PersonRows.unpack, SHAPE_VERSION
        )
        self.tags = {
            name: Cache(store, f"tags-{name}", update, tags.Tags.unpack)
            for name, update in tags.UPDATES.items()
        }


def _vectors(store: Store, name: str, source: vectors.Source) -> Cache[Vectors]:
    return Cache(store, name, partial(Vectors.update, source), partial(Vectors.unpack, source))
