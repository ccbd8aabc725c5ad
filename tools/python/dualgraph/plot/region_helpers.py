"""What the exact picture of regions shares with the one that needs no extension."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from scipy.sparse import csgraph

from dualgraph.aliases import Array, Box, Floats
from dualgraph.arrays import bounds_of, refuse_type
from dualgraph.errors import InputError
from dualgraph.plane import free_inputs
from dualgraph.plot.layout import titled
from dualgraph.results import Graph

BOUNDARY_COLOUR = "#d62728"
GRAPH_COLOUR = "#5b2a9d"
LAYER_COLOURS = ("#7fbf9a", "#eba9cd", "#d9bd76", "#8cc4db", "#b8948c", "#a6a6a6")


def parse_window(text: str) -> Floats:
    try:
        ends = [[float(end) for end in side.split(":", 1)] for side in text.split(",")]
        window = np.array(ends * 2 if len(ends) == 1 else ends).reshape(2, 2)
    except ValueError as error:
        raise InputError(f"the window '{text}' is not LO:HI or LO:HI,LO:HI") from error
    if not np.isfinite(window).all() or np.any(window[:, 0] >= window[:, 1]):
        raise InputError(f"the window '{text}' must be finite, with LO < HI")
    return window


def window_of(window: Box, axes: int = 2, features: Sequence[str] | None = None) -> Floats:
    """[[left, right], [bottom, top]], or on a line the first alone."""
    if not isinstance(window, str):
        window = ",".join(f"{low}:{high}" for low, high in bounds_of("window", window, features).T)
    return parse_window(window)[:axes]


def shortest_path(graph: Graph, ends: Sequence[int]) -> Array:
    if np.shape(ends) != (2,) or np.asarray(ends).dtype.kind not in "iu":
        refuse_type("path", "the ids of two regions, as ints", ends)
    if not all(0 <= end < graph.regions for end in ends):
        raise InputError(f"{graph._name} has the regions 0 to {graph.regions - 1}, not {ends}")
    if not graph.attrs["complete"]:
        raise InputError(f"{graph._name} is part of a graph, where a path need not be shortest")
    _, before = csgraph.breadth_first_order(graph.to_scipy(), ends[0])
    path = [ends[1]]
    while path[-1] != ends[0]:
        path.append(before[path[-1]])
        if path[-1] < 0:
            raise InputError(f"no path in {graph._name} joins the regions {ends}")
    return np.array(path)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def input_name(graph: Graph, index: int) -> str:
    return f"t{index + 1}" if graph.is_slice else f"Input {index}"


def counts_title(graph: Graph, name: str, in_view: int) -> str:
    title = titled(name, counted(graph.regions, "region"))
    if graph.has_edges:
        title += f", {counted(graph.edges, 'edge')}"
    return title + (f"\n{counted(in_view, 'region')} in view" if in_view < graph.regions else "")


def line_weight(regions: int) -> float:
    return float(np.clip(12 / np.sqrt(regions), 0.15, 1.3))


def layers_of(graph: Graph, bits: Array) -> Array:
    """The hidden layer, from 0, of each of these bits of a sign vector."""
    return np.searchsorted(np.cumsum(graph.layer_widths), bits, side="right")


def edge_segments(graph: Graph, centres: Floats) -> Floats:
    """[edges, 2, 2] between the regions' centres. A region out of view has NaN, and no edges."""
    edges = centres[graph.pairs()] if graph.has_edges else np.empty((0, 2, 2))
    return edges[np.isfinite(edges).all(axis=(1, 2))]


def slice_anchors(graph: Graph, window: Floats) -> dict[str, Floats]:
    """The points that span a slice, in the free inputs, if they lie in the window."""
    lower, upper, free = graph["domain/lower"], graph["domain/upper"], free_inputs(graph)
    lower[free], upper[free] = window[: len(free)].T
    places = enumerate(np.eye(len(lower) + 1)[:, 1:])
    return {f"p{index}": t[free] for index, t in places if np.all((lower <= t) & (t <= upper))}


def draw_anchors(axes: Axes, anchors: dict[str, Floats], bottom: float) -> None:
    """In a picture of a line, the points are drawn at the height `bottom`."""
    for name, point in anchors.items():
        place = (*point, bottom)[:2]
        axes.scatter(*place, s=70, color="white", edgecolors="black", zorder=5, clip_on=False)
        axes.annotate(name, place, xytext=(7, 7), textcoords="offset points", zorder=5)
