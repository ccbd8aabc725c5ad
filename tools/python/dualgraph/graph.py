"""A dual graph, with its geometry and the commands that take one."""

import math
import os
import tempfile
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dualgraph.aliases import Array, Data, Floats, Metric, PathLike
from dualgraph.analyses import Generalization
from dualgraph.arrays import refuse_type
from dualgraph.commands import add_points, run
from dualgraph.engine import call, compiled, has_engine
from dualgraph.errors import InputError
from dualgraph.points import Layout
from dualgraph.program import Program
from dualgraph.region import DescribedRegion, Region
from dualgraph.report import Report
from dualgraph.result import Result, vertex_lists
from dualgraph.shapes import Boundary
from dualgraph.stored_graph import StoredGraph
from dualgraph.stores import MemoryStore

if TYPE_CHECKING:
    from dualgraph.model import Network


def operands_of(name: str, results: Iterable[Result | PathLike]) -> list[object]:
    expected = "a list of results or of their paths"
    if isinstance(results, str | Result) or not isinstance(results, Iterable):
        refuse_type(name, expected, results)
    operands: list[object] = []
    for result in results:
        if not isinstance(result, Result | str | os.PathLike):
            refuse_type(name, expected, result)
        operands.append(
            result._store.operand if isinstance(result, Result) else os.fsencode(result)
        )
    if not operands:
        refuse_type(name, expected, results)
    return operands


