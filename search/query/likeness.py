"""The nodes that rank people by how near their pose or outline is to an example."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from detector.findings import Joint
from search.arrays import Ids, Vector
from search.caches.people import PersonRows
from search.content import poses, shapes
from search.content.cutoff import reaches
from search.picture import Picture
from search.query.bodies import SCORE, BodyTerm, Fit
from search.query.nodes import MatchOptions
from search.reasons import Reason
from search.scope import Scope

_NEAREST = 20
_NEAREST_SHARE = 0.1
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
    def _distances(self, scope: Scope, reach: float) -> tuple[PersonRows, Vector]:
        """They need be right only within `reach`, and for the nearest."""

    def _found(self, scope: Scope, loose: bool) -> tuple[Ids, Vector]:
        """Rows of `Scope.people`, and their distances."""
        reach = np.inf if loose else reaches()[self.kind]
        with scope.example_at(self.place):
            table, distances = self._distances(scope, reach)
        near = np.flatnonzero(distances < reach)
        if len(near) < (fewest := min(_NEAREST, int(_NEAREST_SHARE * len(table)))):
            near = np.sort(np.argpartition(distances, fewest - 1)[:fewest])
            near = near[distances[near] < np.inf]
        scope.ended |= not loose and len(near) < len(table)
        rows, present = scope.people.find(table.keys[near])
        return rows, distances[near[present]]

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        if (self, options.loose) not in scope.near:
            scope.near[self, options.loose] = self._found(scope, options.loose)
        (rows, apart), reach = scope.near[self, options.loose], reaches()[self.kind]
        fitting, scores = np.zeros(len(scope.people), bool), np.zeros(len(scope.people), np.float32)
        # Whoever searches by pose wants it in a picture's subject, sooner than in a bystander.
        sizes = scope.people["size"]
        prominence = np.minimum(sizes[rows].astype(np.float32) / sizes[scope.people.leaders(rows)], 1)
        fitting[rows], scores[rows] = True, SCORE + 1 / (1 + apart * (2 - prominence))

        def reasons(picture: Picture, row: int) -> list[Reason]:
            distance = apart[rows.searchsorted(row)]
            like = "like" if distance < reach else "less like"
            return [Reason(self.term, "body", f"{self.kind} {like} the example ({distance:.2f} apart)")]

        return Fit(fitting, reasons, scores)


@dataclass(frozen=True)
class PoseLike(_Near):
    drawn: tuple[tuple[str, Joint], ...] = ()
    """The joints, if they are given in place of a picture."""
    kind = "pose"

    def joints(self, scope: Scope) -> poses.Joints:
        return dict(self.drawn) or scope.examples.of_pose(self.example)

    def _distances(self, scope: Scope, reach: float) -> tuple[PersonRows, Vector]:
        joints, table = self.joints(scope), scope.caches.poses.current()
        return table, poses.distances(table.arrays, joints, self.mirror, reach, _NEAREST)


@dataclass(frozen=True)
class ShapeLike(_Near):
    kind = "shape"

    def _distances(self, scope: Scope, reach: float) -> tuple[PersonRows, Vector]:
        vector, table = scope.examples.of_shape(self.example), scope.caches.shapes.current()
        return table, shapes.distances(table.arrays, vector, self.mirror)
