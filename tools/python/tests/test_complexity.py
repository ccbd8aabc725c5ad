"""The counts around points must be those of `build` on the stored flats."""

import json
from pathlib import Path

import numpy as np
import pytest

from dualgraph import Program, open_result
from dualgraph.plot import draw

RANDOM = np.random.default_rng(0)
LAYERS = [
    {"weights": RANDOM.normal(size=(12, 5)).tolist(), "activation": "maxout", "pieces": 3},
    {"weights": RANDOM.normal(size=(6, 4)).tolist(), "activation": "hardtanh"},
    {"weights": RANDOM.normal(size=(2, 6)).tolist()},
]
TRAIN, TEST = RANDOM.normal(size=(6, 5)), RANDOM.normal(size=(3, 5))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("network.json").write_text(json.dumps({"layers": LAYERS}))
    np.savez("data.npz", x_train=TRAIN, x_test=TEST, y_train=["cat"] * 6)


def complexity(output="out.h5", **options):
    options = {"around": "data.npz", "test": "data.npz", "radius": 0.75} | options
    return Program().run("complexity", "network.json", output=output, **options)


def regions_by_build(point, directions):
    flat = {"weights": directions.T.tolist(), "bias": point.tolist(), "activation": "linear"}
    Path("flat.json").write_text(json.dumps({"layers": [flat, *LAYERS]}))
    return Program().run("build", "flat.json", box="-0.75:0.75", count_only=True)["regions"]


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_counts_and_their_summary(dimensions):
    report = complexity(dimensions=dimensions)
    result = open_result("out.h5")
    for name, group, points in [("around", "", TRAIN), ("test", "test/", TEST)]:
        directions, regions = result[group + "directions"], result[group + "regions"]
        assert directions.shape == (len(points), dimensions, 5)
        assert np.allclose(directions @ directions.swapaxes(1, 2), np.eye(dimensions))
        assert regions.tolist() == list(map(regions_by_build, points, directions))
        keys = ["least", "lower_quartile", "median", "upper_quartile", "most"]
        expected = dict(zip(keys, np.quantile(regions, np.arange(5) / 4), strict=True))
        expected |= {"points": len(points), "mean": regions.mean(), "deviation": regions.std()}
        assert report[name] == pytest.approx(expected)
    labels = [text.get_text() for text in draw(["out.h5"]).axes[0].get_legend().get_texts()]
    assert labels[1] == f"Test: median {report['test']['median']:g}"


def test_a_flat_depends_only_on_the_seed_and_the_row():
    complexity("all.h5")
    complexity("some.h5", around_rows="4,1", threads=3)
    complexity("other.h5", seed=1)
    whole, some, other = (open_result(f"{name}.h5") for name in ("all", "some", "other"))
    for name in ("directions", "regions", "row"):
        assert np.array_equal(some[name], whole[name][[4, 1]])
    assert not np.isclose(other["directions"], whole["directions"]).any()


def test_no_points():
    np.save("none.npy", np.empty((0, 5)))
    report = complexity(around="none.npy", test=None)
    assert (report["around"]["points"], report["around"]["median"]) == (0, None)
    assert open_result("out.h5")["directions"].shape == (0, 2, 5)
    assert draw(["out.h5"]).axes
