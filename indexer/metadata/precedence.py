"""Reconciles EXIF, IPTC, XMP and sidecars, in the Metadata Working Group's order."""

from collections.abc import Sequence
from dataclasses import replace

from db.description import Description, distinct, merge
from detector.decoding import metadata_digest
from detector.decoding.containers import Container, split
from detector.errors import UnreadablePicture
from indexer.metadata import exif, google, iptc, xmp
from indexer.metadata.values import Source, first, legacy_text, timestamp

_CLOCKWISE = ((1, 6, 3, 8), (2, 7, 4, 5))
"""The EXIF orientations that are a quarter turn apart, plain and mirrored."""


def describe(
    data: bytes, sidecars: Sequence[bytes] = (), name: str = "", later: Sequence[bytes] = ()
) -> Description:
    """The metadata of the picture file `name` and of its `sidecars`, the strongest first.

    `later` are the sidecars that were saved after the file. Copying upsets that order, so it decides only
    where both were edited since an export. Never fails: what cannot be read is left out.
    """
    try:
        container = split(data)
    except UnreadablePicture:
        container = Container("")
    inside = _embedded(container)
    own = merge([source.description for source in inside])
    if (taken := _taken(inside)) != own.taken:
        own = replace(own, taken=taken)
    if not sidecars:
        return own
    edited = first(source.edited for source in inside)
    newer: list[Source] = []
    older: list[Source] = []
    for content in sidecars:
        source = google.read(content, name, own) or xmp.read([content])
        if source.basis and container.format:
            edited_last = b"xmptk" in content and content in later  # Editors name their toolkit; we do not.
            outdated = source.basis != metadata_digest(data) and not edited_last
        else:
            outdated = bool(edited and source.edited and edited > source.edited)
        if outdated:
            older.append(_without_copies(source))
        else:
            newer.append(source)
    itself = Source(own, lists_keywords=bool(own.keywords) or any(each.lists_keywords for each in inside))
    turn = first(_turn(container, source.orientation) for source in newer if source.orientation)
    return _layered(newer, itself, older, turn)


def _without_copies(source: Source) -> Source:
    """What an export only repeated must not return once it has been deleted from the file."""
    kept = {name: value for name, value in vars(source.description).items() if name not in source.copied}
    return source._replace(description=Description(**kept))


def _layered(newer: list[Source], itself: Source, older: list[Source], turn: int | None) -> Description:
    """A list of keywords or names replaces those below it, so that an editor can take one away."""
    layers = [*newer, itself, *older]
    described = [layer.description for layer in layers]
    merged = merge(described)
    listing = described[: first(at for at, layer in enumerate(layers, 1) if layer.lists_keywords)]
    naming = described[: first(at for at, layer in enumerate(layers, 1) if layer.lists_names)]
    keywords = distinct(word for each in listing for word in each.keywords)
    paths = distinct(path for each in listing for path in each.keyword_paths)
    # An editor that knows no trees leaves its keywords in theirs.
    kept = tuple(path for path in merged.keyword_paths if path.rpartition("|")[2] in keywords)
    return replace(
        merged,
        keywords=keywords,
        keyword_paths=paths or kept,
        names=distinct(name for each in naming for name in each.names),
        taken=_most_exact([layer.description.taken or layer.created for layer in layers]),
        # Unlike a camera's, a sidecar's 0 is deliberate: the stars were taken away.
        rating=first([*(source.description.rating for source in newer), merged.rating]),
        turn=turn or merged.turn,
    )


def _turn(container: Container, wanted: int) -> int | None:
    """Many programs write 1 into every sidecar, so that says nothing."""
    own = container.orientation if container.orientation != 1 else container.exif.orientation
    for cycle in _CLOCKWISE:
        if wanted != 1 and own != wanted and own in cycle and wanted in cycle:
            return 90 * ((cycle.index(wanted) - cycle.index(own)) % 4)
    return None


def _embedded(container: Container) -> list[Source]:
    newer = xmp.read(container.xmp)
    block, edited_alone = iptc.unwrap(container.iptc, container.photoshop)
    older = iptc.read(block, newer.description)
    editors = [older, newer] if edited_alone else [newer, older]
    standard, fallback = exif.read(container.exif)
    return [standard, *editors, _png_texts(container.texts), fallback]


def _png_texts(raw: dict[str, bytes]) -> Source:
    if not raw:
        return Source()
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
