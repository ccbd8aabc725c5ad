"""Chooses the figure for a result."""

import io
import numbers
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from dualgraph.aliases import PathLike
from dualgraph.arrays import is_path, refuse_type, require_path
from dualgraph.errors import ArgumentError, InputError
from dualgraph.plot import (
    comparison,
    complexity,
    distances,
    expressivity,
    graphs,
    occupancy,
    surface,
    topology,
)
from dualgraph.plot.animation import Animation, animation_of
from dualgraph.plot.layout import PlotOptions
from dualgraph.plot.picture import pictures_of
from dualgraph.plot.scene import Scene
from dualgraph.results import Boundary, Graph, Result, open_result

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
    "dualgraph-boundary": {
        "auto": surface.distances_or_shapes,
        "distances": distances.to_boundary,
        "surface": surface.shapes,
    },
    "dualgraph-occupancy": {"occupancy": occupancy.points_per_region},
    "dualgraph-compare": {"changes": comparison.changes},
    "dualgraph-complexity": {"complexity": complexity.counts},
    "dualgraph-expressivity": {
        "auto": expressivity.default_figure,
        "spread": expressivity.curves,
        "sweep": expressivity.sweep,
        "betti": expressivity.betti,
        "umap": expressivity.embedding,
        "boundaries": topology.boundaries,
        "diagram": topology.diagrams,
    },
    "dualgraph-voronoi": {"sampler": topology.sampler},
    "dualgraph-persistence": {"diagram": topology.diagrams},
}

ENDINGS = (".png", ".pdf", ".svg", ".gif", ".html")

Results = Result | PathLike | Sequence[Result | PathLike]


def opened(results: Results) -> list[Result]:
    listed: Any = [results] if isinstance(results, Result) or is_path(results) else results
    if not isinstance(listed, Iterable):
        refuse_type("paths", "a result or its path, or a list of those", results)
    return [x if isinstance(x, Result) else open_result(x) for x in listed]


def opened_graphs(results: Results) -> list[Graph]:
    found = opened(results)
    graphs = [result for result in found if isinstance(result, Graph)]
    if not graphs or len(graphs) < len(found):
        raise InputError("an animation shows regions, so it needs graphs")
    return graphs


def merged_options(options: PlotOptions | None, keywords: Mapping[str, Any]) -> PlotOptions:
    if not isinstance(options, PlotOptions | None):
        refuse_type("options", "PlotOptions", options)
    known = [field.name for field in fields(PlotOptions)]
    if unknown := [name for name in keywords if name not in known]:
        raise ArgumentError(f"`{unknown[0]}` is not one of the options {', '.join(known)}")
    options = replace(options or PlotOptions(), **keywords)
    given = {"window": options.window, "data": options.data}
    empty: dict[str, Any] = {
        name: None for name, x in given.items() if isinstance(x, str) and not x
    }
    return replace(options, **empty)


def with_true_angles(options: PlotOptions) -> PlotOptions:
    return replace(options, metric=options.metric or "input")


@contextmanager
def refusing_mismatched_datasets(results: Sequence[Result]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        names = ", ".join(result._name for result in results)
        raise InputError(f"the datasets of {names} do not fit together: {error}") from error


def draw(paths: Results, options: PlotOptions | None = None, **keywords: Any) -> Figure:
    """One figure of one or several results of the same format. Keywords are options too."""
    options, results = merged_options(options, keywords), opened(paths)
    formats = sorted({"dualgraph-graph" if isinstance(x, Graph) else x.format for x in results})
    if len(formats) != 1:
        raise InputError(f"a figure needs results of one format, not {formats}")
    if not (kinds := PLOTTERS.get(formats[0])):
        raise InputError(f"{results[0]._name} is a {formats[0]} file, which has no figure")
    if formats[0] == "dualgraph-expressivity" and any("shard" in x.attrs for x in results):
        raise InputError("a shard has no figure; merge the shards first")
    if options.kind and options.kind not in kinds:
        raise InputError(f"{formats[0]} has the figures {', '.join(kinds)}, not '{options.kind}'")
    with refusing_mismatched_datasets(results):
        return kinds[options.kind or next(iter(kinds))](results, options)


def draw_on_axes(result: Result, ax: Any, keywords: Mapping[str, Any]) -> Any:
    """Without axes it makes them with pyplot, so that a notebook shows them."""
    options = with_true_angles(merged_options(None, keywords))
    if ax is not None:
        draw(result, options, ax=ax)
        return ax
    from matplotlib import pyplot

    figure = pyplot.figure(constrained_layout=True)
    try:
        draw(result, options, ax=figure)
    except BaseException:
        pyplot.close(figure)
        raise
    all_axes = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    return all_axes[0] if len(all_axes) == 1 else all_axes


def animate(
    graphs: Results, titles: Sequence[object] | None = None, fps: float = 5, **keywords: Any
) -> Animation:
    """A frame of regions for each graph. Keywords are those of `Graph.plot`."""
    if not isinstance(fps, numbers.Real) or not fps > 0:
        refuse_type("fps", "a number above 0", fps)
    options = with_true_angles(merged_options(None, keywords))
    return animation_of(opened_graphs(graphs), options, titles, fps)


def page(results: Sequence[Result], options: PlotOptions) -> str:
    # Plotly is optional.
    from dualgraph.plot.page import page_of
    from dualgraph.plot.surface_page import page_of_scene

    if not results or not all(isinstance(x, Graph | Boundary) for x in results):
        raise InputError("a page shows regions or a surface, so it needs graphs or a boundary")
    if len(results) > 1:
        raise InputError("a page shows one graph or one boundary")
    (result,) = results
    name = result.path.stem if result.path else ""
    if isinstance(result, Boundary):
        with refusing_mismatched_datasets(results):
            return page_of_scene(Scene(result, options), name)
    return page_of(pictures_of(opened_graphs(result), options)[0], name)


def contents_of(paths: Results, ending: str, options: PlotOptions, dpi: int) -> bytes:
    if ending == ".html":
        return page(opened(paths), options).encode(errors="replace")
    if ending == ".gif":
        with tempfile.TemporaryDirectory(prefix="dualgraph-") as scratch:
            draft = Path(scratch, "draft.gif")
            animation_of(opened_graphs(paths), options, None, 5).save(draft, dpi=dpi)
            return draft.read_bytes()
    image = io.BytesIO()
    draw(paths, options).savefig(image, format=ending[1:], dpi=dpi)
    return image.getvalue()


def save_figure(
    paths: Results,
    output: PathLike,
    options: PlotOptions | None = None,
    dpi: int = 120,
    **keywords: Any,
) -> None:
    """A still figure, an animation as .gif, or an interactive page as .html."""
    require_path("output", output)
    output = Path(output)
    if output.suffix.lower() not in ENDINGS:
        raise InputError(f"the figure's name must end in one of {', '.join(ENDINGS)}: {output}")
    if not output.parent.is_dir() or output.is_dir():
        raise InputError(f"{output} is a folder, or lies in none")
    if not isinstance(dpi, numbers.Real):
        refuse_type("dpi", "a number", dpi)
    if not 10 <= dpi <= 1200:
        raise InputError(f"the resolution must be from 10 to 1200 dpi, not {dpi}")
    options = with_true_angles(merged_options(options, keywords))
    # In memory first, so that a failure leaves an existing figure as it was.
    output.write_bytes(contents_of(paths, output.suffix.lower(), options, dpi))
