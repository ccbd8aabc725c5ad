"""Networks in formats other than ONNX. Keras models are written by hand, as Keras saves them."""

import gzip
import io
import json
import lzma
import pickle
import shutil
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io

from dualgraph import InputError, Program, open_result

FAULTS = Path(__file__).parents[3] / "tests/data/faults"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


def relu(x):
    return np.maximum(x, 0)


def check(network, x, expected, **options):
    np.save("x.npy", np.reshape(x, (len(x), -1)).astype(float))
    Program().run("eval", network, "x.npy", output="y.h5", **options)
    found = open_result("y.h5")["outputs"]
    np.testing.assert_allclose(found, np.reshape(expected, (len(x), -1)), rtol=0, atol=1e-12)


def check_refused(cause, network, **options):
    with pytest.raises(InputError, match=cause):
        Program().run("build", network, count_only=True, **options)


def gzipped(path):
    Path("network.gz").write_bytes(gzip.compress(Path(path).read_bytes()))
    return "network.gz"


def chain(x, layers):
    for weights, bias in layers[:-1]:
        x = relu(x @ weights.T + bias)
    return x @ layers[-1][0].T + layers[-1][1]


def dense_layers(*widths):
    random = np.random.default_rng(0)
    pairs = zip(widths[1:], widths, strict=False)
    return [(random.standard_normal(shape), random.standard_normal(shape[0])) for shape in pairs]


def tensor(name):
    return {"class_name": "__keras_tensor__", "config": {"keras_history": [name, 0, 0]}}


def constant(value):
    return {"class_name": "__tensor__", "config": {"value": value, "dtype": "float32"}}


def layer(kind, name, *arguments, keywords=(), **config):
    calls = [{"args": arguments, "kwargs": dict(keywords)}] if arguments else []
    return {"class_name": kind, "config": {"name": name, **config}, "inbound_nodes": calls}


def entry(name, *shape):
    return layer("InputLayer", name, batch_shape=[None, *shape])


def save_keras(model, **weights):
    with h5py.File("model.h5", "w") as file:
        file.attrs["model_config"] = json.dumps(model)
        all_weights = file.create_group("model_weights")
        for name, arrays in weights.items():
            group = all_weights.create_group(name)
            group.attrs["weight_names"] = [f"{name}/{index}" for index in range(len(arrays))]
            for index, array in enumerate(arrays):
                group[f"{name}/{index}"] = array
    return "model.h5"


def one_layer(kind, shape, arrays=(), **config):
    layers = [entry("x", *shape), layer(kind, "only", **config)]
    return save_keras(layer("Sequential", "model", layers=layers), only=arrays)


def after_relu(last):
    """A functional model of the input `x`, its ReLU `h`, and the layer `y`."""
    layers = [entry("x", 2, 2), layer("ReLU", "h", tensor("x")), last]
    ends = {"input_layers": ["x", 0, 0], "output_layers": ["y", 0, 0]}
    return save_keras(layer("Functional", "model", layers=layers, **ends))


def stored_dense_layers(name, groups):
    """Those of a .keras file. A bfloat16 is the upper half of a float."""
    with zipfile.ZipFile(FAULTS / name) as archive:
        image = io.BytesIO(archive.read("model.weights.h5"))

    def values(dataset):
        array = dataset[()]
        if array.dtype.kind == "V":
            array = (array.view("<u2").astype("<u4") << 16).view("<f4")
        return array.astype(float)

    with h5py.File(image) as file:
        return [(values(file[f"{x}/vars/0"]).T, values(file[f"{x}/vars/1"])) for x in groups]


def test_keras_files_that_mislead():
    check(FAULTS / "dict_out.keras", [[3]], [3])
    check(FAULTS / "add_const.keras", [[3]], [106])
    check(gzipped(FAULTS / "add_const.keras"), [[3]], [106])
    check_refused("is a custom ReLU", FAULTS / "custom_relu.keras")
    options = {"box": "-1:1", "count_only": True}
    assert Program().run("build", gzipped(FAULTS / "depthwise.h5"), **options)["regions"] == 8


@pytest.mark.parametrize("name", ["flip.keras", "bf16.keras"])
def test_keras_augmentation_and_bfloat16(name):
    layers = stored_dense_layers(name, ["layers/dense", "layers/dense_1"])
    x = normal(5, layers[0][0].shape[1])
    check(FAULTS / name, x, chain(x, layers))


