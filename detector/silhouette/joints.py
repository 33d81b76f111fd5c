"""Context reasoning, first step: the joints, by weighted least squares.

Torso coordinates here are those of the true torso, from the hips to the shoulders, whatever the trunk
around it covers. A table `place.NAME` holds a point's mean u and v in them, and the two variances.
`covariance.VIEW` says how the places of all the joints vary together.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from detector.boxes import Floats
from detector.findings import Joint, View
from detector.silhouette.assembly import Match, unsided
from detector.silhouette.geometry import direction, norm
from detector.silhouette.model import JOINTS_OF, Model
from detector.skeleton import JOINTS, SIDES

_SIGHT_ERROR = 0.1  # Of a joint that was seen, in torso lengths.
_STRAYING = 0.5  # How far a limb may stray from its axis, for each unit that the axis is extended.


class Estimate(NamedTuple):
    """Of one point, or of several, one a row."""

    point: Floats
    covariance: Floats


@dataclass(frozen=True)
class Transform:
    """From torso coordinates to the contour's: a shift (tx, ty), and a turn and scale as (s cos, s sin)."""

    parameters: Floats
    covariance: Floats

    @property
    def scale(self) -> float:
        return float(norm(self.parameters[2:]))

    def place(self, point: Floats) -> complex:
        """A point of the contour in torso coordinates, as u + iv."""
        return (complex(*point) - complex(*self.parameters[:2])) / complex(*self.parameters[2:])

    def predict(self, places: Floats) -> Estimate:
        """Model points' positions, as uncertain as the transform and the model together make them."""
        jacobians = _jacobians(places)
        a, b = self.parameters[2:]
        turn = np.array([[a, -b], [b, a]])
        covariances = jacobians @ self.covariance @ jacobians.mT + (turn * places[:, None, 2:]) @ turn.T
        return Estimate(jacobians @ self.parameters, covariances)


def _jacobians(places: Floats) -> Floats:
    return np.array([[[1, 0, u, -v], [0, 1, v, u]] for u, v in places[:, :2].tolist()])


def landmarks(match: Match) -> dict[str, Floats]:
    """The points of the identified parts that tell where the torso is."""
    found = {f"{match.trunk}.top": match.trunk_ends[0], f"{match.trunk}.bottom": match.trunk_ends[1]}
    for name, branch in match.parts.items():
        found[f"{name}.joint"], found[f"{name}.tip"] = match.shape.ribbons.spine[branch, [0, -1]]
    return found


def fit_transform(match: Match, model: Model, seen: Mapping[str, Floats]) -> Transform:
    """The least squares fit of the model's landmarks to the contour's, the steadier ones weighing more."""
    found = landmarks(match) | {f"{match.view}.{name}": point for name, point in seen.items()}
    places = np.array([model.tables[f"place.{name}"] for name in found])
    design = _jacobians(places).reshape(-1, 4)
    weighted = design.T / np.repeat(places[:, 2:].mean(axis=1), 2)
    inverse = np.linalg.inv(weighted @ design)
    parameters = inverse @ weighted @ np.concatenate(list(found.values()))
    return Transform(parameters, inverse * (parameters[2:] ** 2).sum())


def along_spine(spine: Floats, from_tip: float) -> tuple[Floats, float]:
    """The point at a distance from a ribbon's tip, and how far past its joint the axis had to be extended."""
    backwards = spine[::-1]
    stations = np.concatenate([[0], norm(np.diff(backwards, axis=0)).cumsum()])
    beyond = max(from_tip - stations[-1], 0)
    point = np.array([np.interp(from_tip, stations, values) for values in backwards.T])
    return point + beyond * direction(spine[1] - spine[3]), beyond


