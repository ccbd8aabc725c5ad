"""What all figures share."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from dualgraph.aliases import Array, Box, Data, Metric
from dualgraph.arrays import floats, refuse_type
from dualgraph.errors import InputError
from dualgraph.results import Result

CLASS_COLOURS = ("C0", "C1", "C2", "C3", "C5", "C6", "C7", "C8", "C9")
LEGEND_STYLE = {"fontsize": "small", "framealpha": 0.85, "edgecolor": "none"}
METRIC_NAMES = {
    "bin": "Bin",
    "hamming": "Hamming",
    "euclidean": "Euclidean",
    "margin": "Logit margin",
    "jacobian": "Jacobian norm",
    "boundary": "To the boundary",
    "nearest": "To the nearest other class",
}


@dataclass(frozen=True)
class PlotOptions:
    """docs/python.md explains each. A layer that is None is shown where it helps."""

    kind: str | None = None
    window: Box | None = None
    data: Data | None = None
    path: Sequence[int] | None = None
    boundary: bool | None = None
    samples: Sequence[int] | None = None
    scale: float = 1
    with_boundary: bool = False
    lowest_wins: bool = False
    ax: Axes | Sequence[Axes] | Figure | None = None
    labels: Hashable = None
    color: str | ArrayLike | None = None
    cmap: str | Colormap | None = None
    norm: Normalize | None = None
    fill: bool = True
    walls: bool = True
    dual: bool | None = None
    anchors: bool = True
    legend: bool | str = True
    title: bool | str = True
    metric: Metric | None = None
    view: Sequence[float] | None = None

    def __post_init__(self) -> None:
        for name in ("boundary", "fill", "walls", "dual", "anchors", "legend", "title"):
            takes_text = name in ("legend", "title")
            value = getattr(self, name)
            is_allowed = takes_text if isinstance(value, str) else np.isscalar(value)
            if value is not None and not is_allowed:
                refuse_type(name, "a bool or a str" if takes_text else "a bool", value)
        if isinstance(self.legend, str) and self.legend not in Legend.codes:
            refuse_type("legend", f"a bool or one of {', '.join(Legend.codes)}", self.legend)
        if not isinstance(self.norm, Normalize | None):
            refuse_type("norm", "a matplotlib.colors.Normalize", self.norm)
        if self.metric not in (None, "slice", "input"):
            refuse_type("metric", "'slice' or 'input'", self.metric)
        if self.view is not None:
            angles = floats("view", self.view, expected := "an elevation and an azimuth in degrees")
            if angles.shape != (2,) or not np.isfinite(angles).all():
                refuse_type("view", expected, self.view)


def panels(
    count: int,
    columns: int = 3,
    size: tuple[float, float] = (4, 3),
    ax: Axes | Sequence[Axes] | Figure | None = None,
    projection: str | None = None,
) -> list[Axes]:
    """The caller's axes, or else new ones, row by row. `size` is that of one, in inches."""
    if ax is not None and not isinstance(ax, Figure):
        given = np.ravel(np.array(ax, object)).tolist()
        if not all(isinstance(axes, Axes) for axes in given):
            refuse_type("ax", "Matplotlib axes, or a list of them", ax)
        if len(given) != count:
            raise InputError(f"this figure needs {count} axes in `ax`, not {len(given)}")
        return given
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    figure = ax or Figure(constrained_layout=True)
    figure.set_size_inches(size[0] * columns, size[1] * rows)
    return [
        figure.add_subplot(rows, columns, index + 1, projection=projection)
        for index in range(count)
    ]


def plain(text: str) -> str:
    """Keeps Matplotlib from reading a name as mathematics, or hiding it from a legend."""
    return text.replace("$", r"\$").lstrip("_")


def short_names(paths: Sequence[Path]) -> list[str]:
    """The shortest kind of name that tells the files apart."""
    for names in ([x.name.split(".")[0] for x in paths], [x.stem for x in paths]):
        if len(set(names)) == len(names):
            return [plain(name) for name in names]
    return [plain(str(path)) for path in paths]


def names_of(results: Sequence[Result]) -> list[str]:
    """Results in memory go by their place in the list, and a single one by no name."""
    if len(results) == 1 and results[0].path is None:
        return [""]
    return short_names([result.path or Path(str(place)) for place, result in enumerate(results)])


def titled(name: str, text: str) -> str:
    return f"{name}: {text}" if name else text


def histograms(axes: Axes, groups: dict[str, Array], colours: Sequence[str] = ()) -> None:
    """Each group's shares over common bins, which hold whole numbers evenly on a linear axis."""
    values = np.concatenate([np.empty(0), *groups.values()])
    if len(values) == 0:
        axes.text(0.5, 0.5, "no points", ha="center", transform=axes.transAxes)
        return
    count = int(np.clip(np.sqrt(len(values)) / 2, 10, 40))
    if axes.get_xscale() == "log":
        bins = np.geomspace(values.min(), values.max(), count + 1)
    elif np.all(values == np.round(values)):
        step = math.ceil(np.ptp(values) / count) if np.ptp(values) > 40 else 1
        bins = np.arange(values.min() - 0.5, values.max() + step, step)
        axes.xaxis.set_major_locator(
            MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )
    else:
        bins = np.histogram_bin_edges(values, count)
    for index, (name, group) in enumerate(groups.items()):
        if len(group) == 0:
            continue
        shares = np.histogram(group, bins)[0] / len(group)
        colour = colours[index] if colours else f"C{index}"
        axes.stairs(shares, bins, fill=True, color=colour, alpha=0.15)
        width = 1.2 if index else 2.4  # The first still shows under an equal one.
        axes.stairs(shares, bins, color=colour, linewidth=width, label=name)
    axes.set_ylim(0, 1.35 * axes.get_ylim()[1])  # Room for the legend.
    axes.legend(fontsize="small", frameon=False, loc="upper right")
