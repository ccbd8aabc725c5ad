"""The long examples of docs/python.md, against the models that they train."""

import re

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def example(root, tmp_path, monkeypatch):
    """Runs a section's training and its example, and returns their variables."""
    monkeypatch.chdir(tmp_path)

    def variables_of(title):
        sections = (root / "docs/python.md").read_text().split("\n## Example: ")
        (section,) = (text for text in sections if text.startswith(title))
        training, code = re.findall(r"^```python\n(.*?)^```", section, re.MULTILINE | re.DOTALL)
        assert "dualgraph" not in training
        assert len(code.splitlines()) <= 15
        exec(training + code, names := {})
        return names

    return variables_of


def test_two_moons(example, torch):
    names = example("two moons")
    graphs = names["graphs"]
    assert len({graph.regions for graph in graphs}) > 5
    assert names["left"].lines[0].get_ydata().tolist() == [graph.regions for graph in graphs]
    x = torch.tensor(names["x"])
    signs = torch.cat([names["model"].double()[:end](x) > 0 for end in (1, 3)], dim=1)
    assert np.array_equal(graphs[-1].sign_vectors()[graphs[-1].locate(x)], signs)
    with Image.open("moons.gif") as animation, Image.open("moons.png") as figure:
        assert animation.n_frames == 50
        assert figure.width > figure.height


def test_iris(example, capsys):
    names = example("iris")
    pipeline, test, table = names["pipeline"], names["test"], names["table"]
    x = test.drop(columns="species")
    logits = (
        np.einsum("nmd,nd->nm", names["weights"][names["ids"]], x) + names["bias"][names["ids"]]
    )
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    assert shares == pytest.approx(pipeline.predict_proba(x))
    assert table.test.correct == (pipeline.predict(x) == test["species"]).sum()
    assert "wrong to true" in capsys.readouterr().out


@pytest.mark.usefixtures("torch")
def test_a_cnn(example):
    names = example("a slice")
    shown = [text.get_text() for text in names["axes"].get_legend().get_texts()]
    classes = names["model"](names["corners"]).argmax(dim=1).tolist()
    assert len(set(classes)) == 3
    assert {f"Class {x}" for x in classes} < set(shown)
