"""Running the networks on a picture. Each loads when it is first needed."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.findings import Findings
from detector.networks.gate import gate_odds
from detector.networks.inputs import box_inputs, picture_inputs
from detector.networks.learned import Learned
from detector.networks.rescoring import rescored
from detector.networks.session import Session
from detector.networks.sightings import Sightings
from detector.networks.windows import windows


class Look(NamedTuple):
    """What SigLIP 2 makes of a picture."""

    embedding: NDArray[np.float32]
    features: NDArray[np.float32]
    """A row for each patch."""


class Networks:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self._folder = folder
        self._threads = threads

    def look(self, image: Image.Image) -> Look:
        outputs = self._picture_tower(**picture_inputs(image))
        return Look(outputs["embedding"], outputs["features"][0])

    def sight(self, image: Image.Image, monochrome: bool) -> Sightings:
        """DETR finds more people in a toned print once it is plain grey."""
        outputs = self._detr(**box_inputs(image.convert("L").convert("RGB") if monochrome else image))
        return Sightings.from_centres(outputs["boxes"][0], outputs["probabilities"][0])

    def find_people(self, image: Image.Image, look: Look, monochrome: bool) -> Findings:
        if parts := [(window, window.cut(image)) for window in windows(*image.size)]:
            weighed = [(window, *self._weigh(part, self.look(part), monochrome)) for window, part in parts]
            placed = (window.place(seen) for window, seen, _ in weighed)
            sightings = Sightings(*map(np.vstack, zip(*placed, strict=True)))
            evidence = max(evidence for _, _, evidence in weighed)
        else:
            sightings, evidence = self._weigh(image, look, monochrome)
        rules = self._learned.monochrome_rules if monochrome else self._learned.rules
        return rules.apply(sightings, evidence, image.size)

    def _weigh(self, image: Image.Image, look: Look, monochrome: bool) -> tuple[Sightings, float]:
        """The rescored boxes, and the evidence of presence."""
        seen, odds = self.sight(image, monochrome), gate_odds(look.features, self._learned.gate)
        return rescored(seen, odds, self._learned.rescorer), seen.evidence(odds)

    @cached_property
    def _learned(self) -> Learned:
        return Learned.load()

    @cached_property
    def _picture_tower(self) -> Session:
        return Session(self._folder / "picture.onnx", self._threads)

    @cached_property
    def _detr(self) -> Session:
        return Session(self._folder / "boxes.onnx", self._threads)