def test_only_keras_2_13_skips_numbers():
    groups = [f"_layer_checkpoint_dependencies/dense{x}" for x in ("", "_2", "_4", "_6")]
    layers = stored_dense_layers("keras213.keras", groups)
    x = normal(5, 3)
    y = x
    for (weights, bias), slope in zip(layers, [0, 0.2, float(np.float32(0.3)), 1], strict=True):
        y = y @ weights.T + bias
        y = np.maximum(y, slope * y)
    check(FAULTS / "keras213.keras", x, y)

    # What Keras 3 saves of Sequential([a, a, b]).
    layers = [entry("x", 1), *(layer("Dense", name, use_bias=False) for name in "ab")]
    with h5py.File("model.weights.h5", "w") as file:
        file["layers/dense/vars/0"] = file["layers/dense_2/vars/0"] = [[2.0]]
    with zipfile.ZipFile("model.keras", "w") as archive:
        archive.writestr("config.json", json.dumps(layer("Sequential", "model", layers=layers)))
        archive.write("model.weights.h5")
    check_refused("a Sequential repeats one", "model.keras")


@pytest.mark.parametrize(
    ("size", "stride", "dilation", "padding", "first", "length"),
    [
        (3, 1, 1, "valid", 0, 6),
        (3, 2, 1, "same", 0, 8),
        (4, 2, 1, "same", 1, 8),
        (2, 3, 1, "valid", 0, 12),
        (2, 1, 3, "same", 1, 4),
    ],
)
def test_keras_transposed_convolution(size, stride, dilation, padding, first, length):
    x, kernel, bias = normal(2, 4, 2), normal(size, 3, 2), normal(3)
    full = np.zeros((2, 20, 3))
    for place, tap in np.ndindex(4, size):
        full[:, place * stride + tap * dilation] += x[:, place] @ kernel[tap].T
    window = {"kernel_size": [size], "strides": [stride], "dilation_rate": [dilation]}
    network = one_layer("Conv1DTranspose", (4, 2), [kernel, bias], padding=padding, **window)
    check(network, x, full[:, first : first + length] + bias)


@pytest.mark.parametrize("order", ["channels_first", "channels_last"])
def test_keras_spatial_layers(order, torch):
    functional = torch.nn.functional

    def check_layer(kind, expected, arrays=(), **config):
        axes = (0, 1, 2, 3) if order == "channels_first" else (0, 2, 3, 1)
        points = x.permute(axes).numpy()
        network = one_layer(kind, points.shape[1:], arrays, data_format=order, **config)
        check(network, points, expected.permute(axes).numpy())

    x = torch.tensor(normal(2, 2, 4, 5))
    kernel, point, bias = normal(2, 3, 2, 3), normal(1, 1, 6, 3), normal(3)
    window = {"kernel_size": [2, 3], "strides": [2, 1], "padding": "valid"}
    by_channel = torch.tensor(kernel).permute(2, 3, 0, 1).reshape(6, 1, 2, 3)
    spread = functional.conv2d(x, by_channel, stride=(2, 1), groups=2)
    check_layer("DepthwiseConv2D", spread, [kernel], use_bias=False, depth_multiplier=3, **window)
    mixed = functional.conv2d(spread, torch.tensor(point).permute(3, 2, 0, 1), torch.tensor(bias))
    check_layer("SeparableConv2D", mixed, [kernel, point, bias], **window)
    kernel = normal(2, 3, 3, 2)
    by_input = torch.tensor(kernel).permute(3, 2, 0, 1)
    grown = functional.conv_transpose2d(x, by_input, torch.tensor(bias), stride=(2, 1))
    check_layer("Conv2DTranspose", grown, [kernel, bias], **window)
    check_layer("Cropping2D", x[:, :, 1:, 1:3], cropping=[[1, 0], [1, 2]])
    check_layer("UpSampling2D", x.repeat_interleave(2, 2).repeat_interleave(3, 3), size=[2, 3])


def test_keras_constants():
    x, h, c = normal(3, 2, 2), tensor("h"), [[[1.0, -2], [3, 5]]]
    for last, expected in [
        (layer("Average", "y", [h, constant(c), tensor("x")]), (relu(x) + c + x) / 3),
        (layer("Subtract", "y", [constant(c), h]), c - relu(x)),
        (layer("Multiply", "y", [h, constant(c)]), relu(x) * c),
        (layer("Subtract", "y", 3, h), 3 - relu(x)),
        (layer("Add", "y", h, constant([1, 2])), relu(x) + np.array([1, 2])),
        (layer("TrueDivide", "y", h, 4), relu(x) / 4),
    ]:
        check(after_relu(last), x, expected)


