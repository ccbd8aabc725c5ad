"""The space of an architecture's diagrams or Betti numbers, and its spread."""

import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dualgraph.aliases import Floats
from dualgraph.errors import InputError
from dualgraph.plot.layout import PlotOptions, panels
from dualgraph.plot.topology import architecture
from dualgraph.results import Expressivity

NAMES = {"h0": "H0", "h1": "H1", "betti": "Betti"}
SETTINGS = ("samples", "points", "boundary", "order", "leaky_slope", "grid", "scatter", "between")


def inputs_of(results: Sequence[Expressivity]) -> int:
    inputs, *others = {int(result.attrs["widths"][0]) for result in results}
    if others:
        raise InputError("the results differ in their numbers of inputs")
    return inputs


def curves(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    if len({result.dimensions() for result in results}) > 1:
        raise InputError("the spread of diagrams and that of Betti numbers share no figure")
    dimensions = results[0].dimensions()
    all_axes = panels(len(dimensions), size=(5, 4), ax=options.ax)
    for axes, dimension in zip(all_axes, dimensions, strict=True):
        for index, result in enumerate(results):
            for with_boundary, style in ((False, "-"), (True, "--")):
                t, value, low, high = result.spread(dimension, with_boundary)
                label = architecture(result) + (", with a boundary" if with_boundary else "")
                axes.plot(t, value, style, color=f"C{index}", label=label)
                axes.fill_between(t, low, high, color=f"C{index}", alpha=0.15, linewidth=0)
        axes.set(xscale="log", yscale="log", xlabel="Scale t", ylabel=f"{NAMES[dimension]} spread")
    all_axes[0].legend(fontsize="small", frameon=False)
    return all_axes[0].figure


def betti(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    """A histogram for each dimension. Large numbers are rare, so the shares are on a log scale."""
    inputs = inputs_of(results)
    all_axes = panels(inputs, inputs, size=(3.4, 3), ax=options.ax)
    width = 0.8 / len(results)
    for index, result in enumerate(results):
        rows = result.betti_numbers()
        rows = rows[rows[:, 0] > 0] if options.with_boundary else rows
        for axes, column in zip(all_axes, rows.T, strict=True):
            values, counts = np.unique(column, return_counts=True)
            places = values - 0.4 + (index + 0.5) * width
            axes.bar(
                places, counts / len(rows), width, color=f"C{index}", label=architecture(result)
            )
    least = 0.5 / max(result.samples for result in results)
    most = 1.2 * 2.4 ** len(results)  # Room for the legend.
    for dimension, axes in enumerate(all_axes):
        axes.set(ylim=(least, most), yscale="log", xlabel=f"Betti number $b_{dimension}$")
        axes.set_xlim(-0.6, max(axes.get_xlim()[1], 2.6))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    all_axes[0].set_ylabel("Share of the networks")
    all_axes[0].legend(fontsize="small", frameon=False, loc="upper right")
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
    axes.set(xlabel=measure, ylabel=f"{NAMES[dimension]} spread at t = {options.scale:g}")


def sweep(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    """Figure 4 of the expressivity poster."""
    inputs_of(results)
    for name in SETTINGS:
        if len({str(result.attrs.get(name)) for result in results}) > 1:
            raise InputError(f"the results differ in --{name.replace('_', '-')}")
    if len({(*x["domain/lower"], *x["domain/upper"]) for x in results}) > 1:
        raise InputError("the results differ in --box")
    dimensions = results[0].dimensions()
    all_axes = iter(panels(3 * len(dimensions), ax=options.ax))
    for dimension in dimensions:
        for measure in ("Depth", "Width", "Parameters"):
            draw_sweep(axes := next(all_axes), results, dimension, measure, options)
            if dimension == dimensions[0]:
                axes.legend(fontsize="x-small", frameon=False, ncol=2)
    return axes.figure


def default_figure(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    if len(results) > 3:
        return sweep(results, options)
    return (curves if results[0].is_planar else betti)(results, options)


def embedded(distances: Floats) -> Floats:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import umap

        neighbours = min(15, len(distances) - 1)
        mapper = umap.UMAP(neighbours, metric="precomputed", init="random", random_state=0)
        return mapper.fit_transform(distances)


def embedding(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    """Figure 3 of the expressivity poster. Equal diagrams are one point, and not a cloud."""
    all_axes = iter(panels(2 * len(results), 2, size=(5, 4), ax=options.ax))
    for result in results:
        for dimension in ("h0", "h1"):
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
