"""The node that matches one person by how they look."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import msgspec
import numpy as np

from search.arrays import Vector, mask_of
from search.content.cutoff import Cutoff, cutoffs, kind_of
from search.content.networks import Networks
from search.picture import Picture
from search.query.bodies import SCORE, BodyTerm, Fit
from search.query.english.counts import KINDS
from search.query.english.words import WORN
from search.query.nodes import MatchOptions
from search.reasons import Reason
from search.scope import Scope

ANYONE = "a person"
_NEGATION = re.compile(r",?\s*\b(?:with no|wearing no|without|not|no)\s+", re.IGNORECASE)


class Fitted(msgspec.Struct):
    """As `training/someone/fit.py` writes it."""

    contrast: float
    """The share of `ANYONE` that is taken from a description, since every person resembles that."""
    scene: float
    """What the whole picture counts for in the order. It shows what a person holds and does."""
    described: Cutoff
    named: Cutoff
    """For a bare noun such as "a woman", which fits many people a little."""
    worn: Cutoff
    """Above this, a person wears what was excluded."""


@cache
def fitted() -> Fitted:
    return msgspec.json.decode(files("search.content").joinpath("someone.json").read_bytes(), type=Fitted)


def direction(networks: Networks, text: str, contrast: float) -> Vector:
    vector = networks.encode(text) - contrast * networks.encode(ANYONE)
    return np.asarray(vector / max(np.linalg.norm(vector), 1e-6), np.float32)


@dataclass(frozen=True)
class Someone(BodyTerm):
    """The text network hardly notices a "not", so what follows one is sought apart, on the same person."""

    text: str

    @property
    def vector_searches(self) -> int:
        return len(_NEGATION.split(self.text))

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        if not scope.can_compare():
            return self._passing(np.zeros(len(scope.people), bool))
        wanted, *unwanted = _NEGATION.split(self.text)
        pictures = scope.people.pictures
        passing, scores = scope.people["person"], np.ones(len(pictures), np.float32)
        if wanted not in ("", ANYONE):
            query = direction(scope.networks, wanted, fitted().contrast)
            cutoff = fitted().named if re.search(rf"\b{KINDS}$", wanted.lower()) else fitted().described
            cosines, end = scope.people_like(query, cutoff, options.within, options.loose)
            passing = cosines >= end
            within = options.within & (options.loose or mask_of(pictures[passing], scope.size))
            scene, _ = scope.pictures_like(query, cutoff, within, options.loose)
            scores += cosines + fitted().scene * np.nan_to_num(scene, neginf=0)[pictures]
        for text in unwanted:
            worn = f"{ANYONE} {text}" if WORN & {*text.split()[:1]} else f"{ANYONE} wearing {text}"
            cosines, end = scope.people_like(
                direction(scope.networks, worn, 1), fitted().worn, options.within, True
            )
            judged = cosines > -np.inf
            passing = passing & judged & (cosines < end)
            scores -= np.where(judged, cosines, np.inf)

        # Until a scan has looked at each person, the whole picture speaks for them.
        waiting = scope.unexamined("appearances") & scope.with_people
        if waiting.any() and not unwanted:
            query, rows = scope.networks.encode(wanted), waiting[pictures]
            whole, end = scope.pictures_like(
                query, cutoffs()[kind_of(wanted)], waiting & options.within, options.loose
            )
            passing = np.where(rows, whole[pictures] >= end, passing)
            scores[rows] = 1 + whole[pictures[rows]]

        def reasons(picture: Picture, row: int) -> list[Reason]:
            verb = "looks like" if passing[row] else "may look like"
            return [Reason(self.term, "body", f"{verb} “{self.text}”")]

        scope.ended |= not options.loose
        return Fit(scores > -np.inf if options.loose else passing, reasons, scores.clip(0) + passing * SCORE)
