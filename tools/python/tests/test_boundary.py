import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from dualgraph import Program, open_result
from dualgraph.plot import PlotOptions, draw

AXES = {"W1": [[1, 0], [-1, 0], [0, 1], [0, -1]], "b1": [0] * 4}


@pytest.fixture
def boundary(tmp_path):
    def results_of(arrays, box=None):
        paths = [tmp_path / name for name in ("network.npz", "graph.h5", "boundary.h5")]
        np.savez(paths[0], **arrays)
        Program().run("build", paths[0], output=paths[1], box=box)
        return Program().run("boundary", paths[1], output=paths[2]), *map(open_result, paths[1:])

    return results_of


@pytest.mark.parametrize(
    ("arrays", "box", "expected"),
    [
        # |x| + |y| = 1 is a square, and a smaller box leaves its four corners.
        (AXES | {"W2": [[1, 1, 1, 1]], "b2": [-1]}, None, (4, 4, 1)),
        (AXES | {"W2": [[1, 1, 1, 1]], "b2": [-1]}, "-0.75:0.75", (4, 0, 4)),
        # |x| = |y|: four rays, each of which adjoins the other three.
        (AXES | {"W2": [[1, 1, -1, -1]], "b2": [0]}, None, (4, 6, 1)),
        # relu(x) > 0: the boundary lies on facets.
        (AXES | {"W2": [[1, 0, 0, 0]], "b2": [0]}, None, (2, 1, 1)),
        # |x| = 1: two lines. And |x| > 0 has one class only.
        (AXES | {"W2": [[1, 1, 0, 0]], "b2": [-1]}, None, (4, 2, 2)),
        (AXES | {"W2": [[1, 1, 0, 0]], "b2": [0]}, None, (0, 0, 0)),
        # The largest of x, y and z, and of a copy of x, with no hidden layer.
        ({"W1": np.eye(3)[[0, 1, 2, 0]], "b1": [0] * 4}, None, (3, 3, 1)),
        # An octahedron has 8 faces and 12 edges.
        (
            {"W1": [*np.eye(3), *-np.eye(3)], "b1": [0] * 6, "W2": [[1] * 6], "b2": [-1]},
            None,
            (8, 12, 1),
        ),
    ],
)
def test_cases_worked_out_on_paper(boundary, arrays, box, expected):
    summary, *_ = boundary(arrays, box)
    assert (summary["pieces"], summary["adjoining_pairs"], summary["components"]) == expected


@pytest.mark.parametrize("seed", range(4))
def test_a_plane_agrees_with_dense_sampling(boundary, tmp_path, seed):
    random = np.random.default_rng(seed)
    shapes = {"W1": (7, 2), "b1": 7, "W2": (6, 7), "b2": 6, "W3": (3, 6)}
    net = {name: random.normal(size=shape) for name, shape in shapes.items()}
    points = np.stack(np.meshgrid(*[np.linspace(-3, 3, 900)] * 2), axis=-1).reshape(-1, 2)
    first = points @ net["W1"].T + net["b1"]
    second = first.clip(0) @ net["W2"].T + net["b2"]
    outputs = second.clip(0) @ net["W3"].T
    net["b3"] = -outputs.mean(axis=0)
    classes = (outputs + net["b3"]).argmax(axis=1)
    summary, graph, result = boundary(net, "-3:3")

    bits = 2 ** np.arange(13)[::-1]
    regions = np.searchsorted(graph.sign_vectors() @ bits, (np.hstack([first, second]) > 0) @ bits)
    seen = np.zeros((graph.regions, 3), bool)
    seen[regions, classes] = True
    listed = result["regions/classes"].astype(bool)
    assert np.all(listed[seen])
    assert seen.sum() > 0.93 * listed.sum()
    image = classes.reshape(900, 900)
    borders = ndimage.maximum_filter(image, 2) != ndimage.minimum_filter(image, 2)
    assert ndimage.label(borders, np.ones((3, 3)))[1] == summary["components"]

    pairs, count = result["pieces/adjoining"].T, summary["pieces"]
    joins = sparse.coo_matrix((np.ones(pairs.shape[1]), pairs), (count, count))
    assert np.array_equal(csgraph.connected_components(joins)[1], result["pieces/component"])
    sources = np.unique(result["pieces/regions"])
    distances = csgraph.shortest_path(graph.to_scipy(), unweighted=True, indices=sources).min(
        axis=0
    )
    assert np.array_equal(result["regions/distance"], distances)

    rows = random.choice(len(points), 60)
    is_correct = np.arange(60) < 40
    np.savez(tmp_path / "data.npz", x=points[rows], y=(classes[rows] + ~is_correct) % 3)
    sets = dict.fromkeys(("train", "test"), tmp_path / "data.npz")
    Program().run("generalization", graph.path, output=tmp_path / "out.h5", **sets)
    analysis, expected = open_result(tmp_path / "out.h5"), distances[regions[rows]]
    assert np.array_equal(analysis["test/boundary"], expected)
    leads = np.sign(expected[is_correct, None] - expected[~is_correct])
    assert analysis.auc("boundary") == pytest.approx((leads.mean() + 1) / 2)

    with_lines = draw([graph.path], PlotOptions(boundary=True)).axes[0].collections
    assert len(with_lines) > len(draw([graph.path]).axes[0].collections)
    assert draw([result.path]).axes[0].patches[0].get_data()[0][0] == np.mean(distances == 0)
