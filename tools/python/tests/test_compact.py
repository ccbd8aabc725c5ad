"""Compact graphs and `stats`, against the graphs that were computed in rationals and SciPy."""

import re
import resource
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

from dualgraph import InputError, Program, ProgramError, open_result
from dualgraph.plot import draw
from dualgraph.program import find_program

DATA = Path(__file__).parents[3] / "tests/data"
LARGE = DATA / "everyday/fashion-196-16-16-10.npz"
NAMES = sorted(path.stem for path in DATA.glob("exact/*.npz"))


def known(name):
    """The options of its build, its sign vectors and its edges."""
    lines = (DATA / f"exact/{name}.graph.txt").read_text().splitlines()
    box = re.search(r"\S+:\S+", lines[0])
    signs = np.array([list(x) for x in lines if re.fullmatch("[01]+", x)]) == "1"
    pairs = np.array([x.split() for x in lines if re.fullmatch(r"\d+ \d+", x)], int)
    return {"box": box and box[0]}, signs, pairs


def built(folder, name, **options):
    output = folder / f"{len(list(folder.iterdir()))}.h5"
    network = DATA / f"exact/{name}.npz"
    Program().run("build", network, output=output, **known(name)[0], **options)
    return open_result(output)


def assert_same_datasets(one, other):
    assert one.shapes() == other.shapes()
    for name in one.shapes():
        assert one[name].dtype == other[name].dtype, name
        assert np.array_equal(one[name], other[name], equal_nan=True), name


@pytest.mark.parametrize("name", NAMES)
def test_the_file_and_its_stats_are_those_of_the_known_graph(name, tmp_path):
    _, signs, pairs = known(name)
    graph = built(tmp_path, name, compact=True, threads=3)
    changed = signs[pairs[:, 0]] ^ signs[pairs[:, 1]]
    is_flip = changed.sum(axis=1) == 1
    facets = np.zeros_like(signs)
    facets[pairs[is_flip].T, changed[is_flip].argmax(axis=1)] = True
    assert graph.format == "dualgraph-compact"
    assert np.array_equal(graph.sign_vectors(), signs)
    assert np.array_equal(graph["regions/facets"], np.packbits(facets, axis=1))
    assert np.array_equal(graph["edges/jumps"], pairs[~is_flip])
    assert np.array_equal(graph.pairs(), pairs)
    assert np.array_equal(graph.table("edges")["neuron"], changed.argmax(axis=1))
    degrees = np.bincount(pairs.ravel())
    assert np.array_equal(graph.degrees(), degrees)

    matrix = sparse.csr_matrix((np.ones(len(pairs)), pairs.T), (len(signs), len(signs)))
    diameter = csgraph.shortest_path(matrix, directed=False, unweighted=True).max()
    stats = Program().run("stats", graph.path, threads=3)
    assert (stats["diameter_lower"], stats["diameter_upper"]) == (diameter, diameter)
    assert stats["complete"]
    assert stats["degrees"] == np.bincount(degrees).tolist()
    assert stats["degree_deviation"] == pytest.approx(degrees.std())
    assert stats["cuts"] == {
        "edges": changed.sum(axis=0).tolist(),
        "active": signs.sum(axis=0).tolist(),
        "inactive": (~signs).sum(axis=0).tolist(),
    }

    hurried = Program().run("stats", graph.path, time_limit=1e-9)
    assert hurried["diameter_lower"] <= diameter <= hurried["diameter_upper"]
    assert hurried["diameter_upper"] <= 2 * hurried["diameter_lower"]
    assert hurried["complete"] == (hurried["diameter_lower"] == hurried["diameter_upper"])


@pytest.mark.parametrize("edges", ["exact", "hamming", "none"])
def test_export_turns_each_form_into_the_other(edges, tmp_path):
    options = {"edges": edges, "witnesses": True, "measures": True}
    plain = built(tmp_path, "decimals", **options)
    compact = built(tmp_path, "decimals", compact=True, **options)
    for source, expected in ((plain, compact), (compact, plain)):
        Program().run("export", source.path, output=tmp_path / "other.h5")
        assert_same_datasets(open_result(tmp_path / "other.h5"), expected)
        assert Program().run("verify", tmp_path / "other.h5")["edge_mode"] == edges


def test_text_exports_and_figures_take_both_forms(tmp_path):
    graphs = [built(tmp_path, "copied-negated-dead", compact=x) for x in (False, True)]
    for ending in ("csv", "mtx", "graphml"):
        outputs = [graph.path.with_suffix(f".{ending}") for graph in graphs]
        for graph, output in zip(graphs, outputs, strict=True):
            Program().run("export", graph.path, output=output)
        assert outputs[0].read_text() == outputs[1].read_text()
    assert draw([graph.path for graph in graphs]).axes
    assert graphs[0].to_networkx().edges.items() == graphs[1].to_networkx().edges.items()


