"""The results of `boundary` and `faces`."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dualgraph.aliases import Array, Floats, PathLike
from dualgraph.engine import compiled
from dualgraph.errors import InputError
from dualgraph.result import Result


class Mesh(NamedTuple):
    """Segments in a plane, and triangles in a volume."""

    points: Floats  # in the varying inputs
    cells: Array  # rows of `points`
    classes: Array  # [cells, 2], the lower first


class Boundary(Result):
    """A decision boundary, from a network or from a graph."""

    # A new boundary takes these from its Network or Graph. A file does not keep them.
    classes: Sequence[Hashable] | None = None
    features: Sequence[str] | None = None

    def varying_inputs(self) -> Array:
        if "domain" not in self:
            raise InputError(f"{self._name} does not store its domain; run `boundary` again")
        return np.flatnonzero(self["domain/lower"] < self["domain/upper"])

    def to_mesh(self) -> Mesh:
        """The cells that `mesh` would write, in the same order and orientation."""
        inputs = self.varying_inputs()
        if len(inputs) not in (2, 3):
            raise InputError(
                f"{self._name} has {len(inputs)} varying inputs, and a mesh or its figure needs "
                "2 or 3; take a `slice`, or fix inputs with `box`"
            )
        if "pieces/vertices" not in self:
            raise InputError(
                f"{self._name} has no vertices, which need a bounded domain and no `regions_only`"
            )
        ids, offsets = (self[f"pieces/vertices/{x}"].astype(np.int64) for x in ("ids", "offsets"))
        # A polygon is a fan of triangles from its first vertex.
        counts = np.diff(offsets) - (len(inputs) - 1)
        pieces = np.repeat(np.arange(len(counts)), counts)
        corners = (np.arange(len(pieces)) + (len(inputs) - 1) * pieces)[:, None] + range(
            len(inputs)
        )
        corners[:, 0] = offsets[pieces]
        points = self["vertices/points"][:, inputs]
        return Mesh(points, ids[corners], self["pieces/classes"][pieces])


class Faces(Result):
    """The faces of the regions' closures. `faces` has their number for each dimension."""

    def __init__(self, path: "PathLike | compiled.Datasets") -> None:
        super().__init__(path)
        self.faces: list[int] = self.attrs["faces"]

    def incidence(self, dimension: int) -> sparse.csr_matrix:
        """A row for each face of that dimension, with a 1 for each of its facets."""
        if dimension not in range(1, len(self.faces)):
            raise InputError(
                f"faces with facets have the dimensions 1 to {len(self.faces) - 1}, "
                f"not {dimension!r}"
            )
        ids, offsets = (self[f"faces/{dimension}/{x}"].astype(np.int64) for x in ("ids", "offsets"))
        shape = self.faces[dimension], self.faces[dimension - 1]
        return sparse.csr_matrix((np.ones(len(ids), np.int32), ids, offsets), shape)
