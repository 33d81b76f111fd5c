"""The neural engine's configurations: the assembler chooses among the body network's peaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detector.assembly.classifier import Classifier
from detector.assembly.labelings import Builder
from detector.assembly.labels import MISSING, NAMES
from detector.assembly.peaks import ANOTHER_PERSONS, JOINT_OF_PEAK, RIGHT, TWINS, Peaks, with_rivals
from detector.assembly.segments import Flags, Indices, Segments, joined, same_ends
from detector.assembly.spans import FAR_ENDS, LABEL_OF_SPAN, USES, span_candidates
from detector.boxes import Floats
from detector.findings import Joint, Segment
from detector.networks.body.peaks import PEAKS
from detector.networks.body.sight import BodySight
from detector.perceptron import Perceptron
from detector.skeleton import JOINTS

WEIGHTS = Path(__file__).with_name("neural.npz")
BEAM = 16
_ROUNDS = 2
"""How often people who lose a segment to someone else may choose again."""
_HOPELESS = 0.4
"""A peak whose worth is this far below that of its joint's best is not offered."""
_SURE = 0.5
"""From this worth, a joint is not worth the search that might leave it out."""
_LOG_ODDS = 4
"""A probability near one half, as the log-odds in which kinematics are scored."""
_ENDS_A_PART = FAR_ENDS.max(axis=0)[JOINT_OF_PEAK]


class Configuration(NamedTuple):
    joints: dict[str, Joint]
    segments: dict[str, Segment]


@dataclass(frozen=True)
class Model:
    """What training.assembly.neural learns."""

    appearance: Perceptron
    caution: float
    """What a joint on another person, or on the same place as its twin, loses against one that is right."""
    lone_caution: float
    """The same for a person whom nobody overlaps."""
    classifier: Classifier

    def chances(self, features: Floats) -> Floats:
        """For each peak, the probability of each outcome."""
        odds = self.appearance.outputs(features)
        chances = np.exp(odds - odds.max(axis=1, keepdims=True))
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def save(self) -> None:
        cautions = {"cautions": np.array([self.caution, self.lone_caution])}
        arrays = self.appearance.arrays() | self.classifier.arrays() | cautions
        np.savez_compressed(WEIGHTS, allow_pickle=False, **arrays)


@cache
def shipped_model() -> Model:
    with np.load(WEIGHTS) as arrays:
        caution, lone_caution = arrays["cautions"].tolist()
        return Model(Perceptron.from_arrays(arrays), caution, lone_caution, Classifier.from_arrays(arrays))


class Choice:
    """One person's candidates, and which of them are chosen so far."""

    def __init__(self, peaks: Peaks, rivals: Sequence[Peaks], model: Model) -> None:
        self.peaks, self.classifier = peaks, model.classifier
        chances = model.chances(peaks.features(rivals))
        caution = model.caution if rivals else model.lone_caution
        self.confidences = chances[:, RIGHT]
        worth = self.confidences - caution * chances[:, ANOTHER_PERSONS] * _ENDS_A_PART
        self.worth = np.where(peaks.usable, worth.reshape(-1, PEAKS), -1)
        offered = peaks.usable & (self.worth > self.worth.max(axis=1, keepdims=True) - _HOPELESS)
        # Twins on one place are a mistake as often as one of the two peaks is really the other's.
        doubles = peaks.kinship[1] * (chances[:, TWINS, None] + chances[:, TWINS]) * caution
        self.candidates, self.spans = span_candidates(
            peaks, _LOG_ODDS * self.worth.ravel(), offered.ravel(), _LOG_ODDS * doubles
        )
        self.labels = LABEL_OF_SPAN[self.spans]
        self.chosen: Indices = np.arange(len(self.spans))
        self.is_plain = np.count_nonzero(offered) == np.count_nonzero(peaks.in_view) and bool(
            (self.worth[offered] > _SURE).all()
        )

    def choose(self) -> None:
        if not self.is_plain:
            best = Builder(self.classifier, self.candidates).build(BEAM).chosen[0]
            self.chosen = best[best != MISSING]

    def give_up(self, taken: Segments) -> None:
        lost = np.count_nonzero(same_ends(self.candidates.segments, taken), axis=1) > 0
        self.candidates.appearance[lost] = -np.inf
        self.chosen = self.chosen[~lost[self.chosen]]

    def configuration(self) -> Configuration:
        """A joint that no chosen segment has, such as a shoulder in a close-up, takes its best peak.

        But a joint goes with the part that ends in it, if that part was offered and left out.
        """
        used = USES[self.spans[self.chosen]].sum(axis=0).reshape(-1, PEAKS)
        placed = used.sum(axis=1) > 0
        ranks = np.where(placed, used.argmax(axis=1), self.worth.argmax(axis=1))
        kept = placed | (self.peaks.in_view & (FAR_ENDS[self.labels].sum(axis=0) == 0))
        peaks = np.flatnonzero(kept) * PEAKS + ranks[kept]
        points, chances = self.peaks.places[peaks].tolist(), self.confidences[peaks].tolist()
        rows = zip(JOINT_OF_PEAK[peaks].tolist(), points, chances, strict=True)
        names = (NAMES[label] for label in self.labels[self.chosen].tolist())
        return Configuration(
            {JOINTS[joint]: Joint(at.real, at.imag, chance) for joint, at, chance in rows},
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


def _people(sights: Sequence[BodySight], model: Model) -> list[Choice]:
    return [Choice(peaks, rivals, model) for peaks, rivals in with_rivals(sights)]


def _settle_claims(people: Sequence[Choice]) -> list[Choice]:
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
