"""The neural engine: SigLIP 2 and DETR, converted once to int8 and run in ONNX Runtime."""

from pathlib import Path

DATA = Path(__file__).parent / "data"
"""What the scripts in training/ have learned."""
