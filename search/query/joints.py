"""A pose as query text: `pose-like:"left_shoulder=10,20 left_elbow=30,25,0.8"`."""

import math
import re
from collections.abc import Mapping, Sequence

from db.tokens import fold
from detector.findings import Joint
from detector.skeleton import JOINTS
from search.content.poses import is_pose
from search.query.values import Misread, closest, quote_always

_NAME = r"([^\W\d][\w-]*)\s*=\s*"
_FARTHEST = 1e12


def pose_term(joints: Mapping[str, Sequence[float]], mirror: bool = True) -> str:
    """Each joint is x, y and, if wanted, a confidence. One with a NaN is not known, and left out."""
    written = (
        f"{name}=" + ",".join(f"{value:.9g}" for value in (values[:2] if [*values[2:]] == [1] else values))
        for name, values in joints.items()
        if not any(map(math.isnan, values))
    )
    return f"pose-like:{'=' * (not mirror)}{quote_always(' '.join(written))}"


def is_joints(text: str) -> bool:
    """Or else it names a picture."""
    first = re.match(rf"\s*{_NAME}([-+.\d\s]+,)?", text)
    return bool(first and (first[2] or _joint_name(first[1]) in JOINTS))


def read_joints(text: str) -> dict[str, Joint]:
    _, *pieces = re.split(_NAME, text)
    joints = {}
    for typed, numbers in zip(pieces[::2], pieces[1::2], strict=True):
        name = _joint_name(typed)
        if name not in JOINTS:
            near = closest(name, JOINTS)
            mended = near and re.sub(rf"(?<![\w-]){typed}(?=\s*=)", near, text)
            message = f"There is no joint “{typed}”. The joints are {', '.join(JOINTS)}."
            raise Misread(message, mended and f"pose-like:{quote_always(mended)}")
        if name in joints:
            raise Misread(f"{name} is given twice.")
        joints[name] = _joint(name, numbers)
    if not is_pose(joints):
        raise Misread("A pose needs at least two joints in different places, neither of them far less sure.")
    return {name: joints[name] for name in JOINTS if name in joints}


def _joint_name(typed: str) -> str:
    return fold(typed).replace("-", "_")


def _joint(name: str, numbers: str) -> Joint:
    try:
        x, y, *sure = map(float, numbers.replace("−", "-").strip().rstrip(",;").split(","))
        [confidence] = sure or [1]
    except ValueError:
        x = y = confidence = math.nan
    if not (abs(x) < _FARTHEST and abs(y) < _FARTHEST and 0 <= confidence <= 1):
        raise Misread(f"A joint is x,y and, if wanted, a confidence from 0 to 1, as in {name}=12,40,0.9.")
    return Joint(x, y, confidence)
