"""All the caches of one index. Each is read or built when a query first needs it."""

from db.store import Store
from search.caches import tags
from search.caches.cache import Cache
from search.caches.columns import Columns
from search.caches.copies import Copies
from search.caches.paths import PathOrder
from search.caches.vectors import Vectors


class Shelf:
    def __init__(self, store: Store) -> None:
        self.columns = Cache(store, "columns", Columns.update, Columns.unpack)
        self.paths = Cache(store, "paths", PathOrder.update, PathOrder.unpack)
        self.copies = Cache(store, "copies", Copies.update, Copies.unpack)
        self.vectors = Cache(store, "vectors", Vectors.update, Vectors.unpack)
        self.tags = {
            name: Cache(store, f"tags-{name}", update, tags.Tags.unpack)
            for name, update in tags.UPDATES.items()
        }
