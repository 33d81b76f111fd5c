"""The layers in int8, from the ranges that `training/ranges.py` measured in float32."""

from collections.abc import Mapping

import numpy as np

from detector.networks.convert.graph import Array
from detector.networks.convert.layers import Affine, Layers, Maps, Norm, conv_geometry

_TINY = 1e-6
_MIGRATION = 0.65
"""How much of the activations' unevenness is moved into the weights."""


def quantise_weights(rows: Array) -> tuple[Array, Array]:
    """Each row as int8, and each row's step.

    Without VNNI, x86 adds the products of two neighbouring weights in 16 bits, which saturate. Keeping
    the sum of each such pair within 127 steps rules that out, so that every CPU computes the same, and
    it costs half a bit where the usual 7-bit weights cost a whole one.
    """
    pairs = np.add.reduceat(rows, np.arange(0, rows.shape[1], 2), axis=1)
    steps = np.maximum(np.abs(rows).max(axis=1), np.abs(pairs).max(axis=1)).clip(min=1e-12) / 127
    return np.rint(rows / steps[:, None]).astype(np.int8), steps.astype(np.float32)


class Int8Layers(Layers):
    def __init__(self, ranges: Mapping[str, Array]) -> None:
        super().__init__()
        self._ranges = dict(ranges)

    def linear(self, x: str, layer: Affine, site: str, norm: Norm | None = None, spiky: bool = False) -> str:
        """Activations are quantised as they come, once their channels are evened out (SmoothQuant)."""
        mean, low, high = self._ranges[site].astype(np.float32)
        # A normalisation before the layer can centre and scale the channels at no cost.
        centre = (low + high) / 2 if norm else np.zeros_like(mean)
        reach = _floored(np.maximum(high - centre, centre - low))
        spread = reach**_MIGRATION / _floored(np.abs(layer.weight).max(axis=0)) ** (1 - _MIGRATION)
        if norm:
            gain, shift = norm.affine
            x = self.norm(x, norm._replace(affine=Affine(gain / spread, (shift - centre) / spread)))
        else:
            x = self.op("Mul", x, 1 / spread)

        weight, steps = quantise_weights(layer.weight * spread)
        # Whatever rounding the weights does to the mean input is taken back in the bias.
        bias = layer.bias + layer.weight @ mean - (weight @ ((mean - centre) / spread)) * steps
        if not spiky:
            return self.op("DynamicQuantizeMatMul", x, weight.T, steps, "", bias)
        peak = self.op("Max", self.op("ReduceMax", self.op("Abs", x), [2]), _TINY)
        y = self.op("DynamicQuantizeMatMul", self.op("Div", x, peak), weight.T, steps)
        return self.op("Add", self.op("Mul", y, peak), bias)

    def feed_forward(self, x: str, first: Affine, second: Affine, sites: tuple[str, str]) -> str:
        """Hidden units that never fired in the measured pictures are left out."""
        _, _, high = hidden = self._ranges[sites[1]]
        live = high > 0
        self._ranges[sites[1]] = hidden[:, live]
        first, second = (
            Affine(first.weight[live], first.bias[live]),
            Affine(second.weight[:, live], second.bias),
        )
        return super().feed_forward(x, first, second, sites)

    def to_maps(self, pixels: str, zero: int) -> Maps:
        return Maps(self.op("Transpose", pixels, perm=[0, 3, 1, 2]), 1.0, zero)

    def conv(self, x: Maps, layer: Affine, site: str, *, stride: int = 1, relu: bool = False) -> Maps:
        """A site after a ReLU has a range that starts at 0, so rounding into it does the ReLU."""
        channels_last = layer.weight.transpose(0, 2, 3, 1)  # The order in which the runtime pairs weights.
        weight, steps = quantise_weights(channels_last.reshape(len(channels_last), -1))
        steps = steps.clip(min=np.abs(layer.bias) / x.step / 2**30)
        weight = weight.reshape(channels_last.shape).transpose(0, 3, 1, 2)
        bias = np.rint(layer.bias / (steps * x.step)).astype(np.int32)
        y = self._maps_at(site)
        operands = (*_operands(x), weight, steps, np.zeros(len(steps), np.int8), *_operands(y)[1:], bias)
        return y._replace(
            tensor=self.op("QLinearConv", *operands, **conv_geometry(layer.weight.shape[-1], stride))
        )

    def add_relu(self, a: Maps, b: Maps, site: str) -> Maps:
        y = self._maps_at(site)
        return y._replace(tensor=self.op("QLinearAdd", *_operands(a), *_operands(b), *_operands(y)[1:]))

    def to_grid(self, x: Maps) -> str:
        return self.op("DequantizeLinear", *_operands(x._replace(tensor=super().to_grid(x))))

    def _maps_at(self, site: str) -> Maps:
        _, low, high = self._ranges[site]
        least, greatest = min(float(low.min()), 0), max(float(high.max()), 0)
        step = (greatest - least) / 255
        return Maps("", step, round(-least / step))


def _floored(sizes: Array) -> Array:
    """A channel that was quiet in the measured pictures may be loud in another."""
    return np.asarray(np.maximum(sizes, np.median(sizes) / 4 + sizes.max() / 1000 + _TINY))


def _operands(x: Maps) -> tuple[str, float, np.uint8]:
    return x.tensor, x.step, np.uint8(x.zero)
