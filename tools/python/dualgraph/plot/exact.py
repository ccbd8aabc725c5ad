"""Draws a Picture on Matplotlib's axes."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dualgraph.aliases import Floats
from dualgraph.plot.layout import LEGEND_STYLE, plain
from dualgraph.plot.picture import WALL_COLOUR, Lines, Picture, joined
from dualgraph.plot.region_helpers import GRAPH_COLOUR, draw_anchors

# With more, the regions are an image even in a PDF, which would be slow to open.
MOST_VECTOR_TILES = 20_000
MOST_LEGEND_ENTRIES = 24


def draw_lines(axes: Axes, lines: Lines, zorder: float, is_image: bool = False) -> None:
    """Many segments are joined into a few broken lines, which Matplotlib draws far faster."""
    segments, most = lines.segments, 5000
    paths = (
        [joined(segments[first : first + most]) for first in range(0, len(segments), most)]
        if len(segments) > most
        else segments
    )
    style = {"colors": lines.colour, "linewidths": lines.width, "capstyle": "round"}
    collection = LineCollection(paths, zorder=zorder, rasterized=is_image, **style)
    axes.add_collection(collection, autolim=False)


def draw_fill(axes: Axes, tiles: list[Floats], faces: Floats, is_image: bool) -> None:
    # Smoothed edges would leave a seam between two tiles of one colour.
    style = {"linewidths": 0, "antialiaseds": False, "rasterized": is_image}
    axes.add_collection(PolyCollection(tiles, closed=False, facecolors=faces, **style), False)


def draw_plane(axes: Axes, picture: Picture, faces: Floats) -> list[Lines]:
    """Returns the lines that it drew."""
    is_image = len(faces) > MOST_VECTOR_TILES
    if picture.options.fill:
        draw_fill(axes, picture.tiles(), faces, is_image)
    walls, boundary = picture.walls(), picture.boundary()
    for lines in walls:
        draw_lines(axes, lines, 1.2, is_image)
    dual = [picture.dual()] if picture.shows_dual else []
    for lines in dual:
        draw_lines(axes, lines, 2, is_image)
        style = {"color": GRAPH_COLOUR, "linewidths": 0, "rasterized": is_image}
        axes.scatter(*picture.centres.T, s=12 * picture.weight**2, zorder=3, **style)
    for lines in boundary:
        draw_lines(axes, lines, 4)
    if (path := picture.path()) is not None:
        axes.plot(*path.T, "o-", linewidth=2.5, zorder=4)
    axes.set(ylim=picture.limits()[1], ylabel=plain(picture.axis_names()[1]))
    if picture.metric == "input":
        axes.set_aspect("equal")
    return [x for x in walls if x.label.startswith("Layer")] + boundary + dual


def draw_line(axes: Axes, picture: Picture, faces: Floats) -> list[Lines]:
    """The outputs along the line, over a band for each region."""
    tiling = picture.tiling
    ends = np.sort(tiling.points[tiling.corners].reshape(-1, 2), axis=1)
    ends = ends[order := np.argsort(ends[:, 0])]
    inputs = np.tile(picture.graph["domain/lower"], (ends.size, 1))
    inputs[:, picture.free[0]] = ends.ravel()
    outputs = picture.graph.network.eval(inputs)["outputs"].reshape(len(ends), 2, -1)
    ends = ends * picture.basis.item()
    for output in np.moveaxis(outputs, 2, 0):
        axes.plot(*joined(np.stack([ends, output], axis=2)).T, solid_capstyle="round")
    bottom, top = axes.set_ylim(axes.get_ylim())
    if picture.options.fill:
        bands = [np.array([[a, bottom], [b, bottom], [b, top], [a, top]]) for a, b in ends]
        draw_fill(axes, bands, faces[order], len(faces) > MOST_VECTOR_TILES)
    if picture.options.walls:
        places = ends[1:, 0][np.diff(tiling.regions[order]) != 0]
        axes.vlines(places, bottom, top, WALL_COLOUR, linewidths=picture.wall_width, zorder=1.2)
    boundary = picture.boundary()
    for lines in boundary:
        for place in lines.segments.ravel():
            axes.axvline(place, color=lines.colour, linewidth=lines.width)
    axes.set_ylabel("Output")
    return boundary


def draw_legend(
    axes: Axes, picture: Picture, fills: dict[str, Floats], lines: list[Lines], is_beside: bool
) -> None:
    handles: list[Artist] = []
    if picture.options.fill and len(fills) <= MOST_LEGEND_ENTRIES:
        handles += [Patch(color=colour, label=plain(name)) for name, colour in fills.items()]
    if len(points := picture.data_colours()[1]) <= MOST_LEGEND_ENTRIES / 2:
        handles += [
            Line2D([], [], color=x, marker=".", ls="", label=plain(name))
            for name, x in points.items()
        ]
    if len(lines) > MOST_LEGEND_ENTRIES / 2:
        lines = [x for x in lines if not x.label.startswith("Layer")]
    handles += [Line2D([], [], color=x.colour, label=x.label) for x in lines]
    if handles and (place := picture.options.legend):
        style: dict[str, object] = {"loc": place if isinstance(place, str) else "upper left"}
        if is_beside and place is True and not picture.scale:
            style |= {"bbox_to_anchor": (1, 1)}
        columns = 1 + len(handles) // 18
        axes.legend(handles=handles, ncol=columns, **style, **LEGEND_STYLE).set_zorder(6)


def size_of(picture: Picture) -> tuple[float, float]:
    """The size in inches of a figure with only this picture, its labels and its legend."""
    shape = 1 if len(picture.free) == 2 else 0.6
    if picture.metric == "input" and len(picture.free) == 2:
        width, height = np.diff(picture.limits()).ravel()
        shape = float(np.clip(height / width, 0.35, 2))
    width = 5.6 / max(shape, 1)
    return width + (2.3 if picture.options.legend else 0.7), width * shape + 0.9


def draw_picture(axes: Axes, picture: Picture, name: str, has_room: bool) -> None:
    faces, fills = picture.faces()
    lines = (draw_plane if len(picture.free) == 2 else draw_line)(axes, picture, faces)
    bottom = axes.get_ylim()[0]
    if picture.data is not None:
        places = picture.placed(picture.data.x).T
        if len(places) == 1:  # On a line they sit on the bottom, where nothing may clip them.
            left, right = picture.limits()[0]
            places = np.vstack(
                [places, np.where((left <= places) & (places <= right), bottom, np.nan)]
            )
        style = {
            "edgecolors": "white",
            "linewidths": 0.3,
            "zorder": 1.5,
            "clip_on": len(picture.free) > 1,
        }
        axes.scatter(*places, c=picture.data_colours()[0], s=14, **style)
    draw_anchors(axes, picture.anchors(), bottom)
    draw_legend(axes, picture, fills, lines, has_room)
    axes.set(xlim=picture.limits()[0], xlabel=plain(picture.axis_names()[0]))
    if title := picture.title(name):
        axes.set_title(title, fontsize="medium")
    axes.locator_params(nbins=5)
    if has_room and axes.figure.get_constrained_layout():
        # The plain layout cuts off the labels of axes that keep their proportions.
        axes.figure.set_layout_engine("compressed")


def draw_colour_bar(axes: Axes, picture: Picture) -> None:
    if picture.scale and picture.values and picture.options.fill and picture.options.legend:
        numbers, norm = picture.values.of_regions[picture.tiling.regions], picture.scale.norm
        finite = numbers[np.isfinite(numbers)]
        beyond = np.any(finite < norm.vmin) + 2 * np.any(finite > norm.vmax)
        extend = ("neither", "min", "max", "both")[beyond]
        label = plain(picture.values.title)
        axes.figure.colorbar(picture.scale, ax=axes, label=label, extend=extend, shrink=0.8)
