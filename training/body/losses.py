"""How wrong the body network is on a batch, to learn from and to report."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from detector.networks.body.crops import JOINT_STRIDE
from detector.skeleton import JOINTS
from devtools.body_figures import PCK_REACH
from training.body.examples import Example
from training.body.network import BodyNetwork
from training.loop import DEVICE

_SPREAD = 1.2
"""Of a joint's target, in cells."""
_PERSON_WEIGHT, _SKIN_WEIGHT = 9, 24
"""Skin counts only on the person, who fills a third of a crop."""


def batched(examples: Sequence[Example]) -> list[Tensor]:
    pixels, *rest = (torch.from_numpy(np.stack(each)) for each in zip(*examples, strict=True))
    return [pixels, *(each.float() for each in rest)]


def losses(network: BodyNetwork, *arrays: Tensor) -> Tensor:
    """Of the joints, the person mask and the skin mask."""
    batch = Example(*arrays)
    with torch.autocast(DEVICE.type, torch.bfloat16):
        maps, absent, masks = (each.float() for each in network(batch.pixels, batch.mark))
    is_absent = batch.joints[..., 0].isnan()
    cells = batch.joints.nan_to_num() / JOINT_STRIDE - 0.5
    across, down = (
        (
            -((torch.arange(length, device=maps.device) - cells[..., axis, None]) / _SPREAD).square() / 2
        ).softmax(dim=2)
        for axis, length in enumerate((maps.shape[3], maps.shape[2]))
    )
    maps = maps.contiguous()
    at_target = torch.where(is_absent, absent, torch.einsum("bjyx,bjy,bjx->bj", maps, down, across))
    joints = torch.logaddexp(maps.flatten(2).logsumexp(dim=2), absent) - at_target

    person, skin = batch.masks.unbind(dim=1)
    entropy = functional.binary_cross_entropy_with_logits
    on_person = entropy(masks[:, 0], person, reduction="none").mean(dim=(1, 2))
    on_skin = entropy(masks[:, 1], skin / person.clamp(min=1e-3), person, reduction="none").mean(dim=(1, 2))
    return torch.stack(
        [
            (joints * batch.joint_weights).mean(),
            _PERSON_WEIGHT * (on_person * batch.mask_weights[:, 0]).mean(),
            _SKIN_WEIGHT * (on_skin * batch.mask_weights[:, 1]).mean(),
        ]
    )


@torch.no_grad()
def scores(network: BodyNetwork, examples: Sequence[Example]) -> dict[str, float]:
    """PCK, outline IoU and skin error from labelled boxes: a rough guide, not the benchmark's figures."""
    found: dict[str, list[float]] = {"PCK": [], "IoU": [], "skin error": []}
    for each in examples:
        maps, _, masks = (output[0].cpu() for output in network(*(a.to(DEVICE) for a in batched([each])[:2])))
        rows, columns = np.unravel_index(maps.flatten(1).argmax(dim=1).numpy(), maps.shape[1:])
        misses = np.hypot(*((np.column_stack([columns, rows]) + 0.5) * JOINT_STRIDE - each.joints).T)[2:]
        torso = np.hypot(
            *(each.joints[JOINTS.index("left_shoulder")] - each.joints[JOINTS.index("right_hip")])
        )
        if torso > 0:
            found["PCK"] += list(misses[~np.isnan(misses)] <= PCK_REACH * torso)
        if each.mask_weights[0]:
            person, (labelled, skin) = masks[0].numpy() > 0, each.masks
            found["IoU"].append((person * labelled).sum() / np.maximum(person, labelled).sum())
            if each.mask_weights[1] == 1:
                share = masks[1].sigmoid().numpy()[person].sum() / max(1, person.sum())
                found["skin error"].append(abs(share - skin.sum() / labelled.sum()))
    return {name: round(100 * float(np.mean(values)), 1) for name, values in found.items() if values}
