"""Sampled boundaries and their persistence diagrams."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dualgraph.errors import InputError
from dualgraph.plot.layout import CLASS_COLOURS, PlotOptions, names_of, panels
from dualgraph.results import Expressivity, Persistence, Result

BOUNDARIES_IN_A_ROW = 8


def architecture(result: Result) -> str:
    return "-".join(map(str, result.attrs["widths"]))


def shown_samples(result: Expressivity) -> list[int]:
    """Even steps along a path, or else the first networks that have a boundary."""
    if "between" in result.attrs:
        count = min(result.samples, BOUNDARIES_IN_A_ROW)
        return np.linspace(0, result.samples - 1, count).round().astype(int).tolist()
    return np.flatnonzero(result["boundary/exists"])[:BOUNDARIES_IN_A_ROW].tolist()


def boundaries(results: Sequence[Expressivity], options: PlotOptions) -> Figure:
    """Figure 1 of the expressivity poster: a row for each result."""
    for result in results:
        result._require_planar()
    rows = [options.samples or shown_samples(result) for result in results]
    columns = max(1, *map(len, rows))
    all_axes = panels(len(results) * columns, columns, size=(1.5, 1.7), ax=options.ax)
    for row, (result, samples) in enumerate(zip(results, rows, strict=True)):
        if "boundary/points" not in result:
            raise InputError(f"{result._name} was made without --keep-points")
        x, y = zip(result["domain/lower"], result["domain/upper"], strict=True)
        for axes in all_axes[row * columns : (row + 1) * columns]:
            axes.set(xlim=x, ylim=y, xticks=[], yticks=[], box_aspect=1)
        all_axes[row * columns].set_ylabel(architecture(result))
        for axes, sample in zip(all_axes[row * columns :], samples, strict=False):
            axes.scatter(*result.rows("boundary", sample).T, s=1, color="black", linewidths=0)
            axes.set_title(str(sample), fontsize="small")
    return all_axes[0].figure


def sampler(results: Sequence[Result], options: PlotOptions) -> Figure:
    """Figure 2 of the expressivity poster. Of more than two dimensions, it shows the first two."""
    all_axes = panels(len(results), size=(5, 5), ax=options.ax)
    for axes, result, name in zip(all_axes, results, names_of(results), strict=True):
        labelled, sampled = (
            np.pad(result[points], [(0, 0), (0, 1)])[:, :2] for points in ("labelled/points", "x")
        )
        classes = np.unique(result["labelled/classes"], return_inverse=True)[1]
        colours = np.take(CLASS_COLOURS, classes, mode="wrap")
        axes.scatter(*labelled.T, c=colours, s=12, alpha=0.6, linewidths=0)
        axes.scatter(*sampled.T, color="black", s=3, linewidths=0)
        axes.set(title=name, xlabel="Input 0", ylabel="Input 1")
    return all_axes[0].figure


def draw_diagram(axes: Axes, result: Persistence, sample: int) -> None:
    bars = {name: result.diagram(name, sample) for name in ("h0", "h1")}
    end = 1.05 * (max(points.max(initial=0) for points in bars.values()) or 1)
    axes.plot([0, end], [0, end], color="0.7", linewidth=1)
    for name, points in bars.items():
        axes.scatter(*points.T, s=14, alpha=0.7, label=f"{name.upper()}: {len(points)}")
    axes.set(xlabel="Birth", ylabel="Death", aspect=1)
    axes.legend(frameon=False, loc="lower right")


def diagrams(results: Sequence[Persistence], options: PlotOptions) -> Figure:
    """By default, of the sample with the most persistent holes."""
    shown = [
        (result, name, sample)
        for result, name in zip(results, names_of(results), strict=True)
        for sample in options.samples or [result.most_persistent_sample()]
    ]
    all_axes = panels(len(shown), size=(4, 4), ax=options.ax)
    for axes, (result, name, sample) in zip(all_axes, shown, strict=True):
        draw_diagram(axes, result, sample)
        axes.set_title(name if result.samples == 1 else f"{name}, sample {sample}")
    return all_axes[0].figure
