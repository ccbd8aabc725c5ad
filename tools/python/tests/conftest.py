import itertools
import os
import shutil
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import pytest

# Before NumPy and PyTorch start their threads, which only slow down such small jobs.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["MPLBACKEND"] = "agg"

import numpy as np

from dualgraph import Program, open_result


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[3]


@pytest.fixture
def torch():
    """PyTorch, seeded. Some releases do not package it, and a test that takes this then skips."""
    module = pytest.importorskip("torch")
    module.manual_seed(0)
    warnings.simplefilter("ignore", module.jit.TracerWarning)
    return module


@pytest.fixture
def nn(torch):
    return torch.nn


@pytest.fixture
def build(root, tmp_path):
    """Builds the graph of a network in tests/data/exact."""

    def graph_of(name, **options):
        output = tmp_path / f"{name}.h5"
        Program().run("build", root / f"tests/data/exact/{name}.npz", output=output, **options)
        return open_result(output)

    return graph_of


@pytest.fixture(scope="session")
def random_layers():
    def layers_of(*widths, seed=0):
        random = np.random.default_rng(seed)
        sizes = itertools.pairwise(widths)
        return [(random.normal(size=(b, a)), random.normal(size=b) / 2) for a, b in sizes]

    return layers_of


@pytest.fixture(scope="session")
def forward():
    """The outputs of such layers at some points, and whether each neuron is active."""

    def values_at(layers, x):
        signs = []
        for weights, bias in layers[:-1]:
            x = np.maximum(x @ weights.T + bias, 0)
            signs.append(x > 0)
        return x @ layers[-1][0].T + layers[-1][1], np.hstack(signs)

    return values_at


@pytest.fixture
def python(root, tmp_path):
    """Runs a script in a process of its own, and returns what it prints."""

    def output_of(script):
        environment = os.environ | {"PYTHONPATH": str(root / "tools/python")}
        words = [sys.executable, "-c", textwrap.dedent(script)]
        done = subprocess.run(
            words, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return output_of


@pytest.fixture
def refusal(capsys):
    """Runs a command that must end with status 2, and returns its one line."""

    def line_of(main, *words):
        assert main([str(word) for word in words]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return line_of


@pytest.fixture
def browser(tmp_path):
    """Opens a page, and returns its HTML after its scripts have run."""
    if not shutil.which("chromium"):
        pytest.skip("tools/setup.sh browser installs Chromium")
    words = ["chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-sync"]
    words += ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    words += [f"--user-data-dir={tmp_path}/browser", "--virtual-time-budget=5000", "--dump-dom"]
    words += ["--no-sandbox"] * (os.geteuid() == 0)

    def html_of(page):
        return subprocess.run(
            [*words, page.as_uri()], capture_output=True, text=True, timeout=120
        ).stdout

    return html_of