def test_keras_clips_maxima_and_minima():
    x, h, given = 4 * normal(20, 2, 2), tensor("h"), tensor("x")
    limits = {"clip_value_min": [-1, 0], "clip_value_max": 2}
    for last, expected in [
        (layer("ReLU", "y", given, max_value=2.5), x.clip(0, 2.5)),
        (
            layer("ReLU", "y", given, max_value=2, negative_slope=0.5),
            np.maximum(x, x / 2).clip(None, 2),
        ),
        (layer("Activation", "y", given, activation="relu6"), x.clip(0, 6)),
        (layer("Activation", "y", given, activation="hard_tanh"), x.clip(-1, 1)),
        (layer("Relu6", "y", given), x.clip(0, 6)),
        (layer("Absolute", "y", given), abs(x)),
        (layer("Clip", "y", given, x_min=[-1, 0], x_max=2), x.clip([-1, 0], 2)),
        (
            layer("TFOpLambda", "y", given, keywords=limits, function="clip_by_value"),
            x.clip([-1, 0], 2),
        ),
        (layer("Maximum", "y", [given, constant([[[1, 2], [3, 4]]]), h]), x.clip([[1, 2], [3, 4]])),
        (layer("Minimum", "y", h, 3), x.clip(0, 3)),
        (layer("Max", "y", given, axis=[1], keepdims=False), x.max(1)),
        (layer("Amin", "y", given, axis=-1, keepdims=True), x.min(2)),
        (layer("GlobalMaxPooling1D", "y", given), x.max(1)),
        (
            layer("MaxPool", "y", given, pool_size=2, strides=1, padding="same"),
            np.stack([x.max(1), x[:, 1]], 1),
        ),
    ]:
        check(after_relu(last), x, expected)


@pytest.mark.parametrize(("version", "slope"), [("2.2.4-tf", 1 / 5), ("3.10.0", 1 / 6)])
def test_the_slope_of_a_hard_sigmoid_follows_the_version_of_keras(version, slope):
    x = 3 * normal(9, 2)
    with h5py.File(one_layer("Activation", [2], activation="hard_sigmoid"), "r+") as file:
        file.attrs["keras_version"] = version
        config = file.attrs["model_config"]
    with zipfile.ZipFile("model.keras", "w") as archive:
        archive.writestr("config.json", config)
        archive.writestr("metadata.json", json.dumps({"keras_version": version}))
        archive.write("model.h5", "model.weights.h5")
    for network in ("model.h5", "model.keras"):
        check(network, x, np.clip(slope * x + 0.5, 0, 1))


H = tensor("h")
KERAS_REFUSALS = {
    "Multiply of two tensors": layer("Multiply", "y", [H, H]),
    "divides by a tensor": layer("TrueDivide", "y", 1, H),
    "lacks the batch axis": layer("Add", "y", [H, constant([1, 2])]),
    "Concatenate with a constant": layer("Concatenate", "y", [H, constant(1)], axis=1),
    "training=True": layer("Dropout", "y", H, keywords={"training": True}),
    "the argument 'mask'": layer("Softmax", "y", H, keywords={"mask": H}),
    "other than tensors and numbers": layer("GetItem", "y", H, {"class_name": "__slice__"}),
    "keras.ops.reshape": layer("Reshape", "y", H, newshape=[-1, 4]),
    "the setting 'novelty'": layer("ReLU", "y", H, novelty=1),
    "threshold": layer("ReLU", "y", H, threshold=1),
    "its slope is negative": layer("ReLU", "y", H, max_value=1, negative_slope=-1),
    "does not say which saved it": layer("Activation", "y", H, activation="hard_sigmoid"),
    "lower bound above": layer("Clip", "y", H, x_min=1, x_max=0),
    "mixes the samples": layer("Max", "y", H, axis=None),
    "the setting 'initial'": layer("Min", "y", H, axis=1, initial=0),
    "the dtype int8": layer("Dense", "y", H, dtype="int8_from_float32"),
    "PReLU as its activation": layer("Dense", "y", H, activation=layer("PReLU", "p")),
    "interpolation bilinear": layer("UpSampling1D", "y", H, size=2, interpolation="bilinear"),
}


