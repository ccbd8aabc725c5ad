"""The command dualgraph-plot."""

import argparse
import re
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from dualgraph.errors import CommandLine
from dualgraph.plot.colours import MEASURES
from dualgraph.plot.figures import PLOTTERS, save_figure
from dualgraph.plot.layout import PlotOptions

LAYERS = {
    "fill": "their colours",
    "walls": "the lines between them",
    "boundary": "the decision boundary",
    "dual": "the dual graph",
    "anchors": "the points that span a slice",
    "legend": "the legend or the colour bar",
    "title": "the counts",
}


def plot(arguments: argparse.Namespace) -> None:
    given = {x.name: getattr(arguments, x.name, None) for x in fields(PlotOptions)}
    options = PlotOptions(**{name: x for name, x in given.items() if x is not None})
    save_figure(arguments.results, arguments.output, options, arguments.dpi)


def join_windows(words: Sequence[str]) -> list[str]:
    """argparse would take the value in `--window -1:1` for an option."""
    return re.sub("(^|\0)--window\0", r"\1--window=", "\0".join(words)).split("\0") if words else []


def main(words: Sequence[str] | None = None) -> int:
    line = CommandLine("dualgraph-plot", "Draws the figure that fits the results of dualgraph.")
    kinds = "; ".join(f"{name}: {', '.join(kinds)}" for name, kinds in PLOTTERS.items())
    add = line.add_argument
    add("results", nargs="+", metavar="RESULT.h5", help="files of one format")
    add(
        "-o",
        "--output",
        required=True,
        metavar="FIGURE",
        help="a .png, .pdf, .svg, .gif or .html file",
    )
    add("--kind", help=f"another figure than the first of its format ({kinds})")
    add("--dpi", type=int, default=120, help="the resolution of a PNG (default: 120)")
    add("--window", metavar="LO:HI[,LO:HI]", help="regions: the part of the plane to show")
    add("--data", type=Path, metavar="DATA", help="regions: points to show, as CSV, .npz, ...")
    add("--labels", metavar="WHICH", help="regions: their labels, as for dualgraph's commands")
    add("--path", type=int, nargs=2, metavar=("U", "V"), help="regions: marks a shortest path")
    add("--color", metavar="BY", help=f"regions: class, {', '.join(MEASURES)}")
    add("--cmap", metavar="NAME", help="regions: Matplotlib's colour map for that")
    add("--metric", help="regions: on a slice, input (true angles; default) or slice")
    for layer, shown in LAYERS.items():
        add(f"--{layer}", action=argparse.BooleanOptionalAction, help=f"regions: {shown}")
    add("--lowest-wins", action="store_true", help="regions: the smallest output is the class")
    add("--view", type=float, nargs=2, metavar=("UP", "AROUND"), help="surface: angles in degrees")
    add("--samples", type=int, nargs="+", metavar="I", help="boundaries, diagram: which to show")
    add("--scale", type=float, default=1, metavar="T", help="sweep: of the spread (default: 1)")
    add("--with-boundary", action="store_true", help="sweep: without the networks that have none")
    return line.run(plot, join_windows(sys.argv[1:] if words is None else words))
