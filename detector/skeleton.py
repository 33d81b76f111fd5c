"""The joints of a body, and the bones between them."""

SIDES = ("left", "right")
LIMB_JOINTS = tuple(
    f"{side}_{joint}" for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for side in SIDES
)
JOINTS = ("head_top", "neck", *LIMB_JOINTS)
"""The order of the joints in every array."""

MIRRORED = (0, 1, *(row ^ 1 for row in range(2, len(JOINTS))))
"""The row that holds each joint's counterpart on the other side."""

BONES = (
    ("neck", "head_top"),
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
    *(
        (f"{side}_{near}", f"{side}_{far}")
        for near, far in (
            ("shoulder", "elbow"),
            ("elbow", "wrist"),
            ("shoulder", "hip"),
            ("hip", "knee"),
            ("knee", "ankle"),
        )
        for side in SIDES
    ),
)
