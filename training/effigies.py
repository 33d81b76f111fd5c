"""Embed descriptions of effigies and of people, and set the level from which a picture shows an effigy.

    python -m training.effigies DATA

Writes detector/networks/data/effigies.npz.
"""

import argparse
from pathlib import Path

import numpy as np

from detector import Detector
from detector.effigies import WEIGHTS, lifelessness
from detector.networks.text import TextEncoder
from devtools import datasets

EFFIGIES = (
    *("a statue", "a marble sculpture", "a bronze statue of a man", "a stone statue of a woman", "a bust"),
    *("a doll", "dolls", "a toy figure", "action figures", "lego minifigures", "a porcelain figurine"),
    *("a mannequin", "mannequins in a shop window", "a puppet", "a stuffed toy", "a scarecrow"),
    *("a garden gnome", "a snowman", "a humanoid robot", "a buddha statue", "a carved wooden figure"),
)
PEOPLE = (
    *("a person", "a man", "a woman", "a child", "a baby", "a group of people", "a crowd", "an athlete"),
    *("a portrait of a person", "a fashion model", "a person in a costume", "an old photograph of people"),
    *("a person next to a statue", "tourists at a monument", "a child holding a doll"),
    *("a person with a stuffed toy", "a child playing with toys", "a street", "a room"),
)
DOUBTED = 0.012
"""The share of pictures with a noticeable person that may, as a whole, be taken for an effigy's."""


def main(data: Path) -> None:
    encoder = TextEncoder(threads=1)
    effigies, people = (
        encoder.encode([f"a photo of {each}." for each in some]) for some in (EFFIGIES, PEOPLE)
    )
    detector, scenes = Detector(), datasets.load(data / "scenes-train")
    embeddings = np.array([detector.embed(each.path) for each in scenes if each.noticeable])
    level = np.quantile(lifelessness(embeddings, effigies, people), 1 - DOUBTED)
    print("level", level)
    np.savez(WEIGHTS, effigies=effigies.astype(np.float16), people=people.astype(np.float16), level=level)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(**vars(parser.parse_args()))
