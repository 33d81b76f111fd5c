"""Reading dressed people from their outlines: the Dressed Human Model. See docs/silhouette.md.

A name loads its module when first used, so that a search by shape does not load the model.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from detector.silhouette.alignment import find_edges as find_edges
    from detector.silhouette.drawing import draw_silhouette as draw_silhouette
    from detector.silhouette.figure import GROUND as GROUND
    from detector.silhouette.figure import figure_outline as figure_outline
    from detector.silhouette.figure import is_two_colour as is_two_colour
    from detector.silhouette.person import labelled_parts as labelled_parts
    from detector.silhouette.person import read_person as read_person
    from detector.silhouette.picture import judge_silhouette as judge_silhouette
    from detector.silhouette.reading import Reading as Reading
    from detector.silhouette.reading import read_shape as read_shape
    from detector.silhouette.vector import mirrored_shape as mirrored_shape
    from detector.silhouette.vector import shape_vector as shape_vector
    from detector.silhouette.vector import shape_vectors as shape_vectors

_NAMES = {
    "alignment": ("find_edges",),
    "drawing": ("draw_silhouette",),
    "figure": ("GROUND", "figure_outline", "is_two_colour"),
    "person": ("labelled_parts", "read_person"),
    "picture": ("judge_silhouette",),
    "reading": ("Reading", "read_shape"),
    "vector": ("mirrored_shape", "shape_vector", "shape_vectors"),
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
