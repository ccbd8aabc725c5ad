"""Regions and edges kept, born and lost from one graph to the next."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from dualgraph.plot.layout import PlotOptions, names_of, panels, short_names
from dualgraph.results import Result

MOST_LABELS = 16


def draw_changes(axes: Axes, result: Result, what: str) -> None:
    """A graph's bar is as high as its count, and what it lost hangs below."""
    table, files = result.table(what), result.attributes("graphs")
    places = np.arange(len(table["count"]))
    axes.bar(places, table["kept"], color="tab:gray", label="kept")
    axes.bar(places, table["born"], bottom=table["kept"], color="tab:blue", label="born")
    axes.bar(places, -table["lost"], color="tab:red", label="lost")
    axes.axhline(0, color="black", linewidth=0.8)
    names = short_names([Path(files[str(place)]) for place in places])
    step = 1 + (len(places) - 1) // MOST_LABELS
    axes.set_xticks(places[::step], names[::step], rotation=35, ha="right", rotation_mode="anchor")
    axes.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):,.0f}"))
    axes.set(ylabel=what.capitalize(), ylim=(None, 1.2 * table["count"].max(initial=1)))
    axes.legend(fontsize="small", frameon=False, loc="upper center", ncol=3)


def changes(results: Sequence[Result], options: PlotOptions) -> Figure:
    charts = [
        (result, name, what)
        for result, name in zip(results, names_of(results), strict=True)
        for what in ("regions", "edges")
        if what in result
    ]
    all_axes = panels(len(charts), 2, size=(5, 3.6), ax=options.ax)
    for axes, (result, name, what) in zip(all_axes, charts, strict=True):
        draw_changes(axes, result, what)
        if len(results) > 1:
            axes.set_title(name)
    return all_axes[0].figure
