"""A picture on its way through the steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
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
    from detector.networks.body.sight import BodySight
    from detector.networks.engine import ImageFeatures, Networks


class Work:
    """Evidence that several steps read is computed once, when the first asks for it."""

    def __init__(
        self,
        decoded: Decoded,
        known: Findings | None,
        turn: int | None,
        strength: Strength,
        networks: Callable[[], Networks],
        keep_segments: bool = False,
    ) -> None:
        """`turn` is the user's. With none, an earlier analysis's holds, or else a sidecar's."""
        self.decoded = decoded.turned(known.turned) if known else decoded
        self.found = scaled(known, *self.decoded.image.size) if known else Findings(*decoded.image.size)
        """The findings so far, in the pixels of `rgb`."""
        self.lost: set[str] = set()
        """The steps whose findings a turn has voided."""
        self.sights: Mapping[int, BodySight] = {}
        """What the people step's body network saw, by each person's place in the findings."""
        self.is_turned_by_user = turn is not None
        self.strength = strength
        self.keep_segments = keep_segments
        self._networks = networks
        self._features: ImageFeatures | None = None
        if turn is not None or not self.found.versions:
            self.turn(decoded.suggested_turn if turn is None else turn)

    def turn(self, degrees: int, features: ImageFeatures | None = None) -> None:
        """Start again, on the file's picture turned clockwise by so much in all."""
        if more := (degrees - self.found.turned) % 360:
            self.lost.update(self.found.versions)
            self.decoded, self._features = self.decoded.turned(more), features
            self.found = Findings(*self.decoded.image.size, turned=degrees % 360)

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
            networks = new[0].networks
            tower = networks.quick_looks if new[0].strength is Strength.QUICK else networks.looks
            for work, look in zip(new, tower([work.decoded.image for work in new]), strict=True):
                work._features = look
        return [work._features for work in batch if work._features]

    def finished(self) -> Findings:
        """The findings at full size. What was not all examined is never said to be empty."""
        found = scaled(self.found, self.decoded.width, self.decoded.height)
        if self.decoded.partial and found.presence == "clear":
            found = replace(found, presence="unsure")
        if self.decoded.partial and found.face_presence == "clear":
            found = replace(found, face_presence="unsure")
        return found
