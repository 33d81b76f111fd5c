"""Where the two large networks spend their time, by operator, on one thread.

    python -m benchmarks.operators PICTURE [--runs N]

Each node counts with its least time over the runs. The profiler reads the wall clock, so a busy machine
needs more runs.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from detector.decoding import decode
from detector.networks.detr.inputs import box_inputs
from detector.networks.inputs import picture_inputs
from detector.networks.models import prepare
from detector.networks.session import Session, run_batched


def milliseconds(model: Path, inputs: dict[str, np.ndarray], runs: int, scratch: Path) -> Counter[str]:
    run_batched(Session(model, threads=1, profile=scratch), [inputs] * runs, 1, dict)
    [profile] = scratch.glob(f"{model.stem}*.json")
    by_node = defaultdict(list)
    for event in json.loads(profile.read_bytes()):
        if event["name"].endswith("_kernel_time"):
            by_node[event["args"]["op_name"], event["name"]].append(event["dur"] / 1000)
    totals: Counter[str] = Counter()
    for (operator, _), times in by_node.items():
        totals[operator] += min(times)
    return totals


def main(picture: Path, runs: int) -> None:
    image = decode(picture).image
    with tempfile.TemporaryDirectory() as scratch:
        for name, inputs in (("picture", picture_inputs(image)), ("boxes", box_inputs(image))):
            totals = milliseconds(prepare() / f"{name}.onnx", inputs, runs, Path(scratch))
            print(f"{name}: {totals.total():.1f} ms")
            for operator, spent in totals.most_common(10):
                print(f"  {operator:<24}{spent:6.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    main(**vars(parser.parse_args()))
