"""Result files. Nothing is read until it is asked for, and no file stays open."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import h5py
import numpy as np
from scipy import sparse

from dualgraph.aliases import Array, Floats, PathLike
from dualgraph.checksums import check_blocks, checked_attributes, checked_rows, checked_values
from dualgraph.compact import BITS_IN_BYTE, expand_edges
from dualgraph.errors import InputError
from dualgraph.program import Program

if TYPE_CHECKING:
    import networkx

FORMAT_VERSION = 1


def attributes_of(item: h5py.HLObject) -> dict[str, Any]:
    """With text as str, and numbers and arrays as Python's numbers and lists."""
    return {
        name: value.decode(errors="replace")
        if isinstance(value, bytes)
        else np.asarray(value).tolist()
        for name, value in checked_attributes(item).items()
    }


class Result:
    """Any file that the program wrote. `result["name"]` reads a dataset and checks it."""

    # Groups whose rows are not those of the group around them.
    OWN_TABLES = ("vertices/", "half_spaces/", "pieces/vertices/", "parts/")

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.attrs = self.attributes("/")
        self.format = str(self.attrs.get("format"))
        if not self.format.startswith("dualgraph-"):
            raise InputError(f"{self.path} is not a result of dualgraph")
        if (version := self.attrs.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{self.path} has format version {version}, not {FORMAT_VERSION}")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    @contextmanager
    def file(self) -> Iterator[h5py.File]:
        """The open file, to read a part of a large dataset. h5py checks no checksum."""
        if not self.path.is_file():
            raise InputError(f"there is no file {self.path}")
        try:
            with h5py.File(self.path, "r") as file:
                yield file
        except (OSError, KeyError, RuntimeError) as error:
            raise InputError(f"{self.path} is damaged or not a result: {error}") from error

    def __contains__(self, name: str) -> bool:
        with self.file() as file:
            return name in file

    def __getitem__(self, name: str) -> Array:
        with self.file() as file:
            if not isinstance(file.get(name), h5py.Dataset):
                raise InputError(f"{self.path} has no dataset {name}")
            return checked_values(file[name])

    def check(self, group: str = "/") -> None:
        """Raises InputError if a dataset or a text in or below a group fails its checksum."""

        def check_item(_: str, item: h5py.HLObject) -> None:
            checked_attributes(item)
            if isinstance(item, h5py.Dataset):
                check_blocks(item)

        with self.file() as file:
            check_item(group, file[group])
            file[group].visititems(check_item)

    def attributes(self, name: str) -> dict[str, Any]:
        with self.file() as file:
            return attributes_of(file[name])

    def shapes(self, group: str = "/") -> dict[str, tuple[int, ...]]:
        """The shape of each dataset in or below a group."""
        with self.file() as file:
            names: list[str] = []
            file[group].visit(names.append)
            items = {name: file[group][name] for name in names}
            return {name: x.shape for name, x in items.items() if isinstance(x, h5py.Dataset)}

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
                f"{self.path} has no vertices of {group}: they need --geometry, and a bounded "
                "domain of at most 6 dimensions"
            )
        points = self["vertices/points"][self[f"{group}/vertices/ids"]]
        offsets = self[f"{group}/vertices/offsets"].tolist()
        return [points[first:end] for first, end in pairwise(offsets)]

    def sign_vectors(self, name: str = "nsv") -> Array:
        """Booleans [rows, neurons], true where a neuron is active."""
        packed = self[name]
        return np.unpackbits(packed, axis=1, count=self.attributes(name)["neurons"]).view(bool)

    def patterns(self) -> Array:
        """The same with the bits of max pooling, which an evaluation keeps out of its `nsv`."""
        return self.sign_vectors("pattern") if "pattern" in self else self.sign_vectors()


class Region(NamedTuple):
    """On { x : A x <= b } the network is weights x + bias. No row of A can be left out."""

    weights: Floats
    bias: Floats
    A: Floats
    b: Floats
    neuron: Array  # of each row, or -1 for the domain's


