"""Numbers, boxes and half-spaces, in the forms in which users have them."""

import numbers
import os
import reprlib
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from dualgraph.aliases import Array, Floats
from dualgraph.engine import note
from dualgraph.errors import ArgumentError, InputError


def refuse_type(name: str, expected: str, value: object) -> NoReturn:
    is_plain = isinstance(value, str | bytes | int | float | tuple | list | dict | None)
    shown = " ".join(reprlib.repr(value).split()) if is_plain else f"a {type(value).__name__}"
    raise ArgumentError(f"`{name}` needs {expected}, not {shown}")


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def require_path(name: str, value: object) -> None:
    if not is_path(value):
        refuse_type(name, "a str or a Path", value)


def as_array(value: Any) -> Array:
    """Rows of different lengths give an array of None. A masked value becomes NaN."""
    if hasattr(value, "detach"):  # A tensor may have a gradient, or a type that NumPy lacks.
        value = value.detach().cpu()
        return np.asarray(value.double() if value.is_floating_point() else value)
    if isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
        return np.where(value.mask, np.nan, value.data)
    if isinstance(value, list | tuple) and value and not np.isscalar(value[0]):
        value = [as_array(row) for row in value]
        if len({row.shape for row in value}) > 1:
            return np.full(len(value), None)
    return np.asarray(value)


def floats(name: str, value: object, expected: str = "an array of numbers") -> Floats:
    array = as_array(value)
    is_real = array.dtype.kind in "biuf" or (
        array.dtype.kind == "O" and all(isinstance(x, numbers.Real) for x in array.flat)
    )
    if not is_real:
        refuse_type(name, expected, value)
    return np.asarray(array, np.float64, order="C")


def is_frame(value: object) -> bool:
    return hasattr(value, "columns")


def by_features(name: str, value: Any, features: Sequence[str] | None) -> Any:
    """Sorts each pandas Series with named values, alone or in a list, into the features' order."""
    if features is None:
        return value
    if isinstance(value, list | tuple):
        ordered = [by_features(name, part, features) for part in value]
        return ordered if isinstance(value, list) else tuple(ordered)
    names = list(value.index) if hasattr(value, "to_frame") and hasattr(value, "index") else []
    if not any(isinstance(x, str) for x in names):
        return value
    if missing := [x for x in features if x not in names]:
        raise InputError(f"`{name}` lacks the values {missing}")
    return value[list(features)]


def are_intervals(name: str, box: Any, sides: list[Floats]) -> bool:
    """Whether a box is (low, high) for each input. With two inputs, only its types can tell."""
    if not sides or any(side.shape != (2,) for side in sides):
        return False
    if len(sides) != 2 or (isinstance(box, list) and all(isinstance(x, tuple) for x in box)):
        return True
    nested = (list, tuple) if isinstance(box, list) else (tuple,)
    are_pairs = not isinstance(box, list | tuple) or all(isinstance(x, nested) for x in box)
    if isinstance(box, tuple) and not are_pairs:
        return False
    (a, b), (c, d) = (np.array(sides) if are_pairs else np.transpose(sides)).tolist()
    if a < c and b < d and b != c:
        note(
            f"`{name}` is taken as the intervals {(a, b)} and {(c, d)}; give (lower, upper) as a "
            "tuple of two arrays, or intervals as a list of tuples"
        )
    return are_pairs


def bounds_of(name: str, box: Any, features: Sequence[str] | None = None) -> Floats:
    """[2, k] from (lower, upper), or from (low, high) for each of k inputs."""
    expected = "(lower, upper), as numbers or arrays, or a list with (low, high) for each input"
    if hasattr(box, "iloc") and is_frame(box):  # It has a column for each input, as data has.
        box = tuple(box.iloc[row] for row in range(len(box)))
    if not isinstance(box, tuple | list) and floats(name, box, expected).ndim == 0:
        refuse_type(name, expected, box)
    parts = by_features(name, box, features) if isinstance(box, tuple | list) else floats(name, box)
    sides = [floats(name, side, expected) for side in parts]
    if are_intervals(name, box, sides):
        return np.array(sides).T
    if len(sides) != 2 or len({side.size for side in sides} - {1}) > 1:
        refuse_type(name, expected, box)
    return np.array(np.broadcast_arrays(*(side.ravel() for side in sides)))


def half_spaces_of(domain: Any) -> tuple[Floats, Floats]:
    expected = "(A, b) of the shapes [rows, inputs] and [rows], or a path"
    if isinstance(domain, tuple | list) and len(domain) == 2:
        normals, offsets = (floats("domain", part, expected) for part in domain)
        if normals.ndim == 2 and offsets.shape == normals.shape[:1]:
            return normals, offsets
    refuse_type("domain", expected, domain)
