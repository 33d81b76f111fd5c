"""The body network: BlazePose's trunk and decoder, with additions that start as no change.

The additions are the mark of the person meant, attention across the whole body (which left and right need),
a wider decoder, a verdict on whether each joint is in view, and the skin mask.
"""

from pathlib import Path

from torch import Tensor, nn
from torch.nn import functional

from detector.skeleton import JOINTS
from training.body.backbone import convolutions

_LANDMARKS = (2, 9, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28)
"""BlazePose's map that each joint starts from. An eye stands in for the head, the mouth for the neck."""
_WIDTH = 144
_SIZES = {2: 5, 8: 50, 16: 40, 32: 22}
"""How large the pretrained features are at each stride. The additions work on features of size 1."""


def _silent(layer: nn.Conv2d | nn.Linear) -> nn.Module:
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2, mode="bilinear")


class Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


def _block(width: int, inner: int) -> Residual:
    return Residual(
        *(nn.Conv2d(width, inner, 1), nn.ReLU6()),
        *(nn.Conv2d(inner, inner, 5, padding=2, groups=inner), nn.ReLU6(inplace=True)),
        nn.Conv2d(inner, width, 1),
    )


class Attention(nn.Module):
    def __init__(self, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.queries = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.answer = _silent(nn.Linear(_WIDTH, _WIDTH))
        self.perceptron = Residual(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 384), nn.ReLU(), _silent(nn.Linear(384, _WIDTH))
        )

    def forward(self, tokens: Tensor) -> Tensor:
        split = self.queries(tokens).unflatten(2, (3, self.heads, _WIDTH // self.heads))
        mixed = functional.scaled_dot_product_attention(*split.permute(2, 0, 3, 1, 4).unbind())
        return self.perceptron(tokens + self.answer(mixed.transpose(1, 2).flatten(2)))


class BodyNetwork(nn.Module):
    def __init__(self, wheel: Path) -> None:
        super().__init__()
        layers = convolutions(wheel)

        def run(*numbers: int) -> list[nn.Module]:
            return [layers[number] for number in numbers]

        def residuals(*firsts: int) -> list[Residual]:
            return [Residual(*run(first, first + 1, first + 2)) for first in firsts]

        # These first layers have seen far more people than our sets hold, and stay as they are.
        self.stem = nn.ModuleDict(
            {
                "2": nn.Sequential(*run(204, 205, 206)),
                "4": nn.Sequential(*run(207, 211, 212), *residuals(213)),
                "8": nn.Sequential(*run(217, 221)),
            }
        ).requires_grad_(False)
        self.trunk = nn.ModuleDict(
            {
                "8 in": layers[222],
                "8": nn.Sequential(*residuals(223)),
                "16": nn.Sequential(*run(227, 231, 232), *residuals(233, 237), *run(241, 242, 243)),
                "16 on": nn.Sequential(*residuals(244, 248)),
                "32": nn.Sequential(*run(252, 256, 257), *residuals(258, 262, 266)),
                "from 32": nn.Sequential(*run(270, 271, 272, 273)),
                "from 16": nn.Sequential(*run(253, 254)),
                "from 8": nn.Sequential(*run(228, 229)),
                "from 4": nn.Sequential(*run(218, 219)),
                "from 2": nn.Sequential(*run(208, 209)),
                "to 2": nn.Sequential(*run(280, 281)),
                "2": nn.Sequential(Residual(*run(284, 285)), Residual(*run(287, 288))),
            }
        )
        self.mark = nn.Sequential(nn.Conv2d(1, 16, 5, padding=2), nn.ReLU6(), _silent(nn.Conv2d(16, 32, 1)))
        self.places = _silent(nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1, groups=_WIDTH))
        self.attention = nn.Sequential(Attention(), Attention())
        self.hidden = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 128), nn.ReLU6())
        self.absent = nn.Linear(128, len(JOINTS))
        self.wide = nn.ModuleDict(
            {
                "from 32": nn.Conv2d(_WIDTH, 96, 1),
                "from 16": nn.Conv2d(88, 96, 1),
                "16": nn.Sequential(_block(96, 288), nn.Conv2d(96, 64, 1)),
                "from 8": nn.Conv2d(32, 64, 1),
                "8": nn.Sequential(_block(64, 128), nn.ReLU6(), _silent(nn.Conv2d(64, 48, 1))),
            }
        )
        self.joints, self.masks = nn.Conv2d(48, len(JOINTS), 1), nn.Conv2d(8, 2, 3, padding=1)
        self.coarse_masks = _silent(nn.Conv2d(48, 2, 1))
        # The trunk was never asked about skin, so the masks get a look of their own at the colours.
        self.colours_for_masks = nn.Conv2d(3, 16, 2, stride=2)
        self.context_for_masks = nn.Conv2d(48, 16, 1)
        self.colour_masks = nn.Sequential(nn.ReLU(), _silent(nn.Conv2d(16, 2, 1)))
        # The pretrained outputs are far surer than they have reason to be on crops like ours.
        self.joints.weight.data = layers[298][0].weight.data[list(_LANDMARKS)] * 0.75
        self.joints.bias.data = layers[298][0].bias.data[list(_LANDMARKS)] * 0.75
        self.masks.weight.data[:1] = layers[297][0].weight.data / 120

    def forward(self, pixels: Tensor, mark: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of each joint's places, of its being out of view, and of person and skin."""
        trunk, wide = self.trunk, self.wide
        rgb = pixels.permute(0, 3, 1, 2).float() / 255
        at2 = self.stem["2"](rgb)
        at4 = self.stem["4"](at2)
        at8 = trunk["8"](trunk["8 in"](self.stem["8"](at4)) + self.mark(mark[:, None]) * _SIZES[8] / 5)
        at16 = trunk["16 on"](trunk["16"](at8))
        at32 = trunk["32"](at16) / _SIZES[32]
        tokens = self.attention((at32 + self.places(at32)).flatten(2).transpose(1, 2))
        at32 = tokens.transpose(1, 2).reshape(at32.shape)

        extra = wide["16"](_doubled(wide["from 32"](at32)) + wide["from 16"](at16 / _SIZES[16]))
        extra = wide["8"](_doubled(extra) + wide["from 8"](at8 / _SIZES[8]))
        maps = _doubled(trunk["from 32"](at32 * _SIZES[32])) + trunk["from 16"](at16)
        maps = _doubled(maps) + trunk["from 8"](at8) + extra
        maps = _doubled(maps) + trunk["from 4"](at4)
        fine = trunk["2"](_doubled(trunk["to 2"](maps)) + trunk["from 2"](at2))
        masks = self.masks(fine / _SIZES[2]) + _doubled(self.coarse_masks(maps))
        hues = 10 * rgb - 9 * rgb.mean(dim=1, keepdim=True) - 0.5
        masks = masks + self.colour_masks(
            self.colours_for_masks(hues) + _doubled(self.context_for_masks(maps))
        )
        return self.joints(maps), 4 * self.absent(self.hidden(tokens).mean(dim=1)), masks
