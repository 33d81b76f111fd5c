"""Names for exported files."""

import os
import posixpath
import unicodedata

_LONGEST_STEM = 200
"""In bytes. File systems allow 255, and numbers and extensions are added."""


class Names:
    """Hands out names that differ even where case and accents' composition are ignored."""

    def __init__(self) -> None:
        self._next: dict[str, int] = {}

    def take(self, name: str) -> str:
        """`a.jpg` the first time, then `a-2.jpg`. Folders in `name` are kept."""
        stem, extension = posixpath.splitext(name)
        return self.take_stem(stem, extension) + extension

    def take_stem(self, stem: str, extension: str = "") -> str:
        folder, stem = posixpath.split(stem)
        while len(os.fsencode(stem)) > _LONGEST_STEM:
            stem = stem[:-1]
        free = stem = posixpath.join(folder, stem)
        wanted = _key(stem + extension)
        while _key(free + extension) in self._next:
            free = f"{stem}-{self._next[wanted]}"
            self._next[wanted] += 1
        self._next[_key(free + extension)] = 2
        return free


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
