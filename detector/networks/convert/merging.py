"""Token merging (Bolya and others, 2023): patches that a transformer treats alike go on as one token."""

from typing import NamedTuple

import numpy as np

from detector.networks.convert.graph import Graph


class Tokens(NamedTuple):
    tensor: str
    """Shape (1, count, width)."""
    count: int
    sizes: str
    """How many patches each token stands for; shape (count, 1)."""
    of_patch: str
    """The token that each patch has joined."""
    merged: bool

    @classmethod
    def unmerged(cls, g: Graph, tensor: str, count: int) -> "Tokens":
        sizes, of_patch = g.op("Identity", np.ones((count, 1))), g.op("Identity", list(range(count)))
        return cls(tensor, count, sizes, of_patch, merged=False)

    def attention_bias(self, g: Graph) -> str:
        """Makes a token draw the attention that its patches would have drawn together."""
        if not self.merged:
            return ""
        row = g.op("Reshape", g.op("Log", self.sizes), [1, 1, 1, self.count])
        return g.op("Expand", row, [1, 1, self.count, self.count])


def merge(g: Graph, tokens: Tokens, likeness: str, removed: int) -> Tokens:
    """Merge `removed` even tokens into the odd ones that they are most like.

    `likeness` has a row a token, compared by cosine.
    """
    count, kept = tokens.count, tokens.count - removed
    even, odd = np.arange(0, count, 2), np.arange(1, count, 2)
    unit = g.op("LpNormalization", likeness)
    cosines = g.op("Gemm", g.op("Gather", unit, even), g.op("Gather", unit, odd), transB=1)
    _, order = g.ops("TopK", 2, g.op("ReduceMax", cosines, [1], keepdims=0), [len(even)])
    leaving, staying = g.ops("Split", 2, order, [removed, len(even) - removed])
    partners = g.op("Gather", g.op("ArgMax", cosines, axis=1, keepdims=0), leaving)

    # The new order is the odd tokens and then the even ones that stay.
    survivors = g.op("Concat", odd, g.op("Gather", even, staying), axis=0)
    sources = g.op("Gather", even, leaving)
    targets = g.op("Unsqueeze", partners, [1])

    def summed(rows: str) -> str:
        moved = g.op("Gather", rows, sources)
        return g.op("ScatterND", g.op("Gather", rows, survivors), targets, moved, reduction="add")

    sizes = summed(tokens.sizes)
    totals = summed(g.op("Mul", g.op("Squeeze", tokens.tensor, [0]), tokens.sizes))
    places = g.op(
        "ScatterElements",
        np.zeros(count, np.int64),
        g.op("Concat", survivors, sources, axis=0),
        g.op("Concat", np.arange(kept), partners, axis=0),
    )
    tensor = g.op("Unsqueeze", g.op("Div", totals, sizes), [0])
    return Tokens(tensor, kept, sizes, g.op("Gather", places, tokens.of_patch), merged=True)
