"""Learning a category from the user's answers, on the embeddings that the index already holds."""

from dataclasses import dataclass

import numpy as np

from db.userdata import list_categories
from search.arrays import NUMBER_BITS, Ids, Mask, Vector, mask_of
from search.caches.vectors import fetch
from search.content.cutoff import Cutoff
from search.content.learner import learn
from search.loading import answers
from search.query.filters import named
from search.scope import Scope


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


def category(scope: Scope, typed: str) -> Category | None:
    """None, with a remark, if there is none to search for."""
    if (Category, typed) not in scope.fits:
        scope.fits[Category, typed] = _learned(scope, typed)
    found: Category | None = scope.fits[Category, typed]
    return found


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


def _learned(scope: Scope, typed: str) -> Category | None:
    with scope.store.read() as connection:
        names = named(typed, list_categories(connection))
        given = answers(connection, names[0]) if names else []
    if not names:
        scope.remarks[f"No category named “{typed}” has been taught."] = None
        return None

    of_people = any(number for _, number, yes in given if yes)
    verdicts: dict[int, bool] = {}
    for picture_id, number, yes in sorted(
        given
    ):  # An answer about a person overrules one about their picture.
        if number and not of_people:
            continue
        if number or not of_people:
            verdicts[picture_id << NUMBER_BITS | number] = yes
        else:  # A right picture is right for its most prominent person, and a wrong one wrong for all.
            rows = scope.people.rows_of(picture_id)[: 1 if yes else None]
            verdicts |= dict.fromkeys(scope.people.keys[rows].tolist(), yes)
    keys, right = np.array(list(verdicts), np.int64), np.array(list(verdicts.values()), bool)

    vectors = (scope.caches.appearances if of_people else scope.caches.vectors).current()
    with scope.store.read() as connection:
        examples = fetch(vectors.source, connection, keys)
    known = examples.any(axis=1)
    if not (known & right).any():
        scope.remarks[
            f"No example of “{names[0]}” has been analysed by the neural engine, so only they match."
        ] = None
        return Category(of_people, np.zeros(examples.shape[1], np.float32), 1, keys[right], keys[~right])
    direction, floor = learn(examples[known], right[known], *vectors.spread)
    return Category(of_people, direction, floor, keys[right], keys[~right])
