"""--lowest-wins must give what the same network gives with its outputs negated."""

from pathlib import Path

import numpy as np
import pytest

from dualgraph import Program, open_result
from dualgraph.plot import PlotOptions, draw


@pytest.fixture(params=[1, 4], ids=["one output", "four outputs"])
def outputs(request, tmp_path, monkeypatch):
    """Writes both networks, their graphs and data, and returns the first one's outputs there."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(1)
    first, bias, last = (random.normal(size=x) for x in [(7, 2), 7, (request.param, 7)])
    x = random.uniform(-2, 2, (200, 2))
    values = (x @ first.T + bias).clip(0) @ last.T
    shift = -values.mean(axis=0)
    np.savez("data.npz", x=x, y=random.integers(max(request.param, 2), size=200))
    for name, sign in [("net", 1), ("negated", -1)]:
        np.savez(name, W1=first, b1=bias, W2=sign * last, b2=sign * shift)
        Program().run("build", f"{name}.npz", box="-2:2", output=f"{name}.h5")
    return values + shift


def test_eval_keeps_the_outputs_and_takes_the_first_of_the_smallest(outputs):
    report = Program().run("eval", "net.npz", "data.npz", lowest_wins=True, output="out.h5")
    result = open_result("out.h5")
    assert np.allclose(result["outputs"], outputs)
    expected = outputs.argmin(axis=1) if outputs.shape[1] > 1 else outputs[:, 0] < 0
    assert np.array_equal(result["predicted"], expected)
    assert (report["lowest_wins"], result.attrs["lowest_wins"]) == (True, 1)


@pytest.mark.usefixtures("outputs")
def test_analyses_are_those_of_the_negated_network():
    sets = {"train": "data.npz", "test": "data.npz"}
    for command, options in [("boundary", {}), ("generalization", sets)]:
        Program().run(command, "net.h5", lowest_wins=True, output="low.h5", **options)
        Program().run(command, "negated.h5", output="high.h5", **options)
        low, high = open_result("low.h5"), open_result("high.h5")
        assert (low.attrs["lowest_wins"], high.attrs["lowest_wins"]) == (1, 0)
        for name in high.shapes():
            assert np.array_equal(low[name], high[name]), name
    low = Program().run("audit", "net.h5", lowest_wins=True, pairs=0, **sets)
    assert low["data_pairs"] == Program().run("audit", "negated.h5", pairs=0, **sets)["data_pairs"]


@pytest.mark.parametrize("outputs", [4], indirect=True)
@pytest.mark.usefixtures("outputs")
def test_the_figure_has_the_boundary_of_the_negated_network():
    def lines(name, lowest_wins):
        options = PlotOptions(boundary=True, lowest_wins=lowest_wins)
        contours = draw([Path(name)], options).axes[0].collections[4:]
        return np.concatenate([path.vertices for x in contours for path in x.get_paths()]).tolist()

    assert lines("net.h5", True) == lines("negated.h5", False) != lines("net.h5", False)
