"""Read, plot and produce the dual graphs of ReLU networks."""

from dualgraph.errors import InputError, ProgramError
from dualgraph.program import Program
from dualgraph.pytorch import build_graph, export_module
from dualgraph.results import Generalization, Graph, Result, open_result

__all__ = [
    "Generalization",
    "Graph",
    "InputError",
    "Program",
    "ProgramError",
    "Result",
    "build_graph",
    "export_module",
    "open_result",
]
