"""What the regions of a picture are coloured by."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, to_rgba, to_rgba_array

from dualgraph.aliases import Array, Floats, Metric
from dualgraph.arrays import as_array, floats, refuse_type
from dualgraph.compact import BITS_IN_BYTE
from dualgraph.errors import InputError
from dualgraph.plot.layout import PlotOptions
from dualgraph.results import Graph

MEASURES = {
    "volume": "Area",
    "inradius": "Inradius",
    "jacobian_norm": "Jacobian norm",
    "spectral_norm": "Lipschitz constant",
    "degree": "Degree",
    "active": "Active neurons",
    "occupancy": "Points in the region",
}
NO_VALUE = "0.93"


class Values(NamedTuple):
    """One for each region: numbers, which are NaN where there is none, or else categories."""

    of_regions: Array
    title: str = ""
    suits_logarithm: bool = False

    def at(self, regions: Array) -> "Values":
        return self._replace(of_regions=self.of_regions[regions])

    @property
    def are_numbers(self) -> bool:
        return self.of_regions.dtype.kind == "f"


def set_bits(patterns: Array) -> Array:
    return BITS_IN_BYTE[patterns].sum(axis=1)


def measured(graph: Graph, name: str, options: PlotOptions, metric: Metric) -> Floats:
    if name == "active":
        return set_bits(graph["regions/nsv"]).astype(float)
    if name == "degree":
        degrees = graph.degrees()
        return np.where(degrees < 0, np.nan, degrees)
    if name != "occupancy":
        return graph.measures(metric=metric)[name]
    if options.data is None:
        raise InputError("color='occupancy' needs `data`")
    found = graph.occupancy(options.data, labels=options.labels, skip_outside=True)
    counts = np.full(graph.regions, np.nan)
    counts[found["occupancy/region"]] = found["occupancy/points"]
    return counts


def is_given(value: object) -> bool:
    """False for None, and for pandas' own missing value."""
    return value is not None and type(value).__name__ != "NAType"


def values_of(graph: Graph, options: PlotOptions, metric: Metric) -> Values | None:
    """None if there is no `color`, or it is "class", since a region can have several classes."""
    color: Any = options.color
    expected = f"'class', one of {', '.join(MEASURES)}, or an array with a value for each region"
    if color is None or (isinstance(color, str) and color == "class"):
        return None
    if isinstance(color, str) and color in MEASURES:
        values = measured(graph, color, options, metric)
        return Values(values, MEASURES[color], color in ("volume", "inradius", "occupancy"))
    array = as_array(color)
    if array.ndim != 1:
        refuse_type("color", expected, color)
    if len(array) != graph.regions:
        raise InputError(f"`color` has {len(array):,} values for {graph.regions:,} regions")
    title = str(getattr(color, "name", None) or "")
    if hasattr(color, "iloc") and np.array_equal(np.sort(color.index), range(graph.regions)):
        array = array[np.argsort(color.index)]  # Its index has the ids, as after a sort.
    if array.dtype.kind == "O":
        known = [x if is_given(x) else np.nan for x in array]
        if all(isinstance(x, Real) and not isinstance(x, bool) for x in known):
            array = np.array(known, float)
    if array.dtype.kind in "bSUO":
        return Values(array.astype(str), title)
    return Values(floats("color", array, expected), title)


def colour_scale(all_values: Sequence[Values], options: PlotOptions) -> ScalarMappable:
    """A scale that several pictures share. A logarithmic one spans at most four powers of ten."""
    numbers = np.concatenate([values.of_regions for values in all_values])
    finite = numbers[np.isfinite(numbers)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    norm = options.norm
    if norm is None and all_values[0].suits_logarithm and high > 50 * low:
        norm = LogNorm(max(low, high / 1e4), high)
    norm = norm or Normalize(low, high if high > low else low + 1)
    norm.autoscale_None(finite)
    return ScalarMappable(norm, colour_map(options, "viridis").with_extremes(bad=NO_VALUE))


def colour_map(options: PlotOptions, usual: str) -> "matplotlib.colors.Colormap":
    chosen = options.cmap or usual
    if isinstance(chosen, str) and chosen in matplotlib.colormaps:
        return matplotlib.colormaps[chosen]
    if not isinstance(chosen, matplotlib.colors.Colormap):
        refuse_type("cmap", "a Matplotlib colour map or its name", chosen)
    return chosen


def palette(count: int, options: PlotOptions | None = None) -> Floats:
    """Strong colours for that many categories."""
    if options and options.cmap:
        cmap = colour_map(options, "")
        return cmap(np.arange(count) if count <= cmap.N <= 20 else np.linspace(0, 1, count))
    if count > 20:
        # Steps of the golden ratio keep neighbouring numbers apart.
        return matplotlib.colormaps["turbo"](np.arange(count) * 0.618034 % 1)
    darker = matplotlib.colormaps["tab10"](np.arange(10)) * [0.55, 0.55, 0.55, 1]
    return np.vstack([matplotlib.colormaps["tab10"](np.arange(10)), darker])[:count]


def tinted(colours: Floats) -> Floats:
    """Pale enough for points and lines to stand out."""
    return 0.42 * colours + 0.58 * np.array(to_rgba("white"))


def chequered(patterns: Array) -> Floats:
    """The shade flips with each neuron."""
    return to_rgba_array(["0.98", "0.91"])[set_bits(patterns) % 2]
