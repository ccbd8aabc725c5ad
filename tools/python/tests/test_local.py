"""Slices, neighbourhoods, paths and single regions, against whole graphs and other libraries."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csgraph
from scipy.spatial import ConvexHull, HalfspaceIntersection

from dualgraph import InputError, Program, build_graph, export_module, open_result
from dualgraph.plot import draw


@pytest.fixture
def run(tmp_path):
    """Runs a command, with arrays saved as files, and opens its result."""

    def result_of(command, *operands, **options):
        stem = tmp_path / str(len(list(tmp_path.iterdir())))
        for name, value in options.items():
            if isinstance(value, np.ndarray):
                options[name] = f"{stem}-{name}.npy"
                np.save(options[name], value)
        Program().run(command, *operands, output=f"{stem}.h5", **options)
        return open_result(f"{stem}.h5")

    return result_of


def distances_in(graph):
    return csgraph.shortest_path(graph.to_scipy(), unweighted=True)


def ids_in(whole, patterns):
    ids = {row.tobytes(): region for region, row in enumerate(whole["regions/nsv"])}
    return np.array([ids[row.tobytes()] for row in patterns])


def grid_points(graph, count, seed=0):
    """They often lie on boundaries."""
    return np.random.default_rng(seed).integers(-2, 3, (count, len(graph["domain/lower"]))) / 2


def test_a_slice_composes_exactly(run, root, tmp_path):
    network = root / "tests/data/exact/braid-5.npz"
    points = np.random.default_rng(0).random((3, 5))
    graph = run("build", network, slice=points)
    assert graph.regions == 46  # 10 lines with 10 triple points; rounding would split those.
    assert np.array_equal(graph["slice/points"], points)
    assert Program().run("verify", graph.path)["proven"]

    points = np.round(points * 64) / 64  # Now the composition is exact in doubles too.
    arrays = dict(np.load(network))
    arrays["b1"] = arrays["b1"] + arrays["W1"] @ points[0]
    arrays["W1"] = arrays["W1"] @ (points[1:] - points[0]).T
    np.savez(tmp_path / "folded.npz", **arrays)
    sliced = run("build", network, slice=points, box="-3:3")
    folded = run("build", tmp_path / "folded.npz", box="-3:3")
    assert all(np.array_equal(sliced[x], folded[x]) for x in ("regions/nsv", "edges/pairs"))
    at = np.array([[1.0, 0.5]])  # The scale is the slice's, and not that of points in it.
    scaled = run("region", network, slice=4 * points, scale="1/4", at=at)
    assert np.array_equal(scaled["nsv"], run("region", network, slice=points, at=at)["nsv"])
    for cause, bad in [("lies in the flat", points[[0, 1, 0]]), ("2 to 33", points[:1])]:
        with pytest.raises(InputError, match=cause):
            run("build", network, slice=bad)


def test_a_slice_of_a_cnn_is_compressed_and_holds_its_points(run, tmp_path, torch, nn):
    layers = [nn.Conv2d(2, 6, 3, padding=1), nn.ReLU(), nn.Conv2d(6, 10, 3, 2, groups=2), nn.ReLU()]
    model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(160, 3, bias=False))
    points = np.random.default_rng(0).normal(size=(3, 2, 9, 9))
    np.save(tmp_path / "points.npy", points)
    options = {"slice": tmp_path / "points.npy", "box": "0:0.1"}
    graph = build_graph(model, torch.zeros(1, 2, 9, 9), tmp_path / "graph.h5", **options)
    with graph.file() as file:
        assert file["regions/nsv"].compression == "gzip"
    t = np.random.default_rng(1).random((300, 2)) / 10
    x = torch.tensor(points[0] + np.tensordot(t, points[1:] - points[0], 1))
    signs = torch.cat([model.double()[:end](x).flatten(1) > 0 for end in (1, 3)], dim=1)
    assert len(set(ids_in(graph, np.packbits(signs.numpy(), axis=1)))) > 100
    assert [text.get_text() for text in draw([graph.path]).axes[0].texts] == ["p0"]
    line = run("build", graph.path, box="0:0.1,0:0")
    assert len(draw([line.path]).axes[0].lines) >= 3


@pytest.mark.parametrize("name", ["generic-2d", "decimals", "zero-bias", "ternary", "wide-input"])
def test_a_neighbourhood_is_the_ball_in_the_whole_graph(build, run, name):
    whole = build(name)
    distances, points = distances_in(whole), grid_points(whole, 3)
    for radius in (0, 1, 3):
        ball = run("explore", whole.path, around=points, radius=radius)
        ids = ids_in(whole, ball["regions/nsv"])
        depths = distances[ids[ball["around/region"]]].min(axis=0)
        assert ids.tolist() == np.flatnonzero(depths <= radius).tolist()
        assert (ball.to_scipy() != whole.to_scipy()[ids][:, ids]).nnz == 0
        assert np.array_equal(ball["regions/depth"], depths[ids])
        assert np.array_equal(ball.degrees(), np.where(depths < radius, whole.degrees(), -1)[ids])
    assert not Program().run("verify", ball.path)["proven"]


def test_a_capped_neighbourhood_never_gives_a_bound_as_a_distance(build, run):
    whole = build("generic-2d")
    ball = run("explore", whole.path, around=np.array([[0, 0], [3, 3]]), radius=9, max_regions=45)
    ids = ids_in(whole, ball["regions/nsv"])
    assert ball.regions == 45
    assert ball.attrs["radius"] < 9
    assert np.all((ball.degrees() == -1) | (ball.degrees() == whole.degrees()[ids]))
    starts, ends = np.indices((45, 45)).reshape(2, -1)
    lists = {"from_regions": ",".join(map(str, starts)), "to_regions": ",".join(map(str, ends))}
    result = run("distance", ball.path, pairwise=True, paths=True, **lists)
    truth, is_known = distances_in(whole)[ids[starts], ids[ends]], result["bin"] >= 0
    assert 0.1 < is_known.mean() < 0.9
    assert np.array_equal(result["bin"][is_known], truth[is_known])
    assert np.all(result["lower"] <= truth)
    assert np.all((result["upper"] == -1) | (result["upper"] >= truth))
    for command in ("boundary", "distance"):
        options = {"from": np.array([[-9, 9]]), "to_regions": 0} if command == "distance" else {}
        with pytest.raises(InputError, match=r"part of a graph|outside this neighbourhood"):
            run(command, ball.path, **options)


@pytest.mark.parametrize("name", ["decimals", "non-neighbours", "slivers"])
def test_paths_are_shortest_and_stored(build, run, name):
    whole = build(name)
    ends = {"from": grid_points(whole, 30), "to": grid_points(whole, 30, seed=1)}
    result = run("path", whole.path, **ends)
    truth = run("distance", whole.path, pairwise=True, **ends)
    assert np.all(result["proven"] == 2)
    assert np.array_equal(result["upper"], truth["bin"])
    assert np.array_equal(result["hamming"], truth["hamming"])
    paths = np.split(ids_in(whole, result["paths/nsv"]), result["paths/offsets"][1:-1].astype(int))
    assert [path[0] for path in paths] == truth["region"].tolist()
    assert all(np.all(whole.to_scipy().toarray()[path[:-1], path[1:]]) for path in paths)
    assert draw([result.path]).axes[0].get_xlabel() == "Distance"


def test_a_region_agrees_with_scipy_and_pytorch(tmp_path, torch, nn):
    layers = [nn.Linear(3, 6), nn.LeakyReLU(0.25), nn.Linear(6, 5), nn.ReLU(), nn.Linear(5, 2)]
    model = nn.Sequential(*layers)
    np.savez(tmp_path / "cuts.npz", A=[[1, 1, 1], [1, 1, 1], [1, 1, 0]], b=[1, 1, 2])
    options = {"box": "-1:1", "domain": tmp_path / "cuts.npz", "measures": True}
    graph = build_graph(model, torch.zeros(1, 3), tmp_path / "graph.h5", **options)
    table = graph.table()
    assert table["volume"].sum() == pytest.approx(8 - 8 / 6)
    for row in range(0, graph.regions, 4):
        region, centre = graph.region(row), graph["regions/centre"][row]
        shape = HalfspaceIntersection(np.column_stack([region.A, -region.b]), centre)
        assert len({facet for corner in shape.dual_facets for facet in corner}) == len(region.b)
        assert np.count_nonzero(region.neuron >= 0) == table["degree"][row]
        assert table["volume"][row] == pytest.approx(ConvexHull(shape.intersections).volume)
        rows = np.column_stack([region.A, np.linalg.norm(region.A, axis=1)])
        ball = linprog([0, 0, 0, -1], rows, region.b, bounds=(None, None))
        assert table["inradius"][row] == pytest.approx(-ball.fun)
        point = torch.tensor(centre)
        jacobian = torch.autograd.functional.jacobian(model.double(), point)
        assert np.allclose(region.weights, jacobian)
        assert np.allclose(region.weights @ centre + region.bias, model(point).detach())
        assert table["jacobian_norm"][row] == pytest.approx(jacobian.norm().item())


@pytest.mark.parametrize("classes", [2, 70])  # Fewer than the inputs, and more.
def test_jacobians_go_through_max_pooling(run, tmp_path, classes, torch, nn):
    layers = [nn.Conv2d(1, 3, 3), nn.BatchNorm2d(3), nn.ReLU(), nn.MaxPool2d(2)]
    model = nn.Sequential(*layers, nn.Conv2d(3, classes, 2), nn.AvgPool2d(2), nn.Flatten()).eval()
    x = torch.randn(6, 1, 8, 8)
    export_module(model, x[:1], tmp_path / "model.onnx")
    np.savez(tmp_path / "data.npz", x=x, y=[0, 1] * 3)
    sets = dict.fromkeys(("train", "test"), tmp_path / "data.npz")
    norms = [torch.autograd.functional.jacobian(model, point[None]).norm() for point in x]
    assert np.allclose(
        run("generalization", tmp_path / "model.onnx", **sets)["test/jacobian"], norms
    )
