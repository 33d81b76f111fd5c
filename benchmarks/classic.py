"""The two papers' methods with no network, for benchmarks.accuracy."""

from pathlib import Path

import numpy as np

from benchmarks.silhouettes import as_judged, verdict
from detector import Detector
from detector.colour.planes import working_planes
from detector.colour.skin import colour_cells, shipped_filter
from detector.record import findings_record
from devtools import masks
from devtools.cutouts import cut_out, textured
from devtools.datasets import load
from devtools.figures import percent, presence_figures
from devtools.pictures import Rgb, read_rgb
from devtools.scans import paired, scanned

SKIN_LIKE = 0.3


def skin_coloured_share(rgb: Rgb) -> float:
    """By the filter's first stage alone."""
    return float(np.mean(shipped_filter().table.take(colour_cells(working_planes(rgb))) > 0))


def engine_figures(data: Path, work: Path) -> dict[str, float]:
    """On ordinary scenes, on cut-out people, and on three kinds of control."""
    rng, detector = np.random.default_rng(1), Detector("classic")
    scenes = load(data / "scenes-test")
    pairs = paired(scenes, scanned(data / "scenes-test/images", work / "classic.index", engine="classic"))
    people = [detector.detect(cut_out(shape, rng)) for shape in masks.dressed(data / "dressed-test")]
    empty = [(scene, record) for scene, record in pairs if not scene.people]
    shapes = (textured(shape, [scene for scene, _ in empty], rng) for shape in masks.other_halves(data)[1])
    controls = {
        "skin-like scenes": [r for _, r in empty if r["skin"] and r["skin"]["share"] >= SKIN_LIKE],
        "skin-coloured scenes": [r for s, r in empty if skin_coloured_share(read_rgb(s.path)) >= SKIN_LIKE],
        "textured shapes": [findings_record(detector.detect(rgb)) for rgb in shapes],
    }
    return {
        **presence_figures(pairs),
        "cut-out people found": percent(each.presence == "person" for each in people),
        "cut-out people counted as one": percent(each.count == 1 for each in people),
        **{
            f"false alarms on {name}": percent(record["presence"] == "person" for record in records)
            for name, records in controls.items()
            if records
        },
    }


def outline_figures(data: Path, work: Path) -> dict[str, float]:
    """The share of each kind of shape that the dressed human model calls a person."""
    sets = {
        "drawn people": as_judged(masks.silhouettes(data / "silhouettes" / "people")),
        "dressed people": masks.dressed(data / "dressed-test"),
        "whole people in scenes": [person for person in masks.people(data / "scenes-test") if person.whole],
        "other shapes": as_judged(masks.other_halves(data)[1]),
    }
    return {name: percent(verdict(each.mask) == "person" for each in shapes) for name, shapes in sets.items()}
