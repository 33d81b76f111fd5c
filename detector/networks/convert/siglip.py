"""SigLIP 2's two towers (Tschannen and others, 2025), base size."""

import numpy as np

from detector.networks import DATA
from detector.networks.convert.graph import Array
from detector.networks.convert.layers import Affine, Layers, Norm, Weights
from detector.networks.convert.merging import Tokens, merge, rows_at, unit_rows
from detector.networks.shapes import FOCUS, GATE_BLOCKS, GRID, MERGES, PATCH, QUICK_GRID, TEXT_LENGTH, WIDTH

_BLOCKS = 12
_HEADS = 12
_EPSILON = 1e-6


def picture_tower(g: Layers, weights: Weights, grid: int = GRID) -> dict[str, str]:
    """Bytes of `grid` by `grid` patches to an embedding, and the patches' features."""
    pixels = g.input("pixels", np.uint8, [grid * PATCH, grid * PATCH, 3])
    tiles = g.op("Transpose", g.op("Reshape", pixels, [-1, PATCH, grid, PATCH * 3]), perm=[0, 2, 1, 3])
    patches = g.to_real(g.op("Reshape", tiles, [-1, grid * grid, PATCH * PATCH * 3]))
    stem = Affine.read(weights, "vision_model.embeddings.patch_embedding")
    kernel = stem.weight.transpose(0, 2, 3, 1).reshape(WIDTH, -1)
    # The scaling of bytes to -1..1 is folded into the layer.
    x = g.exact_linear(patches, Affine(kernel / 127.5, stem.bias - kernel.sum(axis=1)))
    x = g.op("Add", x, weights("vision_model.embeddings.position_embedding.weight"))

    tokens = Tokens.unmerged(g, x, grid * grid)
    features = []
    for number in range(_BLOCKS):
        block = f"vision_model.encoder.layers.{number}"
        x, keys = _attention(g, weights, block, tokens.tensor, tokens.attention_bias(g))
        tokens = tokens._replace(tensor=x)
        if removed := MERGES[grid].get(number):
            tokens = merge(g, tokens, keys, removed)
        tokens = tokens._replace(tensor=_mlp(g, weights, block, tokens.tensor))
        if number in GATE_BLOCKS:
            plain = Norm(Affine(np.ones(WIDTH), np.zeros(WIDTH)), _EPSILON)
            features.append(rows_at(g, g.norm(tokens.tensor, plain), tokens.of_patch))
    x = g.norm(tokens.tensor, _norm(weights, "vision_model.post_layernorm"))
    return {
        "embedding": _pool(g, weights, x, tokens.log_sizes(g)),
        "features": g.to_single(g.op("Concat", *features, axis=2)),
    }


def quick_tower(g: Layers, weights: Weights) -> dict[str, str]:
    """The picture tower on fewer patches, with the changes that training/quick/tune.py has learned."""
    with np.load(DATA / "quick.npz") as arrays:
        learned = {name: each.astype(np.float32) for name, each in arrays.items()}

    def tuned(name: str) -> Array:
        if f"{name}.up" in learned:
            return np.asarray(weights(name) + learned[f"{name}.up"] @ learned[f"{name}.down"])
        return learned[name] if name in learned else weights(name)

    return picture_tower(g, tuned, QUICK_GRID)


def region_pooling(g: Layers, weights: Weights) -> dict[str, str]:
    """The last block's features, and how much of each patch some regions cover, to an embedding for each."""
    tokens = g.to_real(g.input("tokens", np.float32, [GRID * GRID, WIDTH]))
    covers = g.op("Transpose", g.input("covers", np.float32, ["regions", GRID * GRID]), perm=[1, 2, 0])
    gain, shift = Affine.read(weights, "vision_model.post_layernorm")
    x = g.op("Add", g.op("Mul", tokens, gain), shift)
    return {"embeddings": _pool(g, weights, x, g.to_real(g.op("Log", covers)), FOCUS)}


def text_tower(g: Layers, weights: Weights) -> dict[str, str]:
    """Rows of the token table to an embedding. The table stays outside, to be mapped from disk."""
    x = g.input("tokens", np.float32, [TEXT_LENGTH, WIDTH])
    x = g.op("Add", x, weights("text_model.embeddings.position_embedding.weight"))
    for number in range(_BLOCKS):
        block = f"text_model.encoder.layers.{number}"
        x, _ = _attention(g, weights, block, x, "")
        if number == _BLOCKS - 1:
            x = g.op("Gather", x, [-1], axis=1)  # Only the last token is read.
        x = _mlp(g, weights, block, x)
    x = g.norm(x, _norm(weights, "text_model.final_layer_norm"))
    return {"embedding": _unit(g, g.exact_linear(x, Affine.read(weights, "text_model.head")))}


def _norm(weights: Weights, name: str) -> Norm:
    return Norm(Affine.read(weights, name), _EPSILON)


def _unit(g: Layers, x: str) -> str:
    return unit_rows(g, g.op("Reshape", x, [-1, WIDTH]))


def _attention(g: Layers, weights: Weights, block: str, x: str, bias: str) -> tuple[str, str]:
    """The tokens after a block's attention, and their keys."""
    joined = Affine.read(weights, *(f"{block}.self_attn.{part}_proj" for part in "qkv"))
    qkv = g.linear(x, joined, f"{block}.qkv", _norm(weights, f"{block}.layer_norm1"))
    queries, keys, values = g.ops("Split", 3, qkv, axis=2, num_outputs=3)
    mixed = g.op("MultiHeadAttention", queries, keys, values, "", "", bias, num_heads=_HEADS)
    out = g.linear(mixed, Affine.read(weights, f"{block}.self_attn.out_proj"), f"{block}.out")
    return g.op("Add", x, out), keys


def _mlp(g: Layers, weights: Weights, block: str, x: str, norm: str = "layer_norm2") -> str:
    first, second = (Affine.read(weights, f"{block}.mlp.{name}") for name in ("fc1", "fc2"))
    hidden = g.op("FastGelu", g.linear(x, first, f"{block}.fc1", _norm(weights, f"{block}.{norm}")))
    return g.op("Add", x, g.linear(hidden, second, f"{block}.fc2", spiky=True))


def _pool(g: Layers, weights: Weights, x: str, log_sizes: str, focus: float = 1) -> str:
    """Attention pooling. Its query is constant, so the tokens are pooled first and projected after."""
    head = "vision_model.head"
    q, k, v = weights(f"{head}.attention.in_proj_weight").reshape(3, _HEADS, -1, WIDTH)
    q_bias, _, v_bias = weights(f"{head}.attention.in_proj_bias").reshape(3, _HEADS, -1)
    query = q @ weights(f"{head}.probe").ravel() + q_bias
    probes = np.einsum("hd,hdw->wh", query, k) / np.sqrt(WIDTH / _HEADS)

    scores = g.op("Add", g.op("MatMul", x, focus * probes), log_sizes)
    shares = g.op("Transpose", g.op("Softmax", scores, axis=1), perm=[0, 2, 1])
    pooled = g.op("Transpose", g.op("MatMul", shares, x), perm=[1, 0, 2])
    heads = g.op("Transpose", g.op("MatMul", pooled, v.transpose(0, 2, 1)), perm=[1, 0, 2])
    x = g.op("Add", g.op("Reshape", heads, [-1, 1, WIDTH]), v_bias.ravel())
    x = g.exact_linear(x, Affine.read(weights, f"{head}.attention.out_proj"))
    return _unit(g, _mlp(g, weights, head, x, norm="layernorm"))