class Graph(Result):
    """A dual graph, plain or compact. A region's id is its row."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        self.is_compact = self.format == "dualgraph-compact"
        with self.file() as file:
            self.regions: int = len(file["regions/nsv"])
            edges = file["edges"]
            self.edges = int(edges.attrs["count"]) if self.is_compact else len(edges["pairs"])
            self.layer_widths: list[int] = file["regions/nsv"].attrs["layer_widths"].tolist()
            self.has_edges: bool = attributes_of(file)["edge_mode"] != "none"
            self.is_slice: bool = "slice" in file

    def sign_vectors(self, name: str = "regions/nsv") -> Array:
        return super().sign_vectors(name)

    def _listed_pairs(self) -> Array:
        if not self.has_edges:
            raise InputError(f"{self.path} was built with --edges none")
        pairs = self["edges/jumps" if self.is_compact else "edges/pairs"]
        if len(pairs) and pairs.max() >= self.regions:
            raise InputError(f"the edges of {self.path} do not fit its {self.regions} regions")
        return pairs

    def _require_edge_count(self, found: float) -> None:
        if found != self.edges:
            raise InputError(f"{self.path} is damaged: its facets do not make {self.edges} edges")

    def _pairs_and_neurons(self) -> tuple[Array, Array]:
        listed = self._listed_pairs()
        if not self.is_compact:
            return listed, self["edges/neuron"]
        nsv, facets = self["regions/nsv"], self["regions/facets"]
        try:
            pairs, neurons = expand_edges(nsv, facets, listed)
        except (ValueError, IndexError) as error:
            raise InputError(f"{self.path} is damaged: {error}") from error
        self._require_edge_count(len(pairs))
        return pairs, neurons

    def pairs(self) -> Array:
        """The edges [E, 2], with u < v. A compact graph's are expanded."""
        return self._pairs_and_neurons()[0] if self.is_compact else self._listed_pairs()

    def degrees(self) -> Array:
        """-1 on the rim of a neighbourhood, where they are not known."""
        degrees = np.bincount(self._listed_pairs().ravel().astype(np.int64), minlength=self.regions)
        if self.is_compact:
            degrees += BITS_IN_BYTE[self["regions/facets"]].sum(axis=1, dtype=np.int64)
            self._require_edge_count(degrees.sum() / 2)
        return np.where(self["regions/rim"], -1, degrees) if "regions/rim" in self else degrees

    def vertices(self, group: str = "regions") -> list[Floats]:
        return super().vertices(group)

    def affine_maps(self) -> tuple[Floats, Floats]:
        """The weights [V, outputs, inputs] and the biases [V, outputs] of all regions."""
        if "regions/weights" not in self:
            raise InputError(f"{self.path} was built without --geometry")
        return self["regions/weights"], self["regions/bias"]

    def _stored_region(self, region: int) -> Region:
        with self.file() as file:
            maps, half_spaces = file["regions"], file["regions/half_spaces"]
            first, end = checked_rows(half_spaces["offsets"], region, region + 2).tolist()
            return Region(
                *(checked_rows(maps[name], region, region + 1)[0] for name in Region._fields[:2]),
                *(checked_rows(half_spaces[name], first, end) for name in Region._fields[2:]),
            )

    def region(self, region: int, program: Program | None = None) -> Region:
        """From the file after --half-spaces, or else from `dualgraph region`."""
        if "regions/half_spaces" in self and 0 <= region < self.regions:
            return self._stored_region(region)
        with tempfile.TemporaryDirectory(prefix="dualgraph-") as scratch:
            output = Path(scratch, "region.h5")
            (program or Program()).run("region", self.path, id=region, output=output)
            return Region(*(Result(output)[name] for name in Region._fields))

    def to_scipy(self) -> sparse.csr_matrix:
        """The symmetric adjacency matrix."""
        ones = np.ones(self.edges, np.int32)
        upper = sparse.csr_matrix((ones, tuple(self.pairs().T)), (self.regions, self.regions))
        return upper + upper.T

    def to_networkx(self) -> "networkx.Graph":
        """Nodes have a `pattern` of 0s and 1s, and edges the `neuron` that they flip."""
        import networkx

        graph = networkx.Graph()
        digits = self.sign_vectors().view(np.uint8) + ord("0")
        graph.add_nodes_from((i, {"pattern": x.tobytes().decode()}) for i, x in enumerate(digits))
        edges = zip(*(column.tolist() for column in self._pairs_and_neurons()), strict=True)
        graph.add_edges_from((u, v, {"neuron": neuron}) for (u, v), neuron in edges)
        return graph

    def table(self, group: str = "regions") -> dict[str, Array]:
        """A row for each region, or with "edges" for each edge."""
        if group == "edges":
            pairs, neurons = self._pairs_and_neurons()
            return {"u": pairs[:, 0], "v": pairs[:, 1], "neuron": neurons} | super().table(group)
        if group != "regions":
            return super().table(group)
        columns = {"id": np.arange(self.regions), "active": self.sign_vectors().sum(axis=1)}
        if self.has_edges:
            columns["degree"] = self.degrees()
        return columns | super().table(group)


