"""Distributions of distances, and ROC curves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from dualgraph.errors import InputError
from dualgraph.plot.layout import METRIC_NAMES, PlotOptions, histograms, names_of, panels
from dualgraph.results import Generalization, Result

DEFAULTS = PlotOptions()
GROUP_COLOURS = ("tab:blue", "tab:red", "tab:orange")
METRIC_STYLES = {
    "bin": {"color": "tab:purple", "linewidth": 2.5},
    "hamming": {"color": "tab:green", "linestyle": "--"},
    "euclidean": {"color": "tab:gray"},
    "margin": {"color": "black"},
    "jacobian": {"color": "tab:brown", "linewidth": 0.8},
    "boundary": {"color": "tab:red", "linewidth": 0.8},
    "nearest": {"color": "tab:blue"},
}


def draw_groups(axes: Axes, result: Generalization, metric: str) -> None:
    histograms(axes, result.groups(metric), GROUP_COLOURS)
    axes.set(xlabel=f"{METRIC_NAMES[metric]} distance", ylabel="Share of the group")


def draw_roc(axes: Axes, result: Generalization, curves: dict[str, str], title: str) -> None:
    """`curves` has the name under /roc for each name of METRIC_NAMES that may be there."""
    axes.plot([0, 1], [0, 1], color="0.8", linestyle=":")
    for metric, curve in curves.items():
        if f"roc/{curve}" in result:
            auc = result.auc(curve)
            area = "undefined" if np.isnan(auc) else f"{auc:.3f}"
            label = f"{METRIC_NAMES[metric]}, AUC {area}"
            axes.plot(*result[f"roc/{curve}"].T, label=label, **METRIC_STYLES[metric])
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.set_title(title, fontsize="medium")
    if len(axes.lines) > 1:
        axes.legend(fontsize="small", framealpha=0.8, edgecolor="none", loc="lower right")


def draw_both_rocs(all_axes: Sequence[Axes], result: Generalization, prefix: str = "") -> None:
    """Apart, since a curve that uses the true label cannot be ranked with one that does not."""
    to_true = {metric: metric for metric in result.metrics()}
    draw_roc(all_axes[0], result, to_true, f"{prefix}With the true label (to the true class)")
    label_free = {x: f"{x}_to_predicted" if x in to_true else x for x in METRIC_NAMES}
    draw_roc(
        all_axes[1], result, label_free, f"{prefix}Label-free (distances to the predicted class)"
    )


def child_beside(axes: Axes) -> Axes:
    """A panel to the right. Its width is in inches, so that the layout can make room for it."""
    from_edge = axes.figure.dpi_scale_trans + ScaledTranslation(1, 0, axes.transAxes)
    place = blended_transform_factory(from_edge, axes.transAxes)
    return axes.inset_axes((0.7, 0, 3.3, 1), transform=place)


def rows_ending_in_rocs(
    rows: int, columns: int, height: float, options: PlotOptions
) -> list[list[Axes]]:
    """Rows of panels, of which the last two are for the ROC curves.

    Without `ax`, the last is a child of the one before. Programs written for the first release
    unpack `figure.axes`, and expect one panel of ROC curves in each row.
    """
    is_new = options.ax is None
    listed = columns - 1 if is_new else columns
    axes = panels(rows * listed, listed, size=(4 * columns / listed, height), ax=options.ax)
    table = [axes[listed * row : listed * (row + 1)] for row in range(rows)]
    return [[*row, child_beside(row[-1])] for row in table] if is_new else table


def rows_of_groups(
    results: Sequence[Generalization], with_roc: bool, options: PlotOptions = DEFAULTS
) -> Figure:
    """A row for each result. Bin distance, where there is one, stands for Hamming distance too."""
    if with_roc:
        rows = rows_ending_in_rocs(len(results), 4, 3.4, options)
    else:
        axes = panels(2 * len(results), 2, size=(4, 3.4), ax=options.ax)
        rows = [axes[first : first + 2] for first in range(0, len(axes), 2)]
    for (first, second, *rest), result, name in zip(rows, results, names_of(results), strict=True):
        first.set_title(name, loc="left")
        draw_groups(first, result, "bin" if "bin" in result.metrics() else "hamming")
        draw_groups(second, result, "euclidean")
        if with_roc:
            draw_both_rocs(rest, result)
    return rows[0][0].figure


def groups(results: Sequence[Generalization], options: PlotOptions) -> Figure:
    return rows_of_groups(results, with_roc=False, options=options)


def groups_and_roc(results: Sequence[Generalization], options: PlotOptions) -> Figure:
    return rows_of_groups(results, with_roc=True, options=options)


def roc(results: Sequence[Generalization], options: PlotOptions) -> Figure:
    rows = rows_ending_in_rocs(len(results), 2, 4, options)
    for row, result, name in zip(rows, results, names_of(results), strict=True):
        draw_both_rocs(row, result, f"{name}\n")
    return rows[0][0].figure


def columns(
    results: Sequence[Result], datasets: dict[str, str], rows: str, options: PlotOptions = DEFAULTS
) -> Figure:
    """Histograms of distances, by their label."""
    all_axes = panels(len(results), ax=options.ax)
    for axes, result, name in zip(all_axes, results, names_of(results), strict=True):
        found = {label: result[dataset] for label, dataset in datasets.items()}
        histograms(axes, {label: values[values >= 0] for label, values in found.items()})
        axes.set(title=name, xlabel="Distance", ylabel=f"Share of the {rows}")
    return all_axes[0].figure


def nearest(results: Sequence[Result], options: PlotOptions) -> Figure:
    return columns(results, {"Bin": "bin", "Hamming": "hamming"}, "points", options)


def bounds(results: Sequence[Result], options: PlotOptions) -> Figure:
    datasets = {"Upper bound": "upper", "Hamming": "hamming", "Lower bound": "lower"}
    return columns(results, datasets, "pairs", options)


def to_boundary(results: Sequence[Result], options: PlotOptions) -> Figure:
    for result in results:
        if "regions/distance" not in result:
            raise InputError(f"{result._name} is from a network, and distances need a graph")
    return columns(results, {"To the boundary": "regions/distance"}, "regions", options)