@pytest.mark.parametrize("cause", KERAS_REFUSALS)
def test_keras_refusals(cause):
    check_refused(f"layer 'y': .*{cause}", after_relu(KERAS_REFUSALS[cause]))


def test_keras_inputs_outputs_and_endings():
    def ends(**names):
        return {key: [name, 0, 0] for key, name in names.items()}

    inner = [entry("p", 2), entry("q", 2), layer("Subtract", "gap", [tensor("p"), tensor("q")])]
    layers = [
        entry("state", 2),
        entry("action", 2),
        layer("ReLU", "h", tensor("state")),
        layer(
            "Functional",
            "inner",
            {"a": tensor("action"), "z": tensor("h")},
            layers=inner,
            input_layers=ends(z="p", a="q"),
            output_layers=["gap", 0, 0],
        ),
    ]
    wiring = {"input_layers": ends(s="state", a="action"), "output_layers": ends(v="inner", u="h")}
    network = save_keras(layer("Functional", "model", layers=layers, **wiring))
    x = normal(3, 4)
    state, action = x[:, :2], x[:, 2:]
    check(network, x, np.c_[relu(state) - action, relu(state)])
    for name in ("v", "gap", "inner/gap"):
        check(network, x, relu(state) - action, tensor=name)
    check(network, state, relu(state), tensor="u")
    check_refused("no tensor named 'w'.*inner/gap", network, tensor="w")

    check(after_relu(layer("LSTM", "y", H)), x, relu(x), tensor="h")


