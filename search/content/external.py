"""A picture that is not in the index: a file or an upload. Each analysis of it runs when first needed."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from detector.findings import Findings
from detector.silhouette.vector import Polygons
from search.arrays import Vector

if TYPE_CHECKING:
    from detector.decoding import Decoded, Source


class ExternalImage:
    """It keeps the reduced pixels alone, so a large file takes no more room than a small one."""

    def __init__(
        self, source: "Source", embed: "Callable[[Source], Vector]", analyse: "Callable[[Decoded], Findings]"
    ) -> None:
        from detector.decoding import decode

        self.decoded = decode(source)
        self.drawing = drawn_outline(source)
        self._embed = embed
        self._analyse = analyse

    @cached_property
    def embedding(self) -> Vector:
        return self._embed(self.decoded.image)

    @cached_property
    def findings(self) -> Findings:
        return self._analyse(self.decoded)


def drawn_outline(source: "Source") -> Polygons:
    """The outline of the shape in a two-colour picture. A photograph has none."""
    from detector.decoding import decode
    from detector.silhouette.figure import GROUND, figure_outline, is_two_colour

    rgb = np.asarray(decode(source, ground=GROUND).image)
    return figure_outline(rgb) if is_two_colour(rgb) else ()
