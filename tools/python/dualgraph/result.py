"""What all results share. Nothing is read until it is asked for."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np

from dualgraph.aliases import Array, Floats, PathLike
from dualgraph.arrays import refuse_type, require_path
from dualgraph.engine import compiled, has_engine
from dualgraph.errors import InputError
from dualgraph.report import Report
from dualgraph.stores import FileStore, MemoryStore

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMAT_VERSION = 1


def vertex_lists(source: "Result | MemoryStore", group: str) -> list[Floats]:
    points = source["vertices/points"][source[f"{group}/vertices/ids"]]
    offsets = source[f"{group}/vertices/offsets"].tolist()
    return [points[first:end] for first, end in pairwise(offsets)]


class Result(Report):
    """What a command stored, in a file or in memory. `result["name"]` reads a dataset."""

    # Groups whose rows are not those of the group around them.
    OWN_TABLES = ("vertices/", "half_spaces/", "pieces/vertices/", "parts/")

    def __init__(self, path: "PathLike | compiled.Datasets") -> None:
        self._store: FileStore | MemoryStore
        if has_engine() and isinstance(path, compiled.Datasets):
            self._store = MemoryStore(path)
        elif isinstance(path, str | os.PathLike):
            self._store = FileStore(Path(path))
        else:
            refuse_type("path", "a str or a Path", path)
        self.attrs = self.attributes("/")
        self.format = str(self.attrs.get("format"))
        if not self.format.startswith("dualgraph-"):
            raise InputError(f"{self._name} is not a result of dualgraph")
        if (version := self.attrs.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{self._name} has format version {version}, not {FORMAT_VERSION}")

    @property
    def path(self) -> Path | None:
        """Its file; set this if the file has moved. A result in memory has none."""
        return self._store.path

    @path.setter
    def path(self, path: PathLike) -> None:
        self._store = FileStore(Path(path))

    @property
    def _name(self) -> str:
        return self._store.name

    def __repr__(self) -> str:
        return self._text or f"{type(self).__name__}({self._name!r})"

    def file(self) -> AbstractContextManager[h5py.File]:
        """The open file, to read a part of a large dataset. h5py checks no checksum."""
        return self._store.file()

    def __contains__(self, name: str) -> bool:
        return name in self._store

    def __getitem__(self, name: str) -> Array:
        if not isinstance(name, str):
            refuse_type("name", "the name of a dataset, as a str", name)
        return self._store.read(name)

    def check(self, group: str = "/") -> None:
        """Raises InputError if a dataset or a text in or below a group fails its checksum."""
        self._store.check(group)

    def attributes(self, name: str) -> dict[str, Any]:
        return self._store.attributes(name)

    def shapes(self, group: str = "/") -> dict[str, tuple[int, ...]]:
        """The shape of each dataset in or below a group."""
        return self._store.shapes(group)

    def save(self, path: PathLike) -> None:
        """Writes the file that the command would have written."""
        require_path("path", path)
        self._store.save(path)

    def plot(self, ax: "Axes | Sequence[Axes] | None" = None, **options: Any) -> Any:
        """Draws its figure, and returns the axes. The options are those of `PlotOptions`."""
        from dualgraph.plot.figures import draw_on_axes

        return draw_on_axes(self, ax, options)

    def table(self, group: str = "/") -> dict[str, Array]:
        """A group's vectors of the most common length, as `pandas.DataFrame` takes them."""
        lengths = {
            name: shape[0]
            for name, shape in self.shapes(group).items()
            if len(shape) == 1 and not name.startswith(self.OWN_TABLES)
        }
        rows = max(lengths.values(), key=list(lengths.values()).count, default=0)
        return {name: self[f"{group}/{name}"] for name in lengths if lengths[name] == rows}

    def vertices(self, group: str) -> list[Floats]:
        """The points [vertices, inputs] of each region, or of a boundary's "pieces" or "parts"."""
        if f"{group}/vertices" not in self:
            raise InputError(
                f"{self._name} has no vertices of {group}: they need "
                + ("the boundary of a graph, " if group == "parts" else "")
                + "--geometry, and a bounded domain of at most 6 dimensions"
            )
        return vertex_lists(self, group)

    def sign_vectors(self, name: str | None = None) -> Array:
        """Booleans [rows, neurons], true where a neuron is active."""
        name = name or ("nsv" if "nsv" in self else "regions/nsv")
        packed = self[name]
        return np.unpackbits(packed, axis=1, count=self.attributes(name)["neurons"]).view(bool)

    def patterns(self) -> Array:
        """The sign vectors with the bits of max pooling, which `eval` keeps out of its `nsv`."""
        return self.sign_vectors("pattern") if "pattern" in self else self.sign_vectors()
