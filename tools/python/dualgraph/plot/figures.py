"""Chooses the figure for a result."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from dualgraph.aliases import PathLike
from dualgraph.errors import InputError
from dualgraph.plot import comparison, complexity, distances, expressivity, graphs, topology
from dualgraph.plot.layout import PlotOptions
from dualgraph.results import Graph, open_result

Plotter = Callable[[Sequence[Any], PlotOptions], Figure]

# For each format, its kinds of figure. The first is the default.
PLOTTERS: dict[str, dict[str, Plotter]] = {
    "dualgraph-graph": {
        "auto": graphs.regions_or_degrees,
        "regions": graphs.regions,
        "degrees": graphs.degrees,
    },
    "dualgraph-stats": {"stats": graphs.degrees_and_cuts},
    "dualgraph-generalization": {
        "auto": distances.groups_and_roc,
        "distances": distances.groups,
        "roc": distances.roc,
    },
    "dualgraph-distance": {"distances": distances.nearest},
    "dualgraph-path": {"distances": distances.bounds},
    "dualgraph-boundary": {"distances": distances.to_boundary},
    "dualgraph-compare": {"changes": comparison.changes},
    "dualgraph-complexity": {"complexity": complexity.counts},
    "dualgraph-expressivity": {
        "auto": expressivity.curves_or_sweep,
        "spread": expressivity.curves,
        "sweep": expressivity.sweep,
        "umap": expressivity.embedding,
        "boundaries": topology.boundaries,
        "diagram": topology.diagrams,
    },
    "dualgraph-voronoi": {"sampler": topology.sampler},
    "dualgraph-persistence": {"diagram": topology.diagrams},
}

ENDINGS = (".png", ".pdf", ".svg")


def draw(paths: Sequence[PathLike], options: PlotOptions | None = None) -> Figure:
    """One figure of one or several results of the same format."""
    options = options or PlotOptions()
    results = [open_result(path) for path in paths]
    formats = sorted({"dualgraph-graph" if isinstance(x, Graph) else x.format for x in results})
    if len(formats) != 1:
        raise InputError(f"a figure needs results of one format, not {formats}")
    if not (kinds := PLOTTERS.get(formats[0])):
        raise InputError(f"{paths[0]} is a {formats[0]} file, which has no figure")
    if formats[0] == "dualgraph-expressivity" and any("shard" in x.attrs for x in results):
        raise InputError("a shard has no figure; merge the shards first")
    if options.kind and options.kind not in kinds:
        raise InputError(f"{formats[0]} has the figures {', '.join(kinds)}, not '{options.kind}'")
    try:
        return kinds[options.kind or next(iter(kinds))](results, options)
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        names = ", ".join(map(str, paths))
        raise InputError(f"the datasets of {names} do not fit together: {error}") from error


def save_figure(
    paths: Sequence[PathLike], output: PathLike, options: PlotOptions | None = None, dpi: int = 120
) -> None:
    output = Path(output)
    if output.suffix.lower() not in ENDINGS:
        raise InputError(f"the figure's name must end in one of {', '.join(ENDINGS)}: {output}")
    if not output.parent.is_dir() or output.is_dir():
        raise InputError(f"{output} is a folder, or lies in none")
    if not 10 <= dpi <= 1200:
        raise InputError(f"the resolution must be from 10 to 1200 dpi, not {dpi}")
    # In memory first, so that a failure leaves an existing figure as it was.
    image = io.BytesIO()
    draw(paths, options).savefig(image, format=output.suffix[1:].lower(), dpi=dpi)
    output.write_bytes(image.getvalue())
