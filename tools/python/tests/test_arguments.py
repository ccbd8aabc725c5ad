"""What Python's users give: boxes, arrays, data frames, labels, and things of the wrong type."""

import numpy as np
import pandas as pd
import pytest

from dualgraph import ArgumentError, Graph, InputError, Network

LOWER, UPPER = np.array([-2.0, 0]), np.array([1.0, 3])
# The class is 0 where the first input is the larger, and otherwise 1.
LARGER = [(np.eye(2), np.full(2, 9)), (np.eye(2), np.zeros(2))]


@pytest.fixture
def network():
    return Network.from_arrays(LARGER)


@pytest.mark.parametrize(
    "box",
    [
        (LOWER, UPPER),
        [LOWER, UPPER],
        ([-2, 0], [1, 3]),
        (pd.Series(LOWER), UPPER),
        [(-2, 1), (0, 3)],
        ((-2, 1), (0, 3)),
        [[-2, 1], [0, 3]],
        np.column_stack([LOWER, UPPER]),
        "-2:1,0:3",
    ],
    ids=repr,
)
def test_the_forms_of_a_box(network, box):
    assert network.graph(box=box).domain == "[-2, 1] x [0, 3]"


def test_a_box_that_could_mean_another_gets_a_note(network, capsys):
    for box in [(LOWER, UPPER), [(-2, 1), (0, 3)], [[0, 1], [0, 1]], [[5, 6], [0, 1]]]:
        network.graph(box=box)
    assert capsys.readouterr().err == ""
    network.graph(box=np.array([[0, 10], [11, 20]]))
    assert "intervals (0.0, 10.0) and (11.0, 20.0)" in capsys.readouterr().err
    network.graph(box=[LOWER, UPPER])
    assert "intervals (-2.0, 1.0) and (0.0, 3.0)" in capsys.readouterr().err


def test_a_series_goes_by_its_names(network):
    frame = pd.DataFrame({"v": [0, 3], "u": [-2, 1]})
    network.features = frame.columns[::-1]
    for box in [(frame.min(), frame.max()), frame.agg(["min", "max"])]:
        assert network.graph(box=box).domain == "[-2, 1] x [0, 3]"
    rows = [frame.iloc[0], frame.iloc[1]]
    assert network.eval(rows)["outputs"].tolist() == [[7, 9], [10, 12]]
    assert network.graph(slice=rows)["slice/points"].tolist() == [[-2, 0], [1, 3]]
    with pytest.raises(InputError, match="lacks the values"):
        network.graph(box=(pd.Series({"u": 0, "w": 0}), 1))


def test_labels_that_are_no_classes(network, capsys):
    assert network.graph().locate((np.eye(2), ["one kind"] * 2)).tolist() == [3, 3]
    assert network.eval((np.eye(2), [0.25, 7])).accuracy is None
    assert "no classes" in capsys.readouterr().err


def test_boxes_and_half_spaces_in_three_inputs(random_layers):
    network = Network.from_arrays(random_layers(3, 4, 1))
    for box in [(0, 1), np.array([0, 1]), (0, [1, 1, 1]), [(0, 1)] * 3, np.eye(2)[[1, 1, 1]]]:
        graph = network.graph(box=box, domain=([[1, 1, 1]], [1]))
        assert graph.measures()["volume"].sum() == pytest.approx(1 / 6)
    assert graph.network.graph().domain == graph.domain


def test_arrays_of_any_layout_and_type(network):
    x = np.arange(12).reshape(2, 6).T[::2]
    forms = [x, x.astype(">f4"), x.tolist(), x.astype(object), pd.DataFrame(x).convert_dtypes()]
    for form in [*forms, tuple(map(tuple, x))]:
        assert np.array_equal(network.eval(form)["outputs"], x + 9)
    assert network.eval(np.empty((0, 2)))["outputs"].shape == (0, 2)


def test_string_labels_and_shuffled_columns(network, capsys):
    train = pd.DataFrame({"u": [2, 0], "kind": ["ant", "bee"], "v": [1, 3]})
    test = pd.DataFrame({"v": [0, 0], "u": [5, 4], "kind": ["ant", "ant"]})
    result = network.generalization(train, test, labels="kind")
    assert (result.train.correct, result.test.correct) == (2, 2)
    assert "['ant', 'bee']" in capsys.readouterr().err

    backwards = pd.Categorical(train["kind"], ["bee", "ant"])
    assert network.eval((train[["u", "v"]], backwards)).correct == 0
    with pytest.raises(InputError, match="set its `classes`"):
        network.eval(test, labels="kind")
    named = Network.from_arrays(LARGER, classes=["bee", "ant"]).graph()
    assert named.occupancy(train, labels="kind")["occupancy/label_counts"].tolist() == [[1, 1]]
    assert named.network.eval(test, labels="kind").correct == 2
    with pytest.raises(InputError, match="the label 'cat'"):
        named.occupancy(([[0, 0]], ["cat"]))


