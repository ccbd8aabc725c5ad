"""Networks from scikit-learn and PyTorch are the functions that those compute."""

import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing as pre
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline

from dualgraph import InputError, Network, build_graph

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X = np.random.default_rng(0).normal([5, -300, 0], [1, 40, 0.01], (60, 3))
SMALL = {"hidden_layer_sizes": (5, 4), "max_iter": 30, "solver": "lbfgs", "random_state": 0}


@pytest.mark.parametrize(
    "scalers",
    [
        [],
        [pre.StandardScaler()],
        [pre.StandardScaler(with_mean=False), "passthrough", pre.StandardScaler(with_std=False)],
        [pre.MinMaxScaler((-1, 2))],
        [pre.MinMaxScaler((-1, 2), clip=True)],
        [pre.MaxAbsScaler()],
        [make_pipeline(pre.RobustScaler(with_centering=False), pre.RobustScaler())],
    ],
    ids=repr,
)
def test_a_pipeline_is_taken_in_raw_units(scalers):
    pipeline = make_pipeline(*scalers, MLPRegressor(**SMALL)).fit(X, X[:, :2] % 1)
    x = np.vstack([X, 3 * X - 2 * X[::-1]])
    graph = Network.from_sklearn(pipeline).graph()
    weights, bias = (part[graph.locate(x)] for part in graph.affine_maps())
    assert np.einsum("nmd,nd->nm", weights, x) + bias == pytest.approx(pipeline.predict(x))
    assert graph.verify().proven


@pytest.mark.parametrize(
    "classes", [["no", "yes"], [3, 7], [1, 2, 3], ["c", "a", "b"], [False, True]]
)
def test_labels_and_columns_go_by_the_models_names(classes):
    frame = pd.DataFrame(X, columns=["p", "q", "r"])
    labels = np.array(classes)[np.argsort(X[:, 0] + 90 * X[:, 2]).argsort() * len(classes) // 60]
    pipeline = make_pipeline(pre.StandardScaler(), MLPClassifier(**SMALL))
    search = GridSearchCV(pipeline, {"mlpclassifier__alpha": [0.1]}, cv=2).fit(frame, labels)
    network = Network.from_sklearn(search)
    result = network.eval(frame[["r", "p", "q"]].assign(y=labels), labels="y")
    assert np.array_equal(np.take(network.classes, result["predicted"]), search.predict(frame))
    assert result.accuracy == search.score(frame, labels) > 0.8
    assert np.array_equal(network.eval(frame.iloc[4][::-1])["outputs"][0], result["outputs"][4])
    with pytest.raises(InputError, match=r"lacks the columns \['q'\]"):
        network.graph().locate(frame[["p", "r"]])


def test_other_models_are_refused():
    for cause, model in [
        ("PCA is not one of", make_pipeline(PCA(), MLPRegressor(**SMALL)).fit(X, X[:, 0])),
        ("not 'tanh'", MLPRegressor(activation="tanh", **SMALL).fit(X, X[:, 0])),
        ("has not been fitted", MLPRegressor()),
    ]:
        with pytest.raises(InputError, match=cause):
            Network.from_sklearn(model)


def test_a_module_gives_the_graph_of_its_export(tmp_path, torch, nn):
    layers = [nn.Linear(2, 8), nn.BatchNorm1d(8), nn.ReLU6(), nn.Dropout(), nn.Linear(8, 3)]
    module = nn.Sequential(*layers, nn.Softmax(1))
    graph = Network.from_torch(module, torch.zeros(1, 2)).graph(box=(-9, 9))
    assert module.training
    exported = build_graph(module, torch.zeros(1, 2), tmp_path / "graph.h5", box="-9:9")
    assert np.array_equal(graph.sign_vectors(), exported.sign_vectors())
    assert np.array_equal(graph.pairs(), exported.pairs())


def test_a_module_that_is_no_such_network_is_refused(torch, nn):
    class Branching(nn.Module):
        def forward(self, x):
            return x.relu() if x.sum() >= 0 else -x

    with pytest.raises(InputError, match="another function"):
        Network.from_torch(Branching(), torch.zeros(1, 2))
    with pytest.raises(InputError, match="Tanh"):
        Network.from_torch(nn.Sequential(nn.Tanh(), nn.Linear(2, 2)), torch.zeros(1, 2))
