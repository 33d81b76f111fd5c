"""XMP's RDF/XML as properties named by namespace, whichever of its many spellings a writer chose."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from lxml import etree
from lxml.etree import _Element as Element

from indexer.metadata.values import clean_all, first

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_LISTS = (f"{_RDF}Bag", f"{_RDF}Seq", f"{_RDF}Alt")
_ENTITY = re.compile(rb"&(lt;|gt;|amp;|quot;|apos;|(?!#))")
_CODES = {b"lt;": 60, b"gt;": 62, b"amp;": 38, b"quot;": 34, b"apos;": 39, b"": 38}

# Our own short names: a file may bind any prefix to any of these.
_PREFIXES = {
    "http://purl.org/dc/elements/1.1": "dc",
    "http://ns.adobe.com/xap/1.0": "xmp",
    "http://ns.adobe.com/xap/1.0/rights": "rights",
    "http://ns.adobe.com/photoshop/1.0": "photoshop",
    "http://ns.adobe.com/exif/1.0": "exif",
    "http://ns.adobe.com/tiff/1.0": "tiff",
    "http://ns.adobe.com/lightroom/1.0": "lightroom",
    "http://www.digikam.org/ns/1.0": "digikam",
    "http://ns.acdsee.com/iptc/1.0": "acdsee",
    "http://ns.iview-multimedia.com/mediapro/1.0": "mediapro",
    "urn:people-indexer:1.0": "indexer",
    "http://iptc.org/std/Iptc4xmpExt/2008-02-29": "iptc",
    "http://www.metadataworkinggroup.com/schemas/regions": "mwg",
    "http://ns.microsoft.com/photo/1.0": "windows",
    "http://ns.microsoft.com/photo/1.2": "windows",
    "http://ns.microsoft.com/photo/1.2/t/RegionInfo": "windows",
    "http://ns.microsoft.com/photo/1.2/t/Region": "windows",
}


class Properties:
    """The properties of a packet, or the fields of a structure in it."""

    def __init__(self, nodes: Iterable[Element]) -> None:
        self._values: dict[str, list[Element | str]] = {}
        for node in nodes:
            for holder in (node, *node.findall(f"{_RDF}Description")):
                for tag, text in holder.items():
                    self._values.setdefault(_name(tag), []).append(text)
                for child in holder:
                    self._values.setdefault(_name(str(child.tag)), []).extend(_items(child))

    @classmethod
    def parse(cls, packets: Iterable[bytes]) -> Properties:
        roots = [root for packet in packets if (root := parse_xml(packet)) is not None]
        return cls(node for root in roots for node in root.iter(f"{_RDF}RDF"))

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def texts(self, name: str) -> tuple[str, ...]:
        return clean_all(map(_text, self._values[name])) if name in self._values else ()

    def text(self, name: str) -> str | None:
        return first(self.texts(name)) if name in self._values else None

    def structures(self, name: str) -> list[Properties]:
        return [Properties([value]) for value in self._values.get(name, ()) if not isinstance(value, str)]


@lru_cache(maxsize=4096)
def _name(tag: str) -> str:
    namespace, _, local = tag.removeprefix("{").partition("}")
    return f"{_PREFIXES.get(namespace.rstrip('/#'))}:{local}"


def _items(element: Element) -> list[Element]:
    """The members of a list, with the default language first, or else the one value."""
    if len(element) and element[0].tag in _LISTS:
        return sorted(element[0], key=lambda item: item.get(_LANGUAGE, "x-default") != "x-default")
    return [element]


def _text(value: Element | str) -> str | None:
    if isinstance(value, str):
        return value
    return value.findtext(f".//{_RDF}value") if len(value) else value.text


def parse_xml(packet: bytes) -> Element | None:
    """Editors leave padding, control characters and bare ampersands; these must not cost the other fields."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(packet, parser)
        if parser.error_log and b"\0" not in packet[:4]:  # After a fault, libxml2 drops every named entity.
            root = etree.fromstring(_ENTITY.sub(lambda found: b"&#%d;" % _CODES[found[1]], packet), parser)
        if root is not None and not root.getroottree().docinfo.doctype:
            return root
    return None
