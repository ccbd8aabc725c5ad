"""The experiments' data: two spirals, and images from their official files."""

import gzip
import math
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dualgraph.aliases import Array
from dualgraph.errors import InputError
from dualgraph.experiment.settings import Settings

CIFAR_SHAPE = (3, 32, 32)


class Points(NamedTuple):
    x: Array
    y: Array


def two_spirals(per_class: int, random: np.random.Generator) -> Points:
    """Two noisy arms of one turn each, inside [-1, 1]^2."""
    y = np.arange(2 * per_class) % 2
    along = np.sqrt(random.uniform(0.02, 1, len(y)))
    z = 0.9 * along * np.exp(1j * np.pi * (2 * along + y))
    return Points(np.column_stack([z.real, z.imag]) + random.uniform(-0.05, 0.05, (len(y), 2)), y)


def read_bytes(path: Path) -> bytes:
    """Of the file, or else of its gzipped form."""
    packed = path.with_name(path.name + ".gz")
    if not path.exists() and not packed.exists():
        raise InputError(f"there is no file {path}, with or without .gz")
    try:
        return path.read_bytes() if path.exists() else gzip.decompress(packed.read_bytes())
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def read_idx(path: Path, axes: int) -> Array:
    content = read_bytes(path)
    start = 4 + 4 * axes
    shape = [int.from_bytes(content[i : i + 4], "big") for i in range(4, start, 4)]
    if content[:4] != bytes([0, 0, 8, axes]) or len(content) != start + math.prod(shape):
        raise InputError(f"{path} is cut off, or not an IDX file of bytes with {axes} axes")
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def read_idx_pair(stem: Path) -> Points:
    x = read_idx(Path(f"{stem}-images-idx3-ubyte"), 3)
    y = read_idx(Path(f"{stem}-labels-idx1-ubyte"), 1)
    if len(x) != len(y):
        raise InputError(f"{stem}-* has {len(x)} images but {len(y)} labels")
    return Points(x, y)


def read_cifar(paths: list[Path]) -> Points:
    record = 1 + math.prod(CIFAR_SHAPE)
    batches = [np.frombuffer(read_bytes(path), np.uint8) for path in paths]
    for path, batch in zip(paths, batches, strict=True):
        if len(batch) % record or np.any(batch[::record] > 9):
            raise InputError(f"{path} is cut off, or not a batch of CIFAR-10's binary version")
    records = np.concatenate(batches).reshape(-1, record)
    return Points(records[:, 1:].reshape(-1, *CIFAR_SHAPE), records[:, 0])


def read_images(settings: Settings, folder: Path, part: str) -> Points:
    if settings.data == "emnist":
        x, y = read_idx_pair(folder / f"{settings.prefix}-{part}")
        return Points(x.swapaxes(1, 2), y)  # The official files hold them transposed.
    if settings.data == "mnist":
        return read_idx_pair(folder / ("train" if part == "train" else "t10k"))
    names = [f"data_batch_{i}" for i in range(1, 6)] if part == "train" else ["test_batch"]
    return read_cifar([folder / f"{name}.bin" for name in names])


def select(points: Points, classes: tuple[int, ...], per_class: int | None) -> Points:
    """Keeps the first points of these classes, in their order, and numbers the classes from 0."""
    labels = np.full(len(points.y), -1)
    for label, name in enumerate(classes):
        rows = np.flatnonzero(points.y == name)
        if len(rows) < (per_class or 1):
            raise InputError(f"class {name} has {len(rows)} images, not {per_class or 'any'}")
        labels[rows[:per_class]] = label
    return Points(points.x[labels >= 0], labels[labels >= 0])


def load(settings: Settings, folder: Path | None) -> tuple[Points, Points]:
    """The training and the test set. Images stay bytes until `prepare`."""
    sizes = {"train": settings.train_per_class, "test": settings.test_per_class}
    if settings.data == "spirals":
        random = np.random.default_rng(settings.seed)
        train, test = (two_spirals(size or 200, random) for size in sizes.values())
        return train, test
    if settings.data not in ("emnist", "mnist", "cifar10"):
        raise InputError(f"data must be spirals, emnist, mnist or cifar10, not '{settings.data}'")
    if folder is None:
        raise InputError("name the folder of the official data files with --data")
    parts = {part: read_images(settings, folder, part) for part in sizes}
    classes = settings.classes or tuple(np.unique(parts["train"].y).tolist())
    if len(classes) < 2:
        raise InputError("an experiment needs at least two classes")
    train, test = (select(parts[part], classes, size) for part, size in sizes.items())
    return train, test


def prepare(x: Array, settings: Settings) -> Array:
    """The network's inputs, as the program's --shrink, --scale, --mean and --std make them."""
    x = x.astype(np.float32)
    if (k := settings.shrink) > 1:
        *outer, rows, columns = x.shape
        if not outer or rows % k or columns % k:
            raise InputError(f"points of the shape {x.shape[1:]} cannot shrink by {k}")
        x = x.reshape(*outer, rows // k, k, columns // k, k).mean(axis=(-3, -1))
    x *= settings.scale
    x -= settings.mean
    x /= settings.std
    return x
