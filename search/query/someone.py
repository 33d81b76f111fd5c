"""The node that matches one person by how they look."""

from dataclasses import dataclass

import numpy as np

from search.content.cutoff import cutoffs, kind_of
from search.picture import Picture
from search.query.bodies import SCORE, BodyTerm, Fit
from search.query.nodes import MatchOptions
from search.reasons import Reason
from search.scope import Scope


@dataclass(frozen=True)
class Someone(BodyTerm):
    text: str

    @property
    def vector_searches(self) -> int:
        return 1

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        if not scope.can_compare():
            return self._passing(np.zeros(len(scope.people), bool))
        query, cutoff = scope.networks.encode(self.text), cutoffs()[kind_of(self.text)]
        cosines, end = scope.people_like(query, cutoff, options.within, options.loose)
        passing = cosines >= end

        # Until a scan has looked at each person, the whole picture speaks for them.
        waiting = scope.unexamined("appearances") & scope.with_people
        if waiting.any():
            whole, whole_end = scope.pictures_like(query, cutoff, waiting & options.within, options.loose)
            rows = np.flatnonzero(waiting[scope.people.pictures])
            cosines[rows] = whole[scope.people.pictures[rows]]
            passing[rows] = cosines[rows] >= whole_end

        def reasons(picture: Picture, row: int) -> list[Reason]:
            verb = "looks like" if passing[row] else "may look like"
            return [Reason(self.term, "body", f"{verb} “{self.text}” ({cosines[row]:.2f})")]

        scope.ended |= not options.loose
        scores = np.maximum(cosines + 1, 0) + passing * SCORE
        return Fit(cosines > -np.inf if options.loose else passing, reasons, scores)
