"""Evaluates the network in a graph file with NumPy, for pictures without the extension.

`dualgraph.Network` is another class, in model.py.
"""

from typing import NamedTuple

import h5py
import numpy as np
from scipy import sparse

from dualgraph.aliases import Array, Floats
from dualgraph.errors import InputError
from dualgraph.results import Result, attributes_of

# A sum that is this small beside its terms is rounding error, as where copied neurons cancel.
CANCELLED = 1e-14


class Affine(NamedTuple):
    terms: list[tuple[int, Floats | sparse.csr_matrix]]
    bias: Floats
    divisors: Floats

    def apply(self, values: list[Floats]) -> Floats:
        total = np.zeros((len(self.bias), *values[0].shape[1:]))
        total[:, :, -1] = self.bias[:, None]
        magnitude = np.abs(total)
        for source, matrix in self.terms:
            columns = values[source].reshape(len(values[source]), -1)
            total += (matrix @ columns).reshape(total.shape)
            magnitude += (abs(matrix) @ np.abs(columns)).reshape(total.shape)
        total[np.abs(total) < CANCELLED * magnitude] = 0
        return total / self.divisors[:, None, None] if len(self.divisors) else total


class Rectifier(NamedTuple):
    source: int
    slopes: Floats

    @property
    def bits(self) -> int:
        return len(self.slopes)

    def on_regions(self, maps: Floats, active: Array) -> tuple[Floats, Floats]:
        """The maps of its bits and its values, from its source's. `active` is [bits, regions]."""
        return maps, maps * np.where(active, 1, self.slopes[:, None])[:, :, None]

    def at_points(self, before: Floats) -> tuple[Floats, Array]:
        """Its values, and the piece that each unit is on."""
        return np.where(before > 0, before, self.slopes[:, None] * before), before > 0


class Extremum(NamedTuple):
    """A window of k members has k - 1 bits, of which as many are set as precede its winner."""

    source: int
    starts: Array
    members: Array
    sign: int  # 1 for a maximum, and -1 for a minimum

    @property
    def bits(self) -> int:
        return len(self.members) - len(self.starts) + 1

    def on_regions(self, maps: Floats, active: Array) -> tuple[Floats, Floats]:
        """Bit j compares the winner with member j if it is set, and otherwise with member j + 1."""
        windows = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts) - 1)
        set_before = np.cumsum(np.vstack([np.zeros_like(active[:1]), active]), axis=0)
        first_bits = self.starts - np.arange(len(self.starts))
        winners = self.starts[:-1, None] + np.diff(set_before[first_bits], axis=0)
        rivals = (np.arange(self.bits) + windows + 1)[:, None] - active
        regions = np.arange(active.shape[1])
        passed_on, other = maps[self.members[winners], regions], maps[self.members[rivals], regions]
        lead = passed_on[windows] - other
        lead[np.abs(lead) < CANCELLED * np.abs(other)] = 0
        return lead * np.where(active, self.sign, -self.sign)[:, :, None], passed_on

    def at_points(self, before: Floats) -> tuple[Floats, Array]:
        # A short window repeats its last member, which then cannot be the first of the best.
        places = self.starts[:-1, None] + np.arange(np.diff(self.starts).max())
        values = self.sign * before[self.members[np.minimum(places, self.starts[1:, None] - 1)]]
        return self.sign * values.max(axis=1), values.argmax(axis=1)


def convolution_matrix(term: h5py.Group) -> sparse.csr_matrix:
    attrs, weights = attributes_of(term), term["weights"][()]
    shape = (attrs["output_channels"], *attrs["output"])
    source_shape = (attrs["input_channels"], *attrs["input"])
    channel, y, x, member, down, across = np.indices(shape + weights.shape[1:]).reshape(6, -1)
    source = channel // (shape[0] // attrs["groups"]) * weights.shape[1] + member
    source_y, source_x = (
        place * attrs["stride"][i] + offset * attrs["dilation"][i] - attrs["padding_before"][i]
        for i, (place, offset) in enumerate([(y, down), (x, across)])
    )
    inside = (source_y >= 0) & (source_y < source_shape[1])
    inside &= (source_x >= 0) & (source_x < source_shape[2])
    rows = np.ravel_multi_index((channel, y, x), shape)
    columns = np.ravel_multi_index((source, source_y, source_x), source_shape, mode="clip")
    return sparse.csr_matrix(
        (weights[channel, member, down, across][inside], (rows[inside], columns[inside])),
        (np.prod(shape), np.prod(source_shape)),
    )


