"""Recursive context reasoning: look in the picture for what an undecided contour lacks, and score again."""

import numpy as np

from detector.silhouette.alignment import Aligned, EdgeMap
from detector.silhouette.assembly import Match, identify
from detector.silhouette.contour import Contour, united
from detector.silhouette.geometry import Mask, norm
from detector.silhouette.model import Model
from detector.silhouette.prediction import predict_missed_parts

ROUNDS = 2


def reason_in_context(match: Match, edges: Mask, model: Model) -> tuple[Match, list[Aligned]]:
    """The match of the contour with the parts that the edges show added, and those parts.

    The added parts are the model's own and the best of many tries, which flatters any shape. So the new
    contour must reach a higher threshold than an observed one, or the old match stands.
    """
    completed, added = complete(match, edges, model)
    return (completed, added) if completed.similarity >= model.threshold("completed") else (match, [])


def complete(match: Match, edges: Mask, model: Model) -> tuple[Match, list[Aligned]]:
    """Predict, align and score again, for some rounds. A part that lowers the similarity is not kept."""
    unexplained = EdgeMap(edges, match.shape.contour)
    added: list[Aligned] = []
    for _ in range(ROUNDS):
        before = match
        for limb in detect_missed_parts(match, unexplained, model):
            contour = update_contour(match.shape.contour, limb)
            if contour and (again := identify(contour, model)).similarity > match.similarity:
                match = again
                added += limb
        if match is before:
            break
    return match, added


def detect_missed_parts(match: Match, unexplained: EdgeMap, model: Model) -> list[list[Aligned]]:
    """The missed parts that enough edges support, in chains that start at the torso."""
    chains: dict[str, list[Aligned]] = {}
    for part in predict_missed_parts(match, model):
        chain = chains.get(part.parent, [])
        if part.parent != "torso" and not chain:
            continue
        aligned = unexplained.align(part, match.shape.contour, chain[-1] if chain else None)
        if aligned and aligned.support > model.threshold("support"):
            unexplained.remove(aligned.outline)
            chains.setdefault(part.parent if chain else part.name, []).append(aligned)
    return list(chains.values())


def update_contour(contour: Contour, chain: list[Aligned]) -> Contour | None:
    """The contour with a chain of parts joined on."""
    body = contour.in_pixels(contour.points)
    nearest = body[norm(body - chain[0].joint).argmin()]
    spine = np.array([nearest, *(part.joint for part in chain), (chain[-1].joint + chain[-1].end) / 2])
    return united([body, *(part.outline for part in chain)], contour.unit, spine)
