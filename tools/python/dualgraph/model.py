"""The commands that take a network, as its methods."""

import inspect
import itertools
import math
from collections.abc import Hashable, Mapping
from typing import Any, Literal

from dualgraph import expressive_power
from dualgraph.aliases import Box, Data, Edges, HalfSpaces, Metric, Norm, PathLike
from dualgraph.analyses import Generalization
from dualgraph.arrays import is_path, refuse_type
from dualgraph.commands import run
from dualgraph.errors import InputError
from dualgraph.graph import Graph
from dualgraph.loaded_network import LoadedNetwork
from dualgraph.points import Layout
from dualgraph.report import Report
from dualgraph.result import Result
from dualgraph.shapes import Boundary


class Network(LoadedNetwork):
    """A piecewise linear network. `from_torch`, `from_sklearn`, `from_arrays` and `read` make one.

    A method with the name of a command takes that command's options, with _ for -. Its result is
    in memory, unless `output` names a file.
    """

    expressivity = staticmethod(expressive_power.expressivity)
    voronoi = staticmethod(expressive_power.voronoi)
    persistence = staticmethod(expressive_power.persistence)

    def _is_tiny(self) -> bool:
        """Whether Zaslavsky's bound on its regions is so low that more threads would cost time."""
        bits, most_regions = self._problem.bits, 2000
        cells = (math.comb(bits, k) for k in range(min(self.inputs, bits) + 1))
        return bits < most_regions and all(x < most_regions for x in itertools.accumulate(cells))

    def _run(self, command: str, arguments: Mapping[str, Any], operand: str = "network") -> Any:
        layout = Layout(self.input_shape, self.outputs, self.classes, self.features)
        if command == "build" and arguments.get("threads") is None and self._is_tiny():
            arguments = {**arguments, "threads": 1}
        result = run(command, arguments, layout, **{operand: self._problem})
        if isinstance(result, Graph | Boundary):
            result.classes = self.classes
            result.features = self.features if arguments.get("slice") is None else None
        return result

    def graph(
        self,
        *,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        edges: Edges = "exact",
        compact: bool = False,
        witnesses: bool = False,
        measures: bool = False,
        geometry: bool = False,
        half_spaces: bool = False,
        metric: Metric = "slice",
        method: Literal["auto", "reference"] = "auto",
        shard: tuple[int, int] | str | None = None,
        force: bool = False,
        checkpoint: PathLike | None = None,
        checkpoint_interval: float | None = None,
        time_limit: float | None = None,
        memory: int | str | None = None,
        scratch: PathLike | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Graph:
        """The dual graph, from the command `build`."""
        return self._run("build", locals())

    def build(self, *, count_only: bool = False, **options: Any) -> Any:
        """As `graph`. With `count_only` it stores nothing, and returns the counts as a Report."""
        bound = inspect.signature(self.graph).bind(**options)
        return self._run("build", {"count_only": count_only, **bound.arguments})

    def estimate(
        self,
        *,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        population: int | None = None,
        seed: int = 0,
        edges: Edges = "exact",
        compact: bool = False,
        witnesses: bool = False,
        measures: bool = False,
        geometry: bool = False,
        half_spaces: bool = False,
        boundary: bool = False,
        level: float | None = None,
        output_index: int | None = None,
        lowest_wins: bool = False,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Report:
        """Predicts the size and the cost of a graph."""
        return self._run("estimate", locals())

    def info(self) -> Report:
        """Describes the layers."""
        return self._run("info", {}, "file")

    def eval(
        self,
        data: Data,
        *,
        labels: Hashable = None,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        lowest_wins: bool = False,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """The outputs, classes and sign vectors at the points."""
        return self._run("eval", locals())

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
        """As `Graph.generalization`, without the bin distances."""
        return self._run("generalization", locals())

    def explore(
        self,
        around: Data,
        radius: int,
        *,
        labels: Hashable = None,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        max_regions: int | None = None,
        witnesses: bool = False,
        measures: bool = False,
        geometry: bool = False,
        half_spaces: bool = False,
        metric: Metric = "slice",
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Graph:
        """The part of the graph within `radius` edges of the points."""
        return self._run("explore", locals())

    def path(
        self,
        from_: Data,
        to: Data,
        *,
        labels: Hashable = None,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        budget: int | None = None,
        prove: bool | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """Bounds on the bin distance from row i to row i, without a graph."""
        return self._run("path", locals())

    def region(
        self,
        at: Data,
        *,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        metric: Metric = "slice",
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """The affine map, the facets and the measures of one point's region."""
        return self._run("region", locals())

    def boundary(
        self,
        *,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        betti: bool = False,
        mesh: PathLike | None = None,
        level: float | None = None,
        output_index: int | None = None,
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
        """The decision boundary, or one output's level set, without a graph."""
        return self._run("boundary", {**locals(), "keep_datasets": True})

    def faces(
        self,
        *,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        incidences: bool = False,
        force: bool = False,
        memory: int | str | None = None,
        scratch: PathLike | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Any:
        """The faces of each dimension: a Report, or Faces with `incidences` or `output`."""
        return self._run("faces", locals())

    def complexity(
        self,
        around: Data,
        radius: float,
        *,
        test: Data | None = None,
        labels: Hashable = None,
        dimensions: int = 2,
        seed: int = 0,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """The number of regions in a small random slice around each point."""
        return self._run("complexity", locals())

    def check(
        self,
        property: PathLike,
        *,
        all: bool = False,
        time_limit: float | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Any:
        """Whether some input meets a VNN-LIB file: a Report, or with `all` the regions' Result."""
        return self._run("check", {**locals(), "keep_datasets": True})

    def range(
        self,
        *,
        minus: "Network | PathLike | None" = None,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Report:
        """The lowest and highest value of each output, or of its difference from `minus`."""
        arguments = dict(locals())
        if isinstance(minus, Network):
            if self.features and minus.features and list(self.features) != list(minus.features):
                raise InputError("`minus` has other `features`, or has them in another order")
            arguments["minus"] = minus._problem
        elif minus is not None and not is_path(minus):
            refuse_type("minus", "a Network, a str or a Path", minus)
        return self._run("range", arguments)

    def lipschitz(
        self,
        *,
        norm: Norm = 2,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Report:
        """The largest operator norm of a region's Jacobian."""
        return self._run("lipschitz", locals())

    def nearest(
        self,
        at: Data,
        *,
        norm: Norm = 2,
        target: int | None = None,
        lowest_wins: bool = False,
        labels: Hashable = None,
        box: Box | None = None,
        domain: HalfSpaces | None = None,
        domain_branch: int | None = None,
        slice: Data | None = None,
        time_limit: float | None = None,
        output: PathLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> Result:
        """The nearest point of another class, or of the class numbered `target`, to each point."""
        return self._run("nearest", locals())
