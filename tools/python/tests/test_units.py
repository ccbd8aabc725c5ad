"""Networks with maxima, minima and clips, against rational arithmetic and PyTorch."""

import json
from pathlib import Path

import numpy as np
import pytest

from dualgraph import Program, export_module, open_result
from dualgraph.plane import Plane
from dualgraph.plot import draw

pytestmark = pytest.mark.filterwarnings("error:the export was not compared")
DATA = Path(__file__).parents[3] / "tests/data"
ANSWERS = json.loads((DATA / "faces/answers.json").read_text())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def proven_graph(network, box):
    Program().run("build", network, box=box, output="graph.h5")
    assert Program().run("verify", "graph.h5")["proven"]
    return open_result("graph.h5")


def evaluated(network, points):
    np.save("x.npy", points.reshape(len(points), -1))
    Program().run("eval", network, "x.npy", output="y.h5")
    return open_result("y.h5")


@pytest.mark.parametrize("name", [name for name in ANSWERS if name.endswith(".onnx")])
def test_graphs_are_those_of_rational_arithmetic(name):
    answer = ANSWERS[name]
    graph = proven_graph(DATA / "faces" / name, answer["box"])
    assert (graph.regions, graph.edges) == (answer["regions"], answer["edges"])
    assert (graph.degrees() ** 2).sum() == answer["degree_squares"]


@pytest.mark.parametrize(
    ("name", "regions"), [("clip-head", 58), ("clip-hidden", 24), ("abs-min", 14)]
)
def test_known_counts(name, regions):
    assert proven_graph(DATA / f"faults/{name}.onnx", "-1:1").regions == regions


@pytest.mark.parametrize("name", ["pool-overlapping", "pool-ties", "relu6", "hardtanh-ties", "abs"])
def test_polygons_tile_the_box_and_hold_their_patterns(name):
    network = DATA / f"faces/{name}.onnx"
    graph = proven_graph(network, ANSWERS[network.name]["box"])
    plane = Plane(graph)
    polygons = plane.polygons(plane.default_window())
    areas, centres = zip(*(x.area_and_centroid() for x in polygons.values()), strict=True)
    assert sum(areas) == pytest.approx(np.ptp(plane.bounds[0]) ** 2)
    found = evaluated(network, np.array(centres))
    assert np.array_equal(found.patterns(), graph.patterns())
    outputs, _ = plane.network.evaluate(np.array(centres).T)
    assert np.allclose(outputs[-1], found["outputs"][:, -1])
    assert draw([graph.path]).axes


def test_a_pattern_has_the_winners_that_the_sign_vector_leaves_out(torch, nn):
    x = torch.randn(50, 2, 7)
    export_module(nn.Sequential(nn.ReLU(), nn.MaxPool1d(3, 2)), x[:1], "model.onnx")
    found = evaluated("model.onnx", x.numpy())
    _, places = nn.functional.max_pool1d(x.relu(), 3, 2, return_indices=True)
    winners = (places - torch.tensor([0, 2, 4])).reshape(50, 6, 1)
    signs = (x > 0).flatten(1)
    assert np.array_equal(found.sign_vectors(), signs)
    assert np.array_equal(found.patterns(), np.c_[signs, (torch.arange(2) < winners).flatten(1)])
    assert found["units"].tolist() == [[1, i] for i in range(14)] + [[2, i // 2] for i in range(12)]
