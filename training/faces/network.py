"""The face network: ResNet-18's first layers, whose names it shares, a wider view, and a feature pyramid.

Plain convolutions lose nothing in int8.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from detector.faces import maps


def _conv(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)


def _layer(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(_conv(inputs, outputs, side, stride), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Block(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        halves = inputs != width
        self.conv1, self.bn1 = _conv(inputs, width, stride=1 + halves), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = _conv(width, width), nn.BatchNorm2d(width)
        self.downsample = _layer(inputs, width, 1, 2)[:2] if halves else nn.Identity()
        nn.init.constant_(self.bn2.weight, 0.3)

    def forward(self, features: Tensor) -> Tensor:
        inner = functional.relu(self.bn1(self.conv1(features)))
        return functional.relu(self.downsample(features) + self.bn2(self.conv2(inner)))


class FaceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = _conv(3, 64, 7, 2), nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        self.layer2 = nn.Sequential(_Block(64, 128), _Block(128, 128))
        self.layer3 = nn.Sequential(_Block(128, 256))
        self.widest = nn.Sequential(_Block(256, 160), _Block(160, 160))
        self.from32, self.from16 = _layer(160, 256, 1), _layer(256, 128)
        self.head = nn.Sequential(_layer(128, 96), nn.Conv2d(96, maps.CHANNELS, 1))
        nn.init.constant_(self.head[1].bias[:2], -4)

    def forward(self, pixels: Tensor) -> Tensor:
        """Bytes to maps, both with their channels last."""
        at2 = functional.relu(self.bn1(self.conv1(pixels.float().permute(0, 3, 1, 2))))
        at8 = self.layer2(self.layer1(functional.max_pool2d(at2, 3, 2, 1)))
        at16 = self.layer3(at8)
        at16 = at16 + functional.interpolate(self.from32(self.widest(at16)), scale_factor=2.0)
        at8 = at8 + functional.interpolate(self.from16(at16), scale_factor=2.0)
        features = self.head[0](at8)
        with torch.autocast(pixels.device.type, enabled=False):
            return self.head[1](features.float()).permute(0, 2, 3, 1)