def read_term(term: h5py.Group) -> tuple[int, Floats | sparse.csr_matrix]:
    attrs = attributes_of(term)
    if attrs["kind"] == "convolution":
        return attrs["source"], convolution_matrix(term)
    if attrs["kind"] == "sparse":
        starts, columns = (term[name][()].astype(np.int64) for name in ("row_starts", "column_of"))
        shape = (len(starts) - 1, attrs["columns"])
        matrix = sparse.csr_matrix((term["weights"][()], columns, starts), shape)
        matrix.check_format()
        return attrs["source"], matrix
    return attrs["source"], term["weights"][()]


def read_node(node: h5py.Group) -> Affine | Rectifier | Extremum:
    attrs = attributes_of(node)
    if attrs["kind"] == "rectifier":
        return Rectifier(attrs["source"], node["slopes"][()])
    if attrs["kind"] in ("max_pool", "max", "min"):
        starts, members = (node[x][()].astype(np.int64) for x in ("window_starts", "members"))
        return Extremum(attrs["source"], starts, members, -1 if attrs["kind"] == "min" else 1)
    if attrs["kind"] != "affine":
        raise InputError(f"a layer is of the unknown kind '{attrs['kind']}'")
    terms = [read_term(node[str(index)]) for index in range(attrs["terms"])]
    return Affine(terms, node["bias"][()], node["divisors"][()])


class Network:
    def __init__(self, result: Result) -> None:
        result.check("network")
        with result.file() as file:
            groups = [file[f"network/{i}"] for i in range(file["network"].attrs["nodes"])]
            self.size = sum(int(np.prod(group.attrs["shape"])) for group in groups)
            self.nodes = [read_node(group) for group in groups[1:]]
        self.size += sum(node.bits for node in self.nodes if isinstance(node, Extremum))

    def preactivations(self, inputs: Floats, patterns: Array) -> Floats:
        """Affine maps [regions, bits, k + 1], given the inputs' maps [inputs, k + 1].

        A bit is set where its map is positive. A map's last entry is its constant.
        """
        values = [np.repeat(inputs[:, None, :], len(patterns), axis=1)]
        layers = [values[0][:0]]
        for node in self.nodes:
            if isinstance(node, Affine):
                values.append(node.apply(values))
                continue
            first = sum(map(len, layers))
            active = patterns[:, first : first + node.bits].T
            of_bits, of_values = node.on_regions(values[node.source], active)
            layers.append(of_bits)
            values.append(of_values)
        return np.concatenate(layers).swapaxes(0, 1)

    def evaluate(self, inputs: Floats) -> tuple[Floats, Floats]:
        """For points [inputs, N]: each class's output, and a shade from 0 to 1 for each region."""
        batch = max(1, 2**21 // self.size)
        parts = [self._evaluate(inputs[:, i : i + batch]) for i in range(0, inputs.shape[1], batch)]
        outputs, shades = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
        return (outputs if len(outputs) > 1 else np.vstack([0 * outputs, outputs])), shades

    def _evaluate(self, inputs: Floats) -> tuple[Floats, Floats]:
        values, random = [inputs], np.random.default_rng(0)
        marks = np.zeros(inputs.shape[1], np.float32)
        for node in self.nodes:
            if isinstance(node, Affine):
                total = node.bias[:, None] + sum(x @ values[source] for source, x in node.terms)
                values.append(total / node.divisors[:, None] if len(node.divisors) else total)
                continue
            after, pieces = node.at_points(values[node.source])
            values.append(after)
            # Whole numbers, so that the sum is the same for all points of a region.
            weights = random.integers(1, 256, len(after)).astype(np.float32)
            marks += weights @ pieces.astype(np.float32)
        return values[-1], marks % 256 / 255
