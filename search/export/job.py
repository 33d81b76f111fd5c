"""What a format's writer works with."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeVar

from detector.errors import UnreadablePicture
from search.export.outcome import LeftOut, Outcome
from search.export.staging import Staging
from search.loading import each_picture, roots_of
from search.picture import Picture
from search.results import Results

T = TypeVar("T")

_THREADS = min(os.cpu_count() or 1, 4)
_PIXELS_AT_ONCE = 100_000_000
"""Pictures are worked on side by side only as far as this, which bounds the memory."""


@dataclass
class Job:
    results: Results
    staging: Staging
    link: bool
    progress: Callable[[int], None] | None
    outcome: Outcome = field(default_factory=Outcome)

    def each(
        self, prepare: Callable[[Picture], T], *, in_threads: bool = False
    ) -> Iterator[tuple[Picture, T]]:
        """The pictures in order, each with what `prepare` gives for it. Those it refuses are left out."""
        pictures = each_picture(self.results.store, self.results.ids)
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

    def relative_path(self, picture: Picture) -> str:
        """From the scanned folder. With several, from the folder around them, so that no two are equal."""
        return picture.path.removeprefix(self._common_folder).lstrip(os.sep)

    @cached_property
    def _common_folder(self) -> str:
        return os.path.commonpath(roots_of(self.results.store, self.results.ids))


def require_analysis(picture: Picture) -> None:
    """Labels without people would claim that there are none."""
    if picture.presence is None:
        raise LeftOut("it is not yet analysed")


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
