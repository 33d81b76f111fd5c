"""Precision and recall of the pose words, shots and views on model-labelled people."""

from collections.abc import Collection, Sequence
from pathlib import Path

from detector import Detector
from detector.posture import is_distant
from detector.posture.words import POSES, SHOTS, VIEWS
from devtools.body_figures import reported_for
from devtools.figures import Record, percent
from devtools.portraits import portraits
from devtools.posture_labels import LABELS, Sitter, labelled
from devtools.scans import paired, scanned

Outcome = tuple[Collection[str], Collection[str]]
"""A person's true words, and the reported ones."""


def outcome(sitter: Sitter, words: set[str], record: Record) -> Outcome:
    """Someone who is not found has no reported words."""
    if is_distant(sitter.box.height, sitter.picture_size[1]):
        words = words - {*SHOTS} | {"distant"}
    person = reported_for({"bbox": sitter.box}, sitter.picture, record)
    return words, {*person["poses"], person["shot"], person["view"]} if person else ()


def precision_and_recall(word: str, outcomes: Sequence[Outcome]) -> dict[str, float]:
    right = [word in truth for truth, given in outcomes if word in given]
    return {
        f"{word} precision": percent(right) if right else 0,
        f"{word} recall": percent(word in given for truth, given in outcomes if word in truth),
    }


def word_figures(data: Path, work: Path) -> dict[str, float]:
    people, outcomes = labelled(data, LABELS["test"]), []
    for name in sorted({sitter.key[0] for sitter, _ in people}):
        some = [(sitter, words) for sitter, words in people if sitter.key[0] == name]
        index = scanned(data / name / "images", work / f"{name}.index")
        pairs = paired([sitter.picture for sitter, _ in some], index)
        outcomes += [outcome(*person, record) for person, (_, record) in zip(some, pairs, strict=True)]
    words = (*POSES, *SHOTS, *VIEWS)
    return {name: value for word in words for name, value in precision_and_recall(word, outcomes).items()}


def portrait_figures(data: Path, work: Path) -> dict[str, float]:
    """Of portraits cut from those people, by the shot of each one's most prominent person."""
    detector, cut = Detector(), portraits(labelled(data, LABELS["test"]))
    outcomes = [(each.words, [p.shot for p in detector.detect(each.rgb).people[:1]]) for each in cut]
    return precision_and_recall("close-up", outcomes)
