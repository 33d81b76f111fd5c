"""Precision and recall of the pose words, shots and views on model-labelled people, end to end.

    python -m benchmarks.posture DATA [--work FOLDER] [--margin POINTS]

Exits with status 1 if a figure misses its goal by more than the margin. FOLDER keeps the indexes, which
benchmarks.accuracy shares.
"""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path

from benchmarks.accuracy import paired, report, scanned
from benchmarks.command import run
from detector import Detector
from detector.posture import is_distant
from detector.posture.words import POSES, SHOTS, VIEWS
from devtools.body_figures import reported_for
from devtools.figures import Record, percent
from devtools.portraits import Portrait, portraits
from devtools.posture_labels import LABELS, POSE_GOALS, PRECISION_GOAL, SEATED_UNSEEN, Sitter, labelled

_WITH_GOALS = ("standing", "sitting", "lying", "arms-raised")

Outcome = tuple[Collection[str], Collection[str]]
"""A person's true words, and the reported ones."""


def outcome(sitter: Sitter, words: set[str], record: Record) -> Outcome:
    """Someone who is not found has no reported words."""
    if is_distant(sitter.box.height, sitter.picture_size[1]):
        words = words - {*SHOTS} | {"distant"}
    person = reported_for({"bbox": sitter.box}, sitter.picture, record)
    return words, {*person["poses"], person["shot"], person["view"]} if person else ()


def word_figures(word: str, outcomes: Sequence[Outcome]) -> dict[str, float]:
    right = [word in truth for truth, given in outcomes if word in given]
    return {
        "precision": percent(right) if right else 0,
        "recall": percent(word in given for truth, given in outcomes if word in truth),
    }


def report_words(outcomes: Sequence[Outcome], margin: float) -> bool:
    passed = True
    for word in (*POSES, *SHOTS, *VIEWS):
        goals = {} if word in POSES else {"precision": PRECISION_GOAL}
        if word in _WITH_GOALS:
            goals = dict(zip(("precision", "recall"), POSE_GOALS, strict=True))
        title = f"{word}: {sum(word in truth for truth, _ in outcomes)} of {len(outcomes)} people"
        passed &= report(title, word_figures(word, outcomes), goals, {}, margin)
    seated = [({"sitting"} if SEATED_UNSEEN in truth else truth, given) for truth, given in outcomes]
    report("sitting, counting those whose legs are unseen", word_figures("sitting", seated), {}, {}, margin)
    return passed


def report_portraits(cut: Sequence[Portrait], margin: float) -> bool:
    """By the shot of each one's most prominent person."""
    detector = Detector()
    outcomes = [(each.words, [p.shot for p in detector.detect(each.rgb).people[:1]]) for each in cut]
    title = f"close-up: {sum('close-up' in each.words for each in cut)} of {len(cut)} cut-out portraits"
    return report(title, word_figures("close-up", outcomes), {"precision": PRECISION_GOAL}, {}, margin)


def main(data: Path, work: Path, margin: float) -> bool:
    people, outcomes = labelled(data, LABELS["test"]), []
    for name in sorted({sitter.key[0] for sitter, _ in people}):
        some = [(sitter, words) for sitter, words in people if sitter.key[0] == name]
        index = scanned(data / name / "images", work / f"{name}.index")
        pairs = paired([sitter.picture for sitter, _ in some], index)
        outcomes += [outcome(*person, record) for person, (_, record) in zip(some, pairs, strict=True)]
    return report_words(outcomes, margin) & report_portraits(list(portraits(people)), margin)


if __name__ == "__main__":
    run(main, argparse.ArgumentParser(description=__doc__))
