"""One region of a graph."""

from collections.abc import Callable
from typing import Any, NamedTuple

from dualgraph.aliases import Array, Floats
from dualgraph.result import Result


class Region(NamedTuple):
    """On { x : A x <= b } the network is weights x + bias. No row of A can be left out."""

    weights: Floats
    bias: Floats
    A: Floats
    b: Floats
    neuron: Array  # of each row, or -1 for the domain's


class DescribedRegion(Region):
    """A Region with the keys and datasets of the command `region`, which runs on first use."""

    describe: Callable[[], Result]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "describe":
            raise AttributeError(name)
        return getattr(self.describe(), name)

    def __getitem__(self, key: Any) -> Any:
        return self.describe()[key] if isinstance(key, str) else super().__getitem__(key)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Region, tuple(self)
