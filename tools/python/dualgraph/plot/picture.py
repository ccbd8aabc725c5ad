"""What a picture of regions shows, layer by layer. Matplotlib and Plotly both draw from this."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.cm import ScalarMappable

from dualgraph.aliases import Floats, Metric
from dualgraph.arrays import is_path
from dualgraph.errors import InputError
from dualgraph.plane import BORDER, free_bounds, free_inputs
from dualgraph.plot import colours
from dualgraph.plot.data_files import read_points
from dualgraph.plot.layout import PlotOptions
from dualgraph.plot.region_helpers import (
    BOUNDARY_COLOUR,
    GRAPH_COLOUR,
    LAYER_COLOURS,
    counts_title,
    edge_segments,
    input_name,
    layers_of,
    line_weight,
    shortest_path,
    slice_anchors,
    window_of,
)
from dualgraph.plot.tiling import tiling_of, usual_window
from dualgraph.points import DataSet, data_sets
from dualgraph.results import Graph

WALL_COLOUR = "#00000066"
MOST_CLASSES = 256  # for the command `boundary`
MOST_REGIONS_UNDER_DUAL = 150


class Lines(NamedTuple):
    segments: Floats  # [count, 2, 2]
    colour: str
    width: float
    label: str = ""


def joined(segments: Floats) -> Floats:
    """The segments as one line, with a gap after each."""
    return np.pad(segments, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 2)


class Picture:
    """Its coordinates are those drawn. On a slice with the input metric, they are orthonormal."""

    def __init__(self, graph: Graph, options: PlotOptions, window: Floats | None = None) -> None:
        self.graph, self.options, self.free = graph, options, free_inputs(graph)
        if len(self.free) not in (1, 2):
            raise InputError(
                f"{graph._name} has {len(self.free)} free inputs, and a picture of regions needs "
                "1 or 2; take a `slice`, or fix inputs with `box`"
            )
        self.metric: Metric = (graph.is_slice and options.metric) or "slice"
        self.values = colours.values_of(graph, options, self.metric)
        self.by_class = options.color is not None and self.values is None
        self.class_names = graph._layout.class_names() or range(graph._layout.class_count or 0)
        self.features = (
            None if graph.features is None else [str(graph.features[i]) for i in self.free]
        )
        self.point_names: list[str] = []
        self.data = self._read_data()
        if options.window is not None:
            window = window_of(options.window, len(self.free), self.features)
        self.window = self._usual_window() if window is None else window

        self.has_boundary = options.boundary
        if options.boundary is None:
            is_usual = self.by_class or graph.is_slice or len(self.free) == 1
            self.has_boundary = is_usual and len(self.class_names) <= MOST_CLASSES
        with_classes = bool(self.has_boundary or self.by_class)
        self.tiling = tiling_of(graph, self.window, with_classes, options.lowest_wins)
        self.basis = self._basis()
        self.patterns = graph["regions/nsv"]
        self.in_view = len(np.unique(self.tiling.regions))
        self.weight = line_weight(self.in_view)
        self.wall_width = float(np.clip(2.3 / self.in_view**0.25, 0.05, 0.7))
        self.scale: ScalarMappable | None = None
        self.categories = np.empty(0, str)

    def _usual_window(self) -> Floats:
        """Where the domain is unbounded, the window surrounds the data."""
        bounds = free_bounds(self.graph)
        if self.data is None or len(self.data.x) < 2 or np.isfinite(bounds).all():
            return usual_window(self.graph)
        extent = np.column_stack([self.data.x.min(axis=0), self.data.x.max(axis=0)])
        extent += np.where(np.diff(extent) > 0, np.diff(extent), 1) * [-0.15, 0.15]
        return np.where(np.isfinite(bounds), bounds, extent)

    def _basis(self) -> Floats:
        """Its rows are the steps on the page for one unit of each free input."""
        if self.metric == "slice":
            return np.eye(len(self.free))
        corners = self.graph["slice/points"]
        triangle = np.linalg.qr((corners[1:] - corners[0])[self.free].T)[1]
        return triangle.T * np.sign(triangle.diagonal())

    def _read_data(self) -> DataSet | None:
        """The points to show, in the free inputs."""
        if (data := self.options.data) is None:
            return None
        layout, free, column = self.graph._layout, self.free, self.options.labels
        if is_path(data):
            x, y = read_points(Path(str(data)), self.graph, column)
            layout, free, column = layout._replace(shape=x.shape[1:]), np.arange(len(free)), None
            can_renumber = layout.classes is None and not self.by_class
            if y is not None and y.dtype.kind not in "biu" and can_renumber:
                y = np.unique(y, return_inverse=True)[1]
            data = x if y is None else (x, y)
        sets, names = data_sets({"data": data}, layout, column)
        self.class_names = names or self.class_names
        x, y = sets["data"]
        if y is not None and len(y) != len(x):
            raise InputError(f"`data` has {len(y)} labels for {len(x)} points")
        self.point_names = self._names()
        if y is not None and np.any((y < 0) | (y >= len(self.class_names))):
            if self.by_class:
                raise InputError(
                    f"`data` has labels that are not classes from 0 to {len(self.class_names) - 1}"
                    "; the network's `classes` can name them"
                )
            labels, y = np.unique(y, return_inverse=True)
            self.point_names = list(map(str, labels))
        return DataSet(x[:, free], y)

    def _names(self) -> list[str]:
        is_numbered = isinstance(self.class_names, range)
        return [f"Class {x}" if is_numbered else str(x) for x in self.class_names]

    def placed(self, points: Floats) -> Floats:
        return points @ self.basis

    def tiles(self) -> list[Floats]:
        return self.tiling._replace(points=self.placed(self.tiling.points)).tiles()

    def limits(self) -> Floats:
        """[axes, 2]."""
        corners = self.placed(np.array(list(itertools.product(*self.window))))
        return np.column_stack([corners.min(axis=0), corners.max(axis=0)])

    def axis_names(self) -> list[str]:
        if self.metric == "slice":
            return self.features or [input_name(self.graph, index) for index in self.free]
        return [f"Distance towards p{self.free[0] + 1}", "Distance across"][: len(self.free)]

    def title(self, name: str) -> str:
        if isinstance(self.options.title, str):
            return self.options.title
        return counts_title(self.graph, name, self.in_view) if self.options.title else ""

    def faces(self) -> tuple[Floats, dict[str, Floats]]:
        """The colour of each tile, and those that a legend should name."""
        tiling = self.tiling
        if self.scale and self.values:
            numbers = self.values.of_regions[tiling.regions]
            return self.scale.to_rgba(np.where(np.isfinite(numbers), numbers, np.nan)), {}
        if self.values:
            names = self.categories.tolist()
            numbers = np.searchsorted(self.categories, self.values.of_regions[tiling.regions])
        elif self.by_class and tiling.classes is not None:
            names = self._names()
            numbers = tiling.classes
        else:
            return colours.chequered(self.patterns)[tiling.regions], {}
        fills = colours.palette(len(names), self.options)
        fills = fills if self.options.cmap else colours.tinted(fills)
        return fills[numbers], {names[number]: fills[number] for number in np.unique(numbers)}

    def data_colours(self) -> tuple[Floats, dict[str, Floats]]:
        """The colour of each point, and those that a legend should name beside the fills."""
        if self.data is None or self.data.y is None or len(self.data.y) == 0:
            return np.array([[0.2, 0.2, 0.2, 1]]), {}
        strong = colours.palette(len(self.point_names), self.options if self.by_class else None)
        if self.by_class:
            return strong[self.data.y] * ([0.6, 0.6, 0.6, 1] if self.options.cmap else 1), {}
        shown = np.unique(self.data.y)
        named = {self.point_names[y]: strong[y] for y in shown} if len(shown) > 1 else {}
        return strong[self.data.y], named

    def walls(self) -> list[Lines]:
        """Unless the regions are coloured, a wall has the colour of its neuron's layer."""
        if not self.options.walls:
            return []
        segments, bits = self.tiling.walls(self.patterns)
        segments, is_inner = self.placed(segments), bits != BORDER
        border = Lines(segments[~is_inner], "#4d4d4d", 0.6)
        if self.options.color is not None and self.options.fill:
            return [Lines(segments[is_inner], WALL_COLOUR, self.wall_width, "Walls"), border]
        layers = layers_of(self.graph, bits)
        inner = []
        for layer in np.unique(layers[is_inner]):
            colour, own = LAYER_COLOURS[layer % len(LAYER_COLOURS)], is_inner & (layers == layer)
            inner.append(Lines(segments[own], colour, 1.6 * self.wall_width, f"Layer {layer + 1}"))
        return [*inner, border]

    def boundary(self) -> list[Lines]:
        if not self.has_boundary or len(self.tiling.boundary) == 0:
            return []
        colour = "#1a1a1a" if self.by_class else BOUNDARY_COLOUR
        return [Lines(self.placed(self.tiling.boundary), colour, 1.4, "Decision boundary")]

    @property
    def shows_dual(self) -> bool:
        """By default, only where it hides neither the regions nor their colours."""
        if self.options.dual is not None:
            return bool(self.options.dual)
        return self.options.color is None and self.in_view <= MOST_REGIONS_UNDER_DUAL

    @cached_property
    def centres(self) -> Floats:
        return self.placed(self.tiling.centres(self.graph.regions))

    def dual(self) -> Lines:
        edges = edge_segments(self.graph, self.centres)
        return Lines(edges, GRAPH_COLOUR, 0.8 * self.weight, "Dual graph")

    def path(self) -> Floats | None:
        ends = self.options.path
        return None if ends is None else self.centres[shortest_path(self.graph, ends)]

    def anchors(self) -> dict[str, Floats]:
        """The points that span a slice."""
        if not (self.graph.is_slice and self.options.anchors):
            return {}
        return {name: self.placed(t) for name, t in slice_anchors(self.graph, self.window).items()}


def share_colours(pictures: Sequence[Picture]) -> None:
    """Makes a colour mean the same in all pictures. Only the regions in view count."""
    values = [x.values.at(x.tiling.regions) for x in pictures if x.values]
    for picture in pictures if values else []:
        if values[0].are_numbers:
            picture.scale = pictures[0].scale or colours.colour_scale(values, picture.options)
        else:
            picture.categories = np.unique(np.concatenate([x.of_regions for x in values]))


def pictures_of(
    graphs: Sequence[Graph], options: PlotOptions, in_one_window: bool = False
) -> list[Picture]:
    last = Picture(graphs[-1], options)
    pictures = [Picture(x, options, last.window if in_one_window else None) for x in graphs[:-1]]
    share_colours([*pictures, last])
    return [*pictures, last]
