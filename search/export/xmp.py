"""XMP sidecars: the picture's metadata, keywords for what was found, and a region for each person."""

import errno
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from html import escape
from pathlib import PurePath

from db.description import NOTHING, Description
from db.files import embedded_fields
from detector import decoding
from detector.posture.words import POSES, SHOTS
from search.export.job import Job
from search.export.labels import centred
from search.export.staging import Staging
from search.picture import OutOfReach, Picture
from search.table import Groups

_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "indexer": "urn:people-indexer:1.0",
}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TURNED = {1: 6, 6: 3, 3: 8, 8: 1, 2: 7, 7: 4, 4: 5, 5: 2}
"""Each EXIF orientation, after a further quarter turn clockwise."""
_SET, _TAUGHT = "Indexer set", "Indexer category"


def export_xmp(job: Job, staging: Staging) -> None:
    groups = Groups(job.results)
    for picture, (orientation, basis) in job.each(_read):
        found = [
            *_found_keywords(picture),
            *(f"{_SET}|{name.replace('|', '/')}" for name in groups.sets[picture.id]),
            *(f"{_TAUGHT}|{name.replace('|', '/')}" for name in groups.taught(picture.id)),
        ]
        text = packet(
            picture.description,
            found,
            _regions(picture, orientation),
            _text("tiff:Orientation", orientation if picture.turned and basis else None),
            attributes=_origin(job, picture, basis) if basis else "",
        )
        name = job.relative_path(picture)
        try:
            _write(staging, f"{name}.xmp", text)
            for stem in _raw_stems(picture):
                with suppress(FileExistsError):  # Another maker's RAW file of that name has it.
                    _write(staging, os.path.join(os.path.dirname(name), f"{stem}.xmp"), text)
        except OSError as error:
            # Under any other name it would be no sidecar, or another picture's.
            if error.errno not in (errno.EEXIST, errno.ENAMETOOLONG):
                raise
            job.leave_out(picture, f"its sidecar cannot have its name: {error.strerror}")


def packet(description: Description, found: Iterable[str] = (), *others: str, attributes: str = "") -> str:
    """`found` are keyword paths, which take the place of those that an earlier export added."""
    properties = "\n".join(
        filter(None, [*_keywords(description, [*found]), *_described(description), *others])
    )
    used = (prefix for prefix in _NAMESPACES if f"{prefix}:" in properties + attributes)
    declared = "".join(f'\n  xmlns:{prefix}="{_NAMESPACES[prefix]}"' for prefix in used)
    lines = [
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>',
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">',
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">',
        f'<rdf:Description rdf:about=""{declared}{attributes}>',
        properties,
        "</rdf:Description></rdf:RDF></x:xmpmeta>",
        '<?xpacket end="w"?>\n',
    ]
    return "\n".join(lines)


