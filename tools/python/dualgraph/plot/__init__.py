"""Figures of result files."""

from dualgraph.plot.figures import draw, save_figure
from dualgraph.plot.layout import PlotOptions

__all__ = ["PlotOptions", "draw", "save_figure"]
