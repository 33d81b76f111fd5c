"""Remakes the drawings of detection.md, as `indexer inspect --draw` makes them: `python -m docs.drawings`.

The cameraman is bundled with scikit-image, and is CC0, by Lav Varshney. The classic engine needs a whole
person on a plain ground, so it gets the figure that its tests draw.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from skimage import data

from detector import Detector
from indexer.inspecting import inspect_file
from tests.detector.classic.test_classic import plain, with_person

WIDTH = 1100


def main() -> None:
    pictures = {"neural": data.camera(), "classic": with_person(plain((205, 212, 220), 440), x=220)}
    with TemporaryDirectory() as scratch:
        for engine, pixels in pictures.items():
            path = Path(scratch, f"{engine}.png")
            Image.fromarray(pixels).save(path)
            drawing = inspect_file(str(path), Detector(engine, keep_segments=True)).drawing()
            drawing.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
            drawing.save(Path(__file__).with_name(f"{engine}.jpg"), quality=80, subsampling=0, optimize=True)


if __name__ == "__main__":
    main()