@pytest.mark.parametrize("name", ["/regions/mine", "/network/0/mine"])
def test_export_refuses_to_lose_a_dataset(name, tmp_path):
    graph = built(tmp_path, "decimals")
    with h5py.File(graph.path, "r+") as file:
        file[name] = np.zeros(graph.regions)
    with pytest.raises(InputError, match=f"{name}, which a conversion would lose"):
        Program().run("export", graph.path, output=tmp_path / "other.h5")


def altered(graph, change):
    """A copy without checksums. `change` edits the facets, and returns the jumps and the count."""
    path = shutil.copy(graph.path, graph.path.with_name("altered.h5"))
    facets = np.unpackbits(graph["regions/facets"], axis=1)
    jumps, count = change(facets, graph["edges/jumps"], graph.edges)
    with h5py.File(path, "r+") as file:
        del file["regions/facets"], file["edges/jumps"]
        file["regions/facets"] = np.packbits(facets, axis=1)
        file["edges/jumps"] = jumps
        file["edges"].attrs["count"] = count
    return path


def test_damage_is_refused(tmp_path):
    graph = built(tmp_path, "decimals", compact=True)
    edges, signs = graph.table("edges"), graph.sign_vectors()
    flip = np.argmax((signs[edges["u"]] ^ signs[edges["v"]]).sum(axis=1) == 1)
    u, v, neuron = (edges[column][flip] for column in ("u", "v", "neuron"))
    others = np.unpackbits(graph["regions/facets"], axis=1, count=signs.shape[1])[u] == 0
    no_facet = np.flatnonzero(others & (signs[u] == signs[u, neuron]))[0]

    def one_end_only(facets, jumps, count):
        facets[v, neuron] = 0
        return jumps, count

    def moved_end(facets, jumps, count):
        facets[u, [neuron, no_facet]] = 0, 1
        return jumps, count

    def flip_as_jump(facets, jumps, count):
        facets[[u, v], neuron] = 0
        return np.unique(np.vstack([jumps, [u, v]]), axis=0), count

    def no_flip(facets, jumps, count):
        facets[[u, v], neuron] = 0
        return jumps, count - 1

    def no_jump(_, jumps, count):
        return jumps[1:], count - 1

    for change, fault in (
        (one_end_only, "facets lead to later regions"),
        (moved_end, "lists a facet at neuron"),
        (flip_as_jump, "flips only one bit"),
        (no_flip, "an edge is missing"),
        (no_jump, "an edge is missing"),
    ):
        path = altered(graph, change)
        with pytest.raises(ProgramError, match=fault):
            Program().run("verify", path)
        if fault != "an edge is missing":
            with pytest.raises(InputError, match="is damaged"):
                Program().run("stats", path)
            with pytest.raises(InputError, match="is damaged"):
                open_result(path).pairs()


def test_build_suggests_the_form_that_fits(tmp_path):
    def errors(limit, *options):
        network = DATA / "bench/emnist-196-8-8-15.npz"
        return subprocess.run(
            [find_program(), "build", network, "-q", "-o", tmp_path / "graph.h5", *options],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
            capture_output=True,
            text=True,
        ).stderr

    assert "with --compact it would fit" in errors(300_000)
    assert errors(300_000, "--compact") == ""
    assert "ulimit" in errors(100_000)
    assert "--compact" not in errors(100_000)


def test_a_long_build_suggests_it_while_it_searches(tmp_path):
    with subprocess.Popen(
        [find_program(), "build", LARGE, "-o", tmp_path / "graph.h5", "--time-limit=60"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**9, 10**9)),
        stderr=subprocess.PIPE,
        text=True,
    ) as job:
        note = next((line for line in job.stderr if "note:" in line), "")
        job.terminate()
    assert "does not fit at present; with --compact" in note


def test_estimate_advises_several_ranks_for_a_large_graph():
    guess = Program().run("estimate", LARGE, compact=True, population=400)
    assert guess["bytes"] == pytest.approx(8 * guess["regions"], 0.001)
    assert guess["bytes"] < guess["build_memory"] < guess["analysis_memory"]
    assert guess["build_memory"] / guess["advice"]["ranks"] <= 2e9 < guess["build_memory"]


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"edges": "hamming"}, {"edges": "none"}, {"measures": True, "witnesses": True}]
)
def test_estimate_gives_the_size_of_each_kind_of_file(options, compact, tmp_path):
    options = options | {"box": "-1:1", "compact": compact}
    network = DATA / "bench/random-3-16-16-1.npz"
    guess = Program().run("estimate", network, **options)
    Program().run("build", network, output=tmp_path / "graph.h5", **options)
    assert guess["bytes"] == pytest.approx((tmp_path / "graph.h5").stat().st_size, 0.01, 12_000)
    assert (guess["analysis_memory"] is None) == ("edges" in options)
    assert guess["advice"] == {"ranks": 1, "shards": 1}
