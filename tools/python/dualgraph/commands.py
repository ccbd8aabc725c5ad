"""Runs a command in this process."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dualgraph.arrays import bounds_of, half_spaces_of, is_frame, is_path
from dualgraph.engine import call, compiled
from dualgraph.errors import InputError
from dualgraph.points import Layout, data_sets
from dualgraph.report import Report

DATA = ("data", "train", "around", "at", "from", "test", "to")
WITH_LABELS = ("eval", "generalization", "occupancy", "audit", "voronoi")


def add_points(
    given: dict[str, Any], names: Sequence[str], layout: Layout, needs_labels: bool = False
) -> None:
    """Replaces each named argument that is in memory with the extension's Points."""
    files = [name for name in names if is_path(given.get(name))]
    if files and (layout.features is not None or layout.classes is not None):
        raise InputError(
            f"`{files[0]}` is a file, which would be read without the network's `classes` and "
            "`features`; give its data frame or its arrays"
        )
    in_memory = {x: given[x] for x in names if given.get(x) is not None and x not in files}
    # A slice has no labels, and a file's are found by its reader.
    has_column = "slice" not in names and (not files or any(map(is_frame, in_memory.values())))
    sets, _ = data_sets(
        in_memory, layout, given.get("labels") if has_column else None, needs_labels
    )
    for name, (x, y) in sets.items():
        given[name] = compiled.Points(f"`{name}`", x, None if y is None else y.tolist())


def engine_arguments(command: str, arguments: Mapping[str, Any], layout: Layout) -> dict[str, Any]:
    """Converts them to the extension's types, and drops the _ from a name such as `from_`."""
    given = {name.rstrip("_"): x for name, x in arguments.items() if name != "self"}
    if (corners := given.get("slice")) is not None:
        if isinstance(corners, tuple):  # Elsewhere a tuple would be (points, labels).
            given["slice"] = list(corners)
        add_points(given, ["slice"], layout._replace(classes=None))
        # Other points are coordinates in the slice.
        shape = None if is_path(corners) else [max(len(corners) - 1, 1)]
        layout = layout._replace(shape=shape, features=None)
    add_points(given, DATA, layout, needs_labels=command in WITH_LABELS)
    if given.get("box") is not None and not isinstance(given["box"], str):
        lower, upper = bounds_of("box", given["box"], layout.features)
        given["box"] = compiled.Domain.box(lower.copy(), upper.copy())
    if given.get("domain") is not None and not is_path(given["domain"]):
        given["domain"] = compiled.Domain.half_spaces(*half_spaces_of(given["domain"]))
    return given


def run(command: str, arguments: Mapping[str, Any], layout: Layout, **operands: object) -> Any:
    """`arguments` are the `locals()` of a method, whose parameters are the command's options.

    Returns the class of Result that fits what the command stores, or else a Report.
    """
    from dualgraph.results import open_result  # That module imports this one.

    given: dict[str, Any] = {**engine_arguments(command, arguments, layout), **operands}
    fields, text, datasets, is_output_a_result = call(compiled.run_command, given, command)
    if datasets is None and not (fields.get("output") and is_output_a_result):
        return Report().with_fields(fields, text)
    stored: Any = Path(given["output"]).absolute() if datasets is None else datasets
    return open_result(stored).with_fields(fields, text)
