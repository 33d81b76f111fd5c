"""Train the refiner of DETR's boxes, on the COCO pictures of scenes-train.

    python -m training.refiner DATA CACHE

Needs the `training` extra. CACHE keeps what the int8 DETR said (6 GB); empty it when that changes.
Writes detector/networks/data/refiner.onnx. Run training.presence afterwards.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torchvision.ops import box_convert, generalized_box_iou_loss

from detector.boxes import overlaps
from detector.networks.detr.refining import MODEL
from detector.networks.models import prepare
from detector.networks.session import Session
from devtools import datasets
from training.refiner.network import CLASSES, Refiner
from training.refiner.views import COMPONENTS, Projection, View, projections, view

EPOCHS = 10
BATCH = 4
_MOST_SEEN, _MOST_SHAKEN = 14, 8
"""Of a view's boxes in one step, so that crowds do not drown the rest."""
_SAME_THING = 0.25


def is_held_out(scene: datasets.Labelled) -> bool:
    """Some of the pictures that DETR has not seen either."""
    return scene.entry["coco_split"] == "val2017" and scene.entry["id"] % 6 == 0


def matches(view: View) -> tuple[np.ndarray, np.ndarray]:
    """For each of DETR's boxes, the true box of its class that it overlaps most, and that overlap."""
    overlap = overlaps(view.boxes, view.true_boxes) * (view.classes[:, view.true_classes] > 0.1)
    return view.true_boxes[overlap.argmax(axis=1)], overlap.max(axis=1)


def lesson(network: Refiner, view: View, random: np.random.Generator) -> list[Tensor]:
    """`Refiner.judge`'s arguments, the true boxes, and which count. True boxes teach too, once shaken."""
    targets, overlap = matches(view)
    seen = np.argsort(random.random(len(overlap)) + (overlap < _SAME_THING) / 2)[:_MOST_SEEN]
    picked = random.permutation(len(view.true_boxes))[:_MOST_SHAKEN]
    true = view.true_boxes[picked]
    starts, ends = random.normal([true[:, :2], true[:, :2] + true[:, 2:]], 0.08 * true[:, 2:] + 0.008)
    columns = (
        (view.boxes[seen], np.hstack([starts, (ends - starts).clip(min=0)])),
        (view.classes[seen], np.eye(CLASSES)[view.true_classes[picked]]),
        (np.ones((len(seen), 1)), np.zeros((len(picked), 1))),
        (targets[seen], true),
        (overlap[seen] >= _SAME_THING, np.ones(len(picked))),
    )
    boxes, *others = (torch.from_numpy(np.concatenate(each, dtype=np.float32)) for each in columns)
    return [*network.sample(*_maps(view), boxes), boxes, *others]


def loss(network: Refiner, views: Sequence[View], random: np.random.Generator) -> Tensor:
    lessons = (lesson(network, each, random) for each in views)
    *arguments, targets, is_matched = map(torch.cat, zip(*lessons, strict=True))
    corners, odds = network.judge(*arguments)
    is_detr = arguments[-1][:, 0]
    misfit = generalized_box_iou_loss(corners, box_convert(targets, "xywh", "xyxy"))
    fits = is_matched * (1 - misfit.detach()).clamp(0, 1)
    judging = nn.functional.binary_cross_entropy_with_logits(odds, fits, is_detr, reduction="sum")
    return ((misfit * is_matched * (1 + is_detr) / 2).sum() + judging / 4) / 10


@torch.no_grad()
def mean_overlaps(network: Refiner, views: Sequence[View]) -> np.ndarray:
    """With the true boxes, before and after refining."""
    pairs = []
    for each in views:
        targets, overlap = matches(each)
        refined, _ = network(*_maps(each), torch.from_numpy(each.boxes), torch.from_numpy(each.classes))
        pairs.append(np.stack([overlap, overlaps(refined.numpy(), targets).diagonal()], 1)[overlap > 0.5])
    return np.vstack(pairs).mean(axis=0)


def train(views: Sequence[View], held_out: Sequence[View]) -> Refiner:
    torch.manual_seed(0)
    network, random = Refiner(*COMPONENTS.values()), np.random.default_rng(0)
    steps = len(views) // BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, foreach=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=EPOCHS * steps, pct_start=0.05, anneal_strategy="linear"
    )
    for epoch in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(views)), steps):
            optimiser.zero_grad()
            loss(network, [views[number] for number in batch], random).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimiser.step()
            schedule.step()
        before, after = mean_overlaps(network, held_out)
        print(f"epoch {epoch + 1}: held-out overlap {before:.4f} to {after:.4f}", flush=True)
    return network


@torch.no_grad()
def export(network: Refiner, shrink: dict[str, Projection]) -> None:
    """The projections are folded into the first layers."""
    for name, (mean, axes) in shrink.items():
        layer = getattr(network, name)
        layer.weight = nn.Parameter(layer.weight @ torch.from_numpy(axes).T)
        layer.bias -= layer.weight @ torch.from_numpy(mean)
    fine, coarse = (len(each.mean) for each in shrink.values())
    torch.onnx.export(
        network.eval(),
        (torch.zeros(40, 52, fine), torch.zeros(20, 26, coarse), torch.rand(3, 4), torch.rand(3, CLASSES)),
        MODEL,
        input_names=["fine", "coarse", "boxes", "classes"],
        output_names=["refined", "fits"],
        dynamic_axes={name: {0: f"{name} rows", 1: f"{name} columns"} for name in shrink}
        | {name: {0: "count"} for name in ("boxes", "classes", "refined", "fits")},
        opset_version=19,  # Older CUDA builds of the runtime have no later GridSample.
        dynamo=False,
    )


def _maps(view: View) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(view.fine).float(), torch.from_numpy(view.coarse).float()


def main(data: Path, cache: Path) -> None:
    scenes = [scene for scene in datasets.load(data / "scenes-train") if "coco_split" in scene.entry]
    detr = Session(prepare() / "boxes.onnx", torch.get_num_threads())
    cache.mkdir(parents=True, exist_ok=True)
    shrink = projections(detr, scenes[::30], cache)
    views, held_out = [], []
    for scene in scenes:
        made = (view(detr, shrink, scene, number, cache) for number in range(1 if is_held_out(scene) else 2))
        (held_out if is_held_out(scene) else views).extend(each for each in made if len(each.true_boxes))
    export(train(views, held_out), shrink)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
