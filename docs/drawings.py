"""Remakes the drawings of detection.md, as `indexer inspect --draw` makes them: `python -m docs.drawings`.

The pictures are bundled with scikit-image: the cameraman is CC0, by Lav Varshney, and NASA's astronaut is in
the public domain.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from skimage import data

from detector import Detector
from detector.steps import Engine
from indexer.inspecting import inspect_file

PICTURES: dict[Engine, str] = {"neural": "camera", "classic": "astronaut"}
WIDTH = 1200


def main() -> None:
    with TemporaryDirectory() as scratch:
        for engine, name in PICTURES.items():
            path = Path(scratch, f"{name}.png")
            Image.fromarray(getattr(data, name)()).save(path)
            drawing = inspect_file(str(path), Detector(engine)).drawing()
            drawing.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
            drawing.save(Path(__file__).with_name(f"{engine}.jpg"), quality=80, subsampling=0, optimize=True)


if __name__ == "__main__":
    main()
