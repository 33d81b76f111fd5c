"""Learn the dressed human model from the scenes, dressed and poses training sets, and set its thresholds."""

import argparse
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from detector.silhouette.model import TABLES, Model
from devtools import masks
from devtools.masks import Shape
from training.silhouette.clutter import clutter
from training.silhouette.examples import examples, varied, with_standing_joints
from training.silhouette.gaussians import Tables, fit_goodness, fit_shortlists
from training.silhouette.painted import painted_people
from training.silhouette.seams import fit_seams
from training.silhouette.skeleton import fit_skeleton, fit_subparts
from training.silhouette.thresholds import set_context_thresholds, set_similarity_thresholds


def learn(
    people: list[Shape], dressed: list[Shape], painted: list[Shape], things: list[Shape], others: list[Shape]
) -> Tables:
    rng = np.random.default_rng(0)
    whole, hidden = ([person for person in people if person.whole == wanted] for wanted in (True, False))
    standing = [with_standing_joints(person) for person in dressed]
    jointed = [
        *examples([*whole, *varied(whole * 4, rng)], with_view=True),
        *examples([*hidden, *varied(hidden, rng)], weight=0.5, with_view=True),
    ]
    lacking = [masks.erased(person, "head") for person in [*whole, *varied(whole, rng)]]
    damaged = [replace(each, damaged=True) for each in examples(lacking, weight=0.5)]
    rows = [Shape(masks.side_by_side(rng.choice(whole + dressed, 2), rng).any(axis=0), Path()) for _ in whole]
    persons = [*jointed, *examples([*standing[::2], *varied(standing, rng)])]
    persons += examples(painted, weight=0.7, with_view=True)
    tables = fit_shortlists(persons) | fit_subparts(jointed)
    # Most things are kept back, so that the thresholds meet them fresh.
    no_persons = examples(chain(things[::3], rows, clutter(5000, rng)))
    tables |= fit_goodness([*persons, *damaged, *no_persons], tables, rng)
    tables |= fit_skeleton(jointed[::2] + damaged[::2], Model(tables))
    tables |= fit_seams([whole, dressed], 700, np.random.default_rng(1))
    tables |= set_similarity_thresholds(others, whole, Model(tables))
    return tables | set_context_thresholds(things, Model(tables))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    tables = learn(
        list(masks.people(data / "scenes-train")),
        list(masks.dressed(data / "dressed-train")),
        list(painted_people(data / "poses-train", 1200, np.random.default_rng(0))),
        list(masks.things(data / "scenes-train", 14)),
        masks.other_halves(data)[0],
    )
    np.savez_compressed(TABLES, **tables)
    for name, value in tables.items():
        if name.startswith("threshold."):
            print(f"{name} {value:.3f}")


if __name__ == "__main__":
    main()
