"""The engine's exact polygons and decision boundary, within a window of a plane or a line."""

from typing import NamedTuple

import numpy as np

from dualgraph.aliases import Array, Floats
from dualgraph.errors import InputError
from dualgraph.plane import BORDER, FAR, Polygon, default_window, free_bounds, free_inputs
from dualgraph.results import Graph, Result
from dualgraph.stores import MemoryStore

LEADING_ZEROS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).argmax(axis=1)


class Tiling(NamedTuple):
    """A tile is a region, or the part of one in which a class wins. On a line it is an interval."""

    points: Floats  # in the free inputs
    corners: Array  # tile i has the points corners[offsets[i]:offsets[i + 1]], anticlockwise
    offsets: Array
    regions: Array  # of the tiles
    classes: Array | None
    boundary: Floats  # [pieces, ends, free inputs]

    def tiles(self) -> list[Floats]:
        corners, ends = self.points[self.corners], self.offsets.tolist()
        return list(map(corners.__getitem__, map(slice, ends, ends[1:])))

    def sides(self) -> tuple[Array, Array]:
        """For each corner: the next one of its tile, and the tile's region."""
        following = np.arange(len(self.corners)) + 1
        following[self.offsets[1:] - 1] = self.offsets[:-1]
        return self.corners[following], np.repeat(self.regions, np.diff(self.offsets))

    def centres(self, count: int) -> Floats:
        """The centroid of what is visible of each of that many regions in a plane, or else NaN."""
        following, regions = self.sides()
        origins = np.full((count, 2), np.nan)
        origins[regions] = self.points[self.corners]
        here, ahead = (self.points[ids] - origins[regions] for ids in (self.corners, following))
        twice = here[:, 0] * ahead[:, 1] - here[:, 1] * ahead[:, 0]
        areas = np.bincount(regions, twice, count)
        moments = [np.bincount(regions, twice * sums, count) for sums in (here + ahead).T]
        # A sliver whose area rounds to nothing stays at one of its corners.
        divisors = np.where(areas > 0, 3 * areas, np.inf)
        return origins + np.column_stack(moments) / divisors[:, None]

    def walls(self, patterns: Array) -> tuple[Floats, Array]:
        """The sides of the regions, each once, and the lowest bit that each flips or BORDER."""
        following, regions = self.sides()
        ends = np.sort(np.column_stack([self.corners, following]), axis=1)
        keys = ends @ [len(self.points), 1]
        order = np.argsort(keys)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        first, last = order[starts], order[np.append(starts[1:], len(order)) - 1]
        # A side within one region is a piece of the decision boundary.
        is_wall = (first == last) | (regions[first] != regions[last])
        first, last = first[is_wall], last[is_wall]
        bits = np.full(len(first), BORDER)
        shared = np.flatnonzero(first != last)
        for rows in np.array_split(shared, 1 + len(shared) * patterns.shape[1] // 2**22):
            if len(rows):
                changed = patterns[regions[first[rows]]] ^ patterns[regions[last[rows]]]
                byte = (changed != 0).argmax(axis=1)
                bits[rows] = 8 * byte + LEADING_ZEROS[changed[np.arange(len(rows)), byte]]
        return self.points[ends[first]], bits


def graph_in_window(graph: Graph, window: Floats) -> Graph:
    """The whole graph of the part of the domain that the window shows."""
    lower, upper, free = graph["domain/lower"], graph["domain/upper"], free_inputs(graph)
    lower[free] = np.maximum(lower[free], window[:, 0])
    upper[free] = np.minimum(upper[free], window[:, 1])
    if np.any(lower[free] >= upper[free]):
        raise InputError(f"no region of {graph._name} lies in the window")
    try:
        return graph.network.graph(
            box=(lower, upper), domain=(graph["domain/A"], graph["domain/b"])
        )
    except InputError as error:
        raise InputError(
            f"no region of {graph._name} can be drawn in the window: {error}"
        ) from error


def ids_among(patterns: Array, known: Array) -> Array:
    """Rows of `known`, or -1."""
    wanted, known = (
        np.pad(x, [(0, 0), (0, 1)]).view(f"S{x.shape[1] + 1}")[:, 0] for x in (patterns, known)
    )
    if len(known) == 0:
        return np.full(len(wanted), -1)
    ids = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[ids] == wanted, ids, -1)


def tiling_of(
    graph: Graph, window: Floats, with_classes: bool, lowest_wins: bool = False
) -> Tiling:
    bounds, free = free_bounds(graph), free_inputs(graph)
    shows_all = np.all((window[:, 0] <= bounds[:, 0]) & (bounds[:, 1] <= window[:, 1]))
    has_boundary = graph.attrs["complete"] and graph.attrs["edge_mode"] == "exact"
    shown, ids = graph, np.arange(graph.regions)
    if not shows_all or (with_classes and not has_boundary):
        shown = graph_in_window(graph, window)
        ids = ids_among(shown["regions/nsv"], graph["regions/nsv"])

    source: Result | MemoryStore
    if with_classes:
        source, group = shown.boundary(lowest_wins=bool(lowest_wins)), "parts"
    else:
        source = shown if "regions/vertices" in shown else shown._details(vertices=True)
        group = "regions"
    points = source["vertices/points"][:, free]
    corners, offsets = (
        source[f"{group}/vertices/{x}"].astype(np.int64) for x in ("ids", "offsets")
    )
    regions = ids[source["parts/region"]] if with_classes else ids
    pieces = np.empty((0, len(free)), np.int64)
    if with_classes:
        pieces = source["pieces/vertices/ids"].reshape(-1, len(free))
        pieces = pieces[np.any(ids[source["pieces/regions"]] >= 0, axis=1)]

    # A neighbourhood or a shard lacks some of the window's regions.
    is_kept, sizes = regions >= 0, np.diff(offsets)
    if not is_kept.any():
        raise InputError(f"no region of {graph._name} lies in the window")
    return Tiling(
        points,
        corners[np.repeat(is_kept, sizes)],
        np.append(0, np.cumsum(sizes[is_kept])),
        regions[is_kept],
        source["parts/class"][is_kept] if with_classes else None,
        points[pieces],
    )


def usual_window(graph: Graph) -> Floats:
    """As `default_window`, but only around the regions of a part of a graph."""
    bounds = free_bounds(graph)
    if not graph.attrs["complete"] and np.isfinite(bounds).all():
        points = tiling_of(graph, bounds, with_classes=False).points
        extent = np.column_stack([points.min(axis=0), points.max(axis=0)])
        return np.clip(extent + np.diff(extent) * [-0.05, 0.05], bounds[:, :1], bounds[:, 1:])

    if len(bounds) == 1 and not graph.is_slice and not np.isfinite(bounds).all():
        ends = tiling_of(graph, np.array([[-FAR, FAR]]), with_classes=False).points
        if len(ends := ends[np.abs(ends) < FAR]):
            margin = np.ptp(ends) / 4 or 1
            return np.clip([[ends.min() - margin, ends.max() + margin]], *bounds[0])

    def polygons_in(window: Floats) -> list[Polygon]:
        tiles = tiling_of(graph, window, with_classes=False).tiles()
        return [Polygon(corners, np.empty(0)) for corners in tiles]

    return default_window(graph, polygons_in)
