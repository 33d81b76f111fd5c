"""The peer: the same two networks run the stock way, through transformers in float32 on all cores.

    python -m benchmarks.stock FILE...

Prints the seconds that each file took, with the models loaded and warm.
"""

import sys
import time
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, DetrForObjectDetection

from detector.networks.hub import DETR, SIGLIP


class Stock:
    def __init__(self) -> None:
        self._siglip = AutoModel.from_pretrained(SIGLIP.repository, revision=SIGLIP.revision)
        self._for_siglip = AutoImageProcessor.from_pretrained(SIGLIP.repository, revision=SIGLIP.revision)
        self._detr = DetrForObjectDetection.from_pretrained(DETR.repository, revision=DETR.revision)
        self._for_detr = AutoImageProcessor.from_pretrained(DETR.repository, revision=DETR.revision)

    @torch.inference_mode()
    def analyse(self, path: Path) -> None:
        image = Image.open(path).convert("RGB")
        self._siglip.get_image_features(**self._for_siglip(images=image, return_tensors="pt"))
        self.boxes(image)

    @torch.inference_mode()
    def boxes(self, image: Image.Image, **sizing: Any) -> dict[str, Any]:
        """All hundred guesses: their scores, labels, and corners in the image's pixels."""
        outputs = self._detr(**self._for_detr(images=image, return_tensors="pt", **sizing))
        return self._for_detr.post_process_object_detection(outputs, 0, [image.size[::-1]])[0]


def main(files: list[Path]) -> None:
    stock = Stock()
    stock.analyse(files[-1])
    for file in files:
        start = time.perf_counter()
        stock.analyse(file)
        print(time.perf_counter() - start)


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
