"""What any box detector says about a picture."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.boxes import Floats
from detector.networks.labels import PERSON

LEAST_OBJECT = 0.5
"""The score from which an object is reported."""


class Detections(NamedTuple):
    """A row for each box. At least one is a person's, however unlikely, and one thing may have several."""

    boxes: Floats
    """In shares of the picture."""
    scores: Floats
    labels: NDArray[np.intp]
    """COCO's class ids."""
    evidence: float
    """The log-odds, roughly, that anybody is in the picture."""

    @property
    def likeliest_person(self) -> Floats:
        return np.asarray(self.boxes[np.where(self.labels == PERSON, self.scores, -1).argmax()])

    @classmethod
    def joined(cls, parts: Sequence["Detections"]) -> "Detections":
        boxes, scores, labels, evidence = zip(*parts, strict=True)
        return cls(np.vstack(boxes), np.concatenate(scores), np.concatenate(labels), max(evidence))


class BoxDetector(Protocol):
    def detect(
        self, images: Sequence[Image.Image], gate_odds: Sequence[float], thorough: bool = False
    ) -> list[Detections]:
        """`gate_odds` are the picture tower's log-odds that each picture shows a person."""
