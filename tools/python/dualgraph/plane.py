"""The regions of a graph with two free inputs as polygons, from the network in its file.

This is for pictures without the extension: it works in floating point, so a sliver may come out
empty.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dualgraph.aliases import Array, Floats
from dualgraph.errors import InputError
from dualgraph.network import Network
from dualgraph.results import Graph

BORDER = -1
FAR = 1e7


class Polygon(NamedTuple):
    """Side i runs from corner i to the next, along the neuron `sides[i]` or the BORDER."""

    corners: Floats
    sides: Array

    def area_and_centroid(self) -> tuple[float, Floats]:
        here = self.corners - self.corners[0]
        ahead = np.roll(here, -1, axis=0)
        twice = here[:, 0] * ahead[:, 1] - here[:, 1] * ahead[:, 0]
        if twice.sum() <= 0:
            return 0.0, self.corners.mean(axis=0)
        return twice.sum() / 2, self.corners[0] + twice @ (here + ahead) / (3 * twice.sum())


def cut(polygon: Polygon, values: Floats, side: int) -> Polygon:
    """The part where an affine function, with these values at the corners, is at least 0."""
    corners, sides = [], []
    for i, here in enumerate(values):
        j = (i + 1) % len(values)
        if here >= 0:
            corners.append(polygon.corners[i])
            sides.append(polygon.sides[i])
        if (here >= 0) != (values[j] >= 0):
            crossing = here * polygon.corners[j] - values[j] * polygon.corners[i]
            corners.append(crossing / (here - values[j]))
            sides.append(side if here >= 0 else polygon.sides[i])
    return Polygon(np.array(corners), np.array(sides))


def clip(polygon: Polygon | None, rows: Floats, sides: Array) -> Polygon | None:
    """The part where rows @ (x, y, 1) >= 0. The deepest cut goes first, so few are needed."""
    rows = rows / np.maximum(np.hypot(rows[:, 0], rows[:, 1]), 1e-150)[:, None]
    while polygon is not None and len(rows):
        values = rows[:, :2] @ polygon.corners.T + rows[:, 2:]
        least = values.min(axis=1)
        deepest = least.argmin()
        if least[deepest] >= 0:
            break
        has_interior = values[deepest].max() > 0
        polygon = cut(polygon, values[deepest], sides[deepest]) if has_interior else None
        least[deepest] = 0
        rows, sides = rows[least < 0], sides[least < 0]
    return polygon


def free_inputs(graph: Graph) -> Array:
    return np.flatnonzero(graph["domain/lower"] < graph["domain/upper"])


def free_bounds(graph: Graph) -> Floats:
    return np.column_stack([graph["domain/lower"], graph["domain/upper"]])[free_inputs(graph)]


def around_unit_interval(bounds: Floats) -> Floats:
    """Finite bounds, which show 0 and 1 where they may."""
    low, high = bounds.T
    low = np.where(np.isfinite(low), low, np.minimum(high - 2, -0.5))
    return np.column_stack([low, np.where(np.isfinite(high), high, np.maximum(low + 2, 1.5))])


class Plane:
    """A window is [[left, right], [bottom, top]]."""

    def __init__(self, graph: Graph) -> None:
        self.inputs = free_inputs(graph)
        if len(self.inputs) != 2:
            raise InputError(
                f"{graph.path} has {len(self.inputs)} free inputs, and a picture of regions needs 2"
            )
        lower, upper = graph["domain/lower"], graph["domain/upper"]
        self.bounds = free_bounds(graph)
        self.embedding = np.zeros((len(lower), 3))
        self.embedding[:, 2] = np.where(lower == upper, lower, 0)
        self.embedding[self.inputs, [0, 1]] = 1
        self.walls = np.outer(graph["domain/b"], [0, 0, 1]) - graph["domain/A"] @ self.embedding
        self.network = Network(graph)
        self.graph = graph

    @cached_property
    def patterns(self) -> Array:
        return self.graph.sign_vectors()

    def outline(self, window: Floats) -> Polygon | None:
        """The part of the domain that lies in a window."""
        left, bottom = np.maximum(window[:, 0], self.bounds[:, 0])
        right, top = np.minimum(window[:, 1], self.bounds[:, 1])
        if left >= right or bottom >= top:
            return None
        corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]], float)
        box = Polygon(corners, np.full(4, BORDER))
        return clip(box, self.walls, np.full(len(self.walls), BORDER))

    def inequalities(self) -> Iterator[Floats]:
        batch = max(1, 2**19 // self.network.size)
        for first in range(0, len(self.patterns), batch):
            patterns = self.patterns[first : first + batch]
            maps = self.network.preactivations(self.embedding, patterns)
            yield from np.where(patterns[:, :, None], maps, -maps)

    def polygons(self, window: Floats) -> dict[int, Polygon]:
        """The regions that reach into a window, by id."""
        outline = self.outline(window)
        neurons = np.arange(self.patterns.shape[1])
        clipped = (clip(outline, rows, neurons) for rows in self.inequalities())
        return {region: polygon for region, polygon in enumerate(clipped) if polygon is not None}

    def default_window(self) -> Floats:
        return default_window(self.graph, lambda window: list(self.polygons(window).values()))


def default_window(graph: Graph, polygons_in: Callable[[Floats], list[Polygon]]) -> Floats:
    """The domain, or where that is unbounded, the corners of regions without outliers."""
    bounds = free_bounds(graph)
    if np.isfinite(bounds).all():
        return bounds
    if graph.is_slice or len(bounds) == 1:
        return around_unit_interval(bounds)
    reach = FAR * max(1, np.abs(bounds[np.isfinite(bounds)]).max(initial=0))
    polygons = polygons_in(np.array([[-reach, reach]] * 2))
    corners = np.concatenate([np.empty((0, 2)), *(polygon.corners for polygon in polygons)])
    is_near = np.abs(corners).max(axis=1) < 0.99 * reach
    if not is_near.any():
        corners = nearest_points(polygons)
    elif not is_near.all():
        corners = without_outliers(corners[is_near])
    low, high = corners.min(axis=0), corners.max(axis=0)
    extent = np.where(high - low > 1e-6, high - low, max((high - low).max(), 4))
    window = np.column_stack([low - extent / 4, high + extent / 4])
    return np.clip(window, bounds[:, :1], bounds[:, 1:])


def without_outliers(points: Floats) -> Floats:
    low, high = np.quantile(points, [0.15, 0.85], axis=0)
    inside = np.all(np.abs(points - (low + high) / 2) <= 2 * (high - low) + 1e-6, axis=1)
    return points[inside] if inside.any() else points


def nearest_points(polygons: Iterable[Polygon]) -> Floats:
    """Where no lines cross: each line's point nearest to the origin."""
    points = []
    for polygon in polygons:
        steps = np.roll(polygon.corners, -1, axis=0) - polygon.corners
        along = (polygon.corners * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-300)
        points += list(polygon.corners - along[:, None] * steps)
    near = [point for point in points if np.abs(point).max() < FAR / 2]
    return np.array(near or [[0.0, 0.0]])
