"""Context reasoning, first step: the joints, by weighted least squares.

Torso coordinates here are those of the true torso, from the hips to the shoulders, whatever the trunk
around it covers. A table `place.NAME` holds a point's mean u and v in them, and the two variances.
`covariance.VIEW` says how the places of all the joints vary together.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from detector.boxes import Floats
from detector.findings import Joint, View
from detector.silhouette.assembly import Match, unsided
from detector.silhouette.geometry import as_complex, as_points, direction, norm
from detector.silhouette.model import JOINTS_OF, Model
from detector.skeleton import JOINTS, SIDES

_SIGHT_ERROR = 0.1  # Of a joint that was seen, in torso lengths.
_STRAYING = 0.5  # How far a limb may stray from its axis, for each unit that the axis is extended.


class Estimate(NamedTuple):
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

    def place(self, point: Floats) -> Floats:
        """A point of the contour in torso coordinates."""
        shift, turn = as_complex(self.parameters.reshape(2, 2))
        return as_points(np.asarray((complex(*point) - shift) / turn))

    def predict(self, place: Floats) -> Estimate:
        """A model point's position, as uncertain as the transform and the model together make it."""
        jacobian = _jacobian(place)
        a, b = self.parameters[2:]
        turn = np.array([[a, -b], [b, a]])
        covariance = jacobian @ self.covariance @ jacobian.T + (turn * place[2:]) @ turn.T
        return Estimate(jacobian @ self.parameters, covariance)


def _jacobian(place: Floats) -> Floats:
    u, v = place[:2]
    return np.array([[1, 0, u, -v], [0, 1, v, u]])


def landmarks(match: Match) -> dict[str, Floats]:
    """The points of the identified parts that tell where the torso is."""
    found = {f"{match.trunk}.top": match.trunk_ends[0], f"{match.trunk}.bottom": match.trunk_ends[1]}
    for name, branch in match.parts.items():
        found[f"{name}.joint"], found[f"{name}.tip"] = match.shape.ribbons.spine[branch, [0, -1]]
    return found


def fit_transform(match: Match, model: Model, seen: Mapping[str, Floats] | None = None) -> Transform:
    """The least squares fit of the model's landmarks to the contour's, the steadier ones weighing more."""
    found = landmarks(match) | {f"{match.view}.{name}": point for name, point in (seen or {}).items()}
    places = np.array([model.tables[f"place.{name}"] for name in found])
    design = np.vstack([_jacobian(place) for place in places])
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


def weighted_least_squares(estimates: list[tuple[str, Estimate]]) -> dict[str, Estimate]:
    """For each of JOINTS, the mean of its estimates, weighted by their inverse covariances."""
    owners = np.eye(len(JOINTS))[:, [JOINTS.index(joint) for joint, _ in estimates]]
    weights = np.linalg.inv(np.array([each.covariance for _, each in estimates]) + 1e-9 * np.eye(2))
    pulls = np.einsum("kij,kj->ki", weights, np.array([each.point for _, each in estimates]))
    covariances = np.linalg.inv(np.einsum("nk,kij->nij", owners, weights))
    points = np.einsum("nij,nj->ni", covariances, owners @ pulls)
    return dict(zip(JOINTS, map(Estimate, points, covariances), strict=True))


def expected_places(view: View, seen: Mapping[str, Floats], model: Model) -> Floats:
    """Each of JOINTS as in a `place` table, given the torso coordinates of those that were seen."""
    mean = np.concatenate([model.tables[f"place.{view}.{joint}"][:2] for joint in JOINTS])
    covariance = model.tables[f"covariance.{view}"]
    known = np.repeat([joint in seen for joint in JOINTS], 2)
    noise = _SIGHT_ERROR**2 * np.eye(2 * len(seen))
    gain = np.linalg.solve(covariance[known][:, known] + noise, covariance[known]).T
    mean = mean + gain @ (np.ravel([seen[joint] for joint in JOINTS if joint in seen]) - mean[known])
    variances = np.diag(covariance - gain @ covariance[known])
    return np.hstack([mean.reshape(-1, 2), variances.reshape(-1, 2)])


def update_joints(
    match: Match, transform: Transform, model: Model, known: Mapping[str, Floats] | None = None
) -> tuple[dict[str, Estimate], set[str]]:
    """Every joint, and the names of those that no identified part shows.

    A joint has up to three estimates: from the cut, from the torso and the other parts, and from the axis
    of its own limb. `known` joints were seen in the picture. A part that has some of them says nothing of
    its others: those are hidden, so its ribbon ends where the hiding begins.
    """
    known = known or {}
    seen = []
    scale = transform.scale

    def add(joint: str, point: Floats, variance: float) -> None:
        seen.append((joint, Estimate(point, np.array([[variance, 0], [0, variance]]))))

    for name, branch in match.parts.items():
        spine, part = match.shape.ribbons.spine[branch], unsided(name)
        sides = SIDES if part == "lower" else [name.partition("_")[0]]
        if part != "head" and any(
            f"{side}_{joint}" in known for side in sides for joint in JOINTS_OF[part][1:]
        ):
            continue
        if part == "head":
            # These two joints are the ribbon's ends by definition.
            add("neck", spine[0], (0.03 * scale) ** 2)
            add("head_top", spine[-1], (0.03 * scale) ** 2)
            continue
        for side in sides:
            add(f"{side}_{JOINTS_OF[part][0]}", spine[0], float(model.tables[f"cut.{part}"]) * scale**2)
        for joint in JOINTS_OF[part]:
            from_tip, variance = model.tables[f"axis.{part}.{joint}"]
            point, beyond = along_spine(spine, from_tip * scale)
            for side in sides:
                add(f"{side}_{joint}", point, variance * scale**2 + (_STRAYING * beyond) ** 2)

    places = expected_places(match.view, {name: transform.place(at) for name, at in known.items()}, model)
    expected = list(zip(JOINTS, map(transform.predict, places), strict=True))
    return weighted_least_squares(seen + expected), set(JOINTS) - {joint for joint, _ in seen}


def place_joints(
    match: Match, model: Model, seen: Mapping[str, Joint] | None = None
) -> tuple[dict[str, Joint], set[str]]:
    """`update_joints` in the picture's pixels, with confidences. Joints that were `seen` steady the torso."""
    contour = match.shape.contour
    known = {name: contour.from_pixels(np.array(joint[:2])) for name, joint in (seen or {}).items()}
    transform = fit_transform(match, model, known)
    estimates, inferred = update_joints(match, transform, model, known)
    joints = {}
    for name, (point, covariance) in estimates.items():
        # The chance that a round Gaussian of this variance falls within a fifth of the torso's length.
        confidence = 1 - np.exp(-((0.2 * transform.scale) ** 2) / (np.trace(covariance) + 1e-9))
        x, y = contour.in_pixels(point).tolist()
        joints[name] = Joint(x, y, float(confidence))
    return joints, inferred
