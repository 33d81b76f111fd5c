"""Running the networks on a picture. Each loads when it is first needed."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.findings import Findings
from detector.networks.gate import Gate
from detector.networks.inputs import box_inputs, picture_inputs
from detector.networks.rules import Rules, Sightings
from detector.networks.session import Session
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

    def sight(self, image: Image.Image) -> Sightings:
        outputs = self._detr(**box_inputs(image))
        return Sightings.from_centres(outputs["boxes"][0], outputs["probabilities"][0])

    def find_people(self, image: Image.Image, look: Look) -> Findings:
        gate = Gate.shipped()
        if parts := [(window, window.cut(image)) for window in windows(*image.size)]:
            seen = [window.place(self.sight(part)) for window, part in parts]
            sightings = Sightings(*map(np.vstack, zip(*seen, strict=True)))
            odds = max(gate(self.look(part).features) for _, part in parts)
        else:
            sightings, odds = self.sight(image), gate(look.features)
        return Rules.shipped().apply(sightings, odds, image.size)

    @cached_property
    def _picture_tower(self) -> Session:
        return Session(self._folder / "picture.onnx", self._threads)

    @cached_property
    def _detr(self) -> Session:
        return Session(self._folder / "boxes.onnx", self._threads)
