"""Polygons must tile the domain, and agree with the program's edges and with PyTorch's signs."""

import json

import numpy as np
import pytest

from dualgraph import Program, build_graph, open_result
from dualgraph.plane import BORDER, Plane


def area_of(plane):
    return sum(x.area_and_centroid()[0] for x in plane.polygons(plane.default_window()).values())


@pytest.mark.parametrize("name", ["generic-2d", "non-neighbours"])
def test_sides_are_the_graphs_edges(build, name):
    graph = build(name)
    polygons = Plane(graph).polygons(np.array([[-1e5, 1e5]] * 2))
    sides = {
        (region, side)
        for region, (corners, sides) in polygons.items()
        for side, step in zip(sides, np.roll(corners, -1, axis=0) - corners, strict=True)
        if side != BORDER and np.abs(step).max() > 1e-8
    }
    edges = zip(graph.pairs(), graph["edges/neuron"], strict=True)
    assert sides == {(region, neuron) for pair, neuron in edges for region in pair}


def test_half_spaces_cut_the_picture(build, tmp_path):
    np.savez(tmp_path / "domain.npz", A=[[1.0, 1]], b=[0.0])
    graph = build("generic-2d", box="-2:2", domain=tmp_path / "domain.npz")
    assert area_of(Plane(graph)) == pytest.approx(8)


@pytest.mark.parametrize("biases", [[0], [50], [30, 40, 90]])
def test_an_unbounded_picture_shows_parallel_lines(tmp_path, biases):
    layers = [{"weights": [[1, 2]] * len(biases), "bias": biases}, {"weights": [[1] * len(biases)]}]
    (tmp_path / "lines.json").write_text(json.dumps({"layers": layers}))
    Program().run("build", tmp_path / "lines.json", output=tmp_path / "graph.h5")
    plane = Plane(open_result(tmp_path / "graph.h5"))
    assert len(plane.polygons(plane.default_window())) == len(biases) + 1


def test_a_module_with_fixed_inputs_on_two_ranks(tmp_path, torch, nn):
    class Mixed(nn.Module):
        """Every kind of node and term that a graph file can hold."""

        def __init__(self):
            super().__init__()
            self.first = nn.Conv2d(
                2, 4, (2, 3), stride=(2, 1), padding=1, dilation=(2, 1), groups=2
            )
            self.norm = nn.BatchNorm2d(4)
            self.second = nn.Linear(4, 4)
            self.last = nn.Linear(4, 1)

        def preactivations(self, x):
            first = self.norm(self.first(x))
            pooled = nn.functional.leaky_relu(first, 0.25).mean((2, 3))
            return first, 8 * self.second(pooled) + pooled

        def forward(self, x):
            return self.last(self.preactivations(x)[1].relu())

    torch.manual_seed(1)
    module = Mixed().double()
    point = torch.randn(1, 2, 4, 3, dtype=torch.float64)
    free = [4, 16]
    box = ",".join(
        "-9:9" if i in free else f"{x}:{x}" for i, x in enumerate(point.ravel().tolist())
    )
    launcher = ["timeout", "60", "mpirun", "-n", "2", "--oversubscribe", "--bind-to", "none"]
    graph = build_graph(
        module, point, tmp_path / "g.h5", program=Program(launcher=launcher), box=box
    )
    assert module.training
    assert list(tmp_path.iterdir()) == [graph.path]

    plane = Plane(graph)
    polygons = plane.polygons(plane.default_window())
    assert len(polygons) == graph.regions > 20
    assert area_of(plane) == pytest.approx(18**2)
    points = point.repeat(graph.regions, 1, 1, 1)
    centres = np.array([polygon.area_and_centroid()[1] for polygon in polygons.values()])
    points.view(graph.regions, -1)[:, free] = torch.as_tensor(centres)
    signs = torch.cat([x.flatten(1) > 0 for x in module.eval().preactivations(points)], 1)
    assert np.array_equal(signs.numpy(), graph.sign_vectors())
