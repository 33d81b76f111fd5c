"""Reading dressed people from their outlines: the Dressed Human Model. See docs/silhouette.md."""

from detector.silhouette.alignment import find_edges
from detector.silhouette.drawing import draw_silhouette
from detector.silhouette.picture import judge_silhouette
from detector.silhouette.reading import Reading, Verdict, read_shape

__all__ = ["Reading", "Verdict", "draw_silhouette", "find_edges", "judge_silhouette", "read_shape"]
