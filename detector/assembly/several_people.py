"""From labelings to people, who never share a segment."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from detector.assembly.classifier import Classifier
from detector.assembly.labelings import Builder
from detector.assembly.labels import MISSING, NAMES, PARTS, TORSO
from detector.assembly.segments import Candidates, Indices, Segments, same_evidence
from detector.boxes import Floats
from detector.findings import Joint, Segment
from detector.skeleton import JOINTS

BEAM = 80
SEGMENTS_A_LABEL = 24
MOST_BODIES = 8


@dataclass(frozen=True)
class Body:
    """An accepted labeling: the labels of the parts found, torso first, with their segments."""

    labels: Indices
    segments: Segments
    appearance: Floats
    score: float

    def named_segments(self) -> dict[str, Segment]:
        return dict(zip((NAMES[label] for label in self.labels), self.segments.records(), strict=True))

    def joints(self) -> dict[str, Joint]:
        """A joint lies between the ends of the parts that meet in it, and is as sure as they look."""
        ends = defaultdict(list)
        for (name, segment), odds in zip(self.named_segments().items(), self.appearance, strict=True):
            for joint, point in zip(PARTS[name], (segment.start, segment.end), strict=True):
                ends[joint].append((*point, 1 / (1 + np.exp(-odds))))
        return {j: Joint(*np.mean(rows, axis=0).tolist()) for j, rows in ends.items() if j in JOINTS}


def assemble(candidates: Candidates, classifier: Classifier) -> Iterator[Body]:
    """The best body, then the best among the segments that it leaves, and so on.

    Each search merges at most BEAM × SEGMENTS_A_LABEL labelings a label, however cluttered the picture.
    """
    for _ in range(MOST_BODIES):
        few = shortlist(candidates, SEGMENTS_A_LABEL)
        found = Builder(classifier, few).build(BEAM)
        if not len(found):
            return
        labels = np.flatnonzero(found.chosen[0] != MISSING)
        chosen = found.chosen[0, labels]
        body = Body(labels, few.segments[chosen], few.appearance[chosen, labels], float(found.sums[0]))
        yield body
        candidates = _left_over(candidates, body)


def shortlist(candidates: Candidates, count: int) -> Candidates:
    """Keep for each label only the `count` segments that look most like it."""
    best = np.argsort(-candidates.appearance, axis=0, kind="stable")[:count]
    appearance = np.full_like(candidates.appearance, -np.inf)
    np.put_along_axis(appearance, best, np.take_along_axis(candidates.appearance, best, axis=0), axis=0)
    kept = (appearance > -np.inf).any(axis=1)
    return Candidates(candidates.segments[kept], appearance[kept])


def _left_over(candidates: Candidates, body: Body) -> Candidates:
    """Without the segments centred on the body, and with no second torso around any of its parts."""
    segments = candidates.segments
    appearance = candidates.appearance.copy()
    appearance[segments.hold(body.segments.middle).any(axis=1), TORSO] = -np.inf
    free = ~(body.segments.hold(segments.middle) | same_evidence(body.segments, segments)).any(axis=0)
    return Candidates(segments[free], appearance[free])
