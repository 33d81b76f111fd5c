"""Anonymised copies of scenes-test, beside those of `deface`.

    python -m venv PEER && PEER/bin/pip install deface==1.5.0 onnx onnxruntime
    python -m benchmarks.anonymised DATA INDEX PEER

INDEX holds a scan of scenes-test. Both programs paint flat boxes, and both are judged by their files' pixels.
"""

import argparse
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from benchmarks.timing import cpu_seconds, timed
from devtools import datasets
from devtools.datasets import Labelled
from devtools.face_figures import labelled_faces
from devtools.figures import percent
from devtools.pictures import read_rgb
from search import Index
from search.export import export
from search.export.anonymised import GREY

_NOISE = 12
"""Saving a picture again changes its pixels by less."""
_COUNT_FACES = """
import sys, imageio.v2, deface.centerface
find = deface.centerface.CenterFace(backend="onnxrt")
print(sum(len(find(imageio.v2.imread(path)[..., :3], threshold=0.5)[0]) for path in sys.argv[1:]))
"""


def report(
    scenes: Sequence[Labelled], copy_of: Callable[[Labelled], Path], paint: Sequence[int], peer: Path
) -> None:
    def faces_in(paths: list[Path]) -> int:
        return int(subprocess.check_output([peer / "bin/python", "-c", _COUNT_FACES, *paths]).split()[-1])

    delivered = [each for each in scenes if copy_of(each).exists()]
    covered, areas = [], []
    for scene in delivered:
        before, after = read_rgb(scene.path), read_rgb(copy_of(scene))
        changed = (cv2.absdiff(before, after).max(axis=2) > _NOISE).astype(np.uint8)
        # Closed, since some pixels under a cover had its colour already.
        changed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((9, 9))) > 0
        painted = np.abs(after.astype(int) - paint).max(axis=2) <= _NOISE
        areas.append(100 * changed.mean())
        for points in labelled_faces(scene):
            x, y = points.astype(int).T
            covered.append((painted & changed)[y, x].all())
    crowds = [each for each in delivered if any(person["iscrowd"] for person in each.people)]
    print(f"  delivered {len(delivered)} of {len(scenes)}")
    print(f"  faces covered {percent(covered):.1f}%, with {covered.count(False)} of {len(covered)} missed")
    print(f"  area changed {np.mean(areas):.2f}%")
    left, at_first = faces_in([*map(copy_of, crowds)]), faces_in([each.path for each in crowds])
    print(f"  deface finds {left} faces in {len(crowds)} copies of crowds, and {at_first} in their originals")


def main(data: Path, index: Path, peer: Path) -> None:
    scenes = datasets.load(data / "scenes-test")
    with Index(index) as opened, TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        names = {each.path.name for each in scenes}
        results = opened.pictures(each.id for each in opened.search() if Path(each.path).name in names)
        taken = timed(cpu_seconds, 1, lambda: export(results, "anonymised", ours))
        print(f"Ours, in {taken / 1000:.0f} s of CPU time")
        report(scenes, lambda scene: ours / f"{scene.path.stem}.jpg", GREY, peer)

        theirs.mkdir()
        for scene in scenes:  # It writes the format that it reads, and a WebP at a low quality.
            Image.open(scene.path).save(theirs / f"{scene.path.stem}.png", compress_level=1)
        call = [str(peer / "bin/deface"), "--backend", "onnxrt", "--replacewith", "solid", str(theirs)]
        taken = timed(cpu_seconds, 1, lambda: subprocess.run(call, check=True, capture_output=True))
        print(f"deface, in {taken / 1000:.0f} s of CPU time")
        report(scenes, lambda scene: theirs / f"{scene.path.stem}_anonymized.png", (0, 0, 0), peer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "index", "peer"):
        parser.add_argument(name, type=Path)
    main(**vars(parser.parse_args()))
