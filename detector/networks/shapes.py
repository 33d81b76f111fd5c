"""The sizes that the converted networks and the code that runs them agree on."""

WIDTH = 768
"""Of SigLIP 2's tokens and embeddings."""
PATCH = 16
GRID = 14
QUICK_GRID = 8
"""Patches along each side, for the first look."""
MERGES = {GRID: {7: 32, 8: 24, 9: 20, 10: 12}, QUICK_GRID: {5: 10, 6: 10, 7: 8, 8: 8}}
"""How many tokens are merged away after the attention of each block of the picture tower, by grid."""
FOCUS = 0.5
"""Weakens the pooling's own choice of patches, which would look past a dull person to their surroundings."""
TEXT_LENGTH = 64
GATE_BLOCKS = (2, 5, 8, 11)
"""The blocks of the picture tower, from 0, whose tokens the gate reads."""

DETR_WIDTH = 256
DETR_STRIDE = 32
