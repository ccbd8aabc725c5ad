"""A histogram of the number of data points in each region."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dualgraph.plot.layout import PlotOptions, names_of, panels, titled
from dualgraph.results import Result


def points_per_region(results: Sequence[Result], options: PlotOptions) -> Figure:
    """The bins double in width, since a few regions often hold most of the points."""
    all_axes = panels(len(results), size=(5, 3.6), ax=options.ax)
    for axes, result, name in zip(all_axes, results, names_of(results), strict=True):
        points = result["occupancy/points"].astype(float)
        bins = np.frexp(points)[1] - 1
        places = np.arange(bins.max(initial=0) + 1)
        groups = {"": np.ones(len(points), bool)}
        if "occupancy/label_counts" in result:
            is_mixed = np.count_nonzero(result["occupancy/label_counts"], axis=1) > 1
            groups = {"One label": ~is_mixed, "Several labels": is_mixed}
        below = np.zeros(len(places))
        for label, members in groups.items():
            counts = np.bincount(bins[members], minlength=len(places))
            axes.bar(places, counts, bottom=below, label=label)
            below = below + counts
        if len(groups) > 1:
            axes.legend(fontsize="small", frameon=False)
        ticks = [f"{2**k}-{2 ** (k + 1) - 1}" if k else "1" for k in places]
        axes.set_xticks(places, ticks, rotation=45 if len(ticks) > 7 else 0)
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
        regions = result.attributes("occupancy")["regions"]
        title = titled(name, f"{len(points):,} of {regions:,} regions hold points")
        axes.set(xlabel="Points in the region", ylabel="Regions", ylim=(0, 1.1 * below.max() or 1))
        axes.set_title(title, fontsize="medium")
    return all_axes[0].figure
