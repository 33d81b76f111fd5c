"""Running the networks on pictures. Each loads when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.boxes import Floats
from detector.faces import FaceFinder
from detector.networks.body.network import BodyNetwork
from detector.networks.detections import BoxDetector
from detector.networks.detr import Detr
from detector.networks.hardware import CPU, Hardware
from detector.networks.session import Arrays, Session, run_batched
from detector.networks.shapes import GRID, PATCH, QUICK_GRID, WIDTH


class ImageFeatures(NamedTuple):
    """What SigLIP 2 makes of a picture."""

    embedding: NDArray[np.float32]
    features: NDArray[np.float32]
    """A row for each patch."""


def picture_inputs(image: Image.Image, grid: int = GRID) -> Arrays:
    """Squashed, not cropped, so that nobody at the edge is cut off."""
    return {"pixels": np.asarray(image.resize((grid * PATCH,) * 2, Image.Resampling.BILINEAR))}


def unit(rows: Floats) -> NDArray[np.float32]:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True), np.float32)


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

    def quick_looks(self, images: Sequence[Image.Image]) -> list[ImageFeatures]:
        """At under a third of the cost, and with features of its own kind."""
        inputs = [picture_inputs(image, QUICK_GRID) for image in images]
        return run_batched(self._quick_tower, inputs, self._hardware.batch, ImageFeatures)

    def pool(self, look: ImageFeatures, covers: NDArray[np.float32]) -> NDArray[np.float32]:
        """An embedding for each region of a picture, given by how much of each patch it covers."""
        tokens = look.features[None, :, -WIDTH:]
        return self._pooling(tokens=tokens, covers=covers[None] + np.float32(1e-6))["embeddings"]

    @cached_property
    def _pooling(self) -> Session:
        return Session(self._folder / "pooling.onnx", self._threads, self._hardware)

    @cached_property
    def _quick_tower(self) -> Session:
        return Session(self._folder / "quick.onnx", self._threads, self._hardware)

    @cached_property
    def faces(self) -> FaceFinder:
        return FaceFinder(self._threads)

    @cached_property
    def body(self) -> BodyNetwork:
        return BodyNetwork(self._threads, hardware=self._hardware)

    @cached_property
    def _picture_tower(self) -> Session:
        return Session(self._folder / "picture.onnx", self._threads, self._hardware)

    @cached_property
    def boxes(self) -> BoxDetector:
        return Detr(self._folder, self._threads, self._hardware)
