"""The refiner: from the backbone's maps around a rough box to its four edges, and how well they fit."""

import torch
from torch import Tensor, nn
from torch.nn import functional

SIDE = 10
"""A box is sampled at this many places across and down."""
_REACH = 1.5
"""The samples span this many times the box."""
_WIDTH = 48
_NARROW = 32
_CONTEXT = 64
CLASSES = 92


class Refiner(nn.Module):
    def __init__(self, fine_channels: int, coarse_channels: int) -> None:
        super().__init__()
        self.fine, self.coarse = nn.Linear(fine_channels, _WIDTH), nn.Linear(coarse_channels, _WIDTH)
        self.mix = nn.Linear(_WIDTH, _WIDTH)
        self.kind = nn.Linear(CLASSES, 16)
        self.context = nn.Sequential(nn.Linear(9 + 16, _CONTEXT), nn.ReLU())
        self.told = nn.Linear(_CONTEXT, _WIDTH)
        self.places = nn.Parameter(0.3 * torch.randn(1, _WIDTH, SIDE, SIDE))
        self.first, self.second = (nn.Conv2d(width, _NARROW, 3, padding=1) for width in (_WIDTH, _NARROW))
        self.from_middle = nn.Linear(_NARROW, _NARROW)
        self.axes = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(2 * _NARROW, _WIDTH, 3, padding=1), nn.ReLU(), nn.Conv1d(_WIDTH, 4, 3, padding=1)
            )
            for _ in "xy"
        )
        self.register_buffer("steps", _REACH * ((torch.arange(SIDE) + 0.5) / SIDE - 0.5))
        self.prior = nn.Parameter(-(((self.steps - torch.tensor([[-0.45], [0.45]])) / 0.2) ** 2) / 2)
        self.last = nn.Sequential(nn.Linear(_CONTEXT + 2 * _NARROW + 8, 64), nn.ReLU(), nn.Linear(64, 5))

    def forward(self, fine: Tensor, coarse: Tensor, boxes: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        """Boxes in shares of the picture, as x, y, width and height, in and out."""
        samples, cells = self.sample(fine, coarse, boxes)
        corners, odds = self.judge(samples, cells, boxes, classes, torch.ones_like(boxes[:, :1]))
        starts, ends = corners.clamp(0, 1).chunk(2, dim=1)
        return torch.cat([starts, (ends - starts).clamp(min=0)], dim=1), odds.sigmoid()

    def sample(self, fine: Tensor, coarse: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """Features around each box of one picture, and for each the picture's size in DETR's cells."""
        enlarged = functional.interpolate(self.coarse(coarse).permute(2, 0, 1)[None], scale_factor=2.0)
        maps = self.mix((self.fine(fine) + enlarged[0].permute(1, 2, 0)).relu()).permute(2, 0, 1)[None]
        cells = (
            torch.stack([torch.ones_like(maps[0, 0, 0]).sum(), torch.ones_like(maps[0, 0, :, 0]).sum()]) / 4
        )
        centres, extents = _frames(boxes, cells)
        offsets = torch.stack(torch.meshgrid(self.steps, self.steps, indexing="ij")[::-1], dim=2)
        points = centres[:, None] + offsets.reshape(1, -1, 2) * extents[:, None]
        # A strided convolution centres each feature on its cell's first pixel, not on its middle.
        samples = functional.grid_sample(maps, 2 * points[None] - 1 + 0.25 / cells, align_corners=False)
        return samples[0].permute(1, 2, 0).reshape(-1, SIDE, SIDE, _WIDTH), cells.expand_as(centres)

    def judge(
        self, samples: Tensor, cells: Tensor, boxes: Tensor, classes: Tensor, is_detr: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The new corners, and the log-odds of their overlap with the true box.

        DETR errs in ways of its own, so `is_detr` tells its boxes from the shaken labels that also teach.
        """
        centres, extents = _frames(boxes, cells)
        geometry = [4 * centres - 2, 4 * boxes[:, 2:] - 1, (extents * cells).log() - 1, 2 * cells.log() - 5]
        context = self.context(torch.cat([*geometry, is_detr, self.kind(classes)], dim=1))
        x = samples.permute(0, 3, 1, 2) + self.places + self.told(context)[..., None, None]
        x = self.first(x.relu()).relu()
        middle = x[:, :, 3:-3, 3:-3].mean(dim=(2, 3))
        x = x + self.second((x + self.from_middle(middle)[..., None, None]).relu())

        found = [self._edges(axis, x, across) for axis, across in zip(self.axes, (2, 3), strict=True)]
        edges, doubts = (torch.stack(each, dim=2).flatten(1) for each in zip(*found, strict=True))
        halves = boxes[:, 2:] / extents / 2
        moves = 5 * (edges - torch.cat([-halves, halves], dim=1))
        last = self.last(torch.cat([context, middle, x.mean(dim=(2, 3)), moves.detach(), doubts.detach()], 1))
        return centres.repeat(1, 2) + (edges + 0.05 * last[:, :4]) * extents.repeat(1, 2), last[:, 4]

    def _edges(self, axis: nn.Module, x: Tensor, across: int) -> tuple[Tensor, Tensor]:
        """Where a box starts and ends on one axis, in extents from its centre, and each one's log spread."""
        odds, nudges = axis(torch.cat([x.amax(across), x.mean(across)], dim=1)).chunk(2, dim=1)
        chances, places = (odds + self.prior).softmax(dim=2), self.steps + 0.1 * nudges
        edges = (chances * places).sum(dim=2)
        variances = (chances * (places - edges[..., None]) ** 2).sum(dim=2)
        return edges, (variances + 1e-4).log() / 2 + 2


def _frames(boxes: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
    """Each box's centre and extent. The extent is half a cell larger, since a tiny box may be far off."""
    return boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:] + 0.5 / cells
