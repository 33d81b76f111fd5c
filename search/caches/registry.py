"""All the caches of one index. Each is read or built when a query first needs it."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from db.store import Store
from detector.silhouette.vector import SHAPE_VERSION
from detector.skeleton import JOINTS
from search.caches import columns, copies, first_letters, paths, people, tags, vectors
from search.caches.cache import Arrays, Cache
from search.caches.people import PersonRows
from search.caches.vectors import Vectors


class Layout(NamedTuple):
    """What the fields have declared."""

    columns: columns.Declared
    traits: Mapping[str, people.Trait]
    tags: Mapping[str, tags.Source]


class Caches:
    def __init__(self, store: Store, layout: Layout) -> None:
        def rows(name: str, read: people.Source, version: object) -> Cache[PersonRows]:
            return Cache(store, name, partial(PersonRows.update, read), PersonRows, str(version))

        def embeddings(name: str, source: vectors.Source) -> Cache[Vectors]:
            return Cache(store, name, partial(Vectors.update, source), partial(Vectors.unpack, source))

        self.layout = layout
        declared = {**columns.SHARED, **layout.columns}
        self.columns = Cache[Arrays](
            store, "columns", partial(columns.update, declared), dict, str([*declared])
        )
        self.paths = Cache(store, "paths", paths.update)
        self.copies = Cache(store, "copies", copies.update)
        self.first_letters = Cache(store, "letters", first_letters.update)
        self.vectors = embeddings("vectors", vectors.of_pictures)
        self.appearances = embeddings("appearances", vectors.of_people)
        words = {name: trait.words for name, trait in layout.traits.items()}
        self.traits = rows("traits", partial(people.read_traits, layout.traits), words)
        self.poses = rows("poses", people.read_poses, JOINTS)
        self.shapes = rows("shapes", people.read_shapes, SHAPE_VERSION)
        self.tags = {
            name: Cache[tags.Tags](store, f"tags-{name}", partial(tags.Tags.update, source), tags.Tags.unpack)
            for name, source in layout.tags.items()
        }
