"""The node that matches one person by how they look."""

import re
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from detector.clothes import coloured_garments
from search.arrays import Vector
from search.content.cutoff import Cutoff, fitted, for_text
from search.picture import Picture
from search.query.binding import SCORE, BodyTerm, Fit
from search.query.english.counts import KINDS
from search.query.english.words import COLOURS, WORN
from search.query.nodes import MatchOptions
from search.reasons import Reason
from search.scope import Scope

ANYONE = "a person"
_COLOUR_WEIGHTS = {"colour": 0.7, "noun and colour": 0.3}
"""With more, any red jacket would outrank a woman's in "woman in a red jacket"."""
_OWN_SHARE = 0.6
"""In a large index, a person's own cosine must reach about this share of the floor."""
_ALL_IN = re.compile(rf"\b(?:in|wearing) (?:[a-z]+ )??(?:{'|'.join(sorted(COLOURS))})(?=$| [a-z]+ing\b)")
_NEGATION = re.compile(r",?\s*\b(?:with no|wearing no|without|not|no)\s+", re.IGNORECASE)


class Fitted(msgspec.Struct):
    """As `training/someone/fit.py` writes it."""

    contrast: float
    """The share of `ANYONE` that is taken from a description, since every person resembles that."""
    scene: float
    """What the whole picture counts for. It shows what a person holds and does."""
    doubt: float
    """What is taken off for being distant, and for being a bystander. Their embeddings are noisy."""
    cutoffs: dict[str, Cutoff]
    """By `kind_of_description`."""
    worn: float
    """Above this, a person wears what was excluded."""


_FITTED = fitted("someone", Fitted)


def kind_of_description(text: str) -> str:
    """A bare noun fits many people a little, and a colour gives higher cosines than a hat or a beard does."""
    nouns = [bool(re.fullmatch(KINDS, word)) for word in text.lower().split()]
    if not _garments(text).any():
        return "noun" if any(nouns[-1:]) else "other"
    return "noun and colour" if any(nouns) else "colour"


def _garments(text: str) -> Vector:
    """Someone "in red" has a red top."""
    return coloured_garments(_ALL_IN.sub(r"\g<0> top", text.lower()))


def resemblance(
    scope: Scope,
    options: MatchOptions,
    text: str,
    contrast: float,
    scene: float = 0,
    doubt: float = 0,
    floor: float = 0,
) -> Vector:
    """For each row of `scope.people`. It is -inf for the unexamined, and may be far below `floor`."""
    query = scope.networks.encode(text) - contrast * scope.networks.encode(ANYONE)
    query, cutoff = query / max(np.linalg.norm(query), 1e-6), Cutoff(_OWN_SHARE * floor)
    own = query + _COLOUR_WEIGHTS.get(kind_of_description(text), 0) * _garments(text)
    scores, _ = scope.people_like(np.asarray(own, np.float32), cutoff, options.within, options.loose)
    rows = np.flatnonzero(scores > -np.inf)  # In a large index, these are few.
    if scene:
        whole, _ = scope.pictures_like(query, cutoff, options.within, options.loose, effort=0)
        scores[rows] += scene * np.nan_to_num(whole[scope.people.pictures[rows]], neginf=0)
    for trait, word in (("shot", "distant"), ("prominence", "bystander")):
        scores[rows] -= doubt * scope.people_who(trait, word)[rows]
    return scores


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
        pictures, fit = scope.people.pictures, _FITTED
        passing, scores = scope.people["person"], np.ones(len(pictures), np.float32)
        if wanted.strip() not in ("", ANYONE):
            cutoff = fit.cutoffs[kind_of_description(wanted)]
            own = resemblance(scope, options, wanted, fit.contrast, fit.scene, fit.doubt, cutoff.floor)
            passing, scores = own >= cutoff.end(own, len(own)), own + 1
        for text in unwanted:
            worn = f"{ANYONE} {text}" if WORN & {*text.split()[:1]} else f"{ANYONE} wearing {text}"
            wears = resemblance(scope, replace(options, loose=True), worn, contrast=1)
            # Nobody can tell what a speck is not wearing.
            passing = passing & (-np.inf < wears) & (wears < fit.worn) & ~scope.people_who("shot", "distant")

        # Until a scan has looked at each person, the whole picture speaks for them.
        waiting = scope.unexamined("appearances") & scope.with_people
        if waiting.any() and not unwanted:
            query, rows = scope.networks.encode(wanted), waiting[pictures]
            whole, end = scope.pictures_like(
                query, for_text(wanted, query), waiting & options.within, options.loose
            )
            passing = np.where(rows, whole[pictures] >= end, passing)
            scores[rows] = 1 + whole[pictures[rows]]

        def reasons(picture: Picture, row: int) -> list[Reason]:
            verb = "looks like" if passing[row] else "may look like"
            return [Reason(self.term, "body", f"{verb} “{self.text}”")]

        scope.ended |= not options.loose
        if not options.loose:  # The scores of those who do not pass never count.
            return Fit(passing, reasons, np.maximum(scores, 0) + SCORE)
        return Fit(scores > -np.inf, reasons, scores.clip(0) + passing * SCORE)
