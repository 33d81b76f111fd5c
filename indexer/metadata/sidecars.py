"""Finds the files that describe a picture: XMP, Google Takeout's JSON, and Picasa's."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

_XMP, _JSON, _PICASA = ".xmp", ".json", (".picasa.ini", "picasa.ini")
_TAKEOUT_STEM = 46
"""Takeout cuts a name to this many characters before it adds a copy's number and `.json`."""
_EDITED = "edited|bearbeitet|modifié|editad[oa]|ha editado|modificato|bewerkt|edytowane|redigerad|編集済み"
_DERIVED = re.compile(rf"(.*?)(?:-(?:{_EDITED}))?(\(\d+\))?(?:-(?:{_EDITED}))?", re.DOTALL)


def fold(name: str) -> str:
    """A name as file systems that ignore case and Unicode's composition compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def is_sidecar(name: str) -> bool:
    return name.lower().endswith((_XMP, _JSON)) or name.lower() in _PICASA


def match(names: Iterable[str]) -> dict[str, list[str]]:
    """For each of a folder's `names` that has sidecars: `a.jpg.xmp`, `a.xmp`, Takeout's and Picasa's."""
    sidecars = defaultdict(list)
    others = []
    for name in names:
        if is_sidecar(name):
            sidecars[fold(name)].append(name)
        else:
            others.append(name)
    if not sidecars:
        return {}
    has_xmp, has_json = (any(name.endswith(suffix) for name in sidecars) for suffix in (_XMP, _JSON))
    bases = {name: dict.fromkeys((name, os.path.splitext(name)[0]) if has_xmp else ()) for name in others}
    # Where `a.jpg` and `A.jpg` both exist, `A.xmp` belongs to the second alone.
    claimed = {base for each in bases.values() for base in each}
    picasa = [name for each in _PICASA for name in sidecars.get(each, ())]
    matches = {}
    for name, own in bases.items():
        found = [
            sidecar
            for base in own
            for sidecar in sorted(sidecars.get(fold(base) + _XMP, ()))
            if (spelling := sidecar[: -len(_XMP)]) == base or spelling not in claimed
        ]
        if has_json:
            found += next(filter(None, map(sidecars.get, _takeout_names(name))), ())
        if found or picasa:
            matches[name] = found + picasa
    return matches


def _takeout_names(name: str) -> Iterator[str]:
    """Folded, the likeliest first. `b(1).jpg` and `b-edited.jpg` have theirs under the name `b.jpg`."""
    stem, extension = os.path.splitext(unicodedata.normalize("NFC", name))
    yield from _json_names(stem, extension, "")
    derived = _DERIVED.fullmatch(stem)
    if derived and derived[1] != stem:
        # An edit of a HEIC file is a JPEG.
        for original in dict.fromkeys((extension, ".heic")):
            yield from _json_names(derived[1], original, derived[2] or "")


def _json_names(stem: str, extension: str, number: str) -> Iterator[str]:
    for whole in (f"{stem}{extension}.supplemental-metadata", stem + extension, stem):
        yield fold(whole[:_TAKEOUT_STEM] + number + _JSON)
        if len(whole) > _TAKEOUT_STEM:
            yield fold(whole + number + _JSON)
