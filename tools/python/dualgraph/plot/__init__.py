"""Figures of results."""

from dualgraph.plot.figures import animate, draw, save_figure
from dualgraph.plot.layout import PlotOptions

__all__ = ["PlotOptions", "animate", "draw", "save_figure"]
