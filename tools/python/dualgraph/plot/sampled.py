"""Without the extension, the decision boundary and crowded regions come from a grid of values."""

import numpy as np
from matplotlib.axes import Axes

from dualgraph.aliases import Array, Floats
from dualgraph.network import Network
from dualgraph.plane import Plane
from dualgraph.plot.region_helpers import BOUNDARY_COLOUR, draw_anchors, slice_anchors
from dualgraph.results import Graph

GRID_SIDE = 500


def scores_of(outputs: Floats, lowest_wins: bool) -> Floats:
    """The first of the highest scores wins."""
    return -outputs if lowest_wins else outputs


class Grid:
    def __init__(self, plane: Plane, window: Floats, is_fine: bool) -> None:
        """A boundary needs fewer points than regions do, which a large network should be spared."""
        self.window = window
        side = GRID_SIDE if is_fine else np.clip(12_000 / plane.network.size**0.5, 80, GRID_SIDE)
        steps = (np.arange(int(side)) + 0.5) / int(side)
        self.x, self.y = np.meshgrid(*(low + (high - low) * steps for low, high in window))
        places = np.stack([self.x.ravel(), self.y.ravel(), np.ones(self.x.size)])
        inside = np.all(
            (places[:2] >= plane.bounds[:, :1]) & (places[:2] <= plane.bounds[:, 1:]), 0
        )
        self.outside = ~(inside & np.all(plane.walls @ places >= 0, axis=0))
        self.outputs, self.shades = plane.network.evaluate(plane.embedding @ places)

    def image_of(self, values: Array) -> Array:
        return np.where(self.outside, np.nan, values).reshape(self.x.shape)

    def draw_regions(self, axes: Axes) -> None:
        extent = self.window.ravel()
        style = {"cmap": "gray", "vmin": -1, "vmax": 1, "aspect": "auto", "origin": "lower"}
        axes.imshow(self.image_of(self.shades), extent=extent, **style)

    def draw_boundary(self, axes: Axes, lowest_wins: bool = False) -> None:
        scores = scores_of(self.outputs, lowest_wins)
        winners = scores.argmax(axis=0)
        classes = np.unique(winners[~self.outside])
        for winner in classes if len(classes) > 1 else []:
            lead = scores[winner] - np.delete(scores, winner, axis=0).max(axis=0)
            lead = np.where(winners == winner, np.maximum(lead, 1e-300), np.minimum(lead, -1e-300))
            axes.contour(self.x, self.y, self.image_of(lead), [0], colors=BOUNDARY_COLOUR, zorder=4)


def draw_slice_points(axes: Axes, graph: Graph, window: Floats) -> None:
    draw_anchors(axes, slice_anchors(graph, window), window[1, 0])


def draw_line(
    axes: Axes, graph: Graph, free_input: int, window: Floats, lowest_wins: bool = False
) -> None:
    """The outputs along a graph's one free input, over bands for its regions."""
    places = np.linspace(window[0], window[1], 20 * GRID_SIDE)
    inputs = np.repeat(graph["domain/lower"][:, None], len(places), axis=1)
    inputs[free_input] = places
    outputs, shades = Network(graph).evaluate(inputs)
    axes.plot(places, outputs.T)
    bands = np.cumsum(np.diff(shades, prepend=0) != 0) % 2
    extent = (*window, *axes.get_ylim())
    axes.imshow(bands[None], extent=extent, cmap="gray", vmin=-7, vmax=1, aspect="auto")
    for place in places[1:][np.diff(scores_of(outputs, lowest_wins).argmax(axis=0)) != 0]:
        axes.axvline(place, color=BOUNDARY_COLOUR)
    if graph.is_slice:
        draw_slice_points(axes, graph, np.reshape(extent, (2, 2)))
    axes.set(xlim=window, ylabel="Output")