def save_safetensors(layers, **aliases):
    """`aliases` maps an array's name, or a layer's, to the one under which it is stored."""
    metadata = {"format": "pt"}
    for alias, stored in aliases.items():
        for role in [""] if alias.endswith("weight") else [".weight", ".bias"]:
            metadata[alias + role] = stored + role
    header, data = {"__metadata__": metadata}, b""
    for name, arrays in layers.items():
        for key, array in zip((f"{name}.weight", f"{name}.bias"), arrays, strict=True):
            if key not in metadata:
                offsets = [len(data), len(data) + array.nbytes]
                header[key] = {"dtype": "F64", "shape": array.shape, "data_offsets": offsets}
                data += array.tobytes()
    text = json.dumps(header).encode()
    Path("model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    return "model.safetensors"


def test_safetensors_aliases():
    (notice,) = Program().run("info", FAULTS / "tied.safetensors")["notices"]
    assert "0 -> 2 -> 4 -> 6" in notice
    x, (a, b, c, d) = normal(5, 3), dense_layers(3, 4, 4, 4, 2)
    stored = {"fc1": a, "fc2": b, "fc4": d}
    network = gzipped(save_safetensors(stored, fc3="fc2"))
    check(network, x, chain(x, [a, b, b, d]))
    check(network, x, chain(x, [a, b, b]), tensor="fc3")
    network = save_safetensors({"fc1": a, "fc2": b, "out": c}, **{"out.weight": "fc2.weight"})
    check(network, x, chain(x, [a, b, (b[0], c[1])]))
    check_refused("which it lacks", save_safetensors(stored, fc3="fc9"))


def test_safetensors_second_names():
    x, (a, b, c) = normal(5, 3), dense_layers(3, 4, 4, 2)
    stored = {"fc1": a, "fc2": b, "fc3": c}
    names = {"net.0": "fc1", "net.2": "fc2", "net.4": "fc3"}
    for aliases in (names, {"head": "fc3"}):
        check(save_safetensors(stored, **aliases), x, chain(x, [a, b, c]))
    check_refused("how often", save_safetensors({"fc1": a, "fc2": b}, output="fc2"))
    check_refused("how often", save_safetensors(stored, **names, **{"net.3": "fc2"}))


def test_unnamed_arrays():
    options = {"box": "-1:1", "count_only": True}
    assert Program().run("build", FAULTS / "unnamed.npz", **options)["regions"] == 66
    x, layers = normal(5, 3), dense_layers(3, 5, 4, 2)
    (w1, b1), (w2, b2), (w3, b3) = layers
    as_in_pytorch = [w1, b1, w2, b2, w3, b3]
    for arrays in (as_in_pytorch, [x.T for x in as_in_pytorch], [w1.T, w2.T, w3.T, b1, b2, b3]):
        np.savez("model.npz", *arrays)
        check(gzipped("model.npz"), x, chain(x, layers))
    np.savez("model.npz", *(array for pair in dense_layers(3, 3, 3) for array in pair))
    check_refused("fit both as", "model.npz")
    np.savez("model.npz", w1, b1, w3, b3)
    check_refused("no chain", "model.npz")


def test_endings_of_chains_and_graph_files():
    x, layers = normal(5, 2), dense_layers(2, 3, 3, 1)
    listed = [{"weights": weights.tolist(), "bias": bias.tolist()} for weights, bias in layers]
    Path("model.json").write_text(json.dumps({"layers": listed}))
    check(gzipped("model.json"), x, chain(x, layers[:2]), tensor="dense2")
    Program().run("build", "model.json", output="graph.h5")
    for network in ("model.json", "graph.h5"):
        check(network, x, relu(chain(x, layers[:2])), tensor="relu2")
    check_refused(r"the names are \[relu1, relu2\]", "graph.h5", tensor="dense2")

    shutil.copy("graph.h5", "later.h5")
    with h5py.File("later.h5", "r+") as file:
        file.attrs["format_version"] += 1
    check_refused("format version 2.*use a newer one", "later.h5")


def save_json(*layers):
    Path("model.json").write_text(json.dumps({"layers": layers}))
    return "model.json"


def test_json_units():
    x, first = 4 * normal(20, 4), {"weights": np.eye(4).tolist()}
    lower, upper = [-1, None, 0, None], [1, 2, None, None]
    for activation, keys, expected, bits in [
        ("abs", {}, abs(x), 4),
        ("relu6", {}, x.clip(0, 6), 8),
        ("hardtanh", {}, x.clip(-1, 1), 8),
        ("hard_sigmoid", {}, np.clip(x / 6 + 0.5, 0, 1), 8),
        ("clip", {"max": 2}, x.clip(None, 2), 4),
        ("clip", {"min": lower, "max": upper}, x.clip([-1, -99, 0, -99], [1, 2, 99, 99]), 4),
        ("maxout", {"pieces": 2}, x.reshape(-1, 2, 2).max(2), 2),
        ("max", {}, x.max(1), 3),
        ("min", {"windows": [[3, 0, 1], [1]]}, np.c_[x[:, [0, 1, 3]].min(1), x[:, 1]], 2),
    ]:
        network = save_json(first | keys | {"activation": activation})
        check(network, x, expected)
        assert Program().run("info", network)["neurons"] == bits
    check(save_json(first, {"activation": "min"}), x, relu(x).min(1))

    for cause, keys in {
        "neither 'min' nor 'max'": {"activation": "clip"},
        "'min' above its 'max'": {"activation": "clip", "min": 1, "max": 0},
        "2 values of 'max' for 4 units": {"activation": "clip", "max": [1, 2]},
        "relu6 does not take": {"activation": "relu6", "max": 3},
        "groups of 3 pieces": {"activation": "maxout", "pieces": 3},
        "places from 0 to 3": {"activation": "max", "windows": [[0, 4]]},
        "empty shape": {"activation": "max", "windows": []},
    }.items():
        check_refused(f"layer 1: .*{cause}", save_json(first | keys))


def test_a_network_ends_after_both_bounds_of_a_clip():
    x, first = 4 * normal(20, 2), {"weights": np.eye(2).tolist(), "activation": "hardtanh"}
    network = save_json(first | {"name": "a"}, {"activation": "max"}, {"weights": [[2]]})
    Program().run("build", network, output="graph.h5")
    for source in (network, "graph.h5"):
        check(source, x, x.clip(-1, 1), tensor="a")
        check(source, x, x.clip(-1, 1).max(1), tensor="max2")
    twice = save_json(first | {"name": "a"}, first | {"name": "a"})
    check_refused("2 tensors named 'a'", twice, tensor="a")


def test_foreign_formats_are_named():
    scipy.io.savemat("model.mat", {"W1": np.eye(2)})
    check_refused("MATLAB.*exportONNXNetwork", "model.mat")
    for content, cause in [
        (pickle.dumps("sklearn.neural_network"), "scikit-learn.*skl2onnx"),
        (pickle.dumps({}), "pickle.*torch.onnx.export"),
        (b"x\x9c\x03\x00\x00\x00\x00\x01", "joblib"),
        (lzma.compress(b"{}"), "compressed with xz"),
    ]:
        Path("model").write_bytes(content)
        check_refused(cause, "model")
