"""An export is the module's function, with the module's own weights."""

from pathlib import Path

import numpy as np
import pytest

from dualgraph import InputError, Program, build_graph, export_module, open_result

# Every test here needs PyTorch, and so do the tables of modules.
torch = pytest.importorskip("torch")
nn = torch.nn

pytestmark = [
    pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore:The shape inference"),
    pytest.mark.filterwarnings("error:the export was not compared"),
]
POINT = torch.zeros(1, 2)
IMAGE = torch.zeros(1, 1, 3, 3)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


class Headed(nn.Module):
    """A small convolutional network, and then `head(its outputs, its input)`."""

    def __init__(self, head):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(1, 2, 2), nn.PReLU(), nn.Flatten(), nn.Linear(8, 3))
        self.head = head

    def forward(self, x):
        return self.head(self.body(x.float()), x)


def test_a_normalisation_is_not_folded_and_the_module_is_left_alone():
    model = nn.Sequential(nn.Conv2d(1, 2, 2), nn.BatchNorm2d(2), nn.ReLU(), nn.Dropout())
    model(torch.randn(8, 1, 3, 3))
    state = {name: x.clone() for name, x in model.state_dict().items()}
    generator = torch.get_rng_state()
    export_module(model, IMAGE, "model.onnx")
    assert all(part.training for part in model.modules())
    assert torch.equal(generator, torch.get_rng_state())
    torch.testing.assert_close(dict(model.state_dict()), state, rtol=0, atol=0)

    x = torch.randn(4, 1, 3, 3).double()
    np.save("x.npy", x.flatten(1).numpy())
    Program().run("eval", "model.onnx", "x.npy", output="y.h5")
    model[1].eps = float(np.float32(model[1].eps))  # as ONNX stores it
    expected = model.double().eval()(x).flatten(1).detach()
    np.testing.assert_allclose(open_result("y.h5")["outputs"], expected, rtol=0, atol=1e-14)


HEADS = {
    "softmax": lambda y, _: y.softmax(1),
    "rescaled tanh": lambda y, _: 2 * y.tanh() + 1,
    "joined": lambda y, _: torch.cat([y.sigmoid(), (2 * y).tanh()], 1),
    "tuple": lambda y, x: (y, x.relu()),
    "dict": lambda y, x: {"value": y, "action": x.tanh()},
    "numbered dict": lambda y, x: {"1": y, "0": x.relu()},
}


@pytest.mark.parametrize("head", HEADS)
def test_faithful_exports_pass(head):
    export_module(Headed(HEADS[head]), IMAGE, "model.onnx")
    assert Program().run("info", "model.onnx")["inputs"] == 9


class Unit(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.first = nn.Conv2d(1, 4, 1)
        self.function = function

    def forward(self, x):
        return self.function(8 * self.first(x))


UNITS = {
    "padded pooling": nn.MaxPool2d(3, 2, padding=1),
    "ceil mode": nn.MaxPool2d(2, ceil_mode=True),
    "dilated pooling": nn.MaxPool2d(2, 1, dilation=2),
    "global pooling": nn.AdaptiveMaxPool2d(1),
    "pooling in 1D": lambda y: nn.functional.max_pool1d(y.flatten(2), 4, 3),
    "relu6": nn.ReLU6(),
    "hardtanh": nn.Hardtanh(-2, 0.5),
    "hardsigmoid": nn.Hardsigmoid(),
    "abs": torch.abs,
    "upper clamp": lambda y: y.clamp(max=1),
    "clamp by tensors": lambda y: y.clamp(-torch.arange(5.0), torch.tensor([1, 2, 3, 4, np.inf])),
    "minimum": lambda y: torch.minimum(y[:, :1], y[:, 1:]),
    "maxout": lambda y: y.view(1, 2, 2, -1).max(2).values,
    "amin": lambda y: y.amin((1, 3)),
}


@pytest.mark.parametrize("name", UNITS)
def test_modules_export_as_the_same_function(name):
    module, x = Unit(UNITS[name]), torch.randn(6, 1, 1, 5, 5)
    export_module(module, x[0], "model.onnx")
    expected = torch.stack([module(point).flatten() for point in x]).detach()
    np.save("x.npy", x.flatten(1).numpy())
    Program().run("eval", "model.onnx", "x.npy", output="y.h5")
    np.testing.assert_allclose(open_result("y.h5")["outputs"], expected, atol=1e-5)


UNFAITHFUL = {
    "branch": lambda y, x: y if x.sum() >= 0 else -y,
    "small constant": lambda y, x: y + x.sum().item() / 1000,
    "before a softmax": lambda y, x: (y * (1 + x.sum().item())).softmax(1),
    "second output": lambda y, x: (y, y + x.sum().item()),
}


@pytest.mark.parametrize("head", UNFAITHFUL)
def test_another_function_is_refused(head):
    Path("model.onnx").write_text("old")
    with pytest.raises(InputError, match="another function"):
        export_module(Headed(UNFAITHFUL[head]), IMAGE, "model.onnx")
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


def test_a_divisor_of_pooling_is_refused():
    """By PyTorch 1.13 itself. Version 2.10 exports a plain average."""
    model = nn.Sequential(nn.Conv2d(1, 1, 2), nn.AvgPool2d(2, divisor_override=1))
    with pytest.raises((InputError, RuntimeError), match=r"another function|divisor_override"):
        export_module(model, IMAGE, "model.onnx")


def test_an_export_that_cannot_be_compared_is_written_with_a_warning():
    for model, program in [(nn.GELU(), None), (nn.ReLU(), "no-such-program")]:
        with pytest.warns(UserWarning, match="not compared"):
            export_module(model, POINT, "model.onnx", program=program)
        Path("model.onnx").unlink()


def test_counting_returns_no_older_graph():
    model = nn.Sequential(nn.Linear(2, 2), nn.ReLU())
    assert build_graph(model, POINT, "graph.h5", count_only=False).regions == 4
    Path("count.cfg").write_text("count-only = true\n")
    for options in ({"count_only": True}, {"config": "count.cfg"}):
        with pytest.raises(InputError, match=r"count.only"):
            build_graph(model, POINT, "graph.h5", **options)