class Graph(StoredGraph):
    """A dual graph, in memory or in a file. A region's id is its row.

    A method with the name of a command takes that command's options, with _ for -.
    """

    # A new graph takes these from its Network. A file does not keep them.
    classes: Sequence[Hashable] | None = None
    features: Sequence[str] | None = None

    def __repr__(self) -> str:
        if self.path:
            return f"Graph({self._name!r})"
        edges = f" and {self.edges:,} edges" if self.has_edges else ""
        return f"<Graph of {self.regions:,} regions{edges}>"

    def __str__(self) -> str:
        return self._text or repr(self)

    @property
    def _layout(self) -> Layout:
        last = self.attributes("network")["nodes"] - 1
        shape, outputs = (self.attributes(f"network/{node}")["shape"] for node in (0, last))
        return Layout(shape, math.prod(outputs), self.classes, self.features)

    def _run(self, command: str, arguments: Mapping[str, Any], operand: str = "graph") -> Any:
        return run(command, arguments, self._layout, **{operand: self._store.operand})

    def _details(self, **wanted: object) -> "Result | MemoryStore":
        return MemoryStore(call(compiled.find_details, {"graph": self._store.operand, **wanted}))

    @property
    def network(self) -> "Network":
        """The graph's network, with the graph's domain as its default."""
        from dualgraph.model import Network  # That module imports this one.

        problem = call(compiled.read_network, {"graph": self._store.operand})
        return Network(problem, self.classes, self.features)

    def locate(self, points: Data, *, labels: Hashable = None, threads: int | None = None) -> Array:
        """The id of each point's region, decided exactly."""
        given = {"graph": self._store.operand, "points": points, "labels": labels}
        add_points(given, ["points"], self._layout)
        return np.array(call(compiled.locate, given | {"threads": threads}), np.int64)

    def affine_maps(self, *, threads: int | None = None) -> tuple[Floats, Floats]:
        """The weights [V, outputs, inputs] and the biases [V, outputs] of all regions."""
        is_stored = "regions/weights" in self
        if not is_stored and not has_engine():
            raise InputError(f"{self._name} was built without --geometry")
        source = self if is_stored else self._details(affine_maps=True, threads=threads)
        return source["regions/weights"], source["regions/bias"]

    def vertices(self, group: str = "regions", *, threads: int | None = None) -> list[Floats]:
        """The points [vertices, inputs] of each region; in a plane, anticlockwise."""
        if group == "regions" and "regions/vertices" not in self and has_engine():
            return vertex_lists(self._details(vertices=True, threads=threads), group)
        return super().vertices(group)

    def measures(self, *, metric: Metric = "slice", threads: int | None = None) -> dict[str, Array]:
        """`bounded`, `inradius`, `centre`, `volume` and the Jacobian's norms, of all regions."""
        is_stored = "regions/spectral_norm" in self and self.attrs.get("metric", "slice") == metric
        source = self if is_stored else self._details(measures=True, metric=metric, threads=threads)
        names = ("bounded", "inradius", "centre", "volume", "jacobian_norm", "spectral_norm")
        return {x: source[f"regions/{x}"] for x in names if f"regions/{x}" in source}

    def _stored_region(self, region: int) -> list[Array]:
        read = self._store.read
        first, end = read("regions/half_spaces/offsets", (region, region + 2)).tolist()
        return [
            *(read(f"regions/{name}", (region, region + 1))[0] for name in Region._fields[:2]),
            *(read(f"regions/half_spaces/{name}", (first, end)) for name in Region._fields[2:]),
        ]

    def region(
        self, region: int, program: Program | None = None, *, metric: Metric = "slice"
    ) -> Region:
        """One region's affine map and facets, with the command's keys as further attributes."""
        if isinstance(region, str) and region.isdecimal():
            region = int(region)

        @cache
        def describe() -> Result:
            return self._run("region", {"id": region, "metric": metric}, "network")

        has_id = isinstance(region, int | np.integer) and 0 <= region < self.regions
        if has_id and "regions/half_spaces" in self:
            arrays = self._stored_region(region)
        elif self.path and (program or not has_engine()):
            with tempfile.TemporaryDirectory(prefix="dualgraph-") as scratch:
                output = Path(scratch, "region.h5")
                (program or Program()).run("region", self.path, id=region, output=output)
                arrays = [Result(output)[name] for name in Region._fields]
        else:
            arrays = [describe()[name] for name in Region._fields]
        if not has_engine():
            return Region(*arrays)
        described = DescribedRegion(*arrays)
        described.describe = describe
        return described

    def info(self) -> Report:
        """Describes the graph and its network."""
        return self._run("info", {}, "file")

    def verify(
        self,
        *,
        sample: int | None = None,
        seed: int = 0,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Report:
        """Proves that the graph is correct, or raises ProgramError."""
        return self._run("verify", locals())

    def distance(
        self,
        from_: Data | None = None,
        to: Data | None = None,
        *,
        from_regions: Sequence[int] | Array | None = None,
        to_regions: Sequence[int] | Array | None = None,
        pairwise: bool = False,
        paths: bool = False,
        labels: Hashable = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """Bin and Hamming distances, from points or regions to the nearest target."""
        return self._run("distance", locals())

    def generalization(
        self,
        train: Data,
        test: Data,
        *,
        labels: Hashable = None,
        lowest_wins: bool = False,
        skip_outside: bool = False,
        nearest: bool = False,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Generalization:
        """How far test points lie from the training points of a class."""
        return self._run("generalization", locals(), "network")

    def occupancy(
        self,
        data: Data,
        *,
        labels: Hashable = None,
        skip_outside: bool = False,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """The points and labels in each region that holds data."""
        return self._run("occupancy", locals())

    def audit(
        self,
        train: Data | None = None,
        test: Data | None = None,
        *,
        labels: Hashable = None,
        pairs: int | None = None,
        seed: int = 0,
        lowest_wins: bool = False,
        skip_outside: bool = False,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Report:
        """Compares Hamming distance with the edges and the bin distances."""
        return self._run("audit", locals())

    def stats(
        self,
        *,
        time_limit: float | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """The degrees, the cuts and the diameter."""
        return self._run("stats", locals())

    def boundary(
        self,
        *,
        betti: bool = False,
        mesh: PathLike | None = None,
        level: float | None = None,
        output_index: int | None = None,
        regions_only: bool = False,
        geometry: bool = False,
        lowest_wins: bool = False,
        metric: Metric = "slice",
        force: bool = False,
        memory: int | str | None = None,
        scratch: PathLike | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Boundary:
        """The decision boundary, and each region's distance from it."""
        found = self._run("boundary", {**locals(), "keep_datasets": True}, "network")
        found.classes, found.features = self.classes, self.features
        return found

    def faces(
        self,
        *,
        incidences: bool = False,
        force: bool = False,
        memory: int | str | None = None,
        scratch: PathLike | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Any:
        """The faces of each dimension: a Report, or Faces with `incidences` or `output`."""
        return self._run("faces", locals(), "network")

    def export(
        self,
        output: PathLike,
        *,
        regions: bool = False,
        lowest_wins: bool = False,
        metric: Metric = "slice",
        threads: int | None = None,
        quiet: bool = False,
    ) -> Report:
        """Writes .graphml, .mtx, .csv, a .vtu mesh, or as .h5 the other of plain and compact."""
        return self._run("export", locals())

    def compare(
        self,
        *later: "Graph | PathLike",
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """The regions and edges kept, born and lost from this graph to each later one in turn."""
        options = {"output": output, "threads": threads, "quiet": quiet}
        return run("compare", options, Layout(), graphs=operands_of("later", [self, *later]))

    @staticmethod
    def merge(
        shards: Iterable[Result | PathLike],
        *,
        compact: bool = False,
        geometry: bool = False,
        half_spaces: bool = False,
        memory: int | str | None = None,
        scratch: PathLike | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Any:
        """Joins the shards of a build into a Graph, or those of `expressivity` into its result."""
        return run("merge", locals(), Layout(), shards=operands_of("shards", shards))
