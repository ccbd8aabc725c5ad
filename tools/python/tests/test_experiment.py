import gzip
import json
import struct

import numpy as np
import pytest

from dualgraph import InputError, Program, open_result
from dualgraph.experiment import data
from dualgraph.experiment.command import main
from dualgraph.experiment.settings import read_settings


@pytest.fixture
def training(torch):
    from dualgraph.experiment import training

    return training


def write_idx(path, array):
    header = bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape)
    path.write_bytes(gzip.compress(header + array.astype(np.uint8).tobytes()))


def run(config, folder, settings, *words):
    overrides = [f"--set={setting}" for setting in settings]
    assert main([str(word) for word in (config, "-o", folder, *overrides, *words)]) == 0


def test_every_config_is_valid(root):
    found = {path.stem: read_settings(path) for path in (root / "config").glob("*.ini")}
    assert found["emnist"].classes == tuple(range(10, 25))
    assert found["emnist"].hidden == found["fashion-mnist"].hidden == ((11, 11),) * 3
    assert (len(found["cifar10"].channels), len(found["cifar10"].hidden[0])) == (5, 2)


def test_the_papers_initialisation(training):
    layer = training.classifier([50], [4000], 2)[1]
    assert layer.weight.var().item() == pytest.approx(2 / 50, rel=0.02)
    assert layer.bias.var().item() == pytest.approx(1e-6, rel=0.1)


def test_training_depends_only_on_the_seed(training, torch):
    x, y = data.two_spirals(50, np.random.default_rng(0))

    def weights(seed):
        model = training.classifier([2], [4], 2, seed=seed)
        assert list(training.train(model, x, y, 2, batch=16, seed=seed)) == [0, 1, 2]
        return model[1].weight

    assert torch.equal(weights(1), weights(1))
    assert not torch.equal(weights(1), weights(2))


def test_emnist_is_prepared_as_the_program_prepares_it(root, tmp_path):
    random = np.random.default_rng(0)
    for part in ("train", "test"):
        images = tmp_path / f"emnist-balanced-{part}-images-idx3-ubyte.gz"
        write_idx(images, random.integers(256, size=(12, 4, 4)))
        write_idx(tmp_path / f"emnist-balanced-{part}-labels-idx1-ubyte.gz", np.arange(12) % 3)
    changes = ["classes=2,0", "train_per_class=3", "test_per_class=2", "mean=0.5", "std=0.25"]
    settings = read_settings(root / "config/emnist.ini", changes)
    _, test = data.load(settings, tmp_path)

    np.savez(tmp_path / "identity.npz", W1=np.eye(4), b1=np.full(4, 9), W2=np.eye(4), b2=[-9] * 4)
    options = {"classes": "2,0", "per_class": 2, "shrink": 2, "scale": "1/255"}
    options |= {"mean": 0.5, "std": 0.25, "transpose": True, "output": tmp_path / "eval.h5"}
    Program().run("eval", tmp_path / "identity.npz", images, **options)
    expected = open_result(tmp_path / "eval.h5")
    assert np.allclose(data.prepare(test.x, settings).reshape(4, 4), expected["outputs"], atol=1e-6)
    assert np.array_equal(test.y, expected["label"])

    images.write_bytes(images.read_bytes()[:-20])
    with pytest.raises(InputError, match="cannot read"):
        data.load(settings, tmp_path)


def test_bad_input_gets_one_line(root, tmp_path, refusal):
    spirals, emnist = root / "config/spirals.ini", root / "config/emnist.ini"
    for cause, *words in [
        ("cannot read", tmp_path / "absent.ini"),
        ("no section", root / "tools/packages.txt"),
        ("not a setting", spirals, "--set", "colour=red"),
        ("whole number", spirals, "--set", "hidden=5,0"),
        ("above 0", spirals, "--set", "learning_rate=-1"),
        ("snapshots", spirals, "--set", "epochs=5"),
        ("cannot shrink", spirals, "--set", "shrink=2"),
        ("not a step", spirals, "--steps", "dance"),
        ("earlier step", spirals, "--steps", "tables"),
        ("--data", emnist),
        ("emnist-balanced-train-images", emnist, "--data", tmp_path),
    ]:
        assert cause in refusal(main, "-o", tmp_path, *words)


@pytest.mark.usefixtures("torch")
def test_spirals_from_data_to_tables_and_figures(root, tmp_path, capsys):
    settings = ["hidden=12,12", "epochs=200", "snapshots=0,200", "pairs=50"]
    run(root / "config/spirals.ini", tmp_path, settings)
    graph = open_result(tmp_path / "network-1.h5")
    assert f"| 1 | {graph.regions} | {graph.edges} |" in capsys.readouterr().out
    assert np.array_equal(open_result(tmp_path / "epoch-200.h5").pairs(), graph.pairs())
    assert open_result(tmp_path / "network-1.generalization.h5").correct().mean() > 0.9
    figures = {path.stem for path in tmp_path.glob("*.png")}
    assert figures == {"regions", "degrees", "epochs", "generalization"}


@pytest.mark.usefixtures("torch")
def test_a_cnn_on_cifar_files(root, tmp_path):
    records = np.random.default_rng(0).integers(256, size=(6, 4, 3073), dtype=np.uint8)
    records[:, :, 0] = [0, 1, 2, 1]
    names = [*(f"data_batch_{i}" for i in range(1, 6)), "test_batch"]
    for name, batch in zip(names, records, strict=True):
        batch.tofile(tmp_path / f"{name}.bin")
    settings = ["channels=2,2,2,2,2", "hidden=4,4", "epochs=1"]
    run(root / "config/cifar10.ini", tmp_path, settings, "--data", tmp_path)
    result = open_result(tmp_path / "network-1.generalization.h5")
    assert result.metrics() == ["hamming", "euclidean"]
    assert result.table()["label"].tolist() == [0, 1, 2, 1]
    report = json.loads((tmp_path / "network-1.generalization.json").read_text())
    assert report["train"]["points"] == 20
    last_row = (tmp_path / "tables.md").read_text().split("Label-free AUC")[1].splitlines()[-1]
    assert last_row.split(" | ")[3] == f"{result.auc('margin'):.3f}".replace("nan", "none")
