"""Learning where joints lie and how long parts are, from the people whose parts the model labels rightly."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from detector.silhouette.assembly import Match, assemble, unsided
from detector.silhouette.geometry import norm
from detector.silhouette.joints import along_spine, landmarks
from detector.silhouette.measurements import measure_subparts
from detector.silhouette.model import ENDS, JOINTS_OF, SUBPARTS, TRUNKS, Model
from detector.silhouette.prediction import identified_lengths
from detector.skeleton import JOINTS, MIRRORED, SIDES
from devtools.masks import middle
from training.silhouette.examples import Example
from training.silhouette.gaussians import Tables, fit_contrast

_FEW = 5
_AT_JOINT = 0.22  # Torso lengths between a cut and the elbow or knee that it stands for.


def fit_subparts(people: list[Example]) -> Tables:
    """For arms and legs, Gaussians of the inner branches cut at the elbow or knee, and of the rest."""
    tables = {}
    for limb in ("arm", "leg"):
        measured, wanted = [], []
        for person in people:
            shape, joints = person.shape, person.joints
            if person.fits[limb].max(initial=0) > 0:
                branch = int(person.fits[limb].argmax())
                inner = np.flatnonzero(shape.holds[branch])[1:]
                bends = np.array([joints[f"{side}_{JOINTS_OF[limb][1]}"] for side in SIDES])
                apart = norm(shape.ribbons.spine[inner, :1] - bends).min(axis=1)
                measured.append(measure_subparts(shape, branch, inner))
                wanted.append(apart < _AT_JOINT * abs(_torso(joints)[1]))
        tables |= fit_contrast(f"subpart.{limb}", np.vstack(measured), np.concatenate(wanted))
    return tables


def _torso(joints: dict[str, np.ndarray]) -> tuple[complex, complex]:
    """The centre, and the step from the hips to the shoulders."""
    top, bottom = (complex(*middle(joints, joint)) for joint in ("shoulder", "hip"))
    return (top + bottom) / 2, top - bottom


def fit_skeleton(people: list[Example], model: Model) -> Tables:
    """The tables that joints.py and prediction.py read."""
    seen = defaultdict(list)
    for person in people:
        match = assemble(person.shape, person.measured, model)
        right = all(person.fits[unsided(name)][branch] >= 0 for name, branch in match.parts.items())
        # A torso that points at the camera is no unit of length.
        if right and abs(_torso(person.joints)[1]) > 0.35:
            for name, value in _observations(match, _as_facing(person.joints)):
                seen[name].append(value)

    # A kind of trunk that hardly occurs borrows from all kinds.
    for name in [name for name in seen if "legs" in name.split(".")]:
        kinds = [name.replace("legs", trunk) for trunk in TRUNKS]
        pooled = [value for kind in kinds for value in seen[kind]]
        seen.update({kind: pooled for kind in kinds if len(seen[kind]) < _FEW})

    tables = {}
    for name, values in seen.items():
        if name.startswith(("cut.", "aspect.")):
            tables[name] = np.mean(values) if name.startswith("cut.") else np.median(values)
        elif name.startswith("covariance."):
            tables[name] = np.cov(np.transpose(values)) + 1e-3 * np.eye(2 * len(JOINTS))
        elif name.startswith("axis."):
            from_tip = np.median([along for _, _, along in values])
            misses = [along_spine(spine, from_tip)[0] - joint for spine, joint, _ in values]
            tables[name] = np.array([from_tip, np.mean(np.square(misses))])
        else:
            tables[name] = np.hstack([np.mean(values, axis=0), np.var(values, axis=0) + 1e-3])
    return {name: np.asarray(values, dtype=np.float32) for name, values in tables.items()}


def _as_facing(joints: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The joints with left and right as an outline reads them: as if the person faced the viewer."""
    up, facing = _torso(joints)[1], dict(joints)
    for names in (JOINTS_OF["arm"], JOINTS_OF["leg"]):
        if sum((complex(*(joints[f"left_{n}"] - joints[f"right_{n}"])) / up).imag for n in names) < 0:
            for n in names:
                facing[f"left_{n}"], facing[f"right_{n}"] = joints[f"right_{n}"], joints[f"left_{n}"]
    return facing


def _observations(match: Match, joints: dict[str, np.ndarray]) -> Iterator[tuple[str, object]]:
    centre, up = _torso(joints)
    ribbons, scale = match.shape.ribbons, abs(up)
    if "head" in match.parts:
        joints["neck"], joints["head_top"] = ribbons.spine[match.parts["head"], [0, -1]]
        yield "aspect.head", ribbons.aspect[match.parts["head"]]

    points = landmarks(match) | {f"{match.view}.{name}": joints[name] for name in JOINTS if name in joints}
    for name, point in points.items():
        place = (complex(*point) - centre) / up
        mirrored = name.replace("left", "right") if "left" in name else name.replace("right", "left")
        yield f"place.{name}", (place.real, place.imag)
        yield f"place.{mirrored}", (place.real, -place.imag)

    if "head" in match.parts:
        places = np.array([complex(*joints[name]) - centre for name in JOINTS]) / up
        for each in (places, places[list(MIRRORED)].conj()):
            yield f"covariance.{match.view}", each.view(float)

    def length(side: str, part: str) -> float:
        return float(norm(joints[side + ENDS[part][0]] - joints[side + ENDS[part][1]]))

    for part in ENDS:
        for side in ["left_", "right_"] if part != "head" else [""] * ("head" in match.parts):
            for name, known in identified_lengths(match, scale):
                yield f"ratio.{part}.{name}", length(side, part) / known

    for name, branch in match.parts.items():
        limb, spine = unsided(name), ribbons.spine[branch]
        if limb == "head":
            continue
        sides, tip = [f"{side}_" for side in SIDES], JOINTS_OF[limb][-1]
        if limb != "lower":
            sides = [min(sides, key=lambda side: float(norm(joints[side + tip] - spine[-1])))]
            for part, station in zip(SUBPARTS[limb], (0, 2), strict=True):
                width = ribbons.width[branch] * ribbons.profile[branch, station]
                yield f"aspect.{part}", width / (length(sides[0], part) + 1e-3)
        for side in sides:
            chain = np.array([joints[side + joint] for joint in JOINTS_OF[limb]])
            yield f"cut.{limb}", np.mean(((chain[0] - spine[0]) / scale) ** 2)
            from_tip = norm(np.diff(np.vstack([spine[-1], chain[::-1]]), axis=0)).cumsum()[::-1]
            for joint, point, along in zip(JOINTS_OF[limb], chain, from_tip, strict=True):
                yield f"axis.{limb}.{joint}", (spine / scale, point / scale, along / scale)
