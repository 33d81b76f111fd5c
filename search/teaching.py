"""Learning a category from the user's answers, on the embeddings that the index already holds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from db.userdata import list_categories
from search.arrays import NUMBER_BITS, Ids, Mask, Vector, mask_of
from search.caches.vectors import Spread, fetch
from search.content.cutoff import Cutoff
from search.loading import answers
from search.query.values import named
from search.scope import Scope

_MOST_ANSWERS = 400
"""Of each kind. More change little, and are passed over evenly."""
_MOST_HINTED = 12
"""With more right answers, the name adds nothing."""
_TELLING_HINT = 1.5
"""In standard deviations of the collection."""
_HINT_WEIGHT = 0.02
_SLACK = 0.5
_NEIGHBOURS, _NEIGHBOUR_WEIGHT = 12, 0.3
_SAME_SHOT = 0.95
"""A match with this cosine to an example tells nothing new."""
_LEAST_TYPICAL = 0.3
"""A lone example cannot tell what another right picture would score."""
_USUAL_END, _END_SPREAD, _END_SOFTNESS = 0.55, 0.06, 0.05
"""As shares of what a right picture scores."""


@dataclass(frozen=True)
class Category:
    of_people: bool
    direction: Vector
    floor: float
    """The product with `direction` at which the category ends."""
    right: Ids
    wrong: Ids
    """The keys of the answers."""

    def judge(self, scope: Scope, within: Mask, loose: bool) -> tuple[Vector, Mask, Mask]:
        """For each picture or row of `Scope.people`: its score, and whether it was called right or wrong."""
        search = scope.people_like if self.of_people else scope.pictures_like
        scores, _ = search(self.direction, Cutoff(self.floor), within, loose)
        right, wrong = (
            mask_of(scope.people.find(keys)[0] if self.of_people else keys >> NUMBER_BITS, len(scores))
            for keys in (self.right, self.wrong)
        )
        return scores, right, wrong


def least_sure(scope: Scope, taught: Category, count: int) -> dict[int, int]:
    """The unanswered pictures nearest to the category's end, each with the number of that person or 0."""
    scores, right, wrong = taught.judge(scope, scope.visible, loose=True)
    doubts = np.where(right | wrong, np.inf, np.abs(scores - taught.floor))
    some = np.argpartition(doubts, min(8 * count, len(doubts) - 1))[: 8 * count]
    rows = some[np.argsort(doubts[some], kind="stable")]
    rows = rows[doubts[rows] < np.inf]
    chosen: dict[int, int] = {}
    for key in (scope.people.keys[rows] if taught.of_people else rows << NUMBER_BITS).tolist():
        chosen.setdefault(*divmod(key, 1 << NUMBER_BITS))
    return dict(list(chosen.items())[:count])


def learn(
    examples: Vector,
    right: Mask,
    spread: Spread,
    hint: Vector | None,
    best: Callable[[Vector, float], Vector],
) -> tuple[Vector, float]:
    """A direction of unit length, and the product with it at which the category ends.

    It is a support vector machine on the embeddings, centred and whitened by the collection's. The `hint`,
    a text's embedding, is one more feature if the right examples stand out by it. The `best` matches of
    that first direction and end then count as examples too.
    """
    mean, covariance, whitening = spread
    centred = examples - mean
    if hint is not None:
        standard = hint / np.sqrt(hint @ covariance @ hint + 1e-9)
        if (centred[right] @ standard).mean() > _TELLING_HINT:
            whitening = np.add(whitening, _HINT_WEIGHT * np.outer(standard, standard), dtype=np.float32)
    weights, unseen = _machine(centred @ whitening @ centred.T, right)

    def ending(direction: Vector, scores: Vector) -> tuple[Vector, float]:
        length = max(float(np.linalg.norm(direction)), 1e-9)
        return direction / length, float(_end(scores, right) + mean @ direction) / length

    first = whitening @ (weights @ centred)
    more = whitening @ (best(*ending(first, unseen)) - mean).sum(axis=0) * _NEIGHBOUR_WEIGHT
    return ending(first + more, unseen + centred @ more)


