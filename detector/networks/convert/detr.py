"""DETR with a ResNet-50 backbone (Carion and others, 2020)."""

from collections.abc import Iterator

import numpy as np

from detector.networks.convert.layers import Affine, Layers, Maps, Norm, Weights
from detector.networks.shapes import DETR_WIDTH

_BACKBONE = "model.backbone.conv_encoder.model"
_STAGES = (3, 4, 6, 3)
_BLOCKS = 6
_HEADS = 8
_EPSILON = 1e-5
_MEAN = 255 * np.array([0.485, 0.456, 0.406])
_DEVIATION = 255 * np.array([0.229, 0.224, 0.225])
_GREY = round(_MEAN.mean())


def detr(g: Layers, weights: Weights) -> dict[str, str]:
    """Bytes, and the position code of their 32-pixel cells, to 100 boxes with class probabilities.

    The backbone's maps at 8 and at 16 pixels come out too, for the refiner.
    """
    pixels = g.input("pixels", np.uint8, ["height", "width", 3])
    positions = g.to_real(g.input("positions", np.float32, ["cells", DETR_WIDTH]))
    _, fine, coarse, last = _resnet(g, weights, g.to_maps(pixels, _GREY))
    cells = g.to_grid(g.conv(last, Affine.read(weights, "model.input_projection"), "projection"))
    memory = g.op("Reshape", cells, [0, -1, DETR_WIDTH])

    for number in range(_BLOCKS):
        block = f"model.encoder.layers.{number}"
        placed = g.op("Add", memory, positions)
        memory = _attention(g, weights, f"{block}.self_attn", memory, (placed, placed, memory))
        memory = _feed_forward(g, weights, block, memory)

    placed = g.op("Add", memory, positions)
    slots = weights("model.query_position_embeddings.weight")[None]
    x = g.for_each_picture(_first_self_attention(g, weights, slots.shape), 3, memory)
    for number in range(_BLOCKS):
        block = f"model.decoder.layers.{number}"
        if number > 0:
            asking = g.op("Add", x, slots)
            x = _attention(g, weights, f"{block}.self_attn", x, (asking, asking, x))
        x = _attention(g, weights, f"{block}.encoder_attn", x, (g.op("Add", x, slots), placed, memory))
        x = _feed_forward(g, weights, block, x)
    x = _norm(g, weights, "model.decoder.layernorm", x)

    logits = g.exact_linear(x, Affine.read(weights, "class_labels_classifier"))
    for number in range(3):
        x = g.exact_linear(x, Affine.read(weights, f"bbox_predictor.layers.{number}"))
        x = g.op("Relu", x) if number < 2 else g.op("Sigmoid", g.to_single(x))
    return {
        "probabilities": g.op("Softmax", g.to_single(logits)),
        "boxes": x,
        "fine": g.to_single(g.to_grid(fine)),
        "coarse": g.to_single(g.to_grid(coarse)),
    }


def _resnet(g: Layers, weights: Weights, x: Maps) -> Iterator[Maps]:
    """The maps after each of its four stages."""

    def conv(x: Maps, name: str, norm: str, stride: int = 1, relu: bool = True) -> Maps:
        return g.conv(x, _fold_batch_norm(weights, name, norm), name, stride=stride, relu=relu)

    # Standardising the colours is folded into the first layer, so its padding is grey, not the mean colour.
    weight, bias = _fold_batch_norm(weights, "conv1", "bn1")
    weight = weight / _DEVIATION[:, None, None]
    stem = Affine(weight, bias + weight.sum(axis=(2, 3)) @ (_GREY - _MEAN))
    x = g.conv(x, stem, "conv1", stride=2, relu=True)
    x = x._replace(tensor=g.op("MaxPool", x.tensor, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4))
    for stage, blocks in enumerate(_STAGES, 1):
        for number in range(blocks):
            block = f"layer{stage}.{number}"
            stride = 2 if stage > 1 and number == 0 else 1
            y = conv(x, f"{block}.conv1", f"{block}.bn1")
            y = conv(y, f"{block}.conv2", f"{block}.bn2", stride)
            y = conv(y, f"{block}.conv3", f"{block}.bn3", relu=False)
            if number == 0:
                x = conv(x, f"{block}.downsample.0", f"{block}.downsample.1", stride, relu=False)
            x = g.add_relu(x, y, block)
        yield x


def _fold_batch_norm(weights: Weights, conv: str, norm: str) -> Affine:
    gain, shift, mean, variance = (
        weights(f"{_BACKBONE}.{norm}.{part}") for part in ("weight", "bias", "running_mean", "running_var")
    )
    gain = gain / np.sqrt(variance + _EPSILON)
    return Affine(weights(f"{_BACKBONE}.{conv}.weight") * gain[:, None, None, None], shift - mean * gain)


def _norm(g: Layers, weights: Weights, name: str, x: str) -> str:
    return g.norm(x, Norm(Affine.read(weights, name), _EPSILON))


def _linear(g: Layers, weights: Weights, name: str, x: str) -> str:
    return g.linear(x, Affine.read(weights, name), name)


def _attention(g: Layers, weights: Weights, name: str, x: str, sources: tuple[str, str, str]) -> str:
    """`sources` are what the queries, the keys and the values are made from."""
    qkv = (_linear(g, weights, f"{name}.{part}_proj", s) for part, s in zip("qkv", sources, strict=True))
    mixed = _linear(g, weights, f"{name}.out_proj", g.op("MultiHeadAttention", *qkv, num_heads=_HEADS))
    return _norm(g, weights, f"{name}_layer_norm", g.op("Add", x, mixed))


def _first_self_attention(g: Layers, weights: Weights, shape: tuple[int, ...]) -> str:
    """The decoder starts from zeros, so every value is the bias, whatever the attention."""
    name = "model.decoder.layers.0.self_attn"
    out = Affine.read(weights, f"{name}.out_proj")
    mixed = np.broadcast_to(out.weight @ weights(f"{name}.v_proj.bias") + out.bias, shape)
    return _norm(g, weights, f"{name}_layer_norm", g.op("Identity", mixed))


def _feed_forward(g: Layers, weights: Weights, block: str, x: str) -> str:
    names = f"{block}.fc1", f"{block}.fc2"
    y = g.op(
        "Add", x, g.feed_forward(x, Affine.read(weights, names[0]), Affine.read(weights, names[1]), names)
    )
    return _norm(g, weights, f"{block}.final_layer_norm", y)
