"""A picture on its way through the steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from detector.colour import Colour, read_colour
from detector.findings import Findings
from detector.scaling import scaled
from detector.steps import Strength

if TYPE_CHECKING:
    from detector.decoding import Decoded
    from detector.networks.engine import ImageFeatures, Networks


class Work:
    """Evidence that several steps read is computed once, when the first asks for it."""

    def __init__(
        self,
        decoded: Decoded,
        known: Findings | None,
        strength: Strength,
        networks: Callable[[], Networks],
        keep_segments: bool = False,
    ) -> None:
        self.decoded = decoded
        self.found = scaled(known, *decoded.image.size) if known else Findings(*decoded.image.size)
        """The findings so far, in the pixels of `rgb`."""
        self.strength = strength
        self.keep_segments = keep_segments
        self._networks = networks
        self._features: ImageFeatures | None = None

    @property
    def networks(self) -> Networks:
        return self._networks()

    @cached_property
    def rgb(self) -> NDArray[np.uint8]:
        return np.asarray(self.decoded.image)

    @cached_property
    def colour(self) -> Colour:
        return read_colour(self.rgb)

    @staticmethod
    def features(batch: Sequence[Work]) -> list[ImageFeatures]:
        """What the picture tower makes of each."""
        if new := [work for work in batch if work._features is None]:
            looks = new[0].networks.looks([work.decoded.image for work in new])
            for work, look in zip(new, looks, strict=True):
                work._features = look
        return [work._features for work in batch if work._features]

    def finished(self) -> Findings:
        """The findings at full size. What was not all examined is never said to be empty."""
        found = scaled(self.found, self.decoded.width, self.decoded.height)
        doubts = [name for name in ("presence", "face_presence") if getattr(found, name, None) == "clear"]
        return (
            replace(found, **dict.fromkeys(doubts, "unsure"))
            if self.decoded.partial
            else found
        )
