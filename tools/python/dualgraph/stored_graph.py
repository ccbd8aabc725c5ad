"""The regions and the edges of a graph, from its datasets alone."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from dualgraph.aliases import Array, PathLike
from dualgraph.compact import BITS_IN_BYTE, expand_edges
from dualgraph.engine import compiled
from dualgraph.errors import InputError
from dualgraph.result import Result

if TYPE_CHECKING:
    import networkx


class StoredGraph(Result):
    """A dual graph, plain or compact. A region's id is its row."""

    def __init__(self, path: "PathLike | compiled.Datasets") -> None:
        super().__init__(path)
        self.is_compact = self.format == "dualgraph-compact"
        self.regions: int = self._store.shape("regions/nsv")[0]
        self.edges: int = (
            self.attributes("edges")["count"]
            if self.is_compact
            else self._store.shape("edges/pairs")[0]
        )
        self.layer_widths: list[int] = self.attributes("regions/nsv")["layer_widths"]
        self.has_edges: bool = self.attrs.get("edge_mode") != "none"
        self.is_slice = "slice" in self

    def _listed_pairs(self) -> Array:
        if not self.has_edges:
            raise InputError(f"{self._name} was built with --edges none")
        pairs = self["edges/jumps" if self.is_compact else "edges/pairs"]
        if len(pairs) and pairs.max() >= self.regions:
            raise InputError(f"the edges of {self._name} do not fit its {self.regions} regions")
        return pairs

    def _require_edge_count(self, found: float) -> None:
        if found != self.edges:
            raise InputError(f"{self._name} is damaged: its facets do not make {self.edges} edges")

    def _pairs_and_neurons(self) -> tuple[Array, Array]:
        listed = self._listed_pairs()
        if not self.is_compact:
            return listed, self["edges/neuron"]
        nsv, facets = self["regions/nsv"], self["regions/facets"]
        try:
            pairs, neurons = expand_edges(nsv, facets, listed)
        except (ValueError, IndexError) as error:
            raise InputError(f"{self._name} is damaged: {error}") from error
        self._require_edge_count(len(pairs))
        return pairs, neurons

    def pairs(self) -> Array:
        """The edges [E, 2], with u < v. A compact graph's are expanded."""
        return self._pairs_and_neurons()[0] if self.is_compact else self._listed_pairs()

    def degrees(self) -> Array:
        """Each region's degree, or -1 on the rim of a neighbourhood, where it is not known."""
        degrees = np.bincount(self._listed_pairs().ravel().astype(np.int64), minlength=self.regions)
        if self.is_compact:
            degrees += BITS_IN_BYTE[self["regions/facets"]].sum(axis=1, dtype=np.int64)
            self._require_edge_count(degrees.sum() / 2)
        return np.where(self["regions/rim"], -1, degrees) if "regions/rim" in self else degrees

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
