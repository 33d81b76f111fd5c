"""Line-ups of the people of a `dressed` set, and the queries about their clothes."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from devtools.datasets import Labelled

GROUPS = {
    "jacket": ("jacket", "coat", "blazer", "cardigan"),
    "top": ("top", "shirt", "t-shirt", "blouse", "sweater", "jumper", "sweatshirt", "hoodie"),
    "trousers": ("pants", "jeans", "leggings"),
    "skirt": ("skirt",),
    "dress": ("dress",),
    "shorts": ("shorts",),
}
_PLACE = (176, 352)


def shuffles(count: int, times: int = 4) -> list[tuple[int, ...]]:
    """The people of each line-up, by their rows. Each stands in `times` of them."""
    orders = (np.random.default_rng(seed).permutation(count)[: count - count % 3] for seed in range(times))
    return [tuple(three) for order in orders for three in order.reshape(-1, 3).tolist()]


def line_up(people: Sequence[Labelled]) -> Image.Image:
    picture = Image.new("RGB", (_PLACE[0] * len(people), _PLACE[1]))
    for place, each in enumerate(people):
        with Image.open(each.path) as image:
            x, _, width, _ = each.people[0]["bbox"]
            across = min(image.width, image.height / 2)
            left = np.clip(x + (width - across) / 2, 0, image.width - across)
            cut = image.convert("RGB").resize(_PLACE, box=(left, 0, left + across, image.height))
        picture.paste(cut, (place * _PLACE[0], 0))
    return picture


def queries(folder: Path, people: Sequence[Labelled]) -> dict[str, dict[str, set[int]]]:
    """For "garment" and for "colour", each query that 3 to 30 people fit, with their rows."""
    garments = json.loads((folder / "garments.json").read_bytes())
    fits: dict[str, dict[str, set[int]]] = {"garment": defaultdict(set), "colour": defaultdict(set)}
    for row, each in enumerate(people):
        for kind, words in _worn(garments[each.path.name]):
            fits[kind][f"a person wearing {words}"].add(row)
    return {kind: {q: rows for q, rows in own.items() if 3 <= len(rows) <= 30} for kind, own in fits.items()}


def _worn(garments: list[dict]) -> Iterator[tuple[str, str]]:
    for each in garments:
        yield "garment", each["name"]
        if each["colour"] and each["share"] >= 0.07:
            groups = (group for group, names in GROUPS.items() if each["name"] in names)
            yield from (("colour", f"{each['colour']} {group}") for group in groups)
