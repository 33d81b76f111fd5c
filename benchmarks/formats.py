"""What a 12-megapixel file of each format costs a worker outside the analysis, beside a plain full decode.

    python -m benchmarks.formats DATA WORK [--pictures 3]

The cost is CPU time for both passes: reading, hashing, metadata, decoding and the thumbnail. The plain decode
is Pillow's, or LibRaw's default development. WORK keeps the files, which are made from scenes-test.
"""

import argparse
import io
import os
import statistics
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pillow_heif
import rawpy
from PIL import Image

from benchmarks.timing import timed
from db.outcomes import Waiting
from db.stamps import file_stamp
from detector.findings import Findings
from detector.record import to_json
from detector.steps import Plan
from devtools import datasets
from devtools.copies import KINDS
from devtools.made_pictures import dng, save
from indexer.scanning.pool import LocalPool
from indexer.scanning.tasks import Analysed, AnalyseFiles, Method, ReadFile


def _heic(image: Image.Image) -> bytes:
    file = io.BytesIO()
    pillow_heif.from_pillow(image).save(file, quality=45, tile_size=512, enc_params={"preset": "ultrafast"})
    return file.getvalue()


WRITERS: Mapping[str, Callable[[Image.Image], bytes]] = {
    "JPEG": partial(save, quality=92),
    "JPEG, progressive": partial(save, quality=92, progressive=True),
    "PNG": partial(save, format="PNG", compress_level=1),
    "WebP": partial(save, format="WEBP", method=0),
    "AVIF": partial(save, format="AVIF", speed=10),
    "HEIC": _heic,
    "TIFF": partial(save, format="TIFF"),
    "TIFF, LZW": partial(save, format="TIFF", compression="tiff_lzw"),
    "DNG with a preview": lambda image: dng(image.size, preview=image),
    "DNG without": lambda image: dng(image.size),
}


class Timing(NamedTuple):
    """A task for a real worker. Its outcome is the milliseconds of both passes, and of the plain decode."""

    file: Path

    def fetch(self) -> None:
        pass

    def run(self) -> list[float]:
        return [timed(time.process_time, 1, each) for each in (self._both_passes, self._plain_decode)]

    def _both_passes(self) -> None:
        file, name = str(self.file), self.file.name
        reading = ReadFile(file, name, file_stamp(os.stat(file)), ()).run()
        waiting, plan = Waiting(file, 1, name, 1, reading.hash, 1, reading.stamp, reading.hash), Plan()
        waiting = waiting._replace(record=to_json(Findings(1, 1)).decode())  # So only the thumbnail is due.
        [outcome] = AnalyseFiles((waiting,), plan.versions, Method(plan, "cpu", None)).run()
        assert isinstance(outcome, Analysed), outcome

    def _plain_decode(self) -> None:
        if self.file.name.startswith("DNG"):
            with rawpy.imread(str(self.file)) as raw:
                raw.postprocess()
        else:
            pillow_heif.register_heif_opener()
            Image.open(self.file).load()


def main(data: Path, work: Path, pictures: int) -> None:
    work.mkdir(parents=True, exist_ok=True)
    scenes = datasets.load(data / "scenes-test")[:pictures]
    for name, write in WRITERS.items():
        files = [work / f"{name} {scene.path.stem}" for scene in scenes]
        for scene, file in zip(scenes, files, strict=True):
            if not file.exists():
                file.write_bytes(write(KINDS["camera"](Image.open(scene.path).convert("RGB"))))
        with closing(LocalPool(1, timeout=600)) as pool:
            _warm_up, *times = (each for _, each in pool.map(map(Timing, [files[0], *files]), ahead=1))
        ours, plain = map(statistics.mean, zip(*times, strict=True))
        size = statistics.mean(file.stat().st_size for file in files) / 1e6
        print(f"{name}, {size:.1f} MB: {ours:.0f} ms, a plain decode {plain:.0f} ms", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--pictures", type=int, default=3)
    # By the module's own name, under which the worker can find `Timing`.
    import_module("benchmarks.formats").main(**vars(parser.parse_args()))
