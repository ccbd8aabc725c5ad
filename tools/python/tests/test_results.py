import json
import sys

import h5py
import numpy as np
import pytest

from dualgraph import InputError, Program, open_result


@pytest.fixture
def quadrants(tmp_path):
    network = tmp_path / "quadrants.json"
    network.write_text(
        json.dumps({"layers": [{"weights": [[1, 0], [0, 1]]}, {"weights": [[1, 1]]}]})
    )
    Program().run("build", network, output=tmp_path / "graph.h5")
    return open_result(tmp_path / "graph.h5")


def test_four_quadrants_are_a_cycle(quadrants):
    assert quadrants.sign_vectors().tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    matrix = quadrants.to_scipy().toarray()
    assert matrix.tolist() == [[0, 1, 1, 0], [1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0]]
    graph = quadrants.to_networkx()
    assert graph.nodes[2] == {"pattern": "10"}
    assert list(graph.edges(data="neuron")) == [(0, 1, 1), (0, 2, 0), (1, 3, 0), (2, 3, 1)]
    assert {name: x.tolist() for name, x in quadrants.table().items()} == {
        "id": [0, 1, 2, 3],
        "active": [0, 1, 1, 2],
        "degree": [2, 2, 2, 2],
    }
    assert quadrants.table("edges")["v"].tolist() == [1, 2, 3, 3]


def test_any_result_opens(quadrants, tmp_path):
    np.savez(tmp_path / "data.npz", x=[[2.0, -1], [-1, 3]], y=[1, 0])
    Program().run("eval", quadrants.path, tmp_path / "data.npz", output=tmp_path / "eval.h5")
    result = open_result(tmp_path / "eval.h5")
    assert result["outputs"].tolist() == [[2], [3]]
    assert result.sign_vectors().tolist() == [[1, 0], [0, 1]]
    assert result.table()["label"].tolist() == [1, 0]


def test_missing_edges_are_not_an_empty_matrix(build):
    with pytest.raises(InputError, match="--edges none"):
        build("generic-2d", edges="none").to_scipy()


def test_a_later_format_is_refused(quadrants):
    with h5py.File(quadrants.path, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(InputError, match="version 2"):
        open_result(quadrants.path)


def test_the_programs_refusal_is_raised(build):
    with pytest.raises(InputError, match="box"):
        build("generic-2d", box="1:0")


def test_a_named_program_must_exist(monkeypatch, tmp_path):
    monkeypatch.setenv("DUALGRAPH", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="absent is not a program"):
        Program()
    assert Program(sys.executable, ranks=3).words == ["mpirun", "-n", "3", sys.executable]
