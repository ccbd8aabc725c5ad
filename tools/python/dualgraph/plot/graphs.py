"""Regions with the dual graph over them, and degree histograms."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from scipy.sparse import csgraph

from dualgraph.aliases import Array, Floats
from dualgraph.errors import InputError
from dualgraph.plane import BORDER, Plane, Polygon, around_unit_interval, free_inputs
from dualgraph.plot.layout import CLASS_COLOURS, PlotOptions, histograms, names_of, panels
from dualgraph.plot.sampled import Grid, draw_line, draw_slice_points
from dualgraph.results import Graph, Result

# For polygons. Beyond either, the regions are sampled on a grid.
MOST_REGIONS = 100_000
MOST_NODE_VALUES = 10**8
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


def draw_points(axes: Axes, path: Path) -> None:
    try:
        with np.load(path) as arrays:
            x = arrays["x"].astype(float)
            y = arrays["y"] if "y" in arrays else np.zeros(len(x))
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not an .npz file with points x: {error}") from error
    if y.ndim != 1 or x.shape != (len(y), 2):
        raise InputError(f"{path} must hold x [N, 2] and y [N], not {x.shape} and {y.shape}")
    colours = np.take(CLASS_COLOURS, np.unique(y, return_inverse=True)[1], mode="wrap")
    axes.scatter(*x.T, c=colours, s=12, alpha=0.45, linewidths=0, zorder=1.5)


def draw_cells(axes: Axes, graph: Graph, cells: dict[int, Polygon], weight: float) -> None:
    """The shade flips with each neuron, and a side has the colour of its neuron's layer."""
    polygons = cells.values()
    shades = np.where(graph.sign_vectors()[list(cells)].sum(axis=1) % 2, "0.91", "0.98")
    axes.add_collection(PolyCollection([x.corners for x in polygons], facecolors=shades))
    lines = np.concatenate([np.stack([x.corners, np.roll(x.corners, -1, 0)], 1) for x in polygons])
    sides = np.concatenate([polygon.sides for polygon in polygons])
    layers = np.searchsorted(np.cumsum(graph.layer_widths), sides, side="right")
    colours = np.where(sides == BORDER, "0.3", np.take(LAYER_COLOURS, layers, mode="wrap"))
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=0.5 * weight))


def shortest_path(graph: Graph, ends: Sequence[int]) -> Array:
    if not all(0 <= end < graph.regions for end in ends):
        raise InputError(f"{graph.path} has the regions 0 to {graph.regions - 1}, not {ends}")
    if not graph.attrs["complete"]:
        raise InputError(f"{graph.path} is part of a graph, where a path need not be shortest")
    _, before = csgraph.breadth_first_order(graph.to_scipy(), ends[0])
    path = [ends[1]]
    while path[-1] != ends[0]:
        path.append(before[path[-1]])
        if path[-1] < 0:
            raise InputError(f"no path in {graph.path} joins the regions {ends}")
    return np.array(path)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def draw_polygons(axes: Axes, plane: Plane, window: Floats, options: PlotOptions) -> int:
    """With the dual graph over them. Returns how many are in view."""
    graph = plane.graph
    if not (polygons := plane.polygons(window)):
        raise InputError(f"no region of {graph.path} lies in the window")
    weight = float(np.clip(12 / np.sqrt(len(polygons)), 0.15, 1.3))
    draw_cells(axes, graph, polygons, weight)
    centres = np.full((graph.regions, 2), np.nan)
    centres[list(polygons)] = [polygon.area_and_centroid()[1] for polygon in polygons.values()]
    if graph.has_edges:
        edges = centres[graph.pairs()]
        edges = edges[np.isfinite(edges).all(axis=(1, 2))]
        axes.add_collection(LineCollection(edges, color=GRAPH_COLOUR, linewidths=0.8 * weight))
    axes.scatter(*centres.T, s=12 * weight**2, color=GRAPH_COLOUR, linewidths=0, zorder=3)
    if options.path:
        axes.plot(*centres[shortest_path(graph, options.path)].T, "o-", linewidth=2.5, zorder=4)
    return len(polygons)


