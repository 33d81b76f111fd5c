"""The words that describe how a person is posed, framed and turned."""

from typing import get_args

from detector.findings import View

POSES = (
    "standing",
    "sitting",
    "lying",
    "bending",
    "crouching",
    "striding",
    "arms-raised",
    "arms-out",
    "upside-down",
)
SHOTS = ("close-up", "half", "full", "distant")
VIEWS: tuple[View, ...] = get_args(View)
