import os
from pathlib import Path

import pytest

# Before NumPy and PyTorch start their threads, which only slow down such small jobs.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from dualgraph import Program, open_result


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[3]


@pytest.fixture
def build(root, tmp_path):
    """Builds the graph of a network in tests/data/exact."""

    def graph_of(name, **options):
        output = tmp_path / f"{name}.h5"
        Program().run("build", root / f"tests/data/exact/{name}.npz", output=output, **options)
        return open_result(output)

    return graph_of


@pytest.fixture
def refusal(capsys):
    """Runs a command that must end with status 2, and returns its one line."""

    def line_of(main, *words):
        assert main([str(word) for word in words]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return line_of
