"""The commands that measure expressive power. They take no network."""

from collections.abc import Hashable, Sequence
from typing import Literal

from dualgraph.aliases import Box, Data, PathLike
from dualgraph.analyses import Expressivity, Persistence
from dualgraph.commands import run
from dualgraph.points import Layout
from dualgraph.result import Result


def expressivity(
    widths: Sequence[int],
    *,
    samples: int | None = None,
    points: int | None = None,
    seed: int = 0,
    boundary: Literal["voronoi", "exact"] | None = None,
    order: Literal[1, 2] = 1,
    keep_points: bool = False,
    shard: tuple[int, int] | str | None = None,
    box: Box | None = None,
    leaky_slope: float = 0,
    grid: int | None = None,
    scatter: bool = False,
    between: tuple[int, int] | None = None,
    output: PathLike | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Expressivity:
    """The topological expressive power of an architecture, such as [2, 5, 5, 1].

    With 3 or 4 inputs, it takes the Betti numbers of the exact boundaries.
    """
    return run("expressivity", locals(), Layout())


def voronoi(
    data: Data,
    *,
    labels: Hashable = None,
    points: int | None = None,
    seed: int = 0,
    output: PathLike | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Result:
    """Samples the boundary between labelled points."""
    return run("voronoi", locals(), Layout())


def persistence(
    data: Data,
    to: Data | None = None,
    *,
    order: Literal[1, 2] = 1,
    output: PathLike | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Persistence:
    """The Vietoris-Rips diagrams of planar points."""
    return run("persistence", locals(), Layout([2]))
