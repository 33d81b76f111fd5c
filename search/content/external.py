"""Pictures that are not in the index: files and uploads. Each analysis of one runs when first needed."""

import hashlib
import io
import threading
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache

from detector.findings import Findings
from detector.silhouette.vector import Polygons
from search.arrays import Vector
from search.content.networks import Networks

if TYPE_CHECKING:
    from detector.decoding import Source

UPLOAD = "upload-"
_KEPT = 24


class ExternalImage:
    """It keeps the reduced pixels alone, so a large file takes no more room than a small one."""

    def __init__(self, source: "Source", networks: Networks) -> None:
        from detector.decoding import decode

        self.decoded = decode(source)
        self.drawing = drawn_outline(source)
        self._networks = networks

    def as_file(self) -> bytes:
        """Its reduced pixels, with none of its metadata."""
        file = io.BytesIO()
        self.decoded.image.copy().save(file, "PNG")
        return file.getvalue()

    @cached_property
    def embedding(self) -> Vector:
        return self._networks.embed(self.decoded.image)

    @cached_property
    def findings(self) -> Findings:
        return self._networks.analyse(self.decoded)


class ExternalImages:
    """The last few, which threads may share."""

    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._kept: LRUCache[object, ExternalImage] = LRUCache(_KEPT)
        self._lock = threading.Lock()

    def get(self, key: object) -> ExternalImage | None:
        with self._lock:
            return self._kept.get(key)

    def open(self, key: object, source: "Source") -> ExternalImage:
        image = self.get(key) or ExternalImage(source, self._networks)
        with self._lock:
            self._kept[key] = image
        return image

    def add(self, data: bytes) -> str:
        name = UPLOAD + hashlib.blake2b(data, digest_size=6).hexdigest()
        self.open(name, data)
        return name


def drawn_outline(source: "Source") -> Polygons:
    """The outline of the shape in a two-colour picture. A photograph has none."""
    from detector.decoding import decode
    from detector.silhouette.figure import GROUND, figure_outline, is_two_colour

    rgb = np.asarray(decode(source, ground=GROUND).image)
    return figure_outline(rgb) if is_two_colour(rgb) else ()