def expected_places(view: View, seen: Mapping[str, complex], model: Model) -> Floats:
    """Each of JOINTS as in a `place` table, given the torso coordinates of those that were seen."""
    mean = np.concatenate([model.tables[f"place.{view}.{joint}"][:2] for joint in JOINTS])
    covariance = model.tables[f"covariance.{view}"]
    known = np.repeat([joint in seen for joint in JOINTS], 2)
    noise = _SIGHT_ERROR**2 * np.eye(2 * len(seen))
    gain = np.linalg.solve(covariance[known][:, known] + noise, covariance[known]).T
    places = np.array([seen[joint] for joint in JOINTS if joint in seen], complex).view(float)
    mean = mean + gain @ (places - mean[known])
    variances = np.diag(covariance - gain @ covariance[known])
    return np.hstack([mean.reshape(-1, 2), variances.reshape(-1, 2)])


def shown_joints(
    match: Match, scale: float, model: Model, seen: Mapping[str, Floats]
) -> Iterator[tuple[str, Floats, float]]:
    """Where the parts' cuts and axes put their joints, each with a variance.

    A limb with joints that were `seen` in the picture says nothing of its others: those are hidden, so its
    ribbon ends where the hiding begins.
    """
    for name, branch in match.parts.items():
        spine, part = match.shape.ribbons.spine[branch], unsided(name)
        if part == "head":
            # These two joints are the ribbon's ends by definition.
            yield "neck", spine[0], (0.03 * scale) ** 2
            yield "head_top", spine[-1], (0.03 * scale) ** 2
            continue
        sides = SIDES if part == "lower" else [name.partition("_")[0]]
        if any(f"{side}_{joint}" in seen for side in sides for joint in JOINTS_OF[part][1:]):
            continue
        for side in sides:
            yield f"{side}_{JOINTS_OF[part][0]}", spine[0], float(model.tables[f"cut.{part}"]) * scale**2
            for joint in JOINTS_OF[part]:
                from_tip, variance = model.tables[f"axis.{part}.{joint}"]
                point, beyond = along_spine(spine, from_tip * scale)
                yield f"{side}_{joint}", point, float(variance * scale**2 + (_STRAYING * beyond) ** 2)


def update_joints(
    match: Match, transform: Transform, model: Model, seen: Mapping[str, Floats]
) -> tuple[Estimate, set[str]]:
    """All of JOINTS, and the names of those that no identified part shows.

    Each is the mean of up to three estimates, weighted by their inverse covariances: from the torso and the
    other parts, from the cut, and from the axis of its own limb.
    """
    places = expected_places(match.view, {name: transform.place(at) for name, at in seen.items()}, model)
    expected, inferred = transform.predict(places), set(JOINTS)
    weights = np.linalg.inv(expected.covariance + 1e-9 * np.eye(2))
    pulls = np.einsum("nij,nj->ni", weights, expected.point)
    for joint, point, variance in shown_joints(match, transform.scale, model, seen):
        weights[JOINTS.index(joint)] += np.eye(2) / (variance + 1e-9)
        pulls[JOINTS.index(joint)] += point / (variance + 1e-9)
        inferred.discard(joint)
    covariances = np.linalg.inv(weights)
    return Estimate(np.einsum("nij,nj->ni", covariances, pulls), covariances), inferred


def place_joints(match: Match, model: Model, seen: Mapping[str, Joint]) -> tuple[dict[str, Joint], set[str]]:
    """`update_joints` in the picture's pixels, with confidences. Joints that were `seen` steady the torso."""
    contour = match.shape.contour
    known = {name: contour.from_pixels(np.array(joint[:2])) for name, joint in seen.items()}
    transform = fit_transform(match, model, known)
    (points, covariances), inferred = update_joints(match, transform, model, known)
    # The chance that a round Gaussian of this variance falls within a fifth of the torso's length.
    confidences = 1 - np.exp(-((0.2 * transform.scale) ** 2) / (np.linalg.trace(covariances) + 1e-9))
    rows = np.column_stack([contour.in_pixels(points), confidences]).tolist()
    return dict(zip(JOINTS, map(Joint._make, rows), strict=True)), inferred
