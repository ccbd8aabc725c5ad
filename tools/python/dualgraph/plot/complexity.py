"""The number of regions around training and test points."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from dualgraph.plot.layout import PlotOptions, histograms, names_of, panels
from dualgraph.results import Result


def counts(results: Sequence[Result], options: PlotOptions) -> Figure:
    all_axes = panels(len(results), size=(5, 3.6), ax=options.ax)
    for axes, result, name in zip(all_axes, results, names_of(results), strict=True):
        sets = {"Points": "regions"}
        if "test" in result:
            sets = {"Training": "regions", "Test": "test/regions"}
        found = {label: result[dataset].astype(float) for label, dataset in sets.items()}
        # A few points often have many times the regions of the rest.
        both = np.concatenate(list(found.values()))
        if len(both) and both.max() > max(100, 10 * both.min()):
            axes.set_xscale("log")
        histograms(
            axes,
            {f"{label}: median {np.median(x):,.10g}": x for label, x in found.items() if len(x)},
        )
        cube = f"{result.attrs['dimensions']}-D cube of radius {result.attrs['radius']:g}"
        axes.set(title=name, xlabel=f"Regions in a {cube}", ylabel="Share of the points")
    return all_axes[0].figure
