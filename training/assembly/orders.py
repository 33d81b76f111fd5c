"""The greedy orders: of the labels, and of the checks that each label makes possible."""

from collections.abc import Sequence
from dataclasses import replace

from detector.assembly.classifier import Check, Classifier
from detector.assembly.labelings import Builder, Labelings
from detector.assembly.labels import LABELS, TORSO
from detector.assembly.projection import new_checks
from detector.assembly.segments import Candidates
from detector.assembly.several_people import BEAM

Search = tuple[Builder, Labelings]


def greedy_orders(classifier: Classifier, pictures: Sequence[Candidates]) -> Classifier:
    """The same classifier, ordered so that it builds the fewest labelings on these pictures."""
    builders = [Builder(classifier, candidates) for candidates in pictures]
    searches = [(builder, builder.empty()) for builder in builders]
    order: list[int] = []
    checks = [check for check in classifier.checks if len(check.labels) == 2]  # These are looked up at once.
    for _ in LABELS:
        # Every person has a torso, so it goes first: a missing part constrains nothing.
        label = next_label(searches, [each for each in LABELS if each not in order]) if order else TORSO
        checks += order_checks(searches, label, new_checks(classifier.other_checks, order, label))
        order.append(label)
        searches = [(builder, builder.extend(labelings, label, BEAM)) for builder, labelings in searches]
    return replace(classifier, checks=tuple(checks), order=tuple(order))


def next_label(searches: Sequence[Search], labels: Sequence[int]) -> int:
    """The label that results in the fewest labelings."""
    return min(
        labels, key=lambda label: sum(len(builder.extend(so_far, label)) for builder, so_far in searches)
    )


def order_checks(searches: Sequence[Search], label: int, checks: list[Check]) -> list[Check]:
    """Each check in turn is the one that leaves the fewest labelings for the rest."""
    pending = [(builder, builder.merge(so_far, label)) for builder, so_far in searches]
    ordered = []
    while checks:
        trials = [[(builder, builder.filter(left, [check])) for builder, left in pending] for check in checks]
        best = min(range(len(checks)), key=lambda index: sum(len(left) for _, left in trials[index]))
        pending = trials[best]
        ordered.append(checks.pop(best))
    return ordered
