import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from skimage import data

from detector.networks.convert.graph import Graph
from detector.networks.convert.int8 import quantise_weights
from detector.networks.convert.layers import Layers
from detector.networks.convert.merging import Tokens, merge, rows_at
from detector.networks.convert.writing import write_network
from detector.networks.detr.inputs import box_inputs
from detector.networks.engine import picture_inputs
from detector.networks.models import prepare
from detector.networks.session import Session, run_batched

ASTRONAUT = Image.fromarray(data.astronaut())


def both_precisions(name, inputs, folder):
    write_network(folder, name, Layers())
    return (run_batched(Session(each / f"{name}.onnx"), [inputs], 1, dict)[0] for each in (folder, prepare()))


def test_int8_embeds_as_float32_does_on_this_cpu(tmp_path):
    exact, quantised = both_precisions("picture", picture_inputs(ASTRONAUT), tmp_path)
    assert exact["embedding"] @ quantised["embedding"] > 0.98


def test_int8_boxes_as_float32_does_on_this_cpu(tmp_path):
    exact, quantised = both_precisions("boxes", box_inputs(ASTRONAUT), tmp_path)
    best = exact["probabilities"][:, 1].argmax()
    assert quantised["probabilities"][best, 1] > 0.98
    assert np.abs(exact["boxes"] - quantised["boxes"])[best].max() < 0.02


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-8, 8, width=32)))
def test_weights_round_to_the_nearest_step_and_cannot_saturate_16_bits(weights):
    quantised, steps = quantise_weights(weights)
    assert (np.abs(quantised * steps[:, None] - weights) <= 0.501 * steps[:, None]).all()
    pairs = np.add.reduceat(quantised.astype(int), np.arange(0, weights.shape[1], 2), axis=1)
    assert np.abs(pairs).max() * 255 < 2**15


def test_merging_averages_each_pictures_most_alike_tokens_and_remembers_each_patch(tmp_path):
    g = Graph()
    g.batch = "batch"
    tokens = Tokens.unmerged(g, g.input("x", np.float32, [4, 2]), 4)
    merged = merge(g, tokens, tokens.tensor, removed=1)
    results = {"by_patch": rows_at(g, merged.tensor, merged.of_patch), "sizes": merged.sizes}
    (tmp_path / "m.onnx").write_bytes(g.finish(results))
    session = Session(tmp_path / "m.onnx")
    outputs = session(x=np.float32([[[-1, 0], [0, 1], [4, 0], [2, 0]], [[0, 1], [0, 3], [4, 0], [-1, 0]]]))
    assert outputs["by_patch"].tolist() == [
        [[-1, 0], [0, 1], [3, 0], [3, 0]],
        [[0, 2], [0, 2], [4, 0], [-1, 0]],
    ]
    assert np.sort(outputs["sizes"][..., 0]).tolist() == [[1, 1, 2]] * 2
