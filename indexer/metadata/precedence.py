"""Reconciles EXIF, IPTC, XMP and sidecars, in the Metadata Working Group's order."""

from collections.abc import Sequence
from dataclasses import replace

from db.description import Description, merge
from detector.decoding.containers import Container, split
from detector.errors import UnreadablePicture
from indexer.metadata import exif, iptc, xmp
from indexer.metadata.values import Source, first, legacy_text, timestamp


def describe(data: bytes, sidecars: Sequence[bytes] = ()) -> Description:
    """The metadata of a picture file and its XMP `sidecars`, the strongest first.

    Never fails: what cannot be read is left out.
    """
    beside = [xmp.read([sidecar]) for sidecar in sidecars]
    try:
        container = split(data)
    except UnreadablePicture:
        container = Container("")
    inside = _embedded(container)
    merged = merge([Description(), *(source.description for source in beside + inside)])
    return replace(
        merged,
        taken=_most_exact([*(_taken([source]) for source in beside), _taken(inside)]),
        # Unlike a camera's, a sidecar's 0 is deliberate: the stars were taken away.
        rating=first([*(source.description.rating for source in beside), merged.rating]),
    )


def _embedded(container: Container) -> list[Source]:
    newer = xmp.read(container.xmp)
    block, edited_alone = iptc.unwrap(container.iptc, container.photoshop)
    older = iptc.read(block, newer.description)
    editors = [older, newer] if edited_alone else [newer, older]
    standard, fallback = exif.read(container.exif)
    return [standard, *editors, _png_texts(container.texts), fallback]


def _png_texts(raw: dict[str, bytes]) -> Source:
    texts = {keyword: legacy_text(text) for keyword, text in raw.items()}
    description = Description(
        title=texts.get("Title"),
        caption=texts.get("Description"),
        creator=tuple(filter(None, [texts.get("Author")])),
        copyright=texts.get("Copyright"),
    )
    return Source(description, created=timestamp(texts.get("Creation Time")))


def _taken(sources: Sequence[Source]) -> str | None:
    originals = [source.description.taken for source in sources]
    return _most_exact(originals) or _most_exact([source.created for source in sources])


def _most_exact(dates: Sequence[str | None]) -> str | None:
    """The first date, with the time from a later one that agrees with it."""
    best = first(dates)
    return best and max((date for date in dates if date and date.startswith(best)), key=len)
