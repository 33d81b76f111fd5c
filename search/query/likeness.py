"""The nodes that rank people by how near their pose or outline is to an example."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from detector.findings import Joint
from search.arrays import Vector
from search.caches.people import PersonRows
from search.content import poses, shapes
from search.content.cutoff import reaches
from search.picture import Picture
from search.query.bodies import SCORE, BodyTerm, Fit
from search.query.nodes import Ask
from search.reasons import Reason
from search.scope import Scope

_NEAREST = 20
_NEAREST_SHARE = 0.02
"""An unusual example has nobody within reach. It still gets the nearest, up to this number and share."""


@dataclass(frozen=True)
class _Near(BodyTerm):
    example: str
    mirror: bool
    place: tuple[int, int] = field(compare=False)
    """Its position and length in the query."""
    kind: ClassVar[str]

    @property
    def vector_searches(self) -> int:
        return 1

    @abstractmethod
    def _distances(self, scope: Scope) -> tuple[PersonRows, Vector]: ...

    def fit(self, scope: Scope, ask: Ask) -> Fit:
        with scope.example_at(self.place):
            table, distances = self._distances(scope)
        reach = reaches()[self.kind]
        comparable = distances < np.inf
        fewest = min(_NEAREST, int(_NEAREST_SHARE * np.count_nonzero(comparable)))
        near = comparable if ask.loose else distances <= reach
        if np.count_nonzero(near) < fewest:
            near = distances <= np.partition(distances, fewest - 1)[fewest - 1]
        scope.ended |= np.count_nonzero(near) < np.count_nonzero(comparable)

        chosen = np.flatnonzero(near)
        rows, found = scope.people.find(table.keys[chosen])
        apart = distances[chosen[found]]
        fitting, scores = np.zeros(len(scope.people), bool), np.zeros(len(scope.people), np.float32)
        fitting[rows], scores[rows] = True, SCORE + 1 / (1 + apart)

        def reasons(picture: Picture, row: int) -> list[Reason]:
            distance = apart[rows.searchsorted(row)]
            like = "like" if distance <= reach else "less like"
            return [Reason(self.term, "body", f"{self.kind} {like} the example ({distance:.2f} apart)")]

        return Fit(fitting, reasons, scores)


@dataclass(frozen=True)
class PoseLike(_Near):
    drawn: tuple[tuple[str, Joint], ...] = ()
    """The joints, if they are given in place of a picture."""
    kind = "pose"

    def joints(self, scope: Scope) -> poses.Joints:
        return dict(self.drawn) or scope.examples.of_pose(self.example)

    def _distances(self, scope: Scope) -> tuple[PersonRows, Vector]:
        joints, table = self.joints(scope), scope.shelf.poses.current()
        return table, poses.distances(table.arrays, joints, self.mirror)


@dataclass(frozen=True)
class ShapeLike(_Near):
    kind = "shape"

    def _distances(self, scope: Scope) -> tuple[PersonRows, Vector]:
        vector, table = scope.examples.of_shape(self.example), scope.shelf.shapes.current()
        return table, shapes.distances(table.arrays, vector, self.mirror)
