"""Fits where content results end, on the captioned pictures of scenes-train.

    python -m training.cutoff DATA WORK

Writes cutoff.json and the embeddings of the poses' prompts in search/content.
WORK keeps the embeddings for the next run.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import numpy as np

from devtools import datasets, embeddings
from search.arrays import Vector
from search.content import prompts
from search.content.cutoff import Cutoff
from training import cutoff_queries
from training.cutoff_queries import Question

STRAY_SHARE = 0.005
"""Nine in ten absent things may find this share of a collection at most."""

STRONG_SHARE = 0.002
"""One picture in 500, so the rule is the same for any collection of that size or more."""

ALIKE_PRECISION = 0.75
"""Of the pairs that `like:` finds, this share must show one of the same things."""


def text_floor(absent: Vector) -> float:
    """The lowest that keeps things that are not there from finding pictures."""
    floors = np.arange(0.04, 0.15, 0.001).tolist()
    return round(next(f for f in floors if np.percentile((absent >= f).mean(axis=1), 90) <= STRAY_SHARE), 3)


def precision_and_recall(cutoff: Cutoff, questions: Sequence[Question], cosines: Vector) -> np.ndarray:
    figures = []
    for question, row in zip(questions, cosines, strict=True):
        found = row >= cutoff.end(row, len(row))
        right, wrong = (found & question.right).sum(), (found & question.wrong).sum()
        figures.append((right / max(right + wrong, 1), right / question.right.sum()))
    return np.mean(figures, axis=0)


def broad_floor(questions: Sequence[Question], cosines: Vector) -> float:
    """Where as large a share of the right pictures is missed as of the wrong ones passes."""

    def imbalance(floor: float) -> float:
        pairs = zip(questions, cosines >= floor, strict=True)
        return abs(np.mean([(~found[each.right]).mean() - found[each.wrong].mean() for each, found in pairs]))

    return round(min(np.arange(0, 0.1, 0.001).tolist(), key=imbalance), 3)


def picture_floor(pictures: Vector, things: Sequence[Question]) -> float:
    agreed = np.array([question.right for question in things], np.float32)
    named = np.array([~question.wrong for question in things], np.float32)
    cosines, pairs = pictures @ pictures.T, ~np.eye(len(pictures), dtype=bool)
    alike, unlike = cosines[pairs & (agreed.T @ agreed > 0)], cosines[pairs & (named.T @ named == 0)]
    for floor in np.arange(0.5, 0.95, 0.005):
        if (right := (alike >= floor).sum()) >= ALIKE_PRECISION * (right + (unlike >= floor).sum()):
            return round(floor, 3)
    raise ValueError("No cosine tells pictures of the same thing from others.")


def fit(folder: Path, work: Path) -> dict[str, Cutoff]:
    scenes = datasets.load(folder)
    pictures = embeddings.of_pictures(folder, work)[["captions" in scene.entry for scene in scenes]]
    scenes = [scene for scene in scenes if "captions" in scene.entry]
    captions = [scene.entry["captions"] for scene in scenes]
    labels = [
        cutoff_queries.agreed_words(said) | {f"#{each['category_id']}" for each in scene.annotations}
        for scene, said in zip(scenes, captions, strict=True)
    ]
    things = cutoff_queries.things(captions)
    questions = cutoff_queries.without_doubtful(things + cutoff_queries.activities(captions), labels)
    absent = cutoff_queries.absent(captions)
    cosines = embeddings.of_texts([question.text for question in questions], work) @ pictures.T

    strays = embeddings.of_texts(absent, work) @ pictures.T
    floor = text_floor(strays)
    decay = round(float(np.mean(strays[strays >= floor] - floor)), 4)  # An exponential tail's best fit.
    ratios = np.arange(0.5, 1, 0.01).round(2).tolist()
    tried = [Cutoff(floor, STRONG_SHARE, ratio, STRAY_SHARE, decay) for ratio in ratios]
    # A wrong result and a missed one count alike.
    best = max(tried, key=lambda cutoff: precision_and_recall(cutoff, questions, cosines).min())
    precision, recall = precision_and_recall(best, questions, cosines)
    print(f"{len(pictures)} pictures, {len(questions)} queries, {len(absent)} absent things")
    print(f"{best}: precision {precision:.1%}, recall {recall:.1%}, by what the captions name")
    fitted = {"text": best, "picture": Cutoff(picture_floor(pictures, things))}

    for kind, asked in cutoff_queries.broad(scenes, datasets.categories(folder)).items():
        cosines = embeddings.of_texts([question.text for question in asked], work) @ pictures.T
        fitted[kind] = Cutoff(broad_floor(asked, cosines))
        for cutoff in (best, fitted[kind]):
            precision, recall = precision_and_recall(cutoff, asked, cosines)
            print(f"{kind}, floor {cutoff.floor}: precision {precision:.1%}, recall {recall:.1%}")
    return fitted


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    fitted = {kind: asdict(cutoff) for kind, cutoff in fit(given.data / "scenes-train", given.work).items()}
    Path(str(files("search.content") / "cutoff.json")).write_text(json.dumps(fitted, indent=2) + "\n")
    texts = list(prompts.PROMPTS.values())
    np.savez(
        prompts.STORED,
        **dict(zip(texts, embeddings.of_texts(texts, given.work).astype(np.float16), strict=True)),
    )
