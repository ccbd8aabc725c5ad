"""Draws a decision boundary on Matplotlib's axes: lines in a plane, and a surface in a volume."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d import proj3d

from dualgraph.aliases import Array, Floats
from dualgraph.errors import InputError
from dualgraph.plot.distances import to_boundary
from dualgraph.plot.exact import MOST_LEGEND_ENTRIES, MOST_VECTOR_TILES, draw_lines
from dualgraph.plot.layout import LEGEND_STYLE, PlotOptions, names_of, panels, plain
from dualgraph.plot.picture import Lines
from dualgraph.plot.raster import nearest_triangles
from dualgraph.plot.scene import Scene, direction_of
from dualgraph.shapes import Boundary

# An image with fewer pixels gets four samples in each, which smooths its edges.
MOST_SMOOTHED_PIXELS = 2_000_000


class ShadedSurface(Artist):  # type: ignore[misc]
    """An image that is made whenever the axes are drawn, so it follows their view and size."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene
        self.set_in_layout(False)
        shown = (scene.points - scene.limits[:, 0]) / np.diff(scene.limits).ravel() * scene.sides()
        first, second, third = shown[scene.cells.T]
        normals = np.cross(second - first, third - first)
        self.normals = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)

    def _colours(self, elevation: float, azimuth: float) -> Floats:
        """Of each triangle, lit from the viewer's upper left, and then of the background."""
        eye, lamp = direction_of(elevation, azimuth), direction_of(elevation + 35, azimuth - 35)
        facing = self.normals @ eye
        lit = np.maximum(np.sign(facing) * (self.normals @ lamp), 0)[:, None]
        colours = self.scene.colours[self.scene.pair_of_cell]
        colours[:, :3] *= 0.3 + 0.3 * np.abs(facing)[:, None] + 0.5 * lit
        colours[:, :3] += 0.3 * lit**6
        return np.vstack([np.minimum(colours, 1), np.zeros(4)]).astype(np.float32)

    def _image(self, axes: Any, scale: float) -> Array:
        """With `scale` pixels for each unit of the display, from the bottom row up."""
        width, height = np.ceil(axes.bbox.size * scale).astype(int)
        samples = 2 if width * height < MOST_SMOOTHED_PIXELS else 1
        *flat, depths = proj3d.proj_transform(*self.scene.points.T, axes.get_proj())
        places = (axes.transData.transform(np.column_stack(flat)) - axes.bbox.min) * scale * samples
        nearest = nearest_triangles(
            np.column_stack([places - 0.5, depths]),
            self.scene.cells,
            width * samples,
            height * samples,
        )
        colours = self._colours(axes.elev, axes.azim)[nearest]
        image = colours.reshape(height, samples, width, samples, 4).mean(axis=(1, 3))
        image[:, :, :3] /= np.maximum(image[:, :, 3:], 1e-9)
        return np.round(255 * np.minimum(image, 1)).astype(np.uint8)

    def draw(self, renderer: RendererBase) -> None:
        if self.get_visible() and len(self.scene.cells):
            image = self._image(self.axes, renderer.get_image_magnification())
            context = renderer.new_gc()
            renderer.draw_image(context, *self.axes.bbox.min, image)
            context.restore()


def draw_volume(axes: Any, scene: Scene) -> None:
    if axes.name != "3d":
        raise InputError("a surface needs axes that were made with projection='3d'")
    axes.set(zlim=scene.limits[2], zlabel=plain(scene.axis_names()[2]))
    axes.set_box_aspect(scene.sides(), zoom=0.9)
    axes.view_init(*scene.view)
    for name, side in zip("xyz", scene.sides(), strict=True):
        axes.locator_params(name, nbins=max(2, round(5 * side)))
    axes.add_artist(ShadedSurface(scene))


def draw_segments(axes: Axes, scene: Scene) -> None:
    if axes.name == "3d":
        raise InputError("the boundary of a plane needs flat axes")
    for pair, colour in enumerate(scene.colours):
        lines = Lines(scene.points[scene.cells_of(pair)], to_hex(colour), 1.4)
        draw_lines(axes, lines, 2, len(scene.cells) > MOST_VECTOR_TILES)
    axes.set_box_aspect(scene.sides()[1] / scene.sides()[0])


def draw_scene(axes: Axes, scene: Scene, name: str) -> None:
    (draw_volume if len(scene.inputs) == 3 else draw_segments)(axes, scene)
    x_name, y_name, *_ = map(plain, scene.axis_names())
    axes.set(xlim=scene.limits[0], ylim=scene.limits[1], xlabel=x_name, ylabel=y_name)
    axes.set_title(scene.title(name), fontsize="medium")
    if (place := scene.options.legend) and 0 < len(scene.colours) <= MOST_LEGEND_ENTRIES:
        pairs = zip(scene.pair_names, scene.colours, strict=True)
        axes.legend(
            handles=[Patch(color=colour, label=plain(label)) for label, colour in pairs],
            loc=place if isinstance(place, str) else "upper left",
            **LEGEND_STYLE,
        )


def shapes(results: Sequence[Boundary], options: PlotOptions) -> Figure:
    scenes = [Scene(result, options) for result in results]
    if len({len(scene.inputs) for scene in scenes}) > 1:
        raise InputError("a figure shows boundaries in planes or in volumes, not both")
    projection = "3d" if len(scenes[0].inputs) == 3 else None
    all_axes = panels(len(scenes), size=(6.4, 5.8), ax=options.ax, projection=projection)
    for axes, scene, name in zip(all_axes, scenes, names_of(results), strict=True):
        draw_scene(axes, scene, name)
    return all_axes[0].figure


def distances_or_shapes(results: Sequence[Boundary], options: PlotOptions) -> Figure:
    has_distances = all("regions/distance" in result for result in results)
    return (to_boundary if has_distances else shapes)(results, options)
