"""The results of `generalization`, `persistence` and `expressivity`."""

import numpy as np

from dualgraph.aliases import Array, Floats, PathLike
from dualgraph.engine import compiled
from dualgraph.errors import InputError
from dualgraph.result import Result


class Generalization(Result):
    """Distances from test points to correctly classified training points."""

    GROUPS = ("correct", "wrong, to true class", "wrong, to predicted class")

    def metrics(self) -> list[str]:
        return [metric for metric in ("bin", "hamming", "euclidean") if f"test/{metric}" in self]

    def predictors(self) -> list[str]:
        return [name for name in ("jacobian", "boundary", "nearest") if f"test/{name}" in self]

    def correct(self) -> Array:
        return self["test/label"] == self["test/predicted"]

    def groups(self, metric: str) -> dict[str, Floats]:
        """The dual graph paper's three groups of distances, without those that have no target."""
        correct = self.correct()
        true, predicted = (self[f"test/{metric}/{x}_class"] for x in ("true", "predicted"))
        groups = zip(self.GROUPS, (true[correct], true[~correct], predicted[~correct]), strict=True)
        return {name: values[values >= 0].astype(float) for name, values in groups}

    def auc(self, metric: str) -> float:
        return self.attributes(f"roc/{metric}")["auc"]

    def table(self, group: str = "test") -> dict[str, Array]:
        return super().table(group)


class Persistence(Result):
    """Persistence diagrams. A dimension is "h0" or "h1"."""

    def __init__(self, path: "PathLike | compiled.Datasets") -> None:
        super().__init__(path)
        self.is_planar = "boundary/betti" not in self
        if self.is_planar:
            self.samples = len(self["diagrams/h0/offsets"]) - 1
        else:
            self.samples = len(self["boundary/betti"])

    def _require_planar(self) -> None:
        if not self.is_planar:
            raise InputError(f"{self._name} has Betti numbers; points and diagrams need 2 inputs")

    def rows(self, group: str, sample: int) -> Floats:
        """One sample's part of a group that has `points` and `offsets`."""
        self._require_planar()
        if not 0 <= sample < self.samples:
            raise InputError(f"{self._name} has the samples 0 to {self.samples - 1}, not {sample}")
        first, end = self[f"{group}/offsets"][sample : sample + 2]
        return self._store.read(f"{group}/points", (int(first), int(end)))

    def diagram(self, dimension: str, sample: int = 0) -> Floats:
        """Rows of (birth, death)."""
        return self.rows(f"diagrams/{dimension}", sample)

    def total_persistence(self, dimension: str) -> Floats:
        """For each sample, the sum of its bars' lengths."""
        self._require_planar()
        sums = np.cumsum(np.append(0, np.diff(self[f"diagrams/{dimension}/points"])))
        return np.diff(sums[self[f"diagrams/{dimension}/offsets"]])

    def most_persistent_sample(self) -> int:
        """The sample with the largest total persistence in H1. H0 breaks ties."""
        return int(np.lexsort([self.total_persistence(h) for h in ("h0", "h1")])[-1])


class Expressivity(Persistence):
    """The diagrams of an architecture's random networks, and the space that they form.

    With 3 or 4 inputs it has Betti numbers instead, and the only dimension is "betti".
    """

    def dimensions(self) -> tuple[str, ...]:
        return ("h0", "h1") if self.is_planar else ("betti",)

    def betti_numbers(self) -> Array:
        """The Betti numbers of each sample's exact boundary, as a row."""
        if not self.is_planar:
            return self["boundary/betti"]
        if "boundary/loops" not in self:
            raise InputError(f"{self._name} has no Betti numbers, which need the exact boundary")
        return np.stack([self["boundary/components"], self["boundary/loops"]], axis=1)

    def _read_unless_shard(self, name: str) -> Floats:
        if not self.attrs["complete"]:
            raise InputError(f"{self._name} is a shard, which has no distances until it is merged")
        return self[name]

    def distances(self, dimension: str) -> Floats:
        self._require_planar()
        return self._read_unless_shard(f"wasserstein/{dimension}")

    def spread(self, dimension: str, with_boundary: bool = False) -> list[Floats]:
        """The scales, the spread at each, and the low and the high end of its interval."""
        name = f"with_boundary/{dimension}" if with_boundary else dimension
        return [
            self._read_unless_shard(f"spread/{x}")
            for x in ("t", name, f"{name}_low", f"{name}_high")
        ]
