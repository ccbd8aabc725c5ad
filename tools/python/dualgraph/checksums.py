"""Reads that check the checksums in a result, which docs/files.md describes."""

import zlib
from typing import NoReturn

import h5py
import numpy as np

from dualgraph.aliases import Array
from dualgraph.errors import InputError

CHECKSUMS = "crc32"
BLOCK_ROWS = "crc32_rows"
TEXT_SUFFIX = "_crc32"


def refuse(item: h5py.HLObject, subject: str, attribute: str) -> NoReturn:
    raise InputError(
        f"{item.file.filename} is damaged: {subject} fails its checksum"
        f" (if it was edited on purpose, delete the attribute '{attribute}')"
    )


def checked_attributes(item: h5py.HLObject) -> dict[str, object]:
    """All attributes but the checksums themselves."""
    attributes = dict(item.attrs)
    for name, value in list(attributes.items()):
        if isinstance(value, str | bytes) and name + TEXT_SUFFIX in attributes:
            text = value.encode(errors="surrogateescape") if isinstance(value, str) else value
            if zlib.crc32(text) != attributes.pop(name + TEXT_SUFFIX):
                refuse(item, f"the attribute '{name}' of {item.name}", name + TEXT_SUFFIX)
    return {name: x for name, x in attributes.items() if name not in (CHECKSUMS, BLOCK_ROWS)}


def has_checksums(dataset: h5py.Dataset) -> bool:
    return CHECKSUMS in dataset.attrs and BLOCK_ROWS in dataset.attrs


def checked_rows(dataset: h5py.Dataset, first: int, end: int) -> Array:
    """`dataset[first:end]`. It reads the whole blocks that hold those rows."""
    if not has_checksums(dataset):
        return dataset[first:end]
    checksums, block_rows = dataset.attrs[CHECKSUMS], int(dataset.attrs[BLOCK_ROWS])
    if block_rows < 1 or len(checksums) != len(range(0, len(dataset), block_rows)):
        refuse(dataset, dataset.name, CHECKSUMS)
    start = first - first % block_rows
    try:
        rows = dataset[start : end + -end % block_rows]
    except OSError as error:
        raise OSError(f"{dataset.name} cannot be read: {error}") from error
    for row in range(0, len(rows), block_rows):
        block = np.ascontiguousarray(rows[row : row + block_rows])
        if zlib.crc32(block.data) != checksums[(start + row) // block_rows]:
            refuse(dataset, dataset.name, CHECKSUMS)
    part = rows[first - start : end - start]
    # A view would keep the whole blocks in memory.
    return part if len(part) == len(rows) else part.copy()


def check_blocks(dataset: h5py.Dataset) -> None:
    """Checks all rows, with one block in memory at a time."""
    if has_checksums(dataset):
        block_rows = max(1, int(dataset.attrs[BLOCK_ROWS]))
        for first in range(0, len(dataset), block_rows):
            checked_rows(dataset, first, first + block_rows)


def checked_values(dataset: h5py.Dataset) -> Array:
    """`dataset[()]`."""
    return checked_rows(dataset, 0, len(dataset)) if dataset.shape else dataset[()]
