"""The space of an architecture's diagrams, and its spread."""

import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dualgraph.aliases import Floats
from dualgraph.errors import InputError
from dualgraph.plot.layout import PlotOptions, panels
from dualgraph.plot.topology import architecture
from dualgraph.results import Expressivity

DIMENSIONS = ("h0", "h1")
SETTINGS = ("samples", "points", "boundary", "order", "leaky_slope", "grid", "scatter", "between")


def curves(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    all_axes = panels(2, size=(5, 4), ax=options.ax)
    for axes, dimension in zip(all_axes, DIMENSIONS, strict=True):
        for index, result in enumerate(results):
            for with_boundary, style in ((False, "-"), (True, "--")):
                t, value, low, high = result.spread(dimension, with_boundary)
                label = architecture(result) + (", with a boundary" if with_boundary else "")
                axes.plot(t, value, style, color=f"C{index}", label=label)
                axes.fill_between(t, low, high, color=f"C{index}", alpha=0.15, linewidth=0)
        axes.set(xscale="log", yscale="log", xlabel="Scale t", ylabel=f"{dimension.upper()} spread")
    all_axes[0].legend(fontsize="small", frameon=False)
    return all_axes[0].figure


def size_of(result: Expressivity, measure: str) -> int:
    widths = np.array(result.attrs["widths"])
    if measure == "Depth":
        return len(widths) - 2
    if measure == "Width":
        return widths[1:-1].max(initial=0)
    return (widths[:-1] + 1) @ widths[1:]


def spread_at(result: Expressivity, dimension: str, options: PlotOptions) -> Floats:
    """The value and the ends of its interval."""
    t, *curve = result.spread(dimension, options.with_boundary)
    (found,) = np.nonzero(np.isclose(t, options.scale, rtol=0.01, atol=0))
    if len(found) == 0:
        raise InputError(f"{result._name} has no scale {options.scale}; try a power of ten")
    return np.array(curve)[:, found[0]]


def draw_sweep(
    axes: Axes, results: Sequence[Expressivity], dimension: str, measure: str, options: PlotOptions
) -> None:
    """A line joins networks of one width, or against width of one depth."""
    fixed = "Depth" if measure == "Width" else "Width"
    lines: dict[int | None, list[Expressivity]] = {}
    for result in sorted(results, key=lambda x: (size_of(x, fixed), size_of(x, measure))):
        is_even = len(set(result.attrs["widths"][1:-1])) <= 1
        lines.setdefault(size_of(result, fixed) if is_even else None, []).append(result)
    for size in sorted(lines, key=lambda size: size is None):
        value, low, high = np.array([spread_at(x, dimension, options) for x in lines[size]]).T
        style = {"fmt": "kx", "label": "Uneven widths"}
        if size is not None:
            style = {"fmt": ".-", "label": f"{fixed} {size}"}
        sizes = [size_of(result, measure) for result in lines[size]]
        axes.errorbar(sizes, value, [value - low, high - value], elinewidth=0.5, **style)
    axes.set(xlabel=measure, ylabel=f"{dimension.upper()} spread at t = {options.scale:g}")


def sweep(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    """Figure 4 of the poster."""
    for name in SETTINGS:
        if len({str(result.attrs.get(name)) for result in results}) > 1:
            raise InputError(f"the results differ in --{name.replace('_', '-')}")
    if len({(*x["domain/lower"], *x["domain/upper"]) for x in results}) > 1:
        raise InputError("the results differ in --box")
    all_axes = iter(panels(6, ax=options.ax))
    for dimension in DIMENSIONS:
        for measure in ("Depth", "Width", "Parameters"):
            draw_sweep(axes := next(all_axes), results, dimension, measure, options)
            if dimension == "h0":
                axes.legend(fontsize="x-small", frameon=False, ncol=2)
    return axes.figure


def curves_or_sweep(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    return (curves if len(results) <= 3 else sweep)(results, options)


def embedded(distances: Floats) -> Floats:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import umap

        neighbours = min(15, len(distances) - 1)
        mapper = umap.UMAP(neighbours, metric="precomputed", init="random", random_state=0)
        return mapper.fit_transform(distances)


def embedding(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    """Figure 3 of the poster. Equal diagrams are one point, or they would fill a cloud."""
    all_axes = iter(panels(2 * len(results), 2, size=(5, 4), ax=options.ax))
    for result in results:
        for dimension in DIMENSIONS:
            axes, distances = next(all_axes), result.distances(dimension)
            distinct = np.unique((distances == 0).argmax(axis=1))
            title = f"{architecture(result)}, {dimension.upper()}: {len(distinct)} diagrams"
            axes.set(title=title, xticks=[], yticks=[])
            if len(distinct) > 3:
                places = embedded(distances[np.ix_(distinct, distinct)])
                lengths = result.total_persistence(dimension)[distinct]
                dots = axes.scatter(*places.T, c=lengths, s=8, linewidths=0)
                axes.figure.colorbar(dots, ax=axes, label="Sum of the bars' lengths")
    return axes.figure
