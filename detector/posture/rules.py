"""Words from the angles of a body whose joints are taken at their word.

They serve the classic engine, and sort people by their labelled joints when a sample is drawn.
"""

import math
from collections.abc import Mapping, Sequence

from detector.findings import Box, Point, View
from detector.skeleton import SIDES

Joints = Mapping[str, Sequence[float]]
"""Each joint's first two numbers are its x and y."""


def centre(joints: Joints, kind: str) -> Point | None:
    """Between the left and the right one, or at the only one."""
    pair = [joints[name] for side in SIDES if (name := f"{side}_{kind}") in joints]
    return ((pair[0][0] + pair[-1][0]) / 2, (pair[0][1] + pair[-1][1]) / 2) if pair else None


def slant(start: Sequence[float], end: Sequence[float]) -> float:
    """Degrees from straight down: 90 is level to the right, -90 to the left."""
    return math.degrees(math.atan2(end[0] - start[0], end[1] - start[1]))


def _limbs(joints: Joints, *kinds: str) -> list[list[Point]]:
    """The sides on which all of these joints are known."""
    sides = ([joints.get(f"{side}_{kind}") for kind in kinds] for side in SIDES)
    return [[(joint[0], joint[1]) for joint in limb if joint] for limb in sides if all(limb)]


def trunk_poses(joints: Joints) -> list[str]:
    shoulders, hips = centre(joints, "shoulder"), centre(joints, "hip")
    if not shoulders or not hips:
        return []
    lean = abs(slant(shoulders, hips))
    if lean > 135:
        return ["upside-down"]
    thighs = _limbs(joints, "hip", "knee")
    if not thighs:
        return []
    trunk, legs = max(math.dist(shoulders, hips), 1), _limbs(joints, "hip", "knee", "ankle")
    knees_hang = any(knee[1] - hip[1] > 0.5 * trunk for hip, knee in thighs)
    feet_hang = any(ankle[1] - hip[1] > 1.15 * trunk for hip, _, ankle in legs)
    if lean > 60 and all(abs(slant(leg[0], leg[-1])) > 60 for leg in legs or thighs):
        return ["lying"]
    if knees_hang or feet_hang:
        if lean > 45:
            return ["bending"]
        slants = [slant(hip, ankle) for hip, _, ankle in legs]
        return ["standing", "striding"] if slants and max(slants) - min(slants) > 30 else ["standing"]
    is_on_heels = any(math.dist(hip, ankle) < 0.9 * math.dist(hip, knee) for hip, knee, ankle in legs)
    return ["crouching"] if is_on_heels else ["sitting"] if lean < 45 else []


def arm_poses(joints: Joints) -> list[str]:
    shoulders, hips = centre(joints, "shoulder"), centre(joints, "hip")
    if shoulders and hips and abs(slant(shoulders, hips)) > 60:
        return []
    raised = out = False
    for shoulder, elbow, wrist in _limbs(joints, "shoulder", "elbow", "wrist"):
        length = math.dist(shoulder, elbow) + math.dist(elbow, wrist)
        if shoulder[1] - wrist[1] > 0.45 * length and elbow[1] - shoulder[1] < 0.1 * length:
            raised = True
        elif abs(wrist[0] - shoulder[0]) > 0.85 * length:
            out = True
    return ["arms-raised"] * raised + ["arms-out"] * out


def view(joints: Joints) -> View | None:
    """Someone who faces the camera has their left shoulder on the picture's right."""
    pair = [joints.get(f"{side}_shoulder") for side in SIDES]
    shoulders, hips = centre(joints, "shoulder"), centre(joints, "hip")
    if not (pair[0] and pair[1] and shoulders and hips) or shoulders == hips:
        return None
    across = pair[0][0] - pair[1][0], pair[0][1] - pair[1][1]
    down = hips[0] - shoulders[0], hips[1] - shoulders[1]
    breadth = (across[0] * down[1] - across[1] * down[0]) / math.dist(shoulders, hips) ** 2
    return "side" if abs(breadth) < 0.3 else "front" if breadth > 0 else "back"


def shot(joints: Joints, box: Box, picture_height: float) -> str | None:
    """A missing leg may only have been overlooked, so only the picture's edge counts as cutting a body."""
    if not joints.keys() & {"head_top", "neck"}:
        return None
    if centre(joints, "ankle"):
        return "full"
    if box.y + 1.05 * box.height < picture_height:
        return None
    return "half" if centre(joints, "hip") or centre(joints, "knee") else "close-up"
