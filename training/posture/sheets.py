"""Draw the people whose posture is to be labelled, and lay them out on contact sheets.

    python -m training.posture.sheets DATA {train,test} FOLDER

Each stratum is chosen by the sets' own captions, classes, boxes or joints, never by the detector. People
who have labels already are left out. A sheet shows nothing but the picture, the labelled box and a number;
FOLDER/people.csv says who each number is.
"""

import argparse
import csv
import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from detector.bodies import LEAST_HEIGHT
from detector.posture import rules
from devtools.posture_labels import LABELS, Sitter, labelled, sitters

_CELL, _COLUMNS, _ROWS = 260, 6, 5


def _captioned(pattern: str) -> Callable[[Sitter], bool]:
    def holds(sitter: Sitter) -> bool:
        captions = " ".join(sitter.picture.entry.get("captions", ())).lower()
        return len(sitter.picture.noticeable) <= 4 and bool(re.search(rf"\b({pattern})\b", captions))

    return holds


def _is_level(sitter: Sitter) -> bool:
    shoulders, hips = rules.centre(sitter.joints, "shoulder"), rules.centre(sitter.joints, "hip")
    return bool(shoulders and hips and 55 < abs(rules.slant(shoulders, hips)) < 135)


STRATA: dict[str, Callable[[Sitter], bool]] = {
    "any": lambda sitter: True,
    "caption: lying": _captioned("lying|laying|lays|lies|sleeping|asleep|sleeps"),
    "caption: sitting": _captioned("sitting|sits|seated|sit"),
    "caption: bed": _captioned("bed|couch|sofa|blanket|pillow|floor"),
    "middling box": lambda sitter: sitter.box.height > 0.35 * sitter.picture.entry["height"],
    "large box": lambda sitter: sitter.box.height > 0.7 * sitter.picture.entry["height"],
    "joints: level trunk": _is_level,
    "joints: low hips": lambda sitter: bool({"sitting", "crouching"} & {*rules.trunk_poses(sitter.joints)}),
    "joints: upside-down": lambda sitter: "upside-down" in rules.trunk_poses(sitter.joints),
    "joints: high wrist": lambda sitter: "arms-raised" in rules.arm_poses(sitter.joints),
    "joints: back": lambda sitter: rules.view(sitter.joints) == "back",
    "class: arms": lambda sitter: sitter.action in ("waving_hands", "jumping", "climbing"),
}
QUOTAS = {
    "train": {
        "scenes-train": {
            "any": 480,
            "caption: lying": 110,
            "joints: level trunk": 100,
            "caption: sitting": 200,
            "joints: low hips": 160,
            "large box": 240,
            "joints: high wrist": 60,
            "joints: back": 30,
            "caption: bed": 100,
            "middling box": 1400,
        },
        "poses-train": {"any": 110, "joints: level trunk": 50, "joints: low hips": 40},
        "dressed-train": {"any": 10},
    },
    "test": {
        "scenes-test": {
            "any": 150,
            "caption: lying": 30,
            "joints: level trunk": 20,
            "caption: sitting": 40,
            "joints: high wrist": 15,
            "joints: back": 20,
        },
        "poses-test": {
            "any": 50,
            "joints: level trunk": 10,
            "joints: high wrist": 20,
            "joints: upside-down": 10,
        },
        "actions": {"any": 180, "class: arms": 25},
    },
}


def drawn(data: Path, split: str) -> list[tuple[Sitter, str]]:
    """People with their strata, shuffled so that the order tells the labeller nothing."""
    rng, chosen = random.Random(0), []
    for name, quotas in QUOTAS[split].items():
        left = [
            each for each in sitters(data / name) if each.is_noticeable and each.box.height >= LEAST_HEIGHT
        ]
        rng.shuffle(left)
        for stratum, quota in quotas.items():
            taken = [each for each in left if STRATA[stratum](each)][:quota]
            keys = {each.key for each in taken}
            left = [each for each in left if each.key not in keys]
            chosen += [(each, stratum) for each in taken]
    rng.shuffle(chosen)
    return chosen


def _cell(sitter: Sitter) -> Image.Image:
    """Magenta is outside the picture, so the labeller sees where its edge cuts the person."""
    x, y, width, height = sitter.box
    side = 1.2 * max(width, height)
    left, top, scale = x + (width - side) / 2, y + (height - side) / 2, _CELL / side
    with Image.open(sitter.picture.path) as image:
        padded = ImageOps.expand(image.convert("RGB"), round(side), "magenta")
    corners = [round(side) + each for each in (left, top, left + side, top + side)]
    cell = padded.resize((_CELL, _CELL), Image.Resampling.BICUBIC, corners)
    box = [scale * each for each in (x - left, y - top, x + width - left, y + height - top)]
    ImageDraw.Draw(cell).rectangle(box, outline="lime", width=2)
    return cell


def sheet(numbered: Sequence[tuple[int, Sitter]]) -> Image.Image:
    page = Image.new("RGB", (_COLUMNS * _CELL, _ROWS * _CELL))
    for place, (number, sitter) in enumerate(numbered):
        cell = _cell(sitter)
        ImageDraw.Draw(cell).text(
            (3, 0), str(number), "yellow", font_size=18, stroke_width=2, stroke_fill="black"
        )
        page.paste(
            cell.crop((0, 0, _CELL - 3, _CELL - 3)), (place % _COLUMNS * _CELL, place // _COLUMNS * _CELL)
        )
    return page


def main(data: Path, split: str, folder: Path) -> None:
    done = {sitter.key for sitter, _ in labelled(data, LABELS[split])}
    people = [(sitter, stratum) for sitter, stratum in drawn(data, split) if sitter.key not in done]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "people.csv").open("w", newline="") as file:
        csv.writer(file).writerows((*sitter.key, stratum) for sitter, stratum in people)
    numbered = [(number, sitter) for number, (sitter, _) in enumerate(people)]
    for start in range(0, len(people), _COLUMNS * _ROWS):
        sheet(numbered[start : start + _COLUMNS * _ROWS]).save(folder / f"{start:04}.jpg", quality=90)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("split", choices=QUOTAS)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    main(given.data, given.split, given.folder)
