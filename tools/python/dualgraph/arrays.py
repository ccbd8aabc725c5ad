"""Numbers, boxes and half-spaces, in the forms in which users have them."""

import numbers
import os
import reprlib
from typing import Any, NoReturn

import numpy as np

from dualgraph.aliases import Array, Floats
from dualgraph.errors import ArgumentError


def refuse_type(name: str, expected: str, value: object) -> NoReturn:
    is_plain = isinstance(value, str | bytes | int | float | tuple | list | dict | None)
    shown = " ".join(reprlib.repr(value).split()) if is_plain else f"a {type(value).__name__}"
    raise ArgumentError(f"`{name}` needs {expected}, not {shown}")


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def as_array(value: Any) -> Array:
    """Of objects, if its rows differ in length. A masked value becomes NaN."""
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


def bounds_of(name: str, box: Any) -> Floats:
    """[2, k] from (lower, upper), or from (low, high) for each of k inputs."""
    expected = "(lower, upper), as numbers or arrays, or a list with (low, high) for each input"
    if not isinstance(box, tuple | list):
        if floats(name, box, expected).ndim == 0:
            refuse_type(name, expected, box)
        box = floats(name, box).tolist()
    sides = [floats(name, side, expected) for side in box]
    are_pairs = len(sides) > 0 and all(side.shape == (2,) for side in sides)
    if are_pairs and len(sides) == 2:
        # With two inputs both forms have one shape, so the types tell them apart.
        inner: tuple[type, ...] = (tuple, list) if isinstance(box, list) else (tuple,)
        are_pairs = all(isinstance(side, inner) for side in box)
    if are_pairs:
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
