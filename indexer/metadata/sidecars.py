"""Finds the XMP files that belong to a picture."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

_SUFFIX = ".xmp"


def fold(name: str) -> str:
    """A name as file systems that ignore case and Unicode's composition compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def is_sidecar(name: str) -> bool:
    return name[-len(_SUFFIX) :].lower() == _SUFFIX


def match(names: Iterable[str]) -> dict[str, list[str]]:
    """For each of a folder's `names` that has sidecars: `a.jpg.xmp` and then `a.xmp`, in any case."""
    sidecars = defaultdict(list)
    others = []
    for name in names:
        if is_sidecar(name):
            sidecars[fold(name[: -len(_SUFFIX)])].append(name)
        else:
            others.append(name)
    if not sidecars:
        return {}
    bases = {name: dict.fromkeys((name, os.path.splitext(name)[0])) for name in others}
    # Where `a.jpg` and `A.jpg` both exist, `A.xmp` belongs to the second alone.
    claimed = {base for each in bases.values() for base in each}
    matches = {
        name: [
            sidecar
            for base in each
            for sidecar in sorted(sidecars.get(fold(base), ()))
            if (spelling := sidecar[: -len(_SUFFIX)]) == base or spelling not in claimed
        ]
        for name, each in bases.items()
    }
    return {name: found for name, found in matches.items() if found}
