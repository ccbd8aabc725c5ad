"""A question about a model's outputs must not become one about its logits."""

import math
import pickle
from pathlib import Path

import numpy as np
import onnx
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dualgraph import Graph, InputError, Network, Program, export_module

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

EXAMPLE = np.zeros((1, 2))


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.vnnlib").write_text("(declare-const X_0 Real) (declare-const X_1 Real)")


@pytest.fixture
def ramp(torch, nn):
    """A module whose logits are 1 and 3 relu(x) + 4 relu(y)."""

    def ending_in(*ending):
        module = nn.Sequential(nn.Linear(2, 2, bias=False), nn.ReLU(), nn.Linear(2, 2), *ending)
        weights = {"0.weight": [[1, 0], [0, 1]], "2.weight": [[0, 0], [3, 4]], "2.bias": [1, 0]}
        module.load_state_dict({name: torch.tensor(x) for name, x in weights.items()})
        return module

    return ending_in


def assert_refused(network, ending):
    plain = Network.from_arrays([(np.ones((network.outputs, 2)), np.zeros(network.outputs))])
    for question in (
        lambda: network.check("p.vnnlib"),
        network.range,
        lambda: network.range(slice=[[0, 0], [1, 1]]),
        lambda: plain.range(minus=network),
        network.lipschitz,
    ):
        with pytest.raises(InputError, match=f"ends in .*{ending}"):
            question()


@pytest.mark.parametrize("name", ["Softmax", "LogSoftmax", "Sigmoid", "Tanh"])
def test_a_module_is_refused_unless_its_logits_are_named(ramp, nn, name):
    ending = getattr(nn, name)(1) if name.endswith("Softmax") else getattr(nn, name)()
    network = Network.from_torch(ramp(ending), EXAMPLE)
    assert_refused(network, name)
    assert network.nearest([1, 1])["distance"] == pytest.approx([1.2])
    logits = Network.from_torch(ramp(ending), EXAMPLE, tensor=":logits")
    assert logits.range(box=(-1, 1)).upper == [1, 7]


def test_the_ending_survives_pickles_and_files(ramp, nn):
    network = Network.from_torch(ramp(nn.Sigmoid()), EXAMPLE)
    network.graph(output="graph.h5")
    network.graph(compact=True).export("plain.h5")
    for copy in (
        pickle.loads(pickle.dumps(network)),
        network.graph().network,
        Graph.merge([network.graph(shard=(i, 2)) for i in (0, 1)]).network,
        Graph("graph.h5").network,
        Network.read("plain.h5"),
    ):
        assert_refused(copy, "Sigmoid")
    assert Network.read("graph.h5", tensor=":logits").lipschitz(norm=math.inf).lipschitz == 7
    assert Network.from_torch(ramp(), EXAMPLE).graph().attributes("network").keys() == {"nodes"}


def test_the_program_refuses_it_too(ramp, torch, nn):
    export_module(ramp(nn.Softmax(1)), torch.zeros(1, 2), "model.onnx")
    for words in (["check", "p.vnnlib"], ["range"], ["lipschitz"]):
        with pytest.raises(InputError, match=r"ends in Softmax.*--tensor"):
            Program().run(words[0], "model.onnx", *words[1:])
    for tensor in (":logits", "output:logits", onnx.load("model.onnx").graph.node[-1].input[0]):
        assert Program().run("range", "model.onnx", box="0:1", tensor=tensor)["upper"] == [1, 7]


@pytest.mark.parametrize(("classes", "ending"), [(2, "logistic"), (3, "softmax")])
def test_a_classifier_is_refused_and_a_regressor_is_not(classes, ending):
    x, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % classes
    small = {"hidden_layer_sizes": (3,), "max_iter": 5, "random_state": 0}
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(**small)).fit(x, y)
    assert_refused(Network.from_sklearn(pipeline), ending)
    assert Network.from_sklearn(pipeline, tensor=":logits").lipschitz().complete
    with pytest.raises(InputError, match="only be ':logits'"):
        Network.from_sklearn(pipeline, tensor="output")
    assert Network.from_sklearn(MLPRegressor(**small).fit(x, y)).lipschitz().complete
