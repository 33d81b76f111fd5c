"""Token merging (Bolya and others, 2023): patches that a transformer treats alike go on as one token."""

from typing import NamedTuple

import numpy as np

from detector.networks.convert.graph import Graph


class Tokens(NamedTuple):
    tensor: str
    """Shape (batch, length, width)."""
    length: int
    sizes: str
    """How many patches each token stands for; float32 of shape (batch, length, 1)."""
    of_patch: str
    """The token that each patch has joined."""
    merged: bool

    @classmethod
    def unmerged(cls, g: Graph, tensor: str, count: int) -> "Tokens":
        sizes = g.to_single(g.for_each_picture(np.ones((count, 1)), 3, tensor))
        return cls(tensor, count, sizes, g.for_each_picture(np.arange(count), 2, tensor), merged=False)

    def log_sizes(self, g: Graph) -> str:
        return g.to_real(g.op("Log", self.sizes))

    def attention_bias(self, g: Graph) -> str:
        """Makes a token draw the attention that its patches would have drawn together."""
        if not self.merged:
            return ""
        row = g.op("Reshape", self.log_sizes(g), [-1, 1, 1, self.length])
        return g.op("Expand", row, [1, 1, self.length, self.length])


def merge(g: Graph, tokens: Tokens, likeness: str, removed: int) -> Tokens:
    """Merge `removed` even tokens into the odd ones that they are most like.

    `likeness` has a row a token, compared by cosine.
    """
    count, kept = tokens.length, tokens.length - removed
    even, odd = np.arange(0, count, 2), np.arange(1, count, 2)
    unit = unit_rows(g, likeness)
    odd_columns = g.op("Transpose", g.op("Gather", unit, odd, axis=1), perm=[0, 2, 1])
    cosines = g.op("MatMul", g.op("Gather", unit, even, axis=1), odd_columns)
    _, order = g.ops("TopK", 2, g.op("ReduceMax", cosines, [2], keepdims=0), [len(even)])
    leaving, staying = g.ops("Split", 2, order, [removed, len(even) - removed], axis=1)
    partners = g.op("GatherElements", g.op("ArgMax", cosines, axis=2, keepdims=0), leaving, axis=1)

    # The new order is the odd tokens and then the even ones that stay.
    survivors = g.op("Concat", g.for_each_picture(odd, 2, order), g.op("Gather", even, staying), axis=1)
    sources = g.op("Gather", even, leaving)

    def summed(rows: str) -> str:
        moved = rows_at(g, rows, sources)
        targets = g.op("Expand", g.op("Unsqueeze", partners, [2]), g.op("Shape", moved))
        return g.op("ScatterElements", rows_at(g, rows, survivors), targets, moved, axis=1, reduction="add")

    sizes = summed(tokens.sizes)
    totals = summed(g.op("Mul", g.to_single(tokens.tensor), tokens.sizes))
    places = g.op(
        "ScatterElements",
        g.for_each_picture(np.zeros(count, np.int64), 2, order),
        g.op("Concat", survivors, sources, axis=1),
        g.op("Concat", g.for_each_picture(np.arange(kept), 2, order), partners, axis=1),
        axis=1,
    )
    of_patch = g.op("GatherElements", places, tokens.of_patch, axis=1)
    return Tokens(g.to_real(g.op("Div", totals, sizes)), kept, sizes, of_patch, merged=True)


def rows_at(g: Graph, rows: str, numbers: str) -> str:
    """Of each picture's rows, those with its own `numbers`."""
    return g.op("GatherND", rows, g.op("Unsqueeze", numbers, [2]), batch_dims=1)


def unit_rows(g: Graph, x: str) -> str:
    """In float32."""
    x = g.to_single(x)
    return g.op("Div", x, g.op("Sqrt", g.op("ReduceSum", g.op("Mul", x, x), [-1])))
