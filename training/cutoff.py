"""Fits where content results end, on the captioned pictures of scenes-train.

    python -m training.cutoff DATA WORK

Writes cutoff.json, text_weights.npz and the embeddings of the poses' prompts in search/content.
WORK keeps the embeddings for the next run.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict

from detector import Detector
from devtools import datasets, embeddings
from search.arrays import Vector
from search.content import prompts
from search.content.cutoff import TEXT_WEIGHTS, Cutoff
from training import cutoff_queries
from training.cutoff_queries import Question

CHANCE_SHARE = 0.005
"""Nine in ten absent things may find this share of a collection at most."""

STRONG_SHARE = 0.002
"""One picture in 500, so the rule is the same for any collection of that size or more."""

ALIKE_PRECISION = 0.75
"""Of the pairs that `like:` finds, this share must show one of the same things."""

SINK = 0.015
RECALL_WEIGHT = 1.5
"""Captions leave much unsaid, so for a word's own end a missed picture counts more than a wrong one."""

WORDS_TAKEN_FOR_NAMES = 0.01
OUTFITS_ALIKE_BY_CHANCE = 0.02
"""The shares of ordinary words that lose their look-alikes, and of pairs of strangers that match."""


def text_floor(absent: Vector) -> float:
    """The lowest that keeps things that are not there from finding pictures."""
    floors = np.arange(0.04, 0.15, 0.001).tolist()
    return round(next(f for f in floors if np.percentile((absent >= f).mean(axis=1), 90) <= CHANCE_SHARE), 3)


def precision_and_recall(cutoff: Cutoff, questions: Sequence[Question], cosines: Vector) -> np.ndarray:
    figures = []
    for question, row in zip(questions, cosines, strict=True):
        found = row >= cutoff.end(row, len(row))
        right, wrong = (found & question.right).sum(), (found & question.wrong).sum()
        figures.append((right / max(right + wrong, 1), right / question.right.sum()))
    return np.mean(figures, axis=0)


def own_end(question: Question, cosines: Vector) -> float:
    judged = np.flatnonzero(question.right | question.wrong)
    order = judged[np.argsort(-cosines[judged])]
    found, weight = np.cumsum(question.right[order]), RECALL_WEIGHT**2
    return cosines[order[np.argmax(found / (np.arange(1, len(order) + 1) + weight * found[-1]))]]


def shifts(cutoff: Cutoff, questions: Sequence[Question], texts: Vector, cosines: Vector) -> Vector:
    """`texts` has a row for each question, and then for absent things, whose end should stay."""
    wanted, weights = np.zeros(len(texts)), np.ones(len(texts))
    for place, (question, row) in enumerate(zip(questions, cosines, strict=True)):
        wanted[place] = own_end(question, row) - cutoff.end(row, len(row))
        weights[place] = question.right.sum() / 20
    wanted[: len(questions)] -= np.median(wanted[: len(questions)])  # The usual word keeps the common end.
    model, folds = Ridge(alpha=0.1), KFold(10, shuffle=True, random_state=0)
    unseen = cross_val_predict(model, texts, wanted, cv=folds, params={"sample_weight": weights})
    for name, shifted in (("unseen", unseen), ("seen", model.fit(texts, wanted, weights).predict(texts))):
        figures = [
            precision_and_recall(replace(cutoff, shift=min(0, shift)), [question], [row])
            for question, row, shift in zip(questions, cosines, shifted, strict=False)
        ]
        print("shifted, {} words: precision {:.1%}, recall {:.1%}".format(name, *np.mean(figures, axis=0)))
    return np.append(model.coef_, model.intercept_)


def name_weights(names: Vector, ordinary: Vector) -> Vector:
    texts, is_name = np.concatenate([names, ordinary]), np.arange(len(names) + len(ordinary)) < len(names)
    model = LogisticRegression(C=100, max_iter=1000)
    folds = KFold(10, shuffle=True, random_state=0)
    unseen = cross_val_predict(model, texts, is_name, cv=folds, method="decision_function")
    least = np.quantile(unseen[~is_name], 1 - WORDS_TAKEN_FOR_NAMES)
    print(f"{np.mean(unseen[is_name] > least):.1%} of unseen names and nonsense are told from words")
    model.fit(texts, is_name)
    return np.append(model.coef_, model.intercept_ - least)


def outfit_floor(folder: Path) -> float:
    """From people whom the networks have not learned from."""
    detector = Detector()
    found = (detector.detect(each.path) for each in datasets.load(folder)[4::5])
    people = np.array([each.appearances[0] for each in found if each.people])
    pairs = (people @ people.T)[np.triu_indices(len(people), 1)]
    return round(float(np.quantile(pairs, 1 - OUTFITS_ALIKE_BY_CHANCE)), 3)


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


def fit(folder: Path, work: Path) -> tuple[dict[str, Cutoff], dict[str, Vector]]:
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
    texts = embeddings.of_texts([*(question.text for question in questions), *absent], work)
    cosines, chance = np.split(texts @ pictures.T, [len(questions)])

    floor = text_floor(chance)
    decay = round(float(np.mean(chance[chance >= floor] - floor)), 4)  # An exponential tail's best fit.
    ratios = np.arange(0.5, 1, 0.01).round(2).tolist()
    tried = [Cutoff(floor, STRONG_SHARE, ratio, CHANCE_SHARE, decay, SINK) for ratio in ratios]
    # A wrong result and a missed one count alike.
    best = max(tried, key=lambda cutoff: precision_and_recall(cutoff, questions, cosines).min())
    precision, recall = precision_and_recall(best, questions, cosines)
    print(f"{len(pictures)} pictures, {len(questions)} queries, {len(absent)} absent things")
    print(f"{best}: precision {precision:.1%}, recall {recall:.1%}, by what the captions name")
    rarer = [each for each in things if each.right.mean() <= 0.06]
    fitted = {"text": best, "picture": Cutoff(picture_floor(pictures, rarer))}
    names, ordinary = (embeddings.of_texts(each, work) for each in cutoff_queries.names_and_words(captions))
    weights = {"shift": shifts(best, questions, texts, cosines), "name": name_weights(names, ordinary)}

    for kind, asked in cutoff_queries.broad(scenes, datasets.categories(folder)).items():
        cosines = embeddings.of_texts([question.text for question in asked], work) @ pictures.T
        fitted[kind] = Cutoff(broad_floor(asked, cosines))
        for cutoff in (best, fitted[kind]):
            precision, recall = precision_and_recall(cutoff, asked, cosines)
            print(f"{kind}, floor {cutoff.floor}: precision {precision:.1%}, recall {recall:.1%}")
    return fitted, weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    cutoffs, weights = fit(given.data / "scenes-train", given.work)
    cutoffs["outfit"] = Cutoff(outfit_floor(given.data / "dressed-train"))
    np.savez(TEXT_WEIGHTS, **{name: each.astype(np.float32) for name, each in weights.items()})
    fitted = {kind: {n: v for n, v in asdict(cutoff).items() if v} for kind, cutoff in cutoffs.items()}
    Path(str(files("search.content") / "cutoff.json")).write_text(json.dumps(fitted, indent=2) + "\n")
    texts = list(prompts.PROMPTS.values())
    np.savez(
        prompts.STORED,
        **dict(zip(texts, embeddings.of_texts(texts, given.work).astype(np.float16), strict=True)),
    )
