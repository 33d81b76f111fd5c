"""What a format's writer works with."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePath
from typing import TypeVar

from db.roots import all_roots
from detector.errors import UnreadablePicture
from search.export.names import Names
from search.export.outcome import LeftOut, Options, Outcome
from search.picture import Picture
from search.results import Results

T = TypeVar("T")

_THREADS = min(os.cpu_count() or 1, 4)
_PIXELS_AT_ONCE = 100_000_000
"""Pictures are worked on side by side only as far as this, which bounds the memory."""


@dataclass
class Job:
    results: Results
    options: Options
    progress: Callable[[int], None] | None = None
    outcome: Outcome = field(default_factory=Outcome)

    def each(
        self, prepare: Callable[[Picture], T], *, in_threads: bool = False
    ) -> Iterator[tuple[Picture, T]]:
        """The pictures in order, each with what `prepare` gives for it. Those it refuses are left out."""
        pictures = self.results
        work = _ahead(prepare, pictures) if in_threads else ((p, partial(prepare, p)) for p in pictures)
        for picture, finish in self.counted(work):
            try:
                prepared = finish()
            except (LeftOut, UnreadablePicture) as cause:
                self.leave_out(picture, str(cause))
            else:
                yield picture, prepared

    def counted(self, pictures: Iterable[T]) -> Iterator[T]:
        for done, picture in enumerate(pictures, 1):
            self.outcome.exported += 1
            yield picture
            if self.progress:
                self.progress(done)

    def leave_out(self, picture: Picture, cause: str) -> None:
        self.outcome.exported -= 1
        self.outcome.left_out.append((picture.path, cause))

    def note(self, sentence: str) -> None:
        if sentence not in self.outcome.notes:
            self.outcome.notes.append(sentence)

    def relative_path(self, picture: Picture) -> str:
        """From the scanned folder, with forward slashes. Of several folders, it tells which."""
        path = PurePath(picture.path)
        root = next(filter(path.is_relative_to, self._roots))
        return (self._roots[root] / path.relative_to(root)).as_posix()

    @cached_property
    def _roots(self) -> dict[PurePath, PurePath]:
        with self.results.store.read() as connection:
            roots = [PurePath(place.root) for place in all_roots(connection)]
        if len(roots) > 1:
            folders = set(map(PurePath, set(map(os.path.dirname, self.results.paths()))))
            roots = [root for root in roots if any(each.is_relative_to(root) for each in folders)]
        return root_names(roots)


def root_names(roots: list[PurePath]) -> dict[PurePath, PurePath]:
    """Each root from the folder around them all. Where that would be a whole path, its own name."""
    for around in (roots[0], *roots[0].parents[:-1]):
        if all(root.is_relative_to(around) for root in roots):
            return {root: root.relative_to(around) for root in roots}
    names = Names()
    return {root: type(root)(names.take_stem(root.name or "drive")) for root in roots}


def _ahead(
    prepare: Callable[[Picture], T], pictures: Iterable[Picture]
) -> Iterator[tuple[Picture, Callable[[], T]]]:
    """Threads will do, since decoders, encoders and the disk run outside Python's lock."""
    begun: deque[tuple[Picture, Callable[[], T]]] = deque()

    def has_room_for(picture: Picture) -> bool:
        pixels = sum(each.width * each.height for each in (picture, *(each for each, _ in begun)))
        return len(begun) <= _THREADS and pixels <= _PIXELS_AT_ONCE

    with ThreadPoolExecutor(_THREADS) as pool:
        for picture in pictures:
            while begun and not has_room_for(picture):
                yield begun.popleft()
            begun.append((picture, pool.submit(prepare, picture).result))
        yield from begun
