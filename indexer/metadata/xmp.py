"""XMP, as Adobe's programs, digiKam, darktable and Windows write it."""

import re
from collections.abc import Iterator, Sequence

from db.description import Description, distinct
from indexer.metadata import values
from indexer.metadata.rdf import Properties, parse_xml
from indexer.metadata.values import Source, first, keyword_trees, number, timestamp

_COORDINATE = re.compile(r"([-+\d., ]+)([NSEW]?)", re.IGNORECASE)
_TREES = ("lightroom:hierarchicalSubject", "acdsee:keywords", "mediapro:CatalogSets")
_SLASHED_TREES = ("digikam:TagsList", "windows:LastKeywordXMP")
_NOT_PEOPLE = ("Pet", "Focus", "BarCode")


def read(packets: Sequence[bytes]) -> Source:
    if not packets:
        return Source()
    xmp = Properties.parse(packets)
    places = xmp.structures("iptc:LocationShown") + xmp.structures("iptc:LocationCreated")

    def place(name: str, newer_name: str) -> str | None:
        return xmp.text(name) or first(each.text(newer_name) for each in places)

    def date(*names: str) -> str | None:
        return first(timestamp(xmp.text(name)) for name in names)

    shown = "; ".join(xmp.texts("iptc:PersonInImage"))
    keywords, keyword_paths = _keywords(xmp)
    description = Description(
        title=xmp.text("dc:title"),
        caption=xmp.text("dc:description"),
        headline=xmp.text("photoshop:Headline"),
        creator=xmp.texts("dc:creator"),
        names=distinct(_face_names(xmp)),
        copyright=xmp.text("dc:rights"),
        credit=xmp.text("photoshop:Credit"),
        usage_terms=xmp.text("rights:UsageTerms"),
        city=place("photoshop:City", "iptc:City"),
        state=place("photoshop:State", "iptc:ProvinceState"),
        country=place("photoshop:Country", "iptc:CountryName"),
        camera=values.camera(xmp.text("tiff:Make"), xmp.text("tiff:Model")),
        taken=date("photoshop:DateCreated", "exif:DateTimeOriginal"),
        gps=values.place(_coordinate(xmp, "exif:GPSLatitude"), _coordinate(xmp, "exif:GPSLongitude")),
        rating=values.stars(number(xmp.text("xmp:Rating")), number(xmp.text("windows:Rating"))),
        custom={"Person shown": shown} if shown else {},
        keywords=keywords,
        keyword_paths=keyword_paths,
    )
    orientation = xmp.text("tiff:Orientation") or ""
    created, edited = date("xmp:CreateDate", "exif:DateTimeDigitized"), date("xmp:MetadataDate")
    return Source(
        description,
        created=created,
        lists_keywords=any(name in xmp for name in ("dc:subject", *_TREES, *_SLASHED_TREES)),
        lists_names=bool(description.names),
        orientation=int(orientation) if orientation in list("12345678") else None,
        edited=edited if edited != created else None,  # Some editors only copy the camera's.
        basis=xmp.text("indexer:Basis"),
        copied=(xmp.text("indexer:Copied") or "").split(),
    )


def _keywords(xmp: Properties) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The flat ones with the trees' leaves, and the trees."""
    flat = values.keywords(xmp.texts("dc:subject"))
    paths = [*(path for name in _TREES for path in xmp.texts(name)), *_categories(xmp)]
    # A slash may also be part of a name, as in AC/DC. digiKam's other spellings then say so.
    known = {path.replace("|", "/") for path in paths}
    known.update(path for path in xmp.texts("digikam:TagsList") if path in flat)
    paths += [
        path.replace("/", "|") for name in _SLASHED_TREES for path in xmp.texts(name) if path not in known
    ]
    # Our exports name `People|2` in full, as `People: 2`, since its leaf alone says nothing.
    leaves = keyword_trees([path for path in paths if path.replace("|", ": ") not in flat]).keywords
    return distinct((*flat, *leaves)), distinct(keyword_trees(paths).keyword_paths)


def _categories(xmp: Properties) -> Iterator[str]:
    """ACDSee's tree is XML within a text."""
    for text in xmp.texts("acdsee:categories"):
        root = parse_xml(text.encode())
        for node in () if root is None else root.iterfind(".//Category[@Assigned='1']"):
            yield "|".join(each.text or "" for each in reversed([node, *node.iterancestors("Category")]))


def _face_names(xmp: Properties) -> Iterator[str]:
    for regions in xmp.structures("mwg:Regions"):
        for region in regions.structures("mwg:RegionList"):
            if region.text("mwg:Type") not in _NOT_PEOPLE:
                yield from region.texts("mwg:Name")
    for regions in xmp.structures("windows:RegionInfo"):
        for region in regions.structures("windows:Regions"):
            yield from region.texts("windows:PersonDisplayName")


def _coordinate(xmp: Properties, name: str) -> float | None:
    """From `50,6.5N` or `50,6,30N`, or from a decimal whose side is its sign or a property of its own."""
    match = _COORDINATE.fullmatch(xmp.text(name) or "")
    parts = [number(part.strip()) for part in match[1].split(",")] if match else []
    if match is None or None in parts:
        return None
    return values.degrees([part or 0 for part in parts], match[2] or xmp.text(f"{name}Ref") or "")
