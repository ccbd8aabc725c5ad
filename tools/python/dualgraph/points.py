"""Data sets: arrays, tensors and data frames, with labels of any kind."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dualgraph.aliases import Array, Floats
from dualgraph.arrays import as_array, by_features, floats, is_frame, refuse_type
from dualgraph.engine import builtin, note
from dualgraph.errors import ArgumentError, InputError

EXPECTED = "an array or a data frame of numbers, or (points, labels)"


class Layout(NamedTuple):
    """A network's inputs and outputs, to which data must fit. Without a network, all are None."""

    shape: Sequence[int] | None = None
    outputs: int | None = None
    classes: Sequence[Hashable] | None = None
    features: Sequence[str] | None = None

    @property
    def class_count(self) -> int | None:
        """One output stands for two classes."""
        return self.outputs and max(self.outputs, 2)

    def class_names(self) -> list[Hashable] | None:
        if self.classes is None:
            return None
        if isinstance(self.classes, str | set) or not np.iterable(self.classes):
            refuse_type("classes", "a sequence with the label of each class", self.classes)
        names = [x.item() if isinstance(x, np.generic) else x for x in self.classes]
        if not len(names) == len(set(names)) == self.class_count:
            raise InputError(f"`classes` needs {self.class_count} different labels, not {names}")
        return names


class DataSet(NamedTuple):
    x: Floats  # [points, inputs]
    y: Array | None  # the numbers of the classes


def split_labels(name: str, data: Any, column: Hashable, layout: Layout) -> tuple[Any, Any]:
    """The points, and their labels or None."""
    if is_frame(data) and column is not None:
        if column not in list(data.columns):
            raise InputError(f"`{name}` has no column {column!r} for `labels`")
        return data[[x for x in data.columns if x != column]], data[column]
    if isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], tuple):
        # Otherwise the tuple is one point of two inputs, or two points.
        x, y = (np.shape(part if is_frame(part) else as_array(part)) for part in data)
        has_one_input = math.prod(layout.shape or [0]) == 1
        if len(x) > 0 and y[1:] in ((), (1,)) and (has_one_input or (len(x) > 1 and x != y)):
            return data[0], data[1]
    return data, None


def columns_of(name: str, frame: Any, features: Sequence[str] | None) -> Floats:
    """The columns that `features` names, in that order, or else all columns."""
    present = list(frame.columns)
    wanted = present if features is None else list(features)
    if missing := [x for x in wanted if x not in present]:
        raise InputError(f"`{name}` lacks the columns {missing}")
    if not wanted or any(present.count(x) > 1 for x in wanted):
        raise InputError(f"`{name}` needs columns with different names, not {present}")
    expected = "numbers, unless `labels` names it as the labels"
    return np.column_stack([floats(f"{name}[{x!r}]", frame[x], expected) for x in wanted])


def long_axes(shape: Sequence[int]) -> list[int]:
    return [extent for extent in shape if extent != 1]


def rows_of(name: str, array: Floats, shape: Sequence[int] | None) -> Floats:
    """A row for each point. One point needs no axis for that."""
    if shape is None:
        shape = array.shape[1:]
    inputs = math.prod(shape)
    for point in (array.shape[1:], array.shape):
        # An image with its channels on another axis would put each value on the wrong input.
        axes = long_axes(point), long_axes(shape)
        if math.prod(point) == inputs and (axes[0] == axes[1] or min(map(len, axes)) < 2):
            return array.reshape(-1, inputs)
    raise InputError(
        f"`{name}` has the shape {array.shape}, but a point needs the shape {tuple(shape)}"
    )


def label_column(name: str, labels: Any) -> Array:
    column = as_array(labels)
    if column.ndim == 0 or column.shape[1:] not in ((), (1,)):
        refuse_type(name, "one label for each point", labels)
    if column.dtype.kind == "O":
        return np.array([builtin(x) for x in column.flat], object)
    return column.ravel()


def are_whole(labels: Array) -> bool:
    return all(
        isinstance(x, int | float) and abs(x) < 2**53 and x % 1 == 0 for x in labels.tolist()
    )


def are_targets(name: str, labels: Any) -> bool:
    """Whether the labels are fractional numbers, as the targets of a regression are."""
    column = label_column(name, labels)
    return column.dtype.kind == "f" and bool(np.isfinite(column).all()) and not are_whole(column)


def assumed_classes(labels: Mapping[str, Any], layout: Layout) -> list[Hashable] | None:
    """For a network that names none: a categorical column's own order, or else the sorted one."""
    columns = [label_column(name, y) for name, y in labels.items()]
    if all(map(are_whole, columns)):
        return None
    found = {label for column in columns for label in column.tolist()}
    if others := [x for x in found if not isinstance(x, str | bytes)]:
        odd = next((x for x in others if not are_whole(np.array([x]))), others[0])
        refuse_type(next(iter(labels)), "labels that are all ints or all strings", odd)
    categories = getattr(getattr(next(iter(labels.values())), "dtype", None), "categories", None)
    names = sorted(found) if categories is None else list(categories)
    if layout.class_count not in (None, len(names)):
        raise InputError(
            f"the labels {names} do not tell which of the network's {layout.class_count} classes "
            "is which; set its `classes`"
        )
    if layout.class_count:
        note(f"the classes are taken to be {names}, in that order; `classes` sets another")
    return names


def class_numbers(name: str, labels: Any, classes: Sequence[Hashable] | None) -> Array:
    column = label_column(name, labels)
    if classes is None:
        return column.astype(np.int64)
    number_of = {label: number for number, label in enumerate(classes)}
    if unknown := [x for x in column.tolist() if x not in number_of]:
        raise InputError(f"`{name}` has the label {unknown[0]!r}, and the classes are {classes}")
    return np.array([number_of[x] for x in column.tolist()], np.int64)


def data_sets(
    given: Mapping[str, object],
    layout: Layout,
    label_name: Hashable = None,
    needs_labels: bool = True,
) -> tuple[dict[str, DataSet], list[Hashable] | None]:
    """The sets, and the classes of their labels. All frames take the first one's column order."""
    can_name_column = isinstance(label_name, Hashable) and any(map(is_frame, given.values()))
    if given and label_name is not None and not can_name_column:
        raise ArgumentError(
            "`labels` names a column of a data frame; otherwise give data as (x, y)"
        )
    parts = {name: split_labels(name, data, label_name, layout) for name, data in given.items()}
    labels = {name: y for name, (_, y) in parts.items() if y is not None and needs_labels}
    if layout.classes is None and any(are_targets(name, y) for name, y in labels.items()):
        note("the labels are fractional numbers, so they are no classes, and are left out")
        labels = {}
    classes = layout.class_names() or assumed_classes(labels, layout)
    features, sets = layout.features, {}
    for name, (x, _) in parts.items():
        if is_frame(x):
            array = columns_of(name, x, features)
            features = list(x.columns) if features is None else features
        else:
            array = floats(name, by_features(name, x, features), EXPECTED)
        numbers = class_numbers(name, labels[name], classes) if name in labels else None
        sets[name] = DataSet(rows_of(name, array, layout.shape), numbers)
    return sets, classes
