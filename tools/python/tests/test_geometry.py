"""Geometry, measures, the boundary's shapes and meshes, against known answers and SciPy."""

import json
import resource
import subprocess
from pathlib import Path

import h5py
import meshio
import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, HalfspaceIntersection, cKDTree

from dualgraph import InputError, Program, open_result
from dualgraph.program import find_program

DATA = Path(__file__).parents[3] / "tests/data"
# From rational arithmetic. The first number of faces is that of the vertices.
ANSWERS = json.loads((DATA / "faces/answers.json").read_text())
ALL = {"half_spaces": True, "measures": True, "witnesses": True}
OCTAHEDRON = {"W1": [*np.eye(3), *-np.eye(3)], "b1": [0] * 6, "W2": [[1] * 6], "b2": [-1]}


@pytest.fixture
def run(tmp_path):
    """Runs a command and opens its result. A dict is a network, and an array is points."""

    def result_of(command, *operands, ranks=1, suffix=".h5", **options):
        stem = tmp_path / str(len(list(tmp_path.iterdir())))
        if isinstance(operands[0], dict):
            np.savez(f"{stem}.npz", **operands[0])
            operands = [f"{stem}.npz"]
        for name, value in options.items():
            if isinstance(value, np.ndarray):
                options[name] = f"{stem}-{name}.npy"
                np.save(options[name], value)
        launcher = ["mpirun", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
        output = stem.with_suffix(suffix)
        summary = Program(launcher=launcher).run(command, *operands, output=output, **options)
        if suffix != ".h5":
            return output
        result = open_result(output)
        result.summary = summary
        return result

    return result_of


def random_network(*widths, seed=0):
    random, arrays = np.random.default_rng(seed), {}
    for layer in range(1, len(widths)):
        arrays[f"W{layer}"] = random.normal(size=(widths[layer], widths[layer - 1]))
        arrays[f"b{layer}"] = random.normal(size=widths[layer]) / 2
    return arrays


def outputs_of(network, points):
    for layer in range(1, len(network) // 2 + 1):
        points = (points.clip(0) if layer > 1 else points) @ np.transpose(network[f"W{layer}"])
        points = points + network[f"b{layer}"]
    return points


def signed_area(ring):
    return np.sum(ring[:, 0] * np.roll(ring[:, 1], -1) - ring[:, 1] * np.roll(ring[:, 0], -1)) / 2


def vector_area(ring):
    return np.cross(ring, np.roll(ring, -1, axis=0)).sum(axis=0) / 2


def assert_same_datasets(one, other):
    assert one.shapes() == other.shapes()
    for name in one.shapes():
        assert np.array_equal(one[name], other[name], equal_nan=True), name


@pytest.mark.parametrize("name", ANSWERS)
def test_vertices_are_those_of_rational_arithmetic(run, name):
    answer = ANSWERS[name]
    graph = run("build", DATA / "faces" / name, box=answer["box"], geometry=True, measures=True)
    boundary = run("boundary", graph.path, geometry=len(answer["faces"]) > 4)
    assert len(graph["vertices/points"]) == answer["faces"][0]
    assert len(np.unique(boundary["pieces/vertices/ids"])) == answer["boundary_faces"][0]
    box = np.prod(graph["domain/upper"] - graph["domain/lower"])
    assert graph["regions/volume"].sum() == pytest.approx(box, rel=1e-12)
    by_region = np.bincount(boundary["parts/region"].astype(int), boundary["parts/volume"])
    assert np.allclose(by_region, graph["regions/volume"], rtol=1e-9, atol=0)


@pytest.mark.parametrize("widths", [(2, 9, 7, 3), (3, 6, 5, 2), (4, 6, 2), (5, 5, 3), (6, 4, 7)])
def test_every_dataset_agrees_with_scipy(run, widths):
    network = random_network(*widths)
    graph = run("build", network, box="-1:2", **ALL)
    table, (weights, bias) = graph.table(), graph.affine_maps()
    assert {len(column) for column in table.values()} == {graph.regions}
    assert np.allclose(table["spectral_norm"], np.linalg.norm(weights, 2, axis=(1, 2)))
    assert np.allclose(table["jacobian_norm"], np.linalg.norm(weights, axis=(1, 2)))
    assert not cKDTree(graph["vertices/points"]).query_pairs(1e-9)
    for row, vertices in enumerate(graph.vertices()):
        assert np.allclose(vertices @ weights[row].T + bias[row], outputs_of(network, vertices))
        region = graph.region(row)
        shape = HalfspaceIntersection(np.c_[region.A, -region.b], graph["regions/witness"][row])
        assert len(shape.intersections) == len(vertices)
        assert cKDTree(vertices).query(shape.intersections)[0].max() < 1e-8
        assert np.count_nonzero(region.neuron >= 0) == table["degree"][row]
        volume = (
            signed_area(vertices)
            if widths[0] == 2
            else ConvexHull(vertices, qhull_options="QJ").volume
        )
        assert table["volume"][row] == pytest.approx(volume, rel=1e-4)
        rows = np.c_[region.A, np.linalg.norm(region.A, axis=1)]
        ball = linprog(-np.eye(widths[0] + 1)[-1], rows, region.b, bounds=(None, None))
        assert table["inradius"][row] == pytest.approx(-ball.fun)
    exact = run("region", graph.path, id=3)
    for name, stored in graph.region(3)._asdict().items():
        assert np.allclose(exact[name], stored, rtol=1e-9, atol=0), name


def test_a_polygon_may_have_more_sides_than_the_search_has_bits(run):
    angles = 2 * np.pi * np.arange(90) / 90
    tangents = {"W1": np.c_[np.cos(angles), np.sin(angles)], "b1": -np.ones(90)}
    graph = run("build", tangents | {"W2": np.ones((1, 90)), "b2": [0]}, box="-1.001:1.001", **ALL)
    assert len(graph.vertices()[0]) == len(graph.region(0).b) == 90
    assert graph["regions/volume"][0] == pytest.approx(90 * np.tan(np.pi / 90), rel=1e-12)
    assert np.allclose(list(map(signed_area, graph.vertices())), graph["regions/volume"])
    assert len(graph["vertices/points"]) == len(graph["regions/vertices/ids"]) - (
        graph.edges + graph.regions - 1
    )  # Euler's formula, where the inner sides are listed twice.


def test_fixed_and_unseen_inputs_are_in_the_points_and_the_maps(run):
    network = {"W1": [[1, 0, 2], [1, 0, 0]], "b1": [-1, -1], "W2": [[1, 3]], "b2": [0]}
    graph = run("build", network, box="-1:2,0:1,0.5:0.5", geometry=True)
    expected = [[x, y, 0.5] for x in (-1, 0, 1, 2) for y in (0, 1)]
    assert sorted(graph["vertices/points"].tolist()) == expected
    assert list(map(signed_area, graph.vertices())) == [1, 1, 1]
    assert graph["regions/weights"][:, 0].tolist() == [[0, 0, 0], [1, 0, 2], [4, 0, 2]]
    assert graph["regions/bias"][:, 0].tolist() == [0, -1, -4]


@pytest.mark.parametrize(("box", "size"), [(None, 3), ("-1:inf", 3), (None, 3e12)])
def test_half_spaces_alone_may_bound_a_domain(run, tmp_path, box, size):
    np.savez(tmp_path / "simplex.npz", A=[*-np.eye(3), [1, 1, 1]], b=[1, 1, 1, size - 3])
    network, options = random_network(3, 5, 4, 2), {"domain": tmp_path / "simplex.npz"} | ALL
    graph = run("build", network, box=box, **options)
    boxed = run("build", network, box=f"-2:{size}", **options)
    assert graph["regions/volume"].sum() == pytest.approx(size**3 / 6, rel=1e-12)
    assert graph.shapes() == boxed.shapes()
    for one, other in zip(graph.vertices(), boxed.vertices(), strict=True):
        assert cKDTree(one).query(other)[0].max() < 1e-12 * size
    mesh = meshio.read(run("export", graph.path, suffix=".vtu"))
    assert sum(map(sum, mesh.cell_data["volume"])) == pytest.approx(size**3 / 6, rel=1e-9)


@pytest.mark.parametrize("name", ["regions/centre", "regions/bias", "vertices/points"])
@pytest.mark.parametrize("replacement", [None, 1.0, np.zeros(2)])
def test_a_conversion_refuses_damaged_details(run, name, replacement):
    graph = run("build", OCTAHEDRON, box="-2:2", **ALL)
    with h5py.File(graph.path, "r+") as file:
        del file[name]
        if replacement is not None:
            file[name] = replacement
    with pytest.raises(InputError, match="is damaged"):
        run("export", graph.path)


@pytest.mark.parametrize(("inputs", "box"), [(2, None), (3, "0:inf"), (9, "0:1")])
def test_other_domains_have_maps_and_half_spaces_but_no_vertices(run, inputs, box):
    network = random_network(inputs, 4, 3, 2)
    graph = run("build", network, box=box, **ALL)
    points, (weights, bias) = graph["regions/witness"], graph.affine_maps()
    assert np.allclose((weights @ points[..., None])[..., 0] + bias, outputs_of(network, points))
    holds = [np.all(points @ x.A.T < x.b, axis=1) for x in map(graph.region, range(graph.regions))]
    assert np.array_equal(holds, np.eye(graph.regions))
    with pytest.raises(InputError, match="bounded domain of at most 6"):
        graph.vertices()


@pytest.mark.parametrize("name", ["random-2-12-12-1.npz", "ternary-3-6-5-1.npz"])
def test_every_way_to_a_graph_gives_the_same_digits(run, tmp_path, name):
    network, options = DATA / "faces" / name, {"box": "-2:2"} | ALL
    graph = run("build", network, threads=1, **options)
    for more in ({"ranks": 3}, {"threads": 4}, {"checkpoint": tmp_path / "checkpoint"}):
        assert_same_datasets(run("build", network, **options, **more), graph)
    for asked_of_shards in (True, False):
        own = options | {"half_spaces": asked_of_shards}
        shards = [run("build", network, shard=f"{i}/3", **own).path for i in range(3)]
        assert_same_datasets(run("merge", *shards, half_spaces=not asked_of_shards), graph)
    compact = run("export", graph.path, threads=3)
    assert_same_datasets(compact, run("build", network, compact=True, **options))
    assert_same_datasets(run("export", compact.path), graph)
    origin = np.zeros((1, len(graph["domain/lower"])))
    explored = run("explore", network, around=origin, radius=99, threads=3, **options)
    assert all(np.array_equal(explored[x], graph[x]) for x in graph.shapes())
    boundaries = [run("boundary", graph.path, threads=1), run("boundary", graph.path, ranks=3)]
    assert_same_datasets(*boundaries)
    assert boundaries[0].summary["measure"] == boundaries[1].summary["measure"]
    meshes = [run("export", graph.path, suffix=".vtu", **x) for x in ({"threads": 1}, {"ranks": 3})]
    assert meshes[0].read_bytes() == meshes[1].read_bytes()
    gaps = Program().run("verify", graph.path)["also_not_checked"]
    assert not any("does not know" in phrase for phrase in gaps)


@pytest.mark.parametrize("box", ["-0.5:1.5", None])
def test_a_slice_has_lengths_in_its_own_coordinates_or_in_the_input(run, box):
    network = random_network(5, 6, 5, 3)
    points = 3 * np.random.default_rng(1).normal(size=(3, 5))
    # Lengths in the input are Euclidean in t @ to_plane.
    to_plane = np.linalg.cholesky((points[1:] - points[0]) @ (points[1:] - points[0]).T)
    own = run("build", network, slice=points, box=box, **ALL)
    graph = run("build", network, slice=points, box=box, metric="input", **ALL)
    assert (own.attrs["metric"], graph.attrs["metric"]) == ("slice", "input")
    assert np.allclose(graph["regions/volume"], own["regions/volume"] * np.linalg.det(to_plane))
    gradients = graph["regions/weights"] @ np.linalg.inv(to_plane).T
    assert np.allclose(graph["regions/spectral_norm"], np.linalg.norm(gradients, 2, axis=(1, 2)))
    assert np.allclose(graph["regions/jacobian_norm"], np.linalg.norm(gradients, axis=(1, 2)))
    for row, radius in enumerate(graph["regions/inradius"]):
        region = graph.region(row)
        lengths = np.linalg.norm(region.A @ np.linalg.inv(to_plane).T, axis=1)
        ball = linprog([0, 0, -1], np.c_[region.A, lengths], region.b, bounds=(None, None))
        assert radius == pytest.approx(-ball.fun if ball.success else np.inf)
    one = run("region", graph.path, id=4, metric="input")
    assert one.summary["spectral_norm"] == graph["regions/spectral_norm"][4]
    if box:
        boundary = run("boundary", graph.path, metric="input")
        steps = [(ends[1] - ends[0]) @ to_plane for ends in boundary.vertices("pieces")]
        assert boundary.summary["measure"] == pytest.approx(np.linalg.norm(steps, axis=1).sum())
        mesh = meshio.read(run("export", graph.path, suffix=".vtu", metric="input"))
        assert np.allclose(mesh.points[:, :2], boundary["vertices/points"] @ to_plane)


@pytest.mark.parametrize(
    ("network", "box", "measure"),
    [
        (OCTAHEDRON, "-2:2", 4 * np.sqrt(3)),
        (OCTAHEDRON, None, 4 * np.sqrt(3)),
        (OCTAHEDRON | {"b2": [-1e30]}, None, 4e60 * np.sqrt(3)),
        (OCTAHEDRON, "-2:2,0:inf,0:0", 2 * np.sqrt(2)),
        (OCTAHEDRON, "-2:2,0:0,0:0", 2),  # Points are counted.
        (OCTAHEDRON, "2:3", 0),
        # relu(x) > 0, which changes on a facet between two regions.
        (OCTAHEDRON | {"W2": [np.eye(6)[0]], "b2": [0]}, "-2:2", 16),
        (OCTAHEDRON | {"W2": [np.eye(6)[0]], "b2": [0]}, None, None),
        # The largest of x, y and a copy of x, with no hidden layer.
        ({"W1": np.eye(2)[[0, 1, 0]], "b1": [0] * 3}, "0:1", np.sqrt(2)),
    ],
)
def test_the_measures_of_boundaries_worked_out_on_paper(run, network, box, measure):
    boundary = run("boundary", run("build", network, box=box).path)
    assert boundary.summary["measure"] == pytest.approx(measure, rel=1e-12)


@pytest.mark.parametrize("lowest_wins", [False, True])
@pytest.mark.parametrize("inputs", [2, 3])
def test_pieces_and_parts_lie_where_the_network_says(run, inputs, lowest_wins):
    network = random_network(inputs, 6, 5, 4, seed=3)
    network["b3"] -= outputs_of(network, np.zeros(inputs)) + np.arange(4) / 10
    boundary = run("boundary", run("build", network, box="-2:2").path, lowest_wins=lowest_wins)
    scores_at = lambda x: outputs_of(network, x) * (-1 if lowest_wins else 1)  # noqa: E731
    middles = np.array([part.mean(axis=0) for part in boundary.vertices("parts")])
    assert np.array_equal(scores_at(middles).argmax(axis=1), boundary["parts/class"])
    listed = np.c_[boundary["parts/region"], boundary["parts/class"]]
    assert np.array_equal(listed, np.argwhere(boundary["regions/classes"]))
    assert set(boundary.table("pieces")) == {"component", "measure"}
    assert len(boundary["pieces/measure"]) > 5
    for ring, classes, measure in zip(
        boundary.vertices("pieces"),
        boundary["pieces/classes"],
        boundary["pieces/measure"],
        strict=True,
    ):
        scores = scores_at(ring)
        assert np.allclose(scores[:, classes], scores.max(axis=1, keepdims=True))
        normal = vector_area(ring) if inputs == 3 else (ring[1] - ring[0]) @ [[0, -1], [1, 0]]
        assert np.linalg.norm(normal) == pytest.approx(measure)
        assert scores_at(ring.mean(axis=0) + 1e-7 * normal / measure).argmax() == classes[1]


@pytest.mark.parametrize("name", ["random-2-8-8-4.npz", "random-3-6-5-3.npz", "torus.npz"])
def test_a_mesh_opens_in_meshio_and_tiles_the_box(run, name):
    network = dict(np.load(DATA / "faces" / name))
    graph = run("build", network, box="-2:2", measures=True, compact=True)
    inputs, table = len(graph["domain/lower"]), graph.table()
    mesh = meshio.read(run("export", graph.path, suffix=".vtu"))
    data = {key: np.concatenate(blocks) for key, blocks in mesh.cell_data.items()}
    cells = [cell for block in mesh.cells for cell in block.data]
    if inputs == 2:
        volumes = [signed_area(mesh.points[cell]) for cell in cells]
    else:  # By the divergence theorem, which needs the faces to look outward.
        volumes = [
            sum(vector_area(mesh.points[x]) @ mesh.points[x[0]] for x in cell) / 3 for cell in cells
        ]
    assert np.allclose(volumes, data["volume"])
    assert data["volume"].sum() == pytest.approx(4**inputs, rel=1e-12)
    middles = np.array(
        [mesh.points[np.unique(np.hstack(cell)), :inputs].mean(axis=0) for cell in cells]
    )
    outputs = outputs_of(network, middles)
    classes = outputs.argmax(axis=1) if outputs.shape[1] > 1 else outputs[:, 0] > 0
    assert np.array_equal(data["class"], classes)
    data["volume"] = data["region_volume"]
    for key in ("degree", "volume", "inradius", "jacobian_norm", "spectral_norm"):
        assert np.array_equal(data[key], table[key][data["region"]]), key


def test_what_cannot_be_done_is_refused_in_a_line(run):
    unbounded, line = (run("build", OCTAHEDRON, box=x).path for x in (None, "0:1,0:0,0:0"))
    for cause, command, operand, options in [
        ("needs a bounded domain", "export", unbounded, {"suffix": ".vtu"}),
        ("2 or 3 varying inputs, not 1", "export", line, {"suffix": ".vtu"}),
        ("need a .vtu output", "export", line, {"suffix": ".csv", "lowest_wins": True}),
        ("needs a --slice", "build", OCTAHEDRON, {"metric": "input", "measures": True}),
        ("needs a bounded domain", "boundary", unbounded, {"geometry": True}),
        ("needs a --slice", "boundary", line, {"metric": "input"}),
        ("needs --measures", "build", OCTAHEDRON, {"metric": "input", "slice": np.eye(3)}),
        ("needs an output file", "build", OCTAHEDRON, {"geometry": True, "count_only": True}),
    ]:
        with pytest.raises(InputError, match=cause):
            run(command, operand, **options)


def test_the_size_of_the_geometry_is_foreseen(run, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 30, 1 << 30))

    # Its search alone would take minutes.
    words = ["build", DATA / "everyday/fashion-196-16-16-10.npz", "--geometry", "-o", "graph.h5"]
    done = subprocess.run(
        [find_program(), *words],
        cwd=tmp_path,
        preexec_fn=limit_files,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "no room for the geometry of about" in done.stderr
    assert not list(tmp_path.iterdir())

    network, options = DATA / "bench/random-3-16-16-1.npz", {"box": "-1:1", "half_spaces": True}
    size = run("build", network, **options).path.stat().st_size
    assert Program().run("estimate", network, **options)["bytes"] == pytest.approx(size, rel=0.2)