def _machine(kernel: Vector, right: Mask) -> tuple[Vector, Vector]:
    """Weights by which the right score at least about 1 and the wrong at most 0, and for each example what
    it would score had it been left out."""
    signs, held = np.where(right, 1, -1), np.ones(len(right), bool)
    for _ in range(20):  # Newton's method: least squares on those that fall short.
        inverse = np.linalg.inv(kernel[held][:, held] + _SLACK * np.eye(held.sum()))
        weights = np.zeros(len(right), np.float32)
        weights[held] = inverse @ right[held]
        scores, last = kernel @ weights, held
        if np.array_equal(held := signs * (right - scores) > 0, last):
            break
    scores[last] = right[last] - weights[last] / inverse.diagonal()
    return weights, scores


def _end(scores: Vector, right: Mask) -> float:
    """The likeliest place between the right and the wrong, drawn towards the usual one."""
    typical = max(float(scores[right].mean()), _LEAST_TYPICAL)
    shares = np.linspace(0.1, 1, 46)
    above = (scores[:, None] / typical - shares) / _END_SOFTNESS
    misfit = np.logaddexp(0, np.where(right[:, None], -above, above)).sum(axis=0)
    return typical * float(shares[np.argmin(misfit + ((shares - _USUAL_END) / _END_SPREAD) ** 2 / 2)])


def category(scope: Scope, typed: str) -> Category | None:
    """None, with a remark, if there is none to search for."""
    with scope.store.read() as connection:
        names = named(typed, list_categories(connection))
        given = answers(connection, names[0]) if names else []
    if not names:
        scope.remarks[f"No category named “{typed}” has been taught."] = None
        return None

    of_people = any(number for _, number, yes in given if yes)
    verdicts: dict[int, bool] = {}
    # An answer about a person comes after, and overrules, one about their picture.
    for picture_id, number, yes in sorted(given):
        if bool(number) == of_people:
            verdicts[picture_id << NUMBER_BITS | number] = yes
        elif of_people:
            # A right picture is right for its most prominent person, and a wrong one wrong for all.
            rows = scope.people.rows_of(picture_id)[: 1 if yes else None]
            verdicts |= dict.fromkeys(scope.people.keys[rows].tolist(), yes)
    right, wrong = (
        np.array([k for k, yes in verdicts.items() if yes == kind], int) for kind in (True, False)
    )

    vectors = (scope.caches.appearances if of_people else scope.caches.vectors).current()
    keys = np.concatenate([each[:: 1 + len(each) // _MOST_ANSWERS] for each in (right, wrong)])
    with scope.store.read() as connection:
        examples = fetch(vectors.source, connection, keys)
    known, is_right = examples.any(axis=1), np.isin(keys, right)
    if not (known & is_right).any():
        scope.remarks[f"No example of “{names[0]}” has an embedding yet, so only they match."] = None
        return Category(of_people, np.zeros(examples.shape[1], np.float32), 1, right, wrong)

    def best(direction: Vector, floor: float) -> Vector:
        with scope.store.read() as connection:
            found, scores, _ = vectors.cosines(
                connection, direction, scope.visible, Cutoff(floor), effort=0.1
            )
            rows = np.flatnonzero((scores >= floor) & ~np.isin(found, np.append(right, wrong)))
            near = fetch(
                vectors.source, connection, found[rows[np.argsort(-scores[rows])[: 4 * _NEIGHBOURS]]]
            )
        return near.compress((near @ examples.T).max(axis=1) < _SAME_SHOT, axis=0)[:_NEIGHBOURS]

    hint = scope.networks.encode(names[0]) if len(right) <= _MOST_HINTED else None
    direction, floor = learn(examples[known], is_right[known], vectors.spread, hint, best)
    return Category(of_people, direction, floor, right, wrong)
