"""The sizes that the converted networks and the code that runs them agree on."""

WIDTH = 768
"""Of SigLIP 2's tokens and embeddings."""
PATCH = 16
GRID = 14
TEXT_LENGTH = 64
GATE_BLOCKS = (2, 5, 8, 11)
"""The blocks of the picture tower, from 0, whose tokens the gate reads."""

DETR_WIDTH = 256
DETR_STRIDE = 32
