"""Opens a result as the class that fits it."""

from dualgraph.aliases import PathLike
from dualgraph.analyses import Expressivity, Generalization, Persistence
from dualgraph.engine import compiled
from dualgraph.graph import Graph
from dualgraph.region import Region
from dualgraph.result import FORMAT_VERSION, Result
from dualgraph.shapes import Boundary, Faces
from dualgraph.stores import attributes_of

__all__ = [
    "CLASSES",
    "FORMAT_VERSION",
    "Boundary",
    "Expressivity",
    "Faces",
    "Generalization",
    "Graph",
    "Persistence",
    "Region",
    "Result",
    "attributes_of",
    "open_result",
]

CLASSES: dict[str, type[Result]] = {
    "dualgraph-graph": Graph,
    "dualgraph-compact": Graph,
    "dualgraph-boundary": Boundary,
    "dualgraph-faces": Faces,
    "dualgraph-generalization": Generalization,
    "dualgraph-expressivity": Expressivity,
    "dualgraph-persistence": Persistence,
}


def open_result(path: "PathLike | compiled.Datasets") -> Result:
    """Opens a result as the class that fits its format."""
    return CLASSES.get(Result(path).format, Result)(path)
