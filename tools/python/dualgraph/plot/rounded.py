"""Draws regions without the extension, from polygons in floating point."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from dualgraph.aliases import Array, Floats
from dualgraph.errors import InputError
from dualgraph.plane import BORDER, Plane, Polygon, around_unit_interval, free_bounds, free_inputs
from dualgraph.plot.data_files import read_npz, read_points
from dualgraph.plot.layout import CLASS_COLOURS, PlotOptions
from dualgraph.plot.region_helpers import (
    GRAPH_COLOUR,
    LAYER_COLOURS,
    counts_title,
    edge_segments,
    input_name,
    layers_of,
    line_weight,
    shortest_path,
    window_of,
)
from dualgraph.plot.sampled import Grid, draw_line, draw_slice_points
from dualgraph.results import Graph

# For polygons. Beyond either, the regions are sampled on a grid.
MOST_REGIONS = 100_000
MOST_NODE_VALUES = 10**8


def scatter_points(axes: Axes, x: Floats, y: Array | None) -> None:
    classes = np.unique(np.zeros(len(x)) if y is None else y, return_inverse=True)[1]
    colours = np.take(CLASS_COLOURS, classes, mode="wrap")
    axes.scatter(*x.T, c=colours, s=12, alpha=0.45, linewidths=0, zorder=1.5)


def draw_points(axes: Axes, path: Path) -> None:
    scatter_points(axes, *read_npz(path))


def draw_cells(axes: Axes, graph: Graph, cells: dict[int, Polygon], weight: float) -> None:
    """The shade flips with each neuron, and a side has the colour of its neuron's layer."""
    polygons = cells.values()
    shades = np.where(graph.sign_vectors()[list(cells)].sum(axis=1) % 2, "0.91", "0.98")
    axes.add_collection(PolyCollection([x.corners for x in polygons], facecolors=shades))
    lines = np.concatenate([np.stack([x.corners, np.roll(x.corners, -1, 0)], 1) for x in polygons])
    sides = np.concatenate([polygon.sides for polygon in polygons])
    layers = layers_of(graph, sides)
    colours = np.where(sides == BORDER, "0.3", np.take(LAYER_COLOURS, layers, mode="wrap"))
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=0.5 * weight))


def draw_polygons(axes: Axes, plane: Plane, window: Floats, options: PlotOptions) -> int:
    """With the dual graph over them. Returns how many are in view."""
    graph = plane.graph
    if not (polygons := plane.polygons(window)):
        raise InputError(f"no region of {graph._name} lies in the window")
    weight = line_weight(len(polygons))
    draw_cells(axes, graph, polygons, weight)
    centres = np.full((graph.regions, 2), np.nan)
    centres[list(polygons)] = [polygon.area_and_centroid()[1] for polygon in polygons.values()]
    if graph.has_edges:
        edges = edge_segments(graph, centres)
        axes.add_collection(LineCollection(edges, color=GRAPH_COLOUR, linewidths=0.8 * weight))
    axes.scatter(*centres.T, s=12 * weight**2, color=GRAPH_COLOUR, linewidths=0, zorder=3)
    if options.path:
        axes.plot(*centres[shortest_path(graph, options.path)].T, "o-", linewidth=2.5, zorder=4)
    return len(polygons)


def draw_plane(axes: Axes, graph: Graph, options: PlotOptions) -> int:
    """Returns how many regions are in view. If they are sampled on a grid, it counts all."""
    plane = Plane(graph)
    is_crowded = graph.regions > min(MOST_REGIONS, MOST_NODE_VALUES // plane.network.size)
    if is_crowded and (options.path or not graph.attrs["complete"]):
        raise InputError(f"{graph._name} has too many regions to draw one by one")
    window = plane.default_window() if options.window is None else window_of(options.window)
    in_view = graph.regions if is_crowded else draw_polygons(axes, plane, window, options)
    if is_crowded or graph.is_slice or options.boundary:
        grid = Grid(plane, window, is_crowded)
        grid.draw_boundary(axes, options.lowest_wins)
        if is_crowded:
            grid.draw_regions(axes)
    if graph.is_slice:
        draw_slice_points(axes, graph, window)
    if options.data:
        scatter_points(axes, *read_points(Path(str(options.data)), graph, options.labels))
    axes.set(xlim=window[0], ylim=window[1], ylabel=input_name(graph, plane.inputs[1]))
    return in_view


def draw_regions(axes: Axes, graph: Graph, name: str, options: PlotOptions) -> None:
    in_view, inputs = graph.regions, free_inputs(graph)
    if len(inputs) == 1:
        window = around_unit_interval(free_bounds(graph))
        window = window if options.window is None else window_of(options.window)
        draw_line(axes, graph, inputs[0], window[0], options.lowest_wins)
    else:
        in_view = draw_plane(axes, graph, options)
    axes.set_title(counts_title(graph, name, in_view), fontsize="medium")
    axes.set_xlabel(input_name(graph, inputs[0]))
    axes.locator_params(nbins=5)