def test_tensors_are_arrays_but_a_network_is_no_module(network, torch):
    assert network.graph(box=(LOWER, torch.tensor(UPPER))).domain == "[-2, 1] x [0, 3]"
    x = np.arange(12.0).reshape(2, 6).T[::2]
    assert np.array_equal(network.eval(torch.tensor(x, requires_grad=True))["outputs"], x + 9)
    with pytest.raises(ArgumentError, match=r"`model` needs a torch\.nn\.Module"):
        Network.from_torch(network, [[0, 0]])


def test_an_image_with_its_channels_last_is_refused(nn):
    module = nn.Sequential(nn.Conv2d(3, 1, 2), nn.ReLU(), nn.Flatten())
    network = Network.from_torch(module, np.zeros((1, 3, 2, 4)))
    for shape in [(5, 3, 2, 4), (5, 24)]:
        assert network.eval(np.ones(shape)).points == 5
    with pytest.raises(InputError, match=r"needs the shape \(.*3, 2, 4\)"):
        network.eval(np.ones((5, 2, 4, 3)))


WRONG_TYPES = {
    "`box` needs (lower, upper)": lambda n: n.graph(box=3),
    "for each input, not (0, 1, 2)": lambda n: n.graph(box=(0, 1, 2)),
    "`domain` needs (A, b)": lambda n: n.graph(domain=np.eye(2)),
    "`threads` needs an int from 0 up, not '2'": lambda n: n.graph(threads="2"),
    "`radius` needs an int from 0 up, not 1.5": lambda n: n.explore([0, 0], 1.5),
    "`radius` needs an int from 0 up, not -1": lambda n: n.explore([0, 0], -1),
    "`radius` needs a finite number above 0, not [1]": lambda n: n.complexity([0, 0], [1]),
    "`compact` needs a bool, not 'yes'": lambda n: n.graph(compact="yes"),
    "`edges` must be one of exact, hamming, none": lambda n: n.graph(edges=False),
    "`output` needs a string": lambda n: n.graph(output="a\0b"),
    "`shard` needs two ints": lambda n: n.graph(shard=(1, 2, 3)),
    "`slice` needs an array": lambda n: n.graph(slice={}),
    "`data` needs an array or a data frame": lambda n: n.eval({"x": [1, 2]}),
    "not [[1, 2], [3]]": lambda n: n.eval([[1, 2], [3]]),
    "not a ndarray": lambda n: n.eval(np.ones((1, 2), complex)),
    "`data['b']` needs numbers": lambda n: n.eval(pd.DataFrame({"a": [1], "b": ["1"]})),
    "all ints or all strings, not nan": lambda n: n.eval((np.eye(2), [1, np.nan])),
    "all ints or all strings, not None": lambda n: n.eval((np.eye(2), ["a", None])),
    "`to_regions` needs a sequence of ints": lambda n: n.graph().distance([0, 0], to_regions=[0.5]),
    "`layers` needs a list with (weights": lambda n: Network.from_arrays([np.eye(2)]),
    "`model` needs an MLPClassifier": lambda n: Network.from_sklearn("model.pkl"),
    "`path` needs a str or a Path": lambda n: Network.read(3),
    "`shards` needs a list of results": lambda n: Graph.merge("0.h5"),
    "`classes` needs a sequence": lambda n: Network.from_arrays(LARGER, classes=2),
}


@pytest.mark.parametrize("message", WRONG_TYPES)
def test_a_wrong_argument_names_the_type_that_was_expected(network, message):
    with pytest.raises(ArgumentError) as refusal:
        WRONG_TYPES[message](network)
    assert message in str(refusal.value)


WRONG_VALUES = {
    "the box is empty": lambda n: n.graph(box=(1, np.nan)),
    "the box has 3 intervals": lambda n: n.graph(box=[(0, 1)] * 3),
    "has 3 coefficients": lambda n: n.graph(domain=([[0, 0, 1]], [0])),
    "`data`: value 1 of row 0 is nan": lambda n: n.eval(np.ma.masked_equal([[1, 2]], 2)),
    r"`data` has the shape \(2, 3\)": lambda n: n.eval(np.ones((2, 3))),
    "3 labels for 2 points": lambda n: n.eval((np.eye(2), [0, 1, 1])),
    "no column 'y'": lambda n: n.eval(pd.DataFrame(np.eye(2)), labels="y"),
    "`labels` names a column": lambda n: n.eval(np.eye(2), labels=[0, 1]),
    r"not the shapes \(2, 3\) and \(3,\)": lambda n: Network.from_arrays(
        [(np.ones((2, 3)), [0] * 3)]
    ),
    "affine 2": lambda n: Network.from_arrays([LARGER[0], (np.eye(3), np.zeros(3))]),
}


@pytest.mark.parametrize("message", WRONG_VALUES)
def test_a_wrong_value_is_refused(network, message):
    with pytest.raises(InputError, match=message):
        WRONG_VALUES[message](network)
