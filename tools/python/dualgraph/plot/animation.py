"""A picture of regions for each of several graphs in turn, such as one for each epoch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation

from dualgraph.arrays import refuse_type
from dualgraph.errors import InputError
from dualgraph.plane import free_inputs
from dualgraph.plot.exact import draw_colour_bar, draw_picture, size_of
from dualgraph.plot.layout import PlotOptions, names_of, panels, plain
from dualgraph.plot.picture import pictures_of
from dualgraph.results import Graph


class Animation(FuncAnimation):  # type: ignore[misc]
    """It plays as the last value of a notebook's cell, and needs no ffmpeg for a GIF."""

    def _repr_html_(self) -> str:
        return self.to_jshtml()

    def save(self, filename: Any, writer: Any = None, *arguments: Any, **keywords: Any) -> None:
        is_gif = str(filename).lower().endswith(".gif")
        super().save(filename, writer or ("pillow" if is_gif else None), *arguments, **keywords)


def animation_of(
    graphs: Sequence[Graph], options: PlotOptions, titles: Sequence[object] | None, fps: float
) -> Animation:
    """All frames share the window and the colours."""
    if titles is not None and not np.iterable(titles):
        refuse_type("titles", "a sequence with one for each graph", titles)
    if len({len(free_inputs(graph)) for graph in graphs}) > 1:
        raise InputError("the graphs of an animation need the same number of free inputs")
    names = names_of(graphs) if titles is None else [plain(str(title)) for title in titles]
    if len(names) != len(graphs):
        raise InputError(f"`titles` has {len(names)} entries for {len(graphs)} graphs")
    pictures = pictures_of(graphs, options, in_one_window=True)
    (axes,) = panels(1, size=size_of(pictures[0]), ax=options.ax)

    def draw_frame(frame: int) -> None:
        axes.clear()
        draw_picture(axes, pictures[frame], names[frame], has_room=options.ax is None)

    # The last frame is the likeliest to have a boundary, and so the widest legend.
    draw_frame(-1)
    draw_colour_bar(axes, pictures[-1])
    if options.ax is None:
        # A layout for each frame would double the time, and make the picture shake.
        axes.figure.draw_without_rendering()
        axes.figure.set_layout_engine("none")
    return Animation(axes.figure, draw_frame, len(pictures), interval=1000 / fps)
