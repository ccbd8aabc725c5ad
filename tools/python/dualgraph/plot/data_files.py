"""Reads the points that a picture of regions shows."""

import zipfile
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

import numpy as np

from dualgraph.aliases import Array, Floats
from dualgraph.commands import add_points
from dualgraph.engine import call, compiled, has_engine
from dualgraph.errors import InputError
from dualgraph.plane import free_inputs
from dualgraph.results import Graph

# An .npy file fails as a context manager: an AttributeError in Python 3.10, and later a TypeError.
NOT_NPZ = (AttributeError, EOFError, KeyError, OSError, TypeError, ValueError, zipfile.BadZipFile)


def read_npz(path: Path) -> tuple[Floats, Array]:
    try:
        with np.load(path) as arrays:
            x = arrays["x"].astype(float)
            y = arrays["y"] if "y" in arrays else np.zeros(len(x))
    except NOT_NPZ as error:
        raise InputError(f"{path} is not an .npz file with points x: {error}") from error
    if y.ndim != 1 or x.shape != (len(y), 2):
        raise InputError(f"{path} must hold x [N, 2] and y [N], not {x.shape} and {y.shape}")
    return x, y


def read_points(path: Path, graph: Graph, labels: Hashable = None) -> tuple[Floats, Array | None]:
    """The points in the graph's free inputs, and their labels.

    An .npz file with x [N, 2] is in those inputs already, and needs no extension. Any other file
    is read as the commands read it.
    """
    if not has_engine():
        return read_npz(path)
    if labels is None:
        with suppress(InputError):
            return read_npz(path)
    given = {"graph": graph._store.operand, "data": path, "labels": labels}
    add_points(given, ["data"], graph._layout)  # It refuses a file if the graph has names to match.
    inputs = free_inputs(graph)
    x, y = call(compiled.read_points, given | {"inputs": inputs})
    return np.reshape(x, (-1, len(inputs))), None if y is None else np.array(y, np.int64)
