"""Running the networks on pictures. Each loads when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.boxes import Floats
from detector.findings import Findings
from detector.networks.body.network import BodyNetwork
from detector.networks.gate import gate_odds
from detector.networks.hardware import CPU, Hardware
from detector.networks.inputs import CELLS, box_inputs, picture_inputs
from detector.networks.learned import Learned
from detector.networks.refining import Refiner
from detector.networks.rescoring import rescored
from detector.networks.session import Session, run_batched
from detector.networks.sightings import Sightings
from detector.networks.thorough.fusion import fuse
from detector.networks.thorough.passes import look_closely
from detector.networks.thorough.verdict import evidence, thorough_rules
from detector.networks.windows import Window, windows


class ImageFeatures(NamedTuple):
    """What SigLIP 2 makes of a picture."""

    embedding: NDArray[np.float32]
    features: NDArray[np.float32]
    """A row for each patch."""


class Weighed(NamedTuple):
    sightings: Sightings
    """With the person scores that are reported."""
    evidence: float
    """Of presence."""


class Networks:
    def __init__(self, folder: Path, threads: int | None = None, hardware: Hardware = CPU) -> None:
        self._folder = folder
        self._threads = threads
        self._hardware = hardware

    def look(self, image: Image.Image) -> ImageFeatures:
        return self.looks([image])[0]

    def looks(self, images: Sequence[Image.Image]) -> list[ImageFeatures]:
        inputs = [picture_inputs(image) for image in images]
        return run_batched(self._picture_tower, inputs, self._hardware.batch, ImageFeatures)

    def sight(self, image: Image.Image, monochrome: bool) -> Sightings:
        return self.sights([_untoned(image, monochrome)])[0]

    def sights(self, images: Sequence[Image.Image], cells: int = CELLS) -> list[Sightings]:
        # Larger inputs go in smaller batches, so that they need no more memory.
        batch = max(1, self._hardware.batch * CELLS // max(cells, CELLS))
        return run_batched(self._detr, [box_inputs(image, cells) for image in images], batch, self._refined)

    def find_people(
        self,
        images: Sequence[Image.Image],
        looks: Sequence[ImageFeatures],
        monochrome: Sequence[bool],
        thorough: bool,
    ) -> list[Findings]:
        cuts = [windows(*image.size) for image in images]
        views, odds = [], []
        for image, look, grey, cut in zip(images, looks, monochrome, cuts, strict=True):
            parts = [window.cut(image) for window in cut]
            views += [_untoned(part, grey) for part in parts or [image]]
            odds += [gate_odds(each.features, self._learned.gates) for each in self.looks(parts) or [look]]
        weighed = iter((self._weigh_thoroughly if thorough else self._weigh)(views, odds))
        found = []
        for image, grey, cut in zip(images, monochrome, cuts, strict=True):
            whole = _joined(cut, list(islice(weighed, len(cut)))) if cut else next(weighed)
            rules = self._learned.monochrome_rules if grey else self._learned.rules
            found.append((thorough_rules(rules) if thorough else rules).apply(*whole, image.size))
        return found

    def _refined(self, boxes: Floats, probabilities: Floats, fine: Floats, coarse: Floats) -> Sightings:
        return self._refiner(Sightings.from_centres(boxes, probabilities), fine, coarse)

    def _weigh(self, views: Sequence[Image.Image], gate: Sequence[float]) -> list[Weighed]:
        return [
            Weighed(rescored(seen, odds, self._learned.rescorer), seen.evidence(odds))
            for seen, odds in zip(self.sights(views), gate, strict=True)
        ]

    def _weigh_thoroughly(self, views: Sequence[Image.Image], gate: Sequence[float]) -> list[Weighed]:
        return [
            Weighed(fuse(passes, odds, self._learned.rescorer), evidence(passes, odds))
            for passes, odds in zip(look_closely(self.sights, views), gate, strict=True)
        ]

    @cached_property
    def body(self) -> BodyNetwork:
        return BodyNetwork(self._threads, hardware=self._hardware)

    @cached_property
    def _learned(self) -> Learned:
        return Learned.load()

    @cached_property
    def _picture_tower(self) -> Session:
        return Session(self._folder / "picture.onnx", self._threads, self._hardware)

    @cached_property
    def _detr(self) -> Session:
        return Session(self._folder / "boxes.onnx", self._threads, self._hardware)

    @cached_property
    def _refiner(self) -> Refiner:
        return Refiner(self._threads, self._hardware)


def _untoned(image: Image.Image, monochrome: bool) -> Image.Image:
    """DETR finds more people in a toned print once it is plain grey."""
    return image.convert("L").convert("RGB") if monochrome else image


def _joined(cut: Sequence[Window], parts: Sequence[Weighed]) -> Weighed:
    placed = (window.place(part.sightings) for window, part in zip(cut, parts, strict=True))
    return Weighed(
        Sightings(*map(np.concatenate, zip(*placed, strict=True))), max(part.evidence for part in parts)
    )
