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
        return Rules.shipped().apply(self.sight(image), Gate.shipped()(look.features), image.size)

    @cached_property
    def _picture_tower(self) -> Session:
        return Session(self._folder / "picture.onnx", self._threads)

    @cached_property
    def _detr(self) -> Session:
        return Session(self._folder / "boxes.onnx", self._threads)
