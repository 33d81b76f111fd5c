"""DETR as a `BoxDetector`. Its raw guesses, its refiner and its rescorer stay in this package."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from detector.boxes import Floats
from detector.networks.detections import Detections
from detector.networks.detr.inputs import CELLS, box_inputs
from detector.networks.detr.predictions import Predictions
from detector.networks.detr.refining import Refiner
from detector.networks.detr.rescoring import rescored
from detector.networks.detr.thorough import fuse, look_closely
from detector.networks.hardware import CPU, Hardware
from detector.networks.session import Session, run_batched


class Detr:
    def __init__(self, folder: Path, threads: int | None = None, hardware: Hardware = CPU) -> None:
        self._session = Session(folder / "boxes.onnx", threads, hardware)
        self._refiner = Refiner(threads, hardware)
        self._batch = hardware.batch

    def detect(
        self, images: Sequence[Image.Image], gate_odds: Sequence[float], thorough: bool = False
    ) -> list[Detections]:
        if thorough:
            return list(map(fuse, look_closely(self.predict, images), gate_odds))
        return list(map(rescored, self.predict(images), gate_odds))

    def predict(self, images: Sequence[Image.Image], cells: int = CELLS) -> list[Predictions]:
        # Larger inputs go in smaller batches, so that they need no more memory.
        batch = max(1, self._batch * CELLS // max(cells, CELLS))
        return run_batched(
            self._session, [box_inputs(image, cells) for image in images], batch, self._refined
        )

    def _refined(self, boxes: Floats, probabilities: Floats, fine: Floats, coarse: Floats) -> Predictions:
        return self._refiner(Predictions.from_centres(boxes, probabilities), fine, coarse)
