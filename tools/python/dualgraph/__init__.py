"""Read, plot and produce the dual graphs of ReLU networks."""

from dualgraph.errors import InputError, ProgramError
from dualgraph.program import Program
from dualgraph.pytorch import build_graph, export_module
from dualgraph.results import (
    Expressivity,
    Generalization,
    Graph,
    Persistence,
    Region,
    Result,
    open_result,
)

__all__ = [
    "Expressivity",
    "Generalization",
    "Graph",
    "InputError",
    "Persistence",
    "Program",
    "ProgramError",
    "Region",
    "Result",
    "build_graph",
    "export_module",
    "open_result",
]
