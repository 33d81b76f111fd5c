"""The layers that cost time, in float32. `HalfLayers` and `Int8Layers` build the same networks otherwise.

Each layer names the *site* of the activations that quantising it needs to know. The float32 graph
exposes those tensors, and `training/ranges.py` measures them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from detector.networks.convert.graph import Array, Graph

Weights = Callable[[str], Array]


class Affine(NamedTuple):
    """A layer's weight, with the output channels first, and its bias."""

    weight: Array
    bias: Array

    @classmethod
    def read(cls, weights: Weights, *names: str) -> "Affine":
        """The named layers as one, their outputs side by side."""
        return cls(*(np.concatenate([weights(f"{n}.{part}") for n in names]) for part in cls._fields))


class Norm(NamedTuple):
    """A layer normalisation."""

    affine: Affine
    epsilon: float


class Maps(NamedTuple):
    """Feature maps, channels first, and what one integer step is worth where they are quantised."""

    tensor: str
    step: float = 1.0
    zero: int = 0


class Layers(Graph):
    def __init__(self) -> None:
        super().__init__()
        self.sites: dict[str, str] = {}

    def norm(self, x: str, norm: Norm) -> str:
        return self.op("LayerNormalization", x, *norm.affine, epsilon=norm.epsilon)

    def exact_linear(self, x: str, layer: Affine) -> str:
        """A linear layer that stays in float32."""
        return self.op("Add", self.op("MatMul", x, layer.weight.T), layer.bias)

    def linear(self, x: str, layer: Affine, site: str, norm: Norm | None = None, spiky: bool = False) -> str:
        """A linear layer on tokens, after `norm` if one is given.

        In a `spiky` input a few tokens are far larger than the rest, so each needs a scale of its own.
        """
        self.sites[site] = x = self.norm(x, norm) if norm else x
        return self.exact_linear(x, layer)

    def feed_forward(self, x: str, first: Affine, second: Affine, sites: tuple[str, str]) -> str:
        """Two linear layers with a ReLU between them."""
        return self.linear(self.op("Relu", self.linear(x, first, sites[0])), second, sites[1])

    def to_maps(self, pixels: str, zero: int) -> Maps:
        """Bytes of shape (batch, height, width, 3), less `zero`."""
        x = self.op("Sub", self.to_real(pixels), float(zero))
        return Maps(self.op("Transpose", x, perm=[0, 3, 1, 2]))

    def conv(self, x: Maps, layer: Affine, site: str, *, stride: int = 1, relu: bool = False) -> Maps:
        y = self.op("Conv", x.tensor, *layer, **conv_geometry(layer.weight.shape[-1], stride))
        self.sites[site] = y = self.op("Relu", y) if relu else y
        return Maps(y)

    def add_relu(self, a: Maps, b: Maps, site: str) -> Maps:
        self.sites[site] = y = self.op("Relu", self.op("Add", a.tensor, b.tensor))
        return Maps(y)

    def to_grid(self, x: Maps) -> str:
        """Floats of shape (batch, rows, columns, channels)."""
        return self.op("Transpose", x.tensor, perm=[0, 2, 3, 1])


class HalfLayers(Layers):
    """For a GPU: float16, and any number of pictures at once."""

    real = np.float16
    batch = "batch"


def conv_geometry(side: int, stride: int) -> dict[str, list[int]]:
    return {"strides": [stride] * 2, "pads": [side // 2] * 4}
