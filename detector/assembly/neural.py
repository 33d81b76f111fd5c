"""The neural engine's configurations: the assembler chooses among the body network's peaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detector.assembly.classifier import Classifier
from detector.assembly.labelings import best_labelings
from detector.assembly.labels import MISSING, NAMES
from detector.assembly.peaks import ANOTHER_PERSONS, JOINT_OF_PEAK, RIGHT, describe_peaks, rivals_of
from detector.assembly.segments import Flags, Floats, Indices, Segments, joined, same_ends
from detector.assembly.spans import LABEL_OF_SPAN, NEEDS, USES, span_candidates
from detector.findings import Joint, Segment
from detector.networks.body.peaks import PEAKS
from detector.networks.body.sight import OUT_OF_VIEW, BodySight
from detector.perceptron import Perceptron
from detector.skeleton import JOINTS

WEIGHTS = Path(__file__).with_name("neural.npz")
BEAM = 24
_ROUNDS = 2
"""How often people who lose a segment to someone else may choose again."""
_HOPELESS = 3.5
"""A peak that looks this much worse than its joint's best, in log-probability, is not offered."""
_ENDS_A_PART = NEEDS & np.array(
    [name.endswith(("elbow", "wrist", "knee", "ankle", "top")) for name in JOINTS]
)


class Configuration(NamedTuple):
    joints: dict[str, Joint]
    segments: dict[str, Segment]


@dataclass(frozen=True)
class Model:
    """What training.assembly.neural learns."""

    appearance: Perceptron
    caution: float
    """How much worse a peak looks for the chance that it is another person's joint."""
    classifier: Classifier

    def judge(self, features: Floats) -> tuple[Floats, Floats]:
        """Each peak's probability of being its joint, and how good it looks."""
        odds = self.appearance.outputs(features)
        chances = np.exp(odds - odds.max(axis=1, keepdims=True)) + 1e-6
        chances /= chances.sum(axis=1, keepdims=True)
        return chances[:, RIGHT], np.log(chances[:, RIGHT]) - self.caution * chances[:, ANOTHER_PERSONS]

    def save(self) -> None:
        arrays = self.appearance.arrays() | self.classifier.arrays() | {"caution": np.array(self.caution)}
        np.savez_compressed(WEIGHTS, allow_pickle=False, **arrays)


@cache
def shipped_model() -> Model:
    with np.load(WEIGHTS) as arrays:
        return Model(Perceptron.from_arrays(arrays), float(arrays["caution"]), Classifier.from_arrays(arrays))


def offered_peaks(sight: BodySight, looks: Floats) -> Flags:
    """By joint and rank."""
    looks = looks.reshape(-1, PEAKS)
    return (looks > looks.max(axis=1, keepdims=True) - _HOPELESS) & (sight.absent < OUT_OF_VIEW)[:, None]


class _Person:
    """One person's candidates, and which of them are chosen so far."""

    def __init__(self, sight: BodySight, rivals: Sequence[BodySight], model: Model) -> None:
        self.sight, self.classifier = sight, model.classifier
        self.chances, looks = model.judge(describe_peaks(sight, rivals))
        self.looks = looks.reshape(-1, PEAKS)
        self.in_view = sight.absent < OUT_OF_VIEW
        self.candidates, self.spans = span_candidates(sight, looks, offered_peaks(sight, looks).ravel())
        self.labels = LABEL_OF_SPAN[self.spans]
        self.chosen: Indices = np.zeros(0, np.intp)

    def choose(self) -> None:
        best = best_labelings(self.classifier, self.candidates, BEAM).chosen[0]
        self.chosen = best[best != MISSING]

    def give_up(self, taken: Segments) -> None:
        lost = same_ends(self.candidates.segments, taken).any(axis=1)
        self.candidates.appearance[lost] = -np.inf
        self.chosen = self.chosen[~lost[self.chosen]]

    def configuration(self) -> Configuration:
        """A joint that no chosen segment has, such as a shoulder in a close-up, takes its best peak.

        But a joint goes with the part that ends in it, if that part was offered and left out.
        """
        used = USES[self.spans[self.chosen]].any(axis=0).reshape(-1, PEAKS)
        placed = used.any(axis=1)
        ranks = np.where(placed, used.argmax(axis=1), self.looks.argmax(axis=1))
        kept = placed | (self.in_view & ~_ENDS_A_PART[self.labels].any(axis=0))
        peaks = np.flatnonzero(kept) * PEAKS + ranks[kept]
        points, chances = self.sight.peaks.reshape(-1, 3)[peaks].tolist(), self.chances[peaks].tolist()
        rows = zip(JOINT_OF_PEAK[peaks].tolist(), points, chances, strict=True)
        names = (NAMES[label] for label in self.labels[self.chosen].tolist())
        return Configuration(
            {JOINTS[joint]: Joint(x, y, chance) for joint, (x, y, _), chance in rows},
            dict(zip(names, self.candidates.segments[self.chosen].records(), strict=True)),
        )


def choose(sights: Sequence[BodySight], model: Model | None = None) -> list[Configuration]:
    """The configuration of each of one picture's people. No two of them share a segment."""
    people = _people(sights, model or shipped_model())
    choosing = people
    for _ in range(1 + _ROUNDS):
        for person in choosing:
            person.choose()
        if len(people) < 2 or not (choosing := _settle_claims(people)):
            break
    return [person.configuration() for person in people]


def candidate_segments(sights: Sequence[BodySight]) -> Iterator[Segment]:
    """Everything that `choose` chooses from."""
    for person in _people(sights, shipped_model()):
        yield from person.candidates.segments.records()


def _people(sights: Sequence[BodySight], model: Model) -> list[_Person]:
    return [_Person(sight, rivals, model) for sight, rivals in zip(sights, rivals_of(sights), strict=True)]


def _settle_claims(people: Sequence[_Person]) -> list[_Person]:
    """Leave each shared segment to the person on whom it looks best. Returns those who lost one."""
    segments = joined(each.candidates.segments[each.chosen] for each in people)
    owners = np.arange(len(people)).repeat([len(each.chosen) for each in people])
    shared: Flags = same_ends(segments, segments) & (owners[:, None] != owners)
    if not shared.any():
        return []
    looks = np.concatenate([each.candidates.appearance[each.chosen].max(axis=1) for each in people])
    ranks = np.argsort(np.argsort(-looks, kind="stable"))
    beaten_by = shared & (ranks[:, None] > ranks)
    losers = np.unique(owners[beaten_by.any(axis=1)]).tolist()
    for loser in losers:
        people[loser].give_up(segments[beaten_by[owners == loser].any(axis=0)])
    return [people[loser] for loser in losers]
