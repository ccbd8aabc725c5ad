"""The figures of a graph: its regions, and its degrees."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from dualgraph.arrays import is_path
from dualgraph.engine import has_engine
from dualgraph.plane import free_inputs
from dualgraph.plot.exact import draw_colour_bar, draw_picture, size_of
from dualgraph.plot.layout import PlotOptions, histograms, names_of, panels, titled
from dualgraph.plot.picture import pictures_of
from dualgraph.plot.region_helpers import (
    GRAPH_COLOUR,
    LAYER_COLOURS,
    counted,
    input_name,
    parse_window,
    shortest_path,
)
from dualgraph.plot.rounded import (
    MOST_NODE_VALUES,
    MOST_REGIONS,
    draw_cells,
    draw_plane,
    draw_points,
    draw_polygons,
    draw_regions,
)
from dualgraph.results import Graph, Result

# Programs written against the first release find all these here, also those defined elsewhere.
__all__ = [
    "GRAPH_COLOUR",
    "LAYER_COLOURS",
    "MOST_NODE_VALUES",
    "MOST_REGIONS",
    "counted",
    "degrees",
    "degrees_and_cuts",
    "draw_cells",
    "draw_plane",
    "draw_points",
    "draw_polygons",
    "draw_regions",
    "input_name",
    "parse_window",
    "regions",
    "regions_or_degrees",
    "shortest_path",
]

MOST_EXACT_REGIONS = 3_000_000


def is_drawn_exactly(graph: Graph, options: PlotOptions) -> bool:
    """The polygons of a huge graph file would not fit in memory, so by default it is sampled."""
    needs_engine = (
        graph.path is None
        or not (options.data is None or is_path(options.data))
        or options.color is not None
        or options.dual is False
        or not (options.fill and options.walls and options.anchors and options.title is True)
    )
    is_huge = graph.regions > MOST_EXACT_REGIONS and options.window is None
    return needs_engine or (has_engine() and not is_huge)


def regions(graphs: Sequence[Graph], options: PlotOptions) -> Figure:
    is_exact = all(is_drawn_exactly(graph, options) for graph in graphs)
    pictures = pictures_of(graphs, options) if is_exact else []
    side = 7 if len(graphs) == 1 else 4.2
    # Only a figure of its own has room for the legend beside the picture.
    has_room = is_exact and len(graphs) == 1 and isinstance(options.ax, Figure | None)
    size = size_of(pictures[0]) if has_room else (side, side)
    all_axes = panels(len(graphs), size=size, ax=options.ax)
    for index, (axes, name) in enumerate(zip(all_axes, names_of(graphs), strict=True)):
        if is_exact:
            draw_picture(axes, pictures[index], name, has_room)
            draw_colour_bar(axes, pictures[index])
        else:
            draw_regions(axes, graphs[index], name, options)
    return all_axes[0].figure


def degrees(graphs: Sequence[Graph], options: PlotOptions) -> Figure:
    (axes,) = panels(1, size=(6, 4), ax=options.ax)
    found = zip(names_of(graphs), (x[x >= 0] for x in map(Graph.degrees, graphs)), strict=True)
    histograms(
        axes, {titled(name, f"{x.mean():.2f} ± {x.std():.2f}"): x for name, x in found if len(x)}
    )
    axes.set(xlabel="Degree", ylabel="Share of the regions")
    return axes.figure


def degrees_and_cuts(results: Sequence[Result], options: PlotOptions) -> Figure:
    of_degrees, of_cuts = panels(2, size=(5, 4), ax=options.ax)
    for result, name in zip(results, names_of(results), strict=True):
        counts, cuts = result["degrees"], result["cuts/edges"]
        of_degrees.stairs(counts / counts.sum(), np.arange(len(counts) + 1) - 0.5, label=name)
        of_cuts.plot(cuts, ".")
    of_degrees.set(xlabel="Degree", ylabel="Share of the regions")
    if any(names_of(results)):
        of_degrees.legend()
    of_cuts.set(xlabel="Neuron", ylabel="Edges in its cut", ylim=0)
    return of_degrees.figure


def regions_or_degrees(graphs: Sequence[Graph], options: PlotOptions) -> Figure:
    def fits(graph: Graph) -> bool:
        if graph.is_slice or graph.path is None:
            return len(free_inputs(graph)) in (1, 2)
        return len(free_inputs(graph)) == 2 and graph.regions <= MOST_REGIONS

    of_regions = (options.window, options.data, options.path, options.color)
    wanted = options.boundary or options.dual or any(x is not None for x in of_regions)
    return (regions if wanted or all(map(fits, graphs)) else degrees)(graphs, options)