def draw_plane(axes: Axes, graph: Graph, options: PlotOptions) -> int:
    """Returns how many regions are in view, if it knows better than all."""
    plane = Plane(graph)
    is_crowded = graph.regions > min(MOST_REGIONS, MOST_NODE_VALUES // plane.network.size)
    if is_crowded and (options.path or not graph.attrs["complete"]):
        raise InputError(f"{graph.path} has too many regions to draw one by one")
    window = parse_window(options.window) if options.window else plane.default_window()
    in_view = graph.regions if is_crowded else draw_polygons(axes, plane, window, options)
    if is_crowded or graph.is_slice or options.boundary:
        grid = Grid(plane, window, is_crowded)
        grid.draw_boundary(axes, options.lowest_wins)
        if is_crowded:
            grid.draw_regions(axes)
    if graph.is_slice:
        draw_slice_points(axes, graph, window)
    if options.data:
        draw_points(axes, options.data)
    axes.set(xlim=window[0], ylim=window[1], ylabel=input_name(graph, plane.inputs[1]))
    return in_view


def input_name(graph: Graph, index: int) -> str:
    return f"t{index + 1}" if graph.is_slice else f"Input {index}"


def draw_regions(axes: Axes, graph: Graph, name: str, options: PlotOptions) -> None:
    in_view, inputs = graph.regions, free_inputs(graph)
    if len(inputs) == 1:
        bounds = np.column_stack([graph["domain/lower"], graph["domain/upper"]])[inputs]
        window = parse_window(options.window) if options.window else around_unit_interval(bounds)
        draw_line(axes, graph, inputs[0], window[0], options.lowest_wins)
    else:
        in_view = draw_plane(axes, graph, options)
    title = f"{name}: {counted(graph.regions, 'region')}"
    if graph.has_edges:
        title += f", {counted(graph.edges, 'edge')}"
    if in_view < graph.regions:
        title += f"\n{counted(in_view, 'region')} in view"
    axes.set_title(title, fontsize="medium")
    axes.set_xlabel(input_name(graph, inputs[0]))
    axes.locator_params(nbins=5)


def regions(graphs: Sequence[Graph], options: PlotOptions) -> Figure:
    side = 7 if len(graphs) == 1 else 4.2
    all_axes = panels(len(graphs), size=(side, side))
    for axes, graph, name in zip(all_axes, graphs, names_of(graphs), strict=True):
        draw_regions(axes, graph, name, options)
    return all_axes[0].figure


def degrees(graphs: Sequence[Graph], _: PlotOptions) -> Figure:
    (axes,) = panels(1, size=(6, 4))
    found = zip(names_of(graphs), (x[x >= 0] for x in map(Graph.degrees, graphs)), strict=True)
    histograms(axes, {f"{name}: {x.mean():.2f} ± {x.std():.2f}": x for name, x in found if len(x)})
    axes.set(xlabel="Degree", ylabel="Share of the regions")
    return axes.figure


def degrees_and_cuts(results: Sequence[Result], _: PlotOptions) -> Figure:
    of_degrees, of_cuts = panels(2, size=(5, 4))
    for result, name in zip(results, names_of(results), strict=True):
        counts, cuts = result["degrees"], result["cuts/edges"]
        of_degrees.stairs(counts / counts.sum(), np.arange(len(counts) + 1) - 0.5, label=name)
        of_cuts.plot(cuts, ".")
    of_degrees.set(xlabel="Degree", ylabel="Share of the regions")
    of_degrees.legend()
    of_cuts.set(xlabel="Neuron", ylabel="Edges in its cut", ylim=0)
    return of_degrees.figure


def regions_or_degrees(graphs: Sequence[Graph], options: PlotOptions) -> Figure:
    def fits(graph: Graph) -> bool:
        if graph.is_slice:
            return len(free_inputs(graph)) in (1, 2)
        return len(free_inputs(graph)) == 2 and graph.regions <= MOST_REGIONS

    fit = all(map(fits, graphs))
    wanted = options.window or options.data or options.path or options.boundary
    return (regions if fit or wanted else degrees)(graphs, options)
