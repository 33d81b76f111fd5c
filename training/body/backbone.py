"""BlazePose's convolutions, read from the wheel in which Google publishes them, as PyTorch layers."""

import zipfile
from pathlib import Path

import numpy as np
import tflite
import torch
from torch import nn
from torch.nn.utils import parametrize

_MEMBER = "mediapipe/modules/pose_landmark/pose_landmark_full.tflite"
_TYPES = {tflite.TensorType.FLOAT32: np.float32, tflite.TensorType.FLOAT16: np.float16}
_OPTIONS = {"CONV_2D": tflite.Conv2DOptions, "DEPTHWISE_CONV_2D": tflite.DepthwiseConv2DOptions}


class _Scaled(nn.Module):
    """Batch norms are folded into these weights, so their sizes differ widely. Each learns at its own."""

    def __init__(self, weight: torch.Tensor) -> None:
        super().__init__()
        sizes = weight.detach().square().mean(dim=(1, 2, 3), keepdim=True).sqrt()
        self.register_buffer("sizes", sizes.clamp(min=0.1 * sizes.median().item() + 1e-6))

    def forward(self, unit: torch.Tensor) -> torch.Tensor:
        return unit * self.sizes

    def right_inverse(self, weight: torch.Tensor) -> torch.Tensor:
        return weight / self.sizes


def convolutions(wheel: Path) -> dict[int, nn.Sequential]:
    """Each convolution with its activation, by the number of the tensor that it makes."""
    with zipfile.ZipFile(wheel) as archive:
        model = tflite.Model.GetRootAsModel(archive.read(_MEMBER), 0)
    graph = model.Subgraphs(0)
    constants, layers = {}, {}
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        kind = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        if kind == "DEQUANTIZE":
            stored = graph.Tensors(operator.Inputs(0))
            values = model.Buffers(stored.Buffer()).DataAsNumpy().view(_TYPES[stored.Type()])
            constants[operator.Outputs(0)] = torch.tensor(values.reshape(stored.ShapeAsNumpy())).float()
        elif kind in _OPTIONS:
            options = _OPTIONS[kind]()
            options.Init(operator.BuiltinOptions().Bytes, operator.BuiltinOptions().Pos)
            weight = constants[operator.Inputs(1)].permute(
                (0, 3, 1, 2) if kind == "CONV_2D" else (3, 0, 1, 2)
            )
            outputs, inputs, side, _ = weight.shape
            groups = 1 if kind == "CONV_2D" else outputs
            layer = nn.Conv2d(inputs * groups, outputs, side, options.StrideH(), side // 2, groups=groups)
            layer.weight.data, layer.bias.data = weight.contiguous(), constants[operator.Inputs(2)]
            parametrize.register_parametrization(layer, "weight", _Scaled(layer.weight))
            activation = [nn.ReLU6(inplace=groups > 1)] if options.FusedActivationFunction() else []
            layers[operator.Outputs(0)] = nn.Sequential(layer, *activation)
    return layers
