"""The edges of a compact graph, which docs/files.md describes."""

import numpy as np

from dualgraph.aliases import Array

BITS_IN_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).sum(1, np.uint8)


def flips_across(nsv: Array, facets: Array, neuron: int) -> Array:
    """The pairs that differ in that neuron alone. Raises ValueError if the facets do not match."""
    byte, bit = neuron // 8, 0x80 >> neuron % 8
    regions = np.flatnonzero(facets[:, byte] & bit)
    is_active = nsv[regions, byte] & bit != 0
    # A flip keeps the order of sign vectors, so the i-th inactive end meets the i-th active one.
    lower, higher = regions[~is_active], regions[is_active]
    flipped = nsv[lower]
    flipped[:, byte] |= bit
    if not np.array_equal(flipped, nsv[higher]):
        raise ValueError(f"the facets at neuron {neuron} do not pair up")
    return np.column_stack([lower, higher])


def expand_edges(nsv: Array, facets: Array, jumps: Array) -> tuple[Array, Array]:
    """What a plain file has as /edges/pairs and /edges/neuron."""
    neurons = np.flatnonzero(np.unpackbits(np.bitwise_or.reduce(facets, axis=0)))
    parts = [flips_across(nsv, facets, int(neuron)).astype(jumps.dtype) for neuron in neurons]
    changed = np.unpackbits(nsv[jumps[:, 0]] ^ nsv[jumps[:, 1]], axis=1)
    if np.any(changed.sum(axis=1) < 2):
        raise ValueError("a jump flips fewer than two bits")
    of_jumps = changed.argmax(axis=1) if len(jumps) else neurons[:0]
    pairs = np.concatenate([*parts, jumps])
    lowest = np.concatenate([np.repeat(neurons, [len(part) for part in parts]), of_jumps])
    order = np.lexsort(pairs.T[::-1])
    return pairs[order], lowest[order].astype(np.int32)