class Generalization(Result):
    """Distances from test points to correctly classified training points."""

    GROUPS = ("correct", "wrong, to true class", "wrong, to predicted class")

    def metrics(self) -> list[str]:
        return [metric for metric in ("bin", "hamming", "euclidean") if f"test/{metric}" in self]

    def predictors(self) -> list[str]:
        return [name for name in ("jacobian", "boundary") if f"test/{name}" in self]

    def correct(self) -> Array:
        return self["test/label"] == self["test/predicted"]

    def groups(self, metric: str) -> dict[str, Floats]:
        """The paper's three groups of distances, without those that have no target."""
        correct = self.correct()
        true, predicted = (self[f"test/{metric}/{x}_class"] for x in ("true", "predicted"))
        groups = zip(self.GROUPS, (true[correct], true[~correct], predicted[~correct]), strict=True)
        return {name: values[values >= 0].astype(float) for name, values in groups}

    def auc(self, metric: str) -> float:
        return self.attributes(f"roc/{metric}")["auc"]

    def table(self, group: str = "test") -> dict[str, Array]:
        return super().table(group)


class Persistence(Result):
    """Persistence diagrams. A dimension is "h0" or "h1"."""

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        self.samples = len(self["diagrams/h0/offsets"]) - 1

    def rows(self, group: str, sample: int) -> Floats:
        """One sample's part of a group that has `points` and `offsets`."""
        if not 0 <= sample < self.samples:
            raise InputError(f"{self.path} has the samples 0 to {self.samples - 1}, not {sample}")
        first, end = self[f"{group}/offsets"][sample : sample + 2]
        with self.file() as file:
            return checked_rows(file[f"{group}/points"], int(first), int(end))

    def diagram(self, dimension: str, sample: int = 0) -> Floats:
        """Rows of (birth, death)."""
        return self.rows(f"diagrams/{dimension}", sample)

    def total_persistence(self, dimension: str) -> Floats:
        """For each sample, the sum of its bars' lengths."""
        sums = np.cumsum(np.append(0, np.diff(self[f"diagrams/{dimension}/points"])))
        return np.diff(sums[self[f"diagrams/{dimension}/offsets"]])

    def most_persistent_sample(self) -> int:
        """In H1, or else in H0."""
        return int(np.lexsort([self.total_persistence(h) for h in ("h0", "h1")])[-1])


class Expressivity(Persistence):
    """The diagrams of an architecture's random networks, and the space that they form."""

    def _of_whole(self, name: str) -> Floats:
        if not self.attrs["complete"]:
            raise InputError(f"{self.path} is a shard, which has no distances until it is merged")
        return self[name]

    def distances(self, dimension: str) -> Floats:
        return self._of_whole(f"wasserstein/{dimension}")

    def spread(self, dimension: str, with_boundary: bool = False) -> list[Floats]:
        """The scales, the spread at each, and the low and the high end of its interval."""
        name = f"with_boundary/{dimension}" if with_boundary else dimension
        return [self._of_whole(f"spread/{x}") for x in ("t", name, f"{name}_low", f"{name}_high")]


CLASSES: dict[str, type[Result]] = {
    "dualgraph-graph": Graph,
    "dualgraph-compact": Graph,
    "dualgraph-generalization": Generalization,
    "dualgraph-expressivity": Expressivity,
    "dualgraph-persistence": Persistence,
}


def open_result(path: PathLike) -> Result:
    """Opens a result as the class that fits its format."""
    return CLASSES.get(Result(path).format, Result)(path)