def _read(picture: Picture) -> tuple[int, str | None]:
    """The orientation that shows it as the index does, and the digest by which a scan tells a later edit."""
    orientation, basis = 1, None  # Of a file that is out of reach.
    with suppress(OutOfReach):
        data = picture.read()
        orientation, basis = decoding.measure(data).orientation, decoding.metadata_digest(data)
    for _ in range(picture.turned // 90):
        orientation = _TURNED[orientation]
    return orientation, basis


def _origin(job: Job, picture: Picture, basis: str) -> str:
    """Names the values that came from the file, so that one that is deleted there does not come back."""
    copied = []
    if picture.description != NOTHING:
        with job.results.store.read() as connection:
            copied = embedded_fields(connection, picture.id, picture.description)
    return f' indexer:Basis="{basis}" indexer:Copied="{" ".join(copied)}"'


def _write(staging: Staging, name: str, text: str) -> None:
    with staging.file(name).open("xb") as file:
        file.write(text.encode())


def _raw_stems(picture: Picture) -> set[str]:
    """Of its RAW files in its own folder. A phone names the two halves of a pair differently."""
    beside = (file for file in map(PurePath, picture.files) if file.parent == PurePath(picture.path).parent)
    return {file.stem for file in beside if file.suffix[1:].upper() in decoding.RAW_FORMATS}


def _keywords(own: Description, found: list[str]) -> list[str]:
    # A scan reads an earlier export's sidecars back, and what they said may no longer hold.
    paths = [path for path in own.keyword_paths if not (found and _is_ours(path))]
    stale = {form(path) for path in {*own.keyword_paths} - {*paths} for form in (_leaf, _flat)}
    leaves = set(map(_leaf, paths))
    flat = [keyword for keyword in own.keywords if keyword in leaves or keyword not in stale]
    return [
        _list("dc:subject", "Bag", [*flat, *map(_flat, found)]),
        _list("lr:hierarchicalSubject", "Bag", [*paths, *(k for k in flat if k not in leaves), *found]),
    ]


def _found_keywords(picture: Picture) -> list[str]:
    if picture.count is None:
        return []
    return [
        _path("People", "unsure" if picture.presence == "unsure" else str(picture.count)),
        *(_path("Pose", pose) for person in picture.people for pose in person.poses),
        *(_path("Shot", person.shot) for person in picture.people if person.shot),
    ]


def _path(parent: str, word: str) -> str:
    return f"{parent}|{word.replace('-', ' ').capitalize()}"


def _leaf(path: str) -> str:
    return path.rpartition("|")[2]


def _flat(path: str) -> str:
    """With its parent, since `2` or `Full` alone says nothing."""
    return path.replace("|", ": ")


def _is_ours(path: str) -> bool:
    words = (*(_path("Pose", pose) for pose in POSES), *(_path("Shot", shot) for shot in SHOTS))
    return path in words or bool(re.fullmatch(rf"People\|(\d+|Unsure)|({_SET}|{_TAUGHT})\|.*", path))


def _described(description: Description) -> list[str]:
    is_range = ".." in (description.taken or "")
    latitude, longitude = description.gps or (None, None)
    return [
        _default_language("dc:title", description.title),
        _default_language("dc:description", description.caption),
        _default_language("dc:rights", description.copyright),
        _default_language("xmpRights:UsageTerms", description.usage_terms),
        _list("dc:creator", "Seq", description.creator),
        _list("Iptc4xmpExt:PersonInImage", "Bag", description.names),
        _text("photoshop:Headline", description.headline),
        _text("photoshop:Credit", description.credit),
        _text("photoshop:City", description.city),
        _text("photoshop:State", description.state),
        _text("photoshop:Country", description.country),
        _text("Iptc4xmpExt:CircaDateCreated" if is_range else "photoshop:DateCreated", description.taken),
        _text("tiff:Model", description.camera),
        _text("xmp:Rating", description.rating),
        _text("exif:GPSLatitude", _coordinate(latitude, "NS")),
        _text("exif:GPSLongitude", _coordinate(longitude, "EW")),
    ]


def _coordinate(degrees: float | None, sides: str) -> str | None:
    if degrees is None:
        return None
    whole, rest = divmod(abs(degrees), 1)
    return f"{whole:.0f},{rest * 60:.6f}{sides[degrees < 0]}"


def _regions(picture: Picture, orientation: int) -> str:
    """MWG regions lie on the pixels as stored. They have no name, which programs would take for a face's."""
    if not picture.people:
        return ""
    regions = ""
    for number, person in enumerate(picture.people, 1):
        x, y, width, height = centred(person.box, picture.width, picture.height)
        x = 1 - x if orientation in (2, 3, 6, 7) else x
        y = 1 - y if orientation in (3, 4, 7, 8) else y
        if orientation > 4:
            x, y, width, height = y, x, height, width
        regions += (
            f'\n <rdf:li rdf:parseType="Resource">{_text("mwg-rs:Description", f"Person {number}")}'
            f'<mwg-rs:Area stArea:x="{x:.6f}" stArea:y="{y:.6f}" stArea:w="{width:.6f}"'
            f' stArea:h="{height:.6f}" stArea:unit="normalized"/></rdf:li>'
        )
    across, down = (picture.height, picture.width) if orientation > 4 else (picture.width, picture.height)
    return (
        '<mwg-rs:Regions rdf:parseType="Resource">'
        f'<mwg-rs:AppliedToDimensions stDim:w="{across}" stDim:h="{down}" stDim:unit="pixel"/>'
        f"<mwg-rs:RegionList><rdf:Bag>{regions}</rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>"
    )


def _text(name: str, value: object, attributes: str = "") -> str:
    return "" if value is None else f"<{name}{attributes}>{escape(_NOT_IN_XML.sub(' ', str(value)))}</{name}>"


def _list(name: str, kind: str, values: Iterable[str | None], attributes: str = "") -> str:
    items = "".join(_text("rdf:li", value, attributes) for value in dict.fromkeys(values))
    return items and f"<{name}><rdf:{kind}>{items}</rdf:{kind}></{name}>"


def _default_language(name: str, text: str | None) -> str:
    return _list(name, "Alt", [text], ' xml:lang="x-default"')
