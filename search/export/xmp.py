"""XMP sidecars: the picture's metadata, keywords for what was found, and a region for each person."""

import errno
import re
from collections.abc import Iterable
from contextlib import suppress
from html import escape

from db.description import Description
from detector.decoding.containers import measure
from detector.posture.words import POSES, SHOTS
from search.export.geometry import centred
from search.export.job import Job
from search.picture import OutOfReach, Picture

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
}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def export_xmp(job: Job) -> None:
    for picture, orientation in job.each(_orientation):
        try:
            with job.staging.file(job.relative_path(picture) + ".xmp").open("xb") as file:
                file.write(_packet(picture, orientation).encode())
        except OSError as error:
            # Under any other name it would be no sidecar, or another picture's.
            if error.errno not in (errno.EEXIST, errno.ENAMETOOLONG):
                raise
            job.leave_out(picture, f"its sidecar cannot have its name: {error.strerror}")


def _orientation(picture: Picture) -> int:
    """Only regions need it. A file that is out of reach is taken to be upright."""
    if picture.people:
        with suppress(OutOfReach):
            return measure(picture.read()).orientation
    return 1


def _packet(picture: Picture, orientation: int) -> str:
    declared = "".join(f'\n  xmlns:{prefix}="{uri}"' for prefix, uri in _NAMESPACES.items())
    properties = [*_keywords(picture), *_described(picture.description), _regions(picture, orientation)]
    lines = [
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>',
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">',
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">',
        f'<rdf:Description rdf:about=""{declared}>',
        *filter(None, properties),
        "</rdf:Description></rdf:RDF></x:xmpmeta>",
        '<?xpacket end="w"?>\n',
    ]
    return "\n".join(lines)


def _keywords(picture: Picture) -> list[str]:
    own, found = picture.description, _found_keywords(picture)
    leaves = {_leaf(path) for path in own.keyword_paths}
    # A scan reads an earlier export's sidecars back, and what they said may no longer hold.
    paths = [path for path in own.keyword_paths if not (found and _is_finding(path))]
    dropped = leaves - {_leaf(path) for path in paths}
    flat = [keyword for keyword in own.keywords if keyword not in dropped]
    return [
        _list("dc:subject", "Bag", [*flat, *map(_leaf, found)]),
        _list("lr:hierarchicalSubject", "Bag", [*paths, *(k for k in flat if k not in leaves), *found]),
    ]


def _found_keywords(picture: Picture) -> list[str]:
    if picture.presence is None:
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


def _is_finding(path: str) -> bool:
    words = (*(_path("Pose", pose) for pose in POSES), *(_path("Shot", shot) for shot in SHOTS))
    return path in words or bool(re.fullmatch(r"People\|(\d+|Unsure)", path))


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
